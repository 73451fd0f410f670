use byname::PublicParams;
use byname_client::{ErrorKind, Result, pinned_authority};

use crate::fixture::*;

/// The fingerprint of the authority whose key would be fetched.
fn trusted(world: &World, given: &[PublicParams]) -> Result<byname::Fingerprint> {
    let mut client = world.try_client([invitation()], given)?;
    world.run(client.discover())?;
    Ok(*client.authorities()?[0].fingerprint())
}

#[test]
fn an_authority_is_pinned_on_first_use_and_replaced_only_by_the_user() {
    let world = World::new([authority()]);
    let old = world.params();
    for _ in 0..2 {
        assert_eq!(trusted(&world, &[]).unwrap(), *old.fingerprint());
        assert_eq!(world.notices.borrow().len(), 1);
    }

    world.authorities.borrow_mut().insert(0, authority());
    assert_eq!(trusted(&world, &[]).unwrap_err().kind(), ErrorKind::WrongAuthority);
    assert_eq!(trusted(&world, std::slice::from_ref(&old)).unwrap(), *old.fingerprint());
    assert!(world.notices.borrow()[1].starts_with("Replaced"));
    for given in [&[world.params()][..], &[]] {
        assert_eq!(trusted(&world, given).unwrap(), *world.params().fingerprint());
    }

    world.authorities.borrow_mut().remove(0);
    assert_eq!(trusted(&world, &[]).unwrap_err().kind(), ErrorKind::WrongAuthority);
}

#[test]
fn a_sender_keeps_the_authority_that_a_server_had_on_first_use() {
    let world = World::new([authority()]);
    let pinned = |offline| {
        world.run(pinned_authority(&&world, &&world, &url(0), offline)).map(|it| *it.fingerprint())
    };
    assert_eq!(pinned(true).unwrap_err().kind(), ErrorKind::Unavailable);
    let first = pinned(false).unwrap();
    assert_eq!(first, *world.params().fingerprint());
    world.authorities.borrow_mut()[0] = authority();
    assert_eq!([true, false].map(|offline| pinned(offline).unwrap()), [first; 2]);
    world.stored.borrow_mut().retain(|slot, _| slot.kind == "servers");
    assert_eq!(pinned(false).unwrap_err().kind(), ErrorKind::WrongAuthority);
}

/// Release 1's command line stored its pins under these names.
#[test]
fn a_pin_keeps_its_name() {
    let world = World::new([authority()]);
    trusted(&world, &[]).unwrap();
    let stored = world.stored.borrow();
    let (slot, content) = stored.iter().next().unwrap();
    assert_eq!((slot.kind, &*slot.name), ("servers", "b935bdcfcf8d6d43f6e209e29b6bb848"));
    assert_eq!(*content, format!("{}\n", world.params().fingerprint()).into_bytes());
}
