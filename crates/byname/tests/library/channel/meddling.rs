//! Someone between two honest ends.

use std::{
    net::{Shutdown, TcpStream},
    sync::Mutex,
    thread::{self, JoinHandle},
};

use byname::{Cipher, ErrorKind, IdentityKey, KeyUse, channel::ChannelOptions};

use super::wire::*;
use crate::fixture::*;

const FROM_CALLER: usize = 0;
const FROM_CALLEE: usize = 1;
/// Hello, proof, data, data, close and receipt; and the same with an answer for the first two.
const FRAME_COUNTS: [usize; 2] = [6, 5];

/// What to send in a frame's place, and whether to go on.
type Change = (Vec<u8>, bool);

/// `change` gets a direction, the frames that have come that way so far, and those of the other.
fn meddle(
    [(to_caller, caller), (to_callee, callee)]: [(TcpStream, JoinHandle<Seen>); 2],
    change: impl Fn(usize, &[Vec<u8>], &[Vec<u8>]) -> Change + Sync,
) -> ([Seen; 2], [Vec<Vec<u8>>; 2]) {
    let heard = Mutex::new([Vec::new(), Vec::new()]);
    let carry = |direction: usize, from: &TcpStream, to: &TcpStream| {
        while let Some(frame) = read_frame(from) {
            let mut heard = heard.lock().unwrap();
            heard[direction].push(frame);
            let (bytes, goes_on) = change(direction, &heard[direction], &heard[1 - direction]);
            write_frame(to, &bytes);
            if !goes_on {
                break;
            }
        }
        _ = to.shutdown(Shutdown::Write);
    };
    thread::scope(|scope| {
        scope.spawn(|| carry(FROM_CALLER, &to_caller, &to_callee));
        carry(FROM_CALLEE, &to_callee, &to_caller);
    });
    ([caller, callee].map(|end| end.join().unwrap()), heard.into_inner().unwrap())
}

fn pass(frames: &[Vec<u8>]) -> Change {
    (frames.last().unwrap().clone(), true)
}

struct Pair([IdentityKey; 2], Cipher);

impl Pair {
    fn of_each_cipher() -> [Self; 2] {
        [Cipher::ChaCha20Poly1305, Cipher::ChamHmacSha256]
            .map(|it| Self([key("kim"), key("bank")], it))
    }

    fn ends(&self) -> [(TcpStream, JoinHandle<Seen>); 2] {
        let [kim, bank] = self.0.clone();
        [caller(kim, "bank", now().cipher(self.1)), callee(bank, "kim")]
    }

    /// Has one frame changed. Its receiver must fail, and have only the data that came before it.
    #[track_caller]
    fn spoil(
        &self,
        (direction, place): (usize, usize),
        change: impl Fn(&[Vec<u8>], &[Vec<u8>]) -> Change + Sync,
    ) -> byname::Result<()> {
        let (seen, _) = meddle(self.ends(), |way, own, other| {
            if (way, own.len() - 1) == (direction, place) { change(own, other) } else { pass(own) }
        });
        let victim = seen.into_iter().nth(1 - direction).unwrap();
        let (lines, first_record) = [(CALLER_SAYS, 2), (CALLEE_SAYS, 1)][direction];
        let authentic = lines[..place.saturating_sub(first_record).min(2)].concat();
        assert_eq!((&victim.data, victim.peer.is_some()), (&authentic, place >= first_record));
        assert!(victim.failure.is_some(), "frame {place} of direction {direction}");
        victim.outcome()
    }
}

fn every_frame() -> impl Iterator<Item = (usize, usize)> {
    (0..2).flat_map(|direction| (0..FRAME_COUNTS[direction]).map(move |place| (direction, place)))
}

