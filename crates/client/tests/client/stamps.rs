use byname::{Authority, KeyUse, OsRandom, Signature, Signer, VerifyOptions};
use byname_client::{Driver, ErrorKind, Result, fetch_stamp};

use crate::fixture::{Fault::*, *};

fn stamped(world: &World, authority: &Authority, signer: &str) -> Result<Signature> {
    let key = authority.extract_ignoring_time_lock(&id(signer), KeyUse::Sign)?;
    let request = Signer::new(&key, b"")?.finish_for_stamp("9000-01-01".parse()?, &mut OsRandom)?;
    world.run(fetch_stamp(&world, authority.public_params(), &url(0), &request))
}

#[test]
fn a_stamp_is_taken_only_if_the_signature_then_verifies() {
    let world = World::new([authority(), authority()]);
    let earlier = &world.authorities.borrow()[1];
    let signature = stamped(&world, earlier, KIM).unwrap();
    let now = (&world).now().unwrap();
    assert_eq!(signature.stamp().unwrap().time(), now);
    byname::verify(earlier.public_params(), None, b"", &signature, VerifyOptions::at(now)).unwrap();

    let code = |authority, signer| stamped(&world, authority, signer).unwrap_err().kind().code();
    let stranger = authority();
    assert_eq!(code(&stranger, KIM), ErrorKind::WrongAnswer.code());
    assert_eq!(code(earlier, r#"{"id":"kim","epoch":"9000"}"#), "not-yet-valid");
    world.fail(0, &[Stall]);
    assert_eq!((code(earlier, KIM), world.elapsed.get().as_secs()), ("unavailable", 10));
}

#[test]
fn a_rate_limit_is_waited_for_up_to_30_seconds() {
    for (refusals, failure) in [(3, None), (4, Some(ErrorKind::RateLimited))] {
        let world = World::new([authority()]);
        world.fail(0, &[Refuse("rate-limited", Some("10")); 4][..refusals]);
        let outcome = stamped(&world, &world.authorities.borrow()[0], KIM);
        assert_eq!(
            (outcome.err().map(|it| it.kind()), world.elapsed.get().as_secs()),
            (failure, 30)
        );
    }
}
