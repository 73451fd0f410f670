use byname::{
    Authority, IdentityKey, KeyUse, PublicParams, Recipient, SetupOptions, file::FileReader,
};
use byname_client::{Credential, ErrorKind, Hint, RequestedKey, Result};

use crate::fixture::{Fault::*, *};

fn to(params: &PublicParams, names: &[&str]) -> Vec<Recipient> {
    names.iter().map(|name| Recipient::new(params, &id(name)).unwrap()).collect()
}

fn open(
    world: &World,
    credential: Credential,
    to: &[Recipient],
    own: Option<&str>,
) -> Result<IdentityKey> {
    world.requests.borrow_mut().clear();
    let file = byname::encrypt(to, b"hello").unwrap();
    let (file, mut client) = (FileReader::new(&file[..]).unwrap(), world.client([credential]));
    world.run(client.discover())?;
    let requested = RequestedKey::new(own.map(id), None);
    let key = world.run(client.fetch_for_file(file.header(), &requested))?;
    file.header().file_key(&key).unwrap();
    Ok(key)
}

fn kim() -> Credential {
    Credential::Token(token("0"))
}

#[test]
fn a_token_asks_only_for_its_own_name() {
    let world = World::new([authority()]);
    let key = open(&world, kim(), &to(&world.params(), &["lee", KIM, "jo"]), None).unwrap();
    assert_eq!((key.key_use(), world.requests.borrow().len()), (KeyUse::Decrypt, 1));

    let others = to(&world.params(), &["lee", "jo"]);
    assert_eq!(open(&world, kim(), &others, None).unwrap_err().kind(), ErrorKind::Forbidden);
    assert_eq!(open(&world, kim(), &others[..1], None).unwrap_err().hint(), Some(&Hint::NameOwner));
    assert_eq!(
        open(&world, kim(), &others, Some(KIM)).unwrap_err().kind(),
        ErrorKind::NotARecipient
    );
    assert!(world.requests.borrow().is_empty());
}

#[test]
fn an_invitation_tries_each_recipient_and_reports_the_telling_refusal() {
    let world = World::new([authority()]);
    let recipients = to(&world.params(), &["lee", KIM, "jo"]);
    world.fail(0, &[Refuse("forbidden", None)]);
    assert_eq!(open(&world, invitation(), &recipients, None).unwrap().identity().id(), KIM);
    world.fail(0, &[Refuse("forbidden", None), Refuse("spent", None), Refuse("forbidden", None)]);
    assert_eq!(open(&world, invitation(), &recipients, None).unwrap_err().kind(), ErrorKind::Spent);
}

#[test]
fn an_invitation_brings_a_signing_key_only_where_that_is_of_use() {
    let world = World::new([authority(), authority()]);
    let earlier = world.authorities.borrow()[1].public_params().clone();
    let key_use =
        |params, name| open(&world, invitation(), &to(params, &[name]), None).unwrap().key_use();
    let current = world.params();
    assert_eq!(key_use(&current, KIM), KeyUse::Both);
    assert_eq!(key_use(&earlier, KIM), KeyUse::Decrypt);
    assert_eq!(key_use(&current, r#"{"id":"kim","epoch":"2020"}"#), KeyUse::Decrypt);
    assert_eq!(key_use(&current, r#"{"id":"kim","until":"2999-01-01"}"#), KeyUse::Decrypt);
}

#[test]
fn a_hidden_recipient_is_tried_under_each_authority_of_its_scheme() {
    let lattice = Authority::generate(SetupOptions::new().encryption("lattice-1024")).unwrap();
    let world = World::new([authority(), lattice, authority()]);
    let oldest = world.authorities.borrow()[2].public_params().clone();
    let hidden = [Recipient::new(&oldest, &id(KIM)).unwrap().hidden(true)];
    for name in [None, Some(KIM)] {
        open(&world, kim(), &hidden, name).unwrap();
        assert_eq!(world.requests.borrow().len(), 2);
    }

    let once = id(KIM).with_once().unwrap();
    let hidden = [Recipient::new(&oldest, &once).unwrap().hidden(true)];
    open(&world, kim(), &hidden, Some(once.as_str())).unwrap();
}

#[test]
fn a_file_of_another_authority_sends_no_credential() {
    let world = World::new([authority()]);
    let error = open(&world, kim(), &to(authority().public_params(), &[KIM]), None).unwrap_err();
    assert_eq!((error.kind(), world.requests.borrow().len()), (ErrorKind::WrongAuthority, 0));
}

#[test]
fn a_key_that_cannot_be_fetched_again_is_kept_even_if_it_does_not_fit() {
    let world = World::new([authority()]);
    let hidden = Recipient::new(&world.params(), &id("lee")).unwrap().hidden(true);
    let file = byname::encrypt(&[hidden], b"").unwrap();
    let file = FileReader::new(&file[..]).unwrap();
    let fetch = |credential, identity, key_use| {
        let requested = RequestedKey::new(Some(identity), key_use);
        world.run(world.client([credential]).fetch_for_file(file.header(), &requested))
    };
    let error = fetch(invitation(), id(KIM), Some(KeyUse::Sign)).unwrap_err();
    assert_eq!((error.kind(), world.requests.borrow().len()), (ErrorKind::InvalidArgument, 0));

    assert_eq!(fetch(invitation(), id(KIM), None).unwrap().identity().id(), KIM);
    assert!(fetch(kim(), id(KIM).with_once().unwrap(), None).unwrap().identity().is_once());
    assert_eq!(fetch(kim(), id(KIM), None).unwrap_err().kind().code(), "no-matching-key");
}

#[test]
fn a_rate_limit_is_waited_for_only_once() {
    let world = World::new([authority()]);
    world.fail(0, &[Refuse("rate-limited", Some("30")); 9]);
    let error = open(&world, invitation(), &to(&world.params(), &["lee", KIM]), None).unwrap_err();
    assert_eq!((error.kind(), world.elapsed.get().as_secs()), (ErrorKind::RateLimited, 30));
}
