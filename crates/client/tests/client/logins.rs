use std::time::Duration;

use byname_client::{Credential, ErrorKind, Hint, LoginOptions, Result};

use crate::fixture::{Fault::*, *};

/// Gives how many logins there have been so far.
fn fetch(world: &World, options: &LoginOptions) -> Result<usize> {
    let mut client = world.client([Credential::Login(options.clone())]);
    world.run(client.fetch(&world.params(), &asking_for(KIM))).map(|_| world.logins.get())
}

#[test]
fn a_login_is_reused_until_it_expires_or_is_refused() {
    let (world, mut options) = (World::new([authority()]), LoginOptions::default());
    assert_eq!([fetch(&world, &options).unwrap(), fetch(&world, &options).unwrap()], [1, 1]);

    world.fail(0, &[Refuse("unauthenticated", None)]);
    assert_eq!(fetch(&world, &options).unwrap(), 2);
    world.fail(0, &[Refuse("unauthenticated", None); 2]);
    assert_eq!(fetch(&world, &options).unwrap_err().kind(), ErrorKind::Unauthenticated);

    options.fresh = true;
    assert_eq!(fetch(&world, &options).unwrap(), 4);
    world.elapsed.set(Duration::from_secs(600));
    assert_eq!(fetch(&world, &LoginOptions::default()).unwrap(), 5);
}

#[test]
fn nobody_logs_in_for_another_audience() {
    let (world, mut options) = (World::new([authority()]), LoginOptions::default());
    options.audience = Some("other".into());
    let error = fetch(&world, &options).unwrap_err();
    assert!(matches!(error.hint(), Some(Hint::ChooseLogin(all)) if all[0].name == "staff"));
    assert_eq!(world.logins.get(), 0);
}