#[test]
fn left_alone_both_end_cleanly_and_show_no_name_and_no_data() {
    for pair in Pair::of_each_cipher() {
        let ([caller, callee], frames) = meddle(pair.ends(), |_, own, _| pass(own));
        assert_eq!((caller.peer.as_deref(), &*caller.data), (Some("bank"), "it is done"));
        assert_eq!((callee.peer.as_deref(), &*callee.data), (Some("kim"), "pay Lee"));
        caller.outcome().and(callee.outcome()).unwrap();
        assert_eq!(frames.each_ref().map(Vec::len), FRAME_COUNTS);
        let wire = String::from_utf8_lossy(&frames.concat().concat()).into_owned();
        assert!(!["\"kim\"", "bank", "pay ", "done"].iter().any(|word| wire.contains(word)));
    }
}

#[test]
fn a_changed_bit_in_any_frame_is_refused() {
    for pair in Pair::of_each_cipher() {
        for (frame, sixteenths) in every_frame().flat_map(|it| (0..=16).map(move |n| (it, n))) {
            // It then hangs up, as a longer length would be waited for.
            _ = pair.spoil(frame, |own, _| {
                let mut changed = pass(own).0;
                let place = (changed.len() - 1) * sixteenths / 16;
                changed[place] ^= 1;
                (changed, false)
            });
        }
        let last_bit = |own: &[Vec<u8>], _: &[Vec<u8>]| {
            let mut changed = pass(own);
            *changed.0.last_mut().unwrap() ^= 1;
            changed
        };
        for (frame, kind, cause) in [
            ((FROM_CALLER, 0), ErrorKind::HandshakeFailed, "or was changed"),
            ((FROM_CALLEE, 0), ErrorKind::HandshakeFailed, "not from the name that was called"),
            ((FROM_CALLER, 1), ErrorKind::HandshakeFailed, "has not proved its name"),
            ((FROM_CALLER, 3), ErrorKind::DecryptionFailed, "not authentic"),
        ] {
            assert_fails(pair.spoil(frame, last_bit), kind, cause);
        }
    }
}

#[test]
fn a_cut_anywhere_is_no_clean_end_for_its_receiver_nor_for_one_whose_data_it_lost() {
    let [pair, _] = Pair::of_each_cipher();
    for (frame, len) in every_frame().flat_map(|it| [0, 2, 4, 19].map(|len| (it, len))) {
        let outcome = pair.spoil(frame, |own, _| (pass(own).0[..len].to_vec(), false));
        assert_fails(outcome, ErrorKind::Cut, "");
    }
    let cut_last_line = |way, own: &[Vec<u8>], _: &[Vec<u8>]| match (way, own.len()) {
        (FROM_CALLER, 4) => (Vec::new(), false),
        _ => pass(own),
    };
    let ([caller, _], _) = meddle(pair.ends(), cut_last_line);
    assert_eq!(caller.data, "it is done");
    assert_fails(caller.outcome(), ErrorKind::Cut, "the peer may lack some data");
}

#[test]
fn a_frame_of_an_earlier_connection_is_refused() {
    for pair in Pair::of_each_cipher() {
        let (_, old) = meddle(pair.ends(), |_, own, _| pass(own));
        for frame @ (direction, place) in every_frame().skip(1) {
            let kind =
                pair.spoil(frame, |_, _| (old[direction][place].clone(), true)).unwrap_err().kind();
            assert!([ErrorKind::HandshakeFailed, ErrorKind::DecryptionFailed].contains(&kind));
        }

        // An old hello does get an answer, but no old proof fits that.
        let (socket, bank) = callee(key("bank"), "kim");
        write_frame(&socket, &old[FROM_CALLER].concat());
        let seen = bank.join().unwrap();
        assert_eq!((&seen.peer, &*seen.data), (&None, ""));
        assert_fails(seen.outcome(), ErrorKind::HandshakeFailed, "replayed");
    }
}

