use std::{
    cell::{Cell, Ref, RefCell},
    collections::{HashMap, VecDeque},
    future::poll_fn,
    pin::pin,
    task::{Context, Poll, Waker},
    time::{Duration, SystemTime},
};

use base64ct::{Base64UrlUnpadded, Encoding};
use byname::{
    Authority, Identity, KeyUse, OsRandom, PublicParams, RandomSource, SetupOptions, Timestamp,
    split::Share, status::Status, transport::TransportPublicKey,
};
use byname_client::{
    Client, Credential, Driver, Error, ErrorKind, Host, InvitationCode, Notice, Request,
    RequestedKey, Response, Result, ServerUrl, Slot, Token,
    protocol::{
        Base64, DESCRIPTION_PATH, KEYS_PATH, KeyRequest, Login, STAMPS_PATH, STATUS_PATH,
        StampRequest, parse_request,
    },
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

/// What a server does with one request, in place of answering it properly.
#[derive(Clone, Copy)]
pub enum Fault {
    Lose,
    Stall,
    /// With a code and a `Retry-After`.
    Refuse(&'static str, Option<&'static str>),
    AnswerFor(&'static str),
    /// The first is the current generation. The others come with it, for this use.
    AnswerWithOthers(&'static str, &'static [&'static str], KeyUse),
}

/// Servers, a clock, and the application.
#[derive(Default)]
pub struct World {
    /// Those of every server, unless there are shares.
    pub authorities: RefCell<Vec<Authority>>,
    /// One for each server.
    pub shares: Vec<Share>,
    faults: RefCell<HashMap<usize, VecDeque<Fault>>>,
    /// Until there is one, a request for it is lost.
    status: RefCell<Option<Status>>,
    pub status_requests: Cell<usize>,
    start: Option<u64>,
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

    /// The library also checks a status by the system's clock, so this clock starts there.
    pub fn today() -> Self {
        let now = Timestamp::try_from(SystemTime::now()).unwrap();
        Self { start: Some(now.to_unix()), ..Self::new([authority()]) }
    }

    pub fn publish(&self, status: &Status) {
        self.status.replace(Some(status.clone()));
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

    /// The one with this fingerprint, or else the current one.
    fn authority(&self, fingerprint: &str) -> Ref<'_, Authority> {
        let is_meant =
            |it: &&Authority| it.public_params().fingerprint().to_string() == fingerprint;
        Ref::map(self.authorities.borrow(), |all| all.iter().find(is_meant).unwrap_or(&all[0]))
    }

    fn issue(&self, server: usize, request: &KeyRequest, fault: Option<Fault>) -> Value {
        let wrap = |identity, key_use| {
            let key = match self.shares.get(server) {
                Some(share) => share.extract(&id(identity), key_use).unwrap().to_bytes(),
                None => self
                    .authority(&request.fingerprint)
                    .extract(&id(identity), key_use)
                    .unwrap()
                    .to_bytes(),
            };
            let transport = TransportPublicKey::from_bytes(&request.transport_key.0).unwrap();
            Base64(transport.wrap_key(&key).unwrap())
        };
        let (identity, others) = match fault {
            Some(Fault::AnswerFor(other)) => (other, Vec::new()),
            Some(Fault::AnswerWithOthers(first, others, key_use)) => {
                (first, others.iter().map(|&it| wrap(it, key_use)).collect())
            }
            _ => (request.identity.as_deref().unwrap_or(KIM), Vec::new()),
        };
        let key_use = request.key_use.map_or(KeyUse::Both, |it| it.0);
        json!({
            "identity": "", "use": key_use.name(), "recovery": false,
            "wrapped_key": wrap(identity, key_use), "other_wrapped_keys": others,
            "current_generation": id(identity).generation(),
        })
    }

    fn stamp(&self, request: StampRequest) -> Result<Value> {
        let (hash, now) = (request.hash.0.try_into().unwrap(), self.now()?);
        let stamp =
            self.authority(&request.fingerprint.unwrap()).stamp(&hash, now, &mut OsRandom)?;
        Ok(json!({ "time": now.to_string(), "signature": Base64(stamp.signature().into()) }))
    }
}

impl Driver for &World {
    async fn send(&self, request: Request) -> Result<Response> {
        let server = (0..3).find(|&it| request.url.starts_with(url(it).as_str())).unwrap();
        let path = request.url[url(server).as_str().len()..].split('?').next().unwrap();
        let respond = |status, retry_after, body: &[u8]| {
            let mut response = Response::new(status, retry_after, request.max_reply_len);
            response.append(body).map(|()| response)
        };
        let json = |body: Value| respond(200, None, body.to_string().as_bytes());
        let body = request.json.as_deref().map_or(&[][..], |it| it);
        match path {
            DESCRIPTION_PATH => return json(self.describe(server)),
            KEYS_PATH => self.requests.borrow_mut().push(parse_request(body).unwrap()),
            STATUS_PATH => self.status_requests.update(|count| count + 1),
            _ => assert_eq!(path, STAMPS_PATH),
        }

        let lost = || Error::new(ErrorKind::Unavailable, "no answer");
        let fault = self.faults.borrow_mut().entry(server).or_default().pop_front();
        match (fault, path) {
            (Some(Fault::Lose), _) => Err(lost()),
            (Some(Fault::Stall), _) => std::future::pending().await,
            (Some(Fault::Refuse(code, retry_after)), _) => respond(
                400,
                retry_after,
                json!({ "error": code, "message": code }).to_string().as_bytes(),
            ),
            (_, STATUS_PATH) => {
                respond(200, None, self.status.borrow().as_ref().ok_or_else(lost)?.as_bytes())
            }
            (_, STAMPS_PATH) => json(self.stamp(parse_request(body).unwrap())?),
            _ => json(self.issue(server, &parse_request(body).unwrap(), fault)),
        }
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
        Ok(Timestamp::from_unix(self.start.unwrap_or(START) + self.elapsed.get().as_secs())?)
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
