//! Ends whose keys follow a status.

use byname::{ErrorKind::Revoked, status::Change};

use super::wire::*;
use crate::fixture::*;

const KIM_1: &str = r#"{"$generation":1,"id":"kim"}"#;

/// What the caller and the listener see, if only one of the two has the status.
fn call(from: &str, [to, listener]: [&str; 2], caller_follows: bool) -> [Seen; 2] {
    let since = time("2026-03-01");
    let followed = following(&[Change::reissue("kim", 1, since), Change::revocation("lee", since)]);
    let mut keys = [from, listener].map(key);
    let follower = &mut keys[usize::from(!caller_follows)];
    *follower = follower.with_params(&followed).unwrap();
    let ([from, listener], (near, far)) = (keys, sockets());
    let listening = std::thread::spawn(move || {
        talk(byname::channel::accept(&listener, |_| true, now(), &far, &far), CALLEE_SAYS)
    });
    let seen = talk(byname::channel::connect(&from, &id(to), now(), &near, &near), CALLER_SAYS);
    drop(near);
    [seen, listening.join().unwrap()]
}

#[test]
fn a_listener_tells_a_revoked_or_replaced_caller_why() {
    for name in ["kim", "lee"] {
        let [caller, listener] = call(name, ["bank"; 2], false);
        assert_fails(caller.outcome(), Revoked, "revoked or was replaced");
        assert_fails(listener.outcome(), Revoked, name);
    }
    let [caller, _] = call(KIM_1, ["bank"; 2], false);
    assert_eq!(caller.data, CALLEE_SAYS.concat());
}

#[test]
fn a_caller_reaches_only_the_current_generation() {
    let [caller, _] = call("bank", ["kim", KIM_1], true);
    assert_eq!(caller.data, CALLEE_SAYS.concat());
    let [caller, thief] = call("bank", ["kim"; 2], true);
    assert!(caller.failure.is_some() && thief.data.is_empty());
    let [caller, _] = call("bank", ["lee"; 2], true);
    assert_fails(caller.outcome(), Revoked, "lee");
}
