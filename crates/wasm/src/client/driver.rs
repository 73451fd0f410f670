//! Turns the client's requests, pauses and storage into tasks for JavaScript. The other side is
//! `js/src/fetch/driver.ts`.

use alloc::{
    rc::Rc,
    string::{String, ToString},
    sync::Arc,
    task::Wake,
    vec::Vec,
};
use core::{
    cell::RefCell,
    mem::take,
    pin::Pin,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    task::{Context, Poll, Waker},
    time::Duration,
};

use byname::{RandomSource, Timestamp};
use byname_client::{
    Driver, Error, ErrorKind, Hint, Host, Notice, Request, Response, Result, Slot,
};
use futures_channel::oneshot;
use zeroize::Zeroizing;

use crate::{HostRandom, records};

const STATUSES: &str = "statuses";

records!(
    /// A request if it has a URL, a use of the storage if it has one, and otherwise a pause.
    #[derive(Default)]
    pub struct Task {
        number: usize,
        url: Option<String>,
        json: Option<Vec<u8>>,
        /// Reading can stop once the body is longer than this.
        max_reply_length: usize,
        pause_milliseconds: u64,
        storage: Option<StorageCall>,
    }

    /// The outcome's body is what the method gives: one piece, or none.
    pub struct StorageCall {
        method: String,
        name: String,
        bytes: Vec<u8>,
        /// For `keep`, in seconds since 1970.
        until: u64,
    }

    /// How a task ended. For a pause, only the number counts.
    pub struct Outcome {
        number: usize,
        /// Why no reply came, or why nothing was saved.
        lost: Option<String>,
        status: u64,
        retry_after: Option<String>,
        body: Vec<Vec<u8>>,
    }

    pub struct Problem {
        server: String,
        code: String,
        message: String,
    }
);

impl Outcome {
    fn saved(self) -> Result<()> {
        self.lost.map_or(Ok(()), |cause| Err(Error::new(ErrorKind::Storage, cause)))
    }
}

impl Problem {
    pub fn new(server: &str, error: &Error) -> Self {
        let hint = match error.hint() {
            Some(Hint::Repeat) => "; the key is not lost: call fetchKey again within 24 hours",
            Some(Hint::NameOwner) => "; to recover someone else's key, name them as the identity",
            Some(Hint::GoOffline) => {
                "; to go on with the newest status at hand, pass { offline: true }"
            }
            Some(Hint::GetNewAuthority) => "; get the authority's new authority.pub",
            _ => "",
        };
        Self {
            server: server.into(),
            code: error.kind().code().into(),
            message: error.to_string() + hint,
        }
    }
}

#[derive(Clone, Default)]
pub struct Bridge(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    now: u64,
    new_tasks: Vec<Task>,
    failed_servers: Vec<Problem>,
    warnings: Vec<Problem>,
    /// By the task's number.
    waiting: Vec<Option<oneshot::Sender<Outcome>>>,
}

struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

impl Bridge {
    /// Delivers an outcome, and polls `work` until it ends or waits for another.
    pub fn run<T>(
        &self,
        mut work: Pin<&mut dyn Future<Output = T>>,
        now: u64,
        outcome: Option<Outcome>,
    ) -> Option<T> {
        self.0.borrow_mut().now = now;
        if let Some(outcome) = outcome {
            // Nobody listens if the client has cancelled the task.
            _ = self.0.borrow_mut().waiting[outcome.number].take().map(|it| it.send(outcome));
        }
        let woken = Arc::new(Woken(true.into()));
        let waker = Waker::from(woken.clone());
        while woken.0.swap(false, Relaxed) {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Some(result);
            }
        }
        None
    }

    pub fn take_output(&self) -> (Vec<Task>, Vec<Problem>, Vec<Problem>) {
        let state = &mut *self.0.borrow_mut();
        (take(&mut state.new_tasks), take(&mut state.failed_servers), take(&mut state.warnings))
    }

    async fn call_storage(&self, method: &str, slot: &Slot, bytes: &[u8], until: u64) -> Outcome {
        let (method, name) = (method.into(), slot.name.clone());
        let call = StorageCall { method, name, bytes: bytes.into(), until };
        self.perform(Task { storage: Some(call), ..Task::default() }).await
    }

    async fn perform(&self, task: Task) -> Outcome {
        let (sender, receiver) = oneshot::channel();
        {
            let state = &mut *self.0.borrow_mut();
            state.new_tasks.push(Task { number: state.waiting.len(), ..task });
            state.waiting.push(Some(sender));
        }
        receiver.await.expect("a sender is dropped only by sending")
    }
}

impl Driver for Bridge {
    async fn send(&self, Request { url, json, max_reply_len, .. }: Request) -> Result<Response> {
        let (url, json) = (Some(url), json.map(|json| json.to_vec()));
        let task = Task { url, json, max_reply_length: max_reply_len, ..Task::default() };
        let Outcome { lost, status, retry_after, body, .. } = self.perform(task).await;
        if let Some(cause) = lost {
            return Err(Error::new(ErrorKind::Unavailable, format_args!("no answer: {cause}")));
        }
        let mut response =
            Response::new(status.try_into().unwrap_or(0), retry_after.as_deref(), max_reply_len);
        body.iter().try_for_each(|piece| response.append(piece)).map(|()| response)
    }

    async fn sleep(&self, span: Duration) {
        let pause_milliseconds = span.as_millis().try_into().unwrap_or(u64::MAX);
        self.perform(Task { pause_milliseconds, ..Task::default() }).await;
    }

    fn now(&self) -> Result<Timestamp> {
        Ok(Timestamp::from_unix(self.0.borrow().now)?)
    }

    fn random(&self) -> impl RandomSource {
        HostRandom
    }
}

/// The package keeps transport keys and statuses, but no pins and no logins.
impl Host for Bridge {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        if slot.kind != STATUSES {
            return Ok(None);
        }
        Ok(self.call_storage("load", slot, &[], 0).await.body.pop().map(Into::into))
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        if slot.kind != STATUSES {
            return Ok(());
        }
        self.call_storage("save", slot, bytes, 0).await.saved()
    }

    async fn keep_until(&self, slot: &Slot, end: Timestamp) -> Result<()> {
        self.call_storage("keep", slot, &[], end.to_unix()).await.saved()
    }

    async fn load_or_save(&self, slot: &Slot, bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        Ok(self.call_storage("loadOrSave", slot, bytes, 0).await.body.concat().into())
    }

    fn notify(&self, notice: Notice<'_>) {
        let state = &mut *self.0.borrow_mut();
        match notice {
            Notice::ServerFailed(server, error) => {
                state.failed_servers.push(Problem::new(server.as_str(), error));
            }
            Notice::Warning(error) => state.warnings.push(Problem::new("", error)),
            _ => {}
        }
    }
}
