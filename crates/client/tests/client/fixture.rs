use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, VecDeque},
    future::poll_fn,
    pin::pin,
    task::{Context, Poll, Waker},
    time::Duration,
};

use base64ct::{Base64UrlUnpadded, Encoding};
use byname::{
    Authority, Identity, KeyUse, OsRandom, PublicParams, RandomSource, SetupOptions, Timestamp,
    split::Share, transport::TransportPublicKey,
};
use byname_client::{
    Client, Credential, Driver, Error, ErrorKind, Host, InvitationCode, Notice, Request,
    RequestedKey, Response, Result, ServerUrl, Slot, Token,
    protocol::{Base64, KeyRequest, Login},
};
use serde_json::{Value, json};
use zeroize::Zeroizing;

pub const KIM: &str = "kim@example.org";
pub const ISSUER: &str = "https://login.invalid";
const START: u64 = 1_800_000_000;
const TICK: Duration = Duration::from_millis(50);

pub fn id(text: &str) -> Identity {
    text.parse().unwrap()
}

pub fn asking_for(text: &str) -> RequestedKey {
    RequestedKey::new(Some(id(text)), None)
}

pub fn authority() -> Authority {
    Authority::generate(SetupOptions::new()).unwrap()
}

pub fn invitation() -> Credential {
    Credential::Invitation(InvitationCode::generate(&mut OsRandom).unwrap())
}

pub fn token(audience: &str) -> Token {
    let claims = json!({ "iss": ISSUER, "aud": audience, "email": KIM, "exp": START + 600 });
    let payload = Base64UrlUnpadded::encode_string(claims.to_string().as_bytes());
    Token::parse(&format!("e30.{payload}.e30")).unwrap()
}

/// The host names end in `.invalid`, and nothing is sent to them.
pub fn url(number: usize) -> ServerUrl {
    format!("https://{number}.invalid").parse().unwrap()
}

/// What a server does with one request for a key, in place of answering it properly.
#[derive(Clone, Copy)]
pub enum Fault {
    Lose,
    Stall,
    /// With a code and a `Retry-After`.
    Refuse(&'static str, Option<&'static str>),
    AnswerFor(&'static str),
}

/// Servers, a clock, and the application.
#[derive(Default)]
pub struct World {
    /// Those of every server, unless there are shares.
    pub authorities: RefCell<Vec<Authority>>,
    /// One for each server.
    pub shares: Vec<Share>,
    faults: RefCell<HashMap<usize, VecDeque<Fault>>>,
    pub elapsed: Cell<Duration>,
    pub requests: RefCell<Vec<KeyRequest>>,
    pub stored: RefCell<HashMap<Slot, Vec<u8>>>,
    pub notices: RefCell<Vec<String>>,
    pub logins: Cell<usize>,
}

impl World {
    pub fn new(authorities: impl Into<Vec<Authority>>) -> Self {
        Self { authorities: RefCell::new(authorities.into()), ..Self::default() }
    }

    pub fn split(shares: Vec<Share>) -> Self {
        Self { shares, ..Self::default() }
    }

    pub fn params(&self) -> PublicParams {
        match self.shares.first() {
            Some(share) => share.public_params().clone(),
            None => self.authorities.borrow()[0].public_params().clone(),
        }
    }

    pub fn fail(&self, server: usize, faults: &[Fault]) {
        self.faults.borrow_mut().insert(server, faults.iter().copied().collect());
    }

    pub fn try_client(
        &self,
        credentials: impl IntoIterator<Item = Credential>,
        authorities: &[PublicParams],
    ) -> Result<Client<&Self, &Self>> {
        Client::new(self, self, (0..).map(url).zip(credentials), authorities)
    }

    pub fn client(
        &self,
        credentials: impl IntoIterator<Item = Credential>,
    ) -> Client<&Self, &Self> {
        self.try_client(credentials, &[self.params()]).unwrap()
    }

