use byname::{Authority, IdentityKey, KeyUse, SetupOptions, split};
use byname_client::{Credential, ErrorKind, Hint, LoginOptions, Result};

use crate::fixture::{Fault::*, *};

fn two_of_three() -> (World, IdentityKey) {
    let whole = Authority::generate(SetupOptions::new().signature("hess-bls12381")).unwrap();
    (
        World::split(split::deal(&whole, 2, 3).unwrap()),
        whole.extract(&id(KIM), KeyUse::Both).unwrap(),
    )
}

fn fetch(world: &World, credential: impl Fn(usize) -> Credential) -> Result<IdentityKey> {
    let mut client = world.try_client((0..3).map(credential), &[world.params()])?;
    world.run(client.fetch(&world.params(), &byname_client::RequestedKey::default()))
}

fn login(issuer: Option<&str>, audience: usize) -> Credential {
    let mut options = LoginOptions::default();
    (options.issuer, options.audience) = (issuer.map(Into::into), Some(audience.to_string()));
    Credential::Login(options)
}

#[test]
fn one_bad_server_is_named_wherever_it_stands() {
    let cases = [
        (Stall, "no answer in time", 3),
        (Refuse("revoked", None), "revoked", 0),
        (AnswerFor("lee"), r#"unlike another, this server answered for {"id":"lee"}"#, 0),
    ];
    for (place, (fault, cause, seconds)) in (0..3).flat_map(|it| cases.map(|case| (it, case))) {
        let (world, whole) = two_of_three();
        world.fail(place, &[fault]);
        assert_eq!(fetch(&world, |_| invitation()).unwrap().to_bytes(), whole.to_bytes());
        assert_eq!(*world.notices.borrow(), [format!("{}: {cause}", url(place))]);
        assert_eq!(world.elapsed.get().as_secs(), seconds);
    }
}

#[test]
fn a_share_counts_once() {
    let (mut world, _) = two_of_three();
    world.shares[1] = split::Share::parse(world.shares[0].serialize().as_bytes()).unwrap();
    world.fail(2, &[Refuse("revoked", None)]);
    let error = fetch(&world, |_| invitation()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooFewShares);
    assert_eq!(
        error.to_string(),
        "a key takes 2 shares, but the servers gave 1; \
         https://1.invalid: this server sent the same share as another; https://2.invalid: revoked"
    );
}

#[test]
fn a_refusal_by_every_server_is_the_cause() {
    let (world, _) = two_of_three();
    (0..3).for_each(|server| world.fail(server, &[Refuse("revoked", None)]));
    assert_eq!(fetch(&world, |_| invitation()).unwrap_err().kind(), ErrorKind::Revoked);
}

#[test]
fn logins_stop_when_there_are_enough_parts() {
    let (world, _) = two_of_three();
    fetch(&world, |server| login(Some(ISSUER), server)).unwrap();
    assert_eq!((world.logins.get(), world.notices.borrow().len()), (2, 0));
}

#[test]
fn no_server_is_shown_what_another_would_accept() {
    let ((world, _), code) = (two_of_three(), invitation());
    let refusal = |credential: &dyn Fn(usize) -> Credential| fetch(&world, credential).unwrap_err();
    assert_eq!(refusal(&|_| code.clone()).kind(), ErrorKind::InvalidArgument);
    let shared_by_two = |server: usize| Credential::Token(token(&(server % 2).to_string()));
    assert_eq!(refusal(&shared_by_two).kind(), ErrorKind::SharedToken);
    assert_eq!(refusal(&|server| login(Some(ISSUER), server % 2)).hint(), Some(&Hint::PinLogins));
    assert_eq!(refusal(&|server| login(None, server)).hint(), Some(&Hint::PinLogins));
    let alone = world.try_client([code], &[world.params()]);
    assert_eq!(alone.unwrap_err().kind(), ErrorKind::TooFewServers);
    assert!(world.requests.borrow().is_empty());
}
