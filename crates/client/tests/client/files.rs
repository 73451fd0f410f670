use byname::{
    Authority, IdentityKey, KeyUse, PublicParams, Recipient, SetupOptions, file::FileReader,
};
use byname_client::{Credential, ErrorKind, RequestedKey, Result};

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
    let (key, file_key) = world.run(client.fetch_for_file(file.header(), &requested))?;
    let mut plaintext = Vec::new();
    file.decrypt(&file_key, &mut plaintext).unwrap();
    assert_eq!(plaintext, b"hello");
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
    assert_eq!(open(&world, kim(), &hidden, None).unwrap_err().kind(), ErrorKind::RecipientNeeded);
    open(&world, kim(), &hidden, Some(KIM)).unwrap();
    assert_eq!(world.requests.borrow().len(), 2);
}

#[test]
fn a_file_of_another_authority_sends_no_credential() {
    let world = World::new([authority()]);
    let error = open(&world, kim(), &to(authority().public_params(), &[KIM]), None).unwrap_err();
    assert_eq!((error.kind(), world.requests.borrow().len()), (ErrorKind::WrongAuthority, 0));
}
