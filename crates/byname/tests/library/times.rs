use byname::{
    EncryptOptions, Epoch, ErrorKind::*, KeyUse, Period, Recipient, SealOptions, Timestamp,
};

use crate::fixture::{ACME, MONTHLY, assert_fails, id, params, time, to};

#[test]
fn times_are_read_exactly() {
    for (text, unix) in [
        ("1970-01-01", 0),
        ("2027-03-01", 1_803_859_200),
        ("2027-03-01T09:00+01:00", 1_803_888_000),
        ("2027-03-01 02:30:00.999-05:30", 1_803_888_000),
        ("2027-03-01t08:00:00z", 1_803_888_000),
        ("9999-12-31T23:59:59Z", 253_402_300_799),
    ] {
        assert_eq!(time(text).to_unix(), unix);
    }
}

#[test]
fn times_are_never_guessed_or_wrapped() {
    for (text, cause) in [
        ("03/04/2027", "write a time as"),
        ("2027-3-1", "write a time as"),
        ("2027-03-01T24:00Z", "write a time as"),
        ("2027-03-01T09:00:00.Z", "write a time as"),
        ("2027-03-01T09:00+24:00", "write a time as"),
        ("+027-03-01", "write a time as"),
        ("2027-03-01T09:00", "no zone"),
        ("2027-02-29", "the calendar has no 2027-02-29"),
        ("1969-12-31", "1970 to 9999"),
        ("1970-01-01T00:00+00:01", "1970 to 9999"),
        ("9999-12-31T23:59-00:01", "1970 to 9999"),
    ] {
        assert_fails(text.parse::<Timestamp>(), InvalidTime, cause);
    }
    assert_fails(Timestamp::from_unix(u64::MAX), InvalidTime, "1970 to 9999");
    for text in ["", "27", "2027-", "2027-00", "2027-13", "2027-02-30", "2027-01-01-01", "1969"] {
        assert_fails(text.parse::<Epoch>(), InvalidTime, "");
    }
}

#[test]
fn an_epoch_is_valid_from_its_first_second_to_its_last() {
    for (epoch, period, first, last) in [
        ("2028", Period::Year, "2028-01-01", "2028-12-31T23:59:59Z"),
        ("2027-02", Period::Month, "2027-02-01", "2027-02-28T23:59:59Z"),
        ("2027-01-31", Period::Day, "2027-01-31", "2027-01-31T23:59:59Z"),
    ] {
        let identity = id("x").with_epoch(epoch.parse().unwrap()).unwrap();
        for inside in [time(first), time(last)] {
            identity.check_valid_at(inside).unwrap();
            assert_eq!(Epoch::containing(inside, period).to_string(), epoch);
        }
        let at = |unix| identity.check_valid_at(Timestamp::from_unix(unix).unwrap());
        assert_fails(at(time(first).to_unix() - 1), NotYetValid, first);
        assert_fails(at(time(last).to_unix() + 1), Expired, last);
    }
    assert_eq!("9999".parse::<Epoch>().unwrap().last_second(), time("9999-12-31T23:59:59Z"));
}

#[test]
fn an_authority_with_a_period_takes_only_epochs_of_that_length() {
    let (monthly, now) = (MONTHLY.public_params(), time("2027-01-31"));
    let (bare, yearly) = (id("x"), id(r#"{"id":"x","epoch":"2027"}"#));
    assert_eq!(monthly.resolve(&bare, now).unwrap(), id(r#"{"id":"x","epoch":"2027-01"}"#));
    assert_eq!(params().resolve(&bare, now).unwrap(), bare);
    assert_eq!(params().resolve(&yearly, now).unwrap(), yearly);
    assert_fails(monthly.resolve(&yearly, now), WrongPeriod, "2027 is a year");

    for identity in [&bare, &yearly] {
        assert_fails(MONTHLY.extract(identity, KeyUse::Both), WrongPeriod, "month");
        assert_fails(
            byname::seal(monthly, identity, b"", SealOptions::new()),
            WrongPeriod,
            "month",
        );
        let file = Recipient::new(monthly, identity).and_then(|to| byname::encrypt(&[to], b""));
        assert_fails(file, WrongPeriod, "month");
    }
}

#[test]
fn the_systems_clock_keeps_time_locks_and_deadlines() {
    let (early, late) =
        (r#"{"id":"kim","after":"2999-01-01"}"#, r#"{"id":"kim","until":"2001-01-01"}"#);
    for (identity, kind) in [(early, NotYetValid), (late, Expired)] {
        assert_fails(ACME.extract(&id(identity), KeyUse::Both), kind, "extract_ignoring_time_lock");
    }
    ACME.extract(&id(r#"{"id":"kim","after":"2001-01-01","until":"2999-01-01"}"#), KeyUse::Both)
        .unwrap();

    byname::encrypt(&[to(early)], b"").unwrap();
    for refused in [
        byname::encrypt(&[to(late)], b"").map(drop),
        byname::encrypt_stream(&[to(late)], &b""[..], Vec::new(), EncryptOptions::new()),
        byname::seal(params(), &id(late), b"", SealOptions::new()).map(drop),
    ] {
        assert_fails(refused, Expired, "deadline");
    }
}
