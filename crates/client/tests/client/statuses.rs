use std::time::Duration;

use byname::{
    Authority,
    ErrorKind::{InvalidStatus, StaleStatus, WrongAuthority},
    OsRandom, PublicParams, Timestamp,
    status::{Head, Status},
};
use byname_client::{
    Driver,
    ErrorKind::{self, Library, NoStatus},
    Hint, Result, StatusSources, fetch_status, follow_status,
};

use crate::fixture::{Fault::*, *};

const HOUR: i64 = 3600;
const WEEK: i64 = 7 * 24 * HOUR;

/// Valid for a week. The tests tell statuses apart by their serials.
fn signed_by(authority: &Authority, world: &World, serial: u64, age: i64) -> Status {
    let now = world.now().unwrap().to_unix();
    let at = |offset| Timestamp::from_unix(now.checked_add_signed(offset).unwrap()).unwrap();
    let mut head = Head::new(at(-age), at(WEEK - age));
    head.serial = serial;
    authority.sign_status(head, &[], &mut OsRandom).unwrap()
}

fn status(world: &World, serial: u64, age: i64) -> Status {
    signed_by(&world.authorities.borrow()[0], world, serial, age)
}

fn sources(edit: impl FnOnce(&mut StatusSources)) -> StatusSources {
    let mut sources = StatusSources::default();
    edit(&mut sources);
    sources
}

fn given(status: Status) -> StatusSources {
    sources(|it| it.given = Some(status))
}

fn online() -> StatusSources {
    sources(|it| it.server = Some(url(0)))
}

fn offline(mut sources: StatusSources) -> StatusSources {
    sources.offline = true;
    sources
}

fn serial_of(params: &PublicParams) -> Option<u64> {
    params.status().map(|it| it.head().serial)
}

fn follow(world: &World, sources: &StatusSources) -> Result<Option<u64>> {
    world.notices.borrow_mut().clear();
    world.run(follow_status(&world, &world, &world.params(), sources)).map(|it| serial_of(&it))
}

/// It has saved the status 1.
fn having_seen(age: i64) -> World {
    let world = World::today();
    follow(&world, &offline(given(status(&world, 1, age)))).unwrap();
    world
}

fn wait(world: &World, seconds: i64) {
    world.elapsed.set(world.elapsed.get() + Duration::from_secs(seconds.try_into().unwrap()));
}

#[track_caller]
fn assert_fails(outcome: Result<Option<u64>>, kind: ErrorKind, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
    let can_go_offline = matches!(kind, NoStatus | Library(StaleStatus));
    assert_eq!(error.hint() == Some(&Hint::GoOffline), can_go_offline);
}

#[track_caller]
fn assert_warned(world: &World, text: &str) {
    let notices = world.notices.borrow();
    assert!(matches!(&notices[..], [only] if only.contains(text)), "{notices:?}");
}

#[test]
fn with_no_source_nothing_happens_until_a_status_was_seen() {
    let (world, none) = (World::today(), StatusSources::default());
    for sources in [&none, &offline(none.clone())] {
        assert_eq!(follow(&world, sources).unwrap(), None);
        assert!(world.notices.borrow().is_empty() && world.stored.borrow().is_empty());
    }
    follow(&world, &given(status(&world, 1, HOUR))).unwrap();
    assert_eq!(follow(&world, &none).unwrap(), Some(1));
    assert_warned(&world, "60 minutes old");
    wait(&world, WEEK);
    assert_fails(follow(&world, &none), Library(StaleStatus), "expired");

    world.stored.borrow_mut().values_mut().for_each(|saved| saved.truncate(9));
    assert_fails(follow(&world, &none), NoStatus, "is damaged");
    assert_eq!(world.status_requests.get(), 0);
    // Each authority has its own.
    world.authorities.borrow_mut().insert(0, authority());
    assert_eq!(follow(&world, &none).unwrap(), None);
}

#[test]
fn a_given_file_comes_first_then_the_server_then_the_file_beside() {
    for (has_given, has_server, chosen) in [(true, true, 1), (false, true, 2), (false, false, 3)] {
        let world = World::today();
        world.publish(&status(&world, 2, 0));
        let sources = sources(|it| {
            it.given = has_given.then(|| status(&world, 1, 0));
            it.server = has_server.then(|| url(0));
            it.beside = Some(status(&world, 3, 0));
        });
        assert_eq!(follow(&world, &sources).unwrap(), Some(chosen));
        assert_eq!(world.status_requests.get(), usize::from(chosen == 2));
    }
}

#[test]
fn the_server_is_asked_again_after_five_minutes_or_on_demand() {
    let world = World::today();
    world.publish(&status(&world, 1, 0));
    follow(&world, &online()).unwrap();
    world.publish(&status(&world, 2, 0));
    for (seconds, serial, requests) in [(299, 1, 1), (1, 2, 2)] {
        wait(&world, seconds);
        assert_eq!(follow(&world, &online()).unwrap(), Some(serial));
        assert_eq!((world.status_requests.get(), world.notices.borrow().len()), (requests, 0));
    }

    let world = having_seen(0);
    world.publish(&status(&world, 2, 0));
    world.run(fetch_status(&&world, &&world, &world.params(), &url(0))).unwrap();
    assert_eq!((follow(&world, &online()).unwrap(), world.status_requests.get()), (Some(2), 1));
    let mut sources = online();
    sources.always_asks = true;
    world.publish(&status(&world, 3, 0));
    assert_eq!(follow(&world, &sources).unwrap(), Some(3));
}

