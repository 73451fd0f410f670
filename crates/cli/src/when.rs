//! The clock, and times as users type them.

use std::{
    str::FromStr,
    time::{Duration, SystemTime},
};

use byname::Timestamp;

use crate::failure::{About, Result};

const UNITS: [(char, u64); 6] =
    [('y', 365 * 86_400), ('w', 7 * 86_400), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

pub fn now() -> Result<Timestamp> {
    Timestamp::try_from(SystemTime::now()).about("the system's clock")
}

/// The start of the next second. Times are whole seconds, so this is the first that is after all that has
/// happened so far.
pub fn next_second() -> Result<Timestamp> {
    Ok(Timestamp::from_unix(now()?.to_unix() + 1)?)
}

/// Waits for the time that [`next_second`] gave, so that nothing the user does next counts as earlier.
pub fn wait_for(second: Timestamp) {
    let start = SystemTime::UNIX_EPOCH + Duration::from_secs(second.to_unix());
    let remaining = start.duration_since(SystemTime::now()).unwrap_or_default();
    std::thread::sleep(remaining.min(Duration::from_secs(1)));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    At(Timestamp),
    SecondsFromNow(u64),
}

impl When {
    pub fn resolve(self, now: Timestamp) -> byname::Result<Timestamp> {
        match self {
            Self::At(time) => Ok(time),
            Self::SecondsFromNow(seconds) => {
                Timestamp::from_unix(now.to_unix().saturating_add(seconds))
            }
        }
    }

    /// For a time in the past, where a span means that long ago.
    pub fn resolve_backwards(self, now: Timestamp) -> byname::Result<Timestamp> {
        match self {
            Self::At(time) => Ok(time),
            Self::SecondsFromNow(seconds) => {
                Timestamp::from_unix(now.to_unix().saturating_sub(seconds))
            }
        }
    }
}

impl FromStr for When {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let text = text.trim();
        match duration(text) {
            Some(seconds) => Ok(Self::SecondsFromNow(seconds)),
            None => text.parse().map(Self::At).map_err(|error| {
                format!(
                    "{error} (or give a time from now, such as 1d12h; \
                     the units are y, w, d, h, m and s)"
                )
            }),
        }
    }
}

/// A [`When`] in the past.
pub fn past(text: &str) -> std::result::Result<When, &'static str> {
    text.parse().map_err(|_| "give a date such as 2027-03-01, a time such as 2027-03-01T09:00+01:00, or how long ago, such as 1d12h")
}

/// A length of time, such as `90s` or `1h30m`. A bare number is seconds.
pub fn span(text: &str) -> std::result::Result<Duration, &'static str> {
    const CENTURY: u64 = 100 * UNITS[0].1;
    match text.trim().parse().ok().or_else(|| duration(text.trim())) {
        None | Some(0) => Err("give a length of time above zero, such as 30s, 5m or 1h30m"),
        Some(seconds @ ..=CENTURY) => Ok(Duration::from_secs(seconds)),
        Some(_) => Err("too long: give at most 100y (100 years)"),
    }
}

pub fn span_or_zero(text: &str) -> std::result::Result<Duration, &'static str> {
    if text.trim() == "0" || duration(text.trim()) == Some(0) {
        Ok(Duration::ZERO)
    } else {
        span(text)
    }
}

/// Parses a span such as `1d12h` into seconds. Units go from largest to smallest, with no repeats.
/// A huge span saturates, so that the caller's range check reports it.
///
/// This is the npm package's grammar too. Duration libraries accept more, such as `1h1d` or `1ms`.
fn duration(text: &str) -> Option<u64> {
    let (mut rest, mut seconds) = (text, None);
    for (unit, length) in UNITS {
        if let Some((digits, after)) = rest.split_once(unit)
            && !digits.is_empty()
            && digits.bytes().all(|byte| byte.is_ascii_digit())
        {
            let part = digits.parse().unwrap_or(u64::MAX).saturating_mul(length);
            (rest, seconds) = (after, Some(part.saturating_add(seconds.unwrap_or(0))));
        }
    }
    seconds.filter(|_| rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::duration;

    #[test]
    fn durations_add_their_parts() {
        assert_eq!(duration("1d12h"), Some(36 * 3600));
        assert_eq!(duration("1y2w3d4h5m6s"), Some(33_019_506));
        assert_eq!(duration("99999999999999999999y1s"), Some(u64::MAX));
        for text in ["", "d", "12", "1h1d", "1d1d", "1.5h", "-1d", "+1d", "1mo", "1M", "1d 2h"] {
            assert_eq!(duration(text), None, "{text}");
        }
    }
}