#[test]
fn a_repeated_skipped_or_reflected_frame_is_refused() {
    for pair in Pair::of_each_cipher() {
        let repeated = pair.spoil((FROM_CALLER, 3), |own, _| (own[2].clone(), true));
        assert_fails(repeated, ErrorKind::DecryptionFailed, "replayed");
        for (place, kind) in [(1, ErrorKind::Malformed), (2, ErrorKind::DecryptionFailed)] {
            assert_fails(
                pair.spoil((FROM_CALLER, place), |_, _| (Vec::new(), true)),
                kind,
                "reordered",
            );
        }
        let hello = pair.spoil((FROM_CALLEE, 0), |_, other| (other[0].clone(), true));
        assert_fails(hello, ErrorKind::Malformed, "a hello where an answer was due");
        // The caller's receipt comes after all of the callee's data.
        let close = pair.spoil((FROM_CALLER, 5), |_, other| (other[3].clone(), true));
        assert_fails(close, ErrorKind::Malformed, "reflected");

        let [(to_caller, caller), (to_callee, callee)] = pair.ends();
        for (from, to) in
            [(&to_caller, &to_callee), (&to_callee, &to_caller), (&to_caller, &to_callee)]
        {
            write_frame(to, &read_frame(from).unwrap());
        }
        for (socket, end) in [(to_caller, caller), (to_callee, callee)] {
            write_frame(&socket, &read_frame(&socket).unwrap());
            let seen = end.join().unwrap();
            assert_eq!(seen.data, "");
            assert_fails(seen.outcome(), ErrorKind::DecryptionFailed, "reflected");
        }
    }
}

#[test]
fn both_ends_learn_why_a_peer_is_refused() {
    let monthly = |id: &str, epoch: &str| format!(r#"{{"epoch":"{epoch}","id":"{id}"}}"#);
    let issue =
        |name: &str| MONTHLY.extract_ignoring_time_lock(&id(name), KeyUse::Decrypt).unwrap();
    let bank = monthly("bank", "2027-03");
    let until = r#"{"id":"kim","epoch":"2027-03","until":"2027-03-14"}"#;
    for (name, kind, told, logged) in [
        (
            &*monthly("lee", "2027-03"),
            ErrorKind::WrongPeer,
            "does not allow",
            "\"lee\"}, who is not",
        ),
        (&monthly("kim", "2027-02"), ErrorKind::Expired, "has expired", "expired at 2027-02-28"),
        (until, ErrorKind::Expired, "has expired", "expired at 2027-03-14"),
        (&monthly("kim", "2027-04"), ErrorKind::NotYetValid, "not valid yet", "before 2027-04-01"),
    ] {
        let ends = [caller(issue(name), &bank, now()), callee(issue(&bank), "kim")];
        let ([caller, callee], _) = meddle(ends, |_, own, _| pass(own));
        assert_fails(caller.outcome(), kind, told);
        assert_fails(callee.outcome(), kind, logged);
    }

    let kim = issue(&monthly("kim", "2027-03"));
    let old = monthly("bank", "2027-02");
    assert_fails(
        caller(kim.clone(), &old, now()).1.join().unwrap().outcome(),
        ErrorKind::Expired,
        "the peer",
    );
    let late = ChannelOptions::since("2027-02".parse().unwrap());
    for (to, kind, cause) in [
        (&old, ErrorKind::NoMatchingKey, "for the epoch 2027-02"),
        (&monthly("shop", "2027-03"), ErrorKind::HandshakeFailed, "for another name"),
    ] {
        let ends = [caller(kim.clone(), to, late), callee(issue(&bank), "kim")];
        let ([caller, callee], _) = meddle(ends, |_, own, _| pass(own));
        assert_fails(caller.outcome(), ErrorKind::Cut, "it may not have the key");
        assert_fails(callee.outcome(), kind, cause);
    }

    let ends = [caller(key("lee"), "bank", now()), callee(key("bank"), "kim")];
    let another_reason = |way, own: &[Vec<u8>], _: &[Vec<u8>]| {
        let mut changed = pass(own);
        changed.0[4] += u8::from(way == FROM_CALLEE);
        changed
    };
    let ([caller, _], _) = meddle(ends, another_reason);
    assert_fails(caller.outcome(), ErrorKind::HandshakeFailed, "changed");
}