    /// The clock moves only while `work` waits.
    pub fn run<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            if let Poll::Ready(outcome) =
                work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return outcome;
            }
            self.elapsed.set(self.elapsed.get() + TICK);
        }
    }

    fn describe(&self, server: usize) -> Value {
        let describe = |it: &Authority| json!({ "fingerprint": "", "public_file": it.public_params().serialize() });
        let login = json!({ "name": "staff", "issuer": ISSUER, "client_id": server.to_string(), "scopes": [] });
        let authorities: Vec<_> = self.authorities.borrow().iter().map(describe).collect();
        json!({ "authorities": authorities, "logins": [login], "app_logins": [], "renewal": false })
    }

    fn issue(&self, server: usize, request: &KeyRequest, identity: &str) -> Value {
        let (identity, key_use) = (id(identity), request.key_use.map_or(KeyUse::Both, |it| it.0));
        let key = if let Some(share) = self.shares.get(server) {
            share.extract(&identity, key_use).unwrap().to_bytes()
        } else {
            let all = self.authorities.borrow();
            let is_meant = |it: &&Authority| {
                it.public_params().fingerprint().to_string() == request.fingerprint
            };
            all.iter()
                .find(is_meant)
                .unwrap_or(&all[0])
                .extract(&identity, key_use)
                .unwrap()
                .to_bytes()
        };
        let transport = TransportPublicKey::from_bytes(&request.transport_key.0).unwrap();
        let wrapped = Base64(transport.wrap_key(&key).unwrap());
        json!({ "identity": "", "use": key_use.name(), "recovery": false, "wrapped_key": wrapped })
    }
}

fn respond(status: u16, retry_after: Option<&str>, body: &Value) -> Result<Response> {
    let mut response = Response::new(status, retry_after, 1 << 20);
    response.append(body.to_string().as_bytes()).map(|()| response)
}

impl Driver for &World {
    async fn send(&self, request: Request) -> Result<Response> {
        let server = (0..3).find(|&it| request.url.starts_with(url(it).as_str())).unwrap();
        let Some(json) = request.json else { return respond(200, None, &self.describe(server)) };
        let request = byname_client::protocol::parse_request::<KeyRequest>(&json).unwrap();
        self.requests
            .borrow_mut()
            .push(byname_client::protocol::parse_request::<KeyRequest>(&json).unwrap());
        let fault = self.faults.borrow_mut().entry(server).or_default().pop_front();
        let identity = match fault {
            None => request.identity.as_deref().unwrap_or(KIM),
            Some(Fault::AnswerFor(other)) => other,
            Some(Fault::Lose) => return Err(Error::new(ErrorKind::Unavailable, "no answer")),
            Some(Fault::Stall) => std::future::pending().await,
            Some(Fault::Refuse(code, retry_after)) => {
                return respond(400, retry_after, &json!({ "error": code, "message": code }));
            }
        };
        respond(200, None, &self.issue(server, &request, identity))
    }

    async fn sleep(&self, span: Duration) {
        let end = self.elapsed.get() + span;
        poll_fn(|context| {
            context.waker().wake_by_ref();
            if self.elapsed.get() < end { Poll::Pending } else { Poll::Ready(()) }
        })
        .await;
    }

    fn now(&self) -> Result<Timestamp> {
        Ok(Timestamp::from_unix(START + self.elapsed.get().as_secs())?)
    }

    fn random(&self) -> impl RandomSource {
        OsRandom
    }
}

impl Host for &World {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        Ok(self.stored.borrow().get(slot).cloned().map(Into::into))
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        self.stored.borrow_mut().insert(slot.clone(), bytes.into());
        Ok(())
    }

    async fn remove(&self, slot: &Slot) {
        self.stored.borrow_mut().remove(slot);
    }

    async fn log_in(&self, _: &ServerUrl, login: &Login) -> Result<Token> {
        self.logins.set(self.logins.get() + 1);
        Ok(token(&login.client_id))
    }

    fn notify(&self, notice: Notice<'_>) {
        self.notices.borrow_mut().push(match notice {
            Notice::ServerFailed(_, error) | Notice::Warning(error) => error.to_string(),
            other => format!("{other:?}"),
        });
    }
}