#[test]
fn a_saved_status_serves_for_a_week_without_the_server() {
    let world = having_seen(HOUR);
    for fault in [Lose, Stall, Refuse("unavailable", None), Refuse("rate-limited", Some("9"))] {
        world.fail(0, &[fault]);
        assert_eq!(follow(&world, &online()).unwrap(), Some(1));
        assert_warned(&world, "60 minutes old, because no new one came");
    }
    assert_eq!(world.elapsed.get().as_secs(), 5);

    wait(&world, WEEK - HOUR - 5);
    assert_eq!(follow(&world, &online()).unwrap(), Some(1));
    assert_warned(&world, "7 days old");
    wait(&world, 1);
    assert_fails(follow(&world, &online()), Library(StaleStatus), "no new one came");
}

#[test]
fn without_the_server_the_newer_of_the_saved_status_and_the_file_beside_serves() {
    let world = World::today();
    assert_fails(follow(&world, &online()), NoStatus, "no new one came");
    for (serial, age, chosen) in [(1, 2 * HOUR, 1), (2, 3 * HOUR, 1), (3, HOUR, 3)] {
        let mut sources = online();
        sources.beside = Some(status(&world, serial, age));
        assert_eq!(follow(&world, &sources).unwrap(), Some(chosen));
    }
}

#[test]
fn a_server_that_lacks_the_authority_is_no_outage() {
    let world = having_seen(HOUR);
    world.fail(0, &[Refuse("wrong-authority", None)]);
    assert_eq!(follow(&world, &online()).unwrap_err().hint(), Some(&Hint::GetNewAuthority));
}

#[test]
fn offline_goes_on_with_the_newest_at_hand_and_says_so() {
    let world = World::today();
    world.publish(&status(&world, 9, 0));
    assert_eq!(follow(&world, &offline(online())).unwrap(), None);
    assert_warned(&world, "no revocation is seen");
    for (serial, age, chosen) in [(1, 3 * WEEK, 1), (2, 4 * WEEK, 1), (3, 2 * WEEK, 3)] {
        let sources = offline(given(status(&world, serial, age)));
        assert_eq!(follow(&world, &sources).unwrap(), Some(chosen));
        assert_warned(&world, "days old");
    }
    assert_eq!(follow(&world, &offline(online())).unwrap(), Some(3));
    assert_eq!(world.status_requests.get(), 0);
}

#[test]
fn a_bad_status_is_refused_from_every_source_and_is_never_saved() {
    let (world, fresh) = (having_seen(HOUR), World::today());
    let forged = |world| {
        let mut bytes = status(world, 2, 0).as_bytes().to_vec();
        bytes[49] ^= 1;
        Status::from_bytes(bytes).unwrap()
    };
    for (world, bad, kind, cause) in [
        (&world, forged(&world), InvalidStatus, "did not sign"),
        (
            &world,
            signed_by(&authority(), &world, 2, 2 * HOUR),
            WrongAuthority,
            "is of the authority",
        ),
        (&world, status(&world, 2, -HOUR), InvalidStatus, "future"),
        (&world, status(&world, 2, HOUR + 1), StaleStatus, "older"),
        (&world, status(&world, 0, HOUR), StaleStatus, "older"),
        (&fresh, status(&fresh, 2, WEEK + 1), StaleStatus, "expired"),
    ] {
        let saved = world.stored.borrow().clone();
        world.publish(&bad);
        for sources in [given(bad.clone()), sources(|it| it.beside = Some(bad.clone())), online()] {
            assert_fails(follow(world, &sources), Library(kind), cause);
        }
        if kind != StaleStatus {
            assert_fails(follow(world, &offline(given(bad))), Library(kind), cause);
        }
        assert!(*world.stored.borrow() == saved);
    }
}

#[test]
fn a_second_instance_may_have_signed_the_same_entries_earlier() {
    let world = having_seen(HOUR);
    let saved = world.stored.borrow().clone();
    world.publish(&status(&world, 1, HOUR + 20));
    assert_eq!(follow(&world, &online()).unwrap(), Some(1));
    assert!(*world.stored.borrow() == saved);
}

#[test]
fn a_saved_status_that_is_forged_or_from_the_future_blocks_nothing() {
    let world = having_seen(0);
    let mut forged = status(&world, 8, 0).as_bytes().to_vec();
    forged[49] ^= 1;
    for saved in [forged, status(&world, 9, -WEEK).as_bytes().to_vec(), Vec::new()] {
        world.stored.borrow_mut().values_mut().for_each(|it| it.clone_from(&saved));
        world.publish(&status(&world, 2, 60));
        assert_eq!(follow(&world, &online()).unwrap(), Some(2));
    }
}
