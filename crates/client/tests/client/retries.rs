use byname_client::{Client, Credential, ErrorKind, Hint, RequestedKey, http::Http};

use crate::fixture::{Fault::*, *};

/// Gives the error's kind, the number of requests and the whole seconds that they took.
fn outcome(faults: &[Fault]) -> (Option<ErrorKind>, usize, u64) {
    let world = World::new([authority()]);
    world.fail(0, faults);
    let key = world.run(world.client([invitation()]).fetch(&world.params(), &asking_for(KIM)));
    let requests = world.requests.borrow();
    assert!(requests.iter().all(|it| it.transport_key.0 == requests[0].transport_key.0));
    (key.err().map(|it| it.kind()), requests.len(), world.elapsed.get().as_secs())
}

#[test]
fn an_unavailable_server_is_tried_briefly() {
    let unavailable = Some(ErrorKind::Unavailable);
    assert_eq!(outcome(&[Lose, Lose]), (None, 3, 1));
    assert_eq!(outcome(&[Lose; 9]), (unavailable, 3, 1));
    assert_eq!(outcome(&[Stall]), (None, 2, 30));
    assert_eq!(outcome(&[Stall; 9]), (unavailable, 2, 60));
    assert_eq!(outcome(&[Refuse("unavailable", Some("5"))]), (unavailable, 1, 0));
}

#[test]
fn a_rate_limit_is_waited_for_up_to_30_seconds() {
    let limited = Some(ErrorKind::RateLimited);
    assert_eq!(outcome(&[Refuse("rate-limited", Some("10")); 3]), (None, 4, 30));
    assert_eq!(outcome(&[Refuse("rate-limited", Some("10")); 4]), (limited, 4, 30));
    assert_eq!(outcome(&[Refuse("rate-limited", Some("0")); 99]), (limited, 31, 30));
    assert_eq!(outcome(&[Refuse("rate-limited", Some("18446744073709551615"))]), (limited, 1, 0));
}

#[test]
fn a_refusal_or_a_wrong_key_is_final() {
    assert_eq!(outcome(&[Refuse("spent", None)]), (Some(ErrorKind::Spent), 1, 0));
    assert_eq!(outcome(&[Refuse("unheard-of", None)]), (Some(ErrorKind::WrongAnswer), 1, 0));
    assert_eq!(outcome(&[AnswerFor("lee")]), (Some(ErrorKind::WrongAnswer), 1, 0));
}

#[test]
fn a_key_of_another_authority_is_refused() {
    let (world, params) = (World::new([authority()]), authority().public_params().clone());
    let error =
        world.run(world.client([invitation()]).fetch(&params, &asking_for(KIM))).unwrap_err();
    assert!(error.to_string().ends_with("it sent a key of another authority"), "{error}");
}

#[test]
fn a_transport_key_lasts_until_the_client_finishes() {
    let (world, code) = (World::new([authority()]), invitation());
    let (params, requested) = (world.params(), RequestedKey::default());
    world.fail(0, &[Lose; 3]);
    let error = world.run(world.client([code.clone()]).fetch(&params, &requested)).unwrap_err();
    assert_eq!(error.hint(), Some(&Hint::Repeat));

    let mut client = world.client([code.clone()]);
    world.run(client.fetch(&params, &requested)).unwrap();
    assert!(client.has_spent());
    world.run(client.finish());
    assert!(world.stored.borrow().is_empty());

    // With no storage, one client still repeats itself.
    let mut client = Client::new(&world, (), [(url(0), code)], &[world.params()]).unwrap();
    for _ in 0..2 {
        world.run(client.fetch(&params, &requested)).unwrap();
    }
    let requests = world.requests.borrow();
    let same = |a: usize, b: usize| requests[a].transport_key.0 == requests[b].transport_key.0;
    assert_eq!([same(0, 3), same(3, 4), same(4, 5)], [true, false, true]);
}

#[test]
fn a_token_saves_a_transport_key_only_for_a_one_time_key() {
    let world = World::new([authority()]);
    let mut client = world.client([Credential::Token(token("0"))]);
    for (identity, saved) in [(id(KIM), 0), (id(KIM).with_once().unwrap(), 1)] {
        world.run(client.fetch(&world.params(), &RequestedKey::new(Some(identity), None))).unwrap();
        assert_eq!(world.stored.borrow().len(), saved);
    }
}

/// The future is never polled, so nothing is sent.
#[test]
fn a_native_fetch_can_move_between_threads() {
    fn is_send<T: Send>(_: &T) -> bool {
        true
    }
    let params = authority().public_params().clone();
    let mut client = Client::new(Http::default(), (), [(url(0), invitation())], &[]).unwrap();
    assert!(is_send(&async move {
        client.discover().await?;
        client.fetch(&params, &RequestedKey::default()).await
    }));
}
