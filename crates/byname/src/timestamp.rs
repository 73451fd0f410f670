//! Instants, in whole seconds of UTC.

use core::{fmt, str::FromStr};

use time::{Date, Month, Time, UtcDateTime};

use crate::{Error, Result};

/// A second of UTC in the years 1970 to 9999.
///
/// It is parsed from an RFC 3339 time, in which the seconds are optional, or from a date, which
/// means midnight UTC. A fraction of a second is dropped.
///
/// ```
/// use byname::Timestamp;
///
/// let time: Timestamp = "2027-03-01T09:00+01:00".parse()?;
/// assert_eq!(time.to_string(), "2027-03-01T08:00:00Z");
/// assert_eq!(Timestamp::from_unix(time.to_unix() + 60)?.to_string(), "2027-03-01T08:01:00Z");
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(UtcDateTime);

impl Timestamp {
    /// Later than any other.
    pub(crate) const MAX: Self = Self(UtcDateTime::MAX);

    /// The instant `seconds` after the start of 1970.
    pub fn from_unix(seconds: u64) -> Result<Self> {
        // A day is 675 times 128 seconds. So no 64-bit division is needed, which takes a microcontroller 1 kB.
        let units = u32::try_from(seconds >> 7).map_err(|_| out_of_range())?;
        let date = Date::from_julian_day(
            UtcDateTime::UNIX_EPOCH.to_julian_day() + (units / 675).cast_signed(),
        );
        let date = date.ok().filter(|it| it.year() <= 9999).ok_or_else(out_of_range)?;
        let rest = (units % 675) << 7 | u32::from(seconds.to_le_bytes()[0] & 127);
        let [hour, minute, second] =
            [rest / 3600, rest / 60 % 60, rest % 60].map(|it| it.to_le_bytes()[0]);
        Ok(Self::on(date, Time::from_hms(hour, minute, second).map_err(|_| out_of_range())?))
    }

    /// The seconds since the start of 1970.
    pub fn to_unix(self) -> u64 {
        self.0.unix_timestamp().unsigned_abs()
    }

    /// `date` must come from [`calendar_date`].
    pub(crate) fn on(date: Date, time: Time) -> Self {
        Self(UtcDateTime::new(date, time))
    }

    pub(crate) fn date(self) -> Date {
        self.0.date()
    }
}

fn out_of_range() -> Error {
    error!(InvalidTime, "a time must lie in the years 1970 to 9999")
}

/// The date, if the calendar has it and it is in range.
pub(crate) fn calendar_date(year: u16, month: u8, day: u8) -> Result<Date> {
    if !(1970..=9999).contains(&year) {
        return Err(out_of_range());
    }
    Month::try_from(month)
        .and_then(|month| Date::from_calendar_date(year.into(), month, day))
        .map_err(|_| error!(InvalidTime, "the calendar has no {year}-{month:02}-{day:02}"))
}

/// Reads the fixed-width fields of a date or a time from the front of some text.
pub(crate) struct Fields<'a>(pub(crate) &'a str);

impl Fields<'_> {
    pub(crate) fn number<T: FromStr>(&mut self, width: usize) -> Option<T> {
        let (digits, rest) = self.0.split_at_checked(width)?;
        self.0 = rest;
        digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
    }

    /// Two digits after one of `separators`.
    pub(crate) fn after(&mut self, separators: &[char]) -> Option<u8> {
        self.0 = self.0.strip_prefix(separators)?;
        self.number(2)
    }

    fn clock(&mut self) -> Option<Time> {
        let (hour, minute) = (self.after(&['T', 't', ' '])?, self.after(&[':'])?);
        let mut second = 0;
        if self.0.starts_with(':') {
            second = self.after(&[':'])?;
            if let Some(fraction) = self.0.strip_prefix('.') {
                let rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
                self.0 = (rest.len() < fraction.len()).then_some(rest)?;
            }
        }
        Time::from_hms(hour, minute, second).ok()
    }

    /// The zone's seconds ahead of UTC. Nothing may follow it.
    fn zone(&mut self) -> Option<i64> {
        if self.0.eq_ignore_ascii_case("Z") {
            return Some(0);
        }
        let sign = if self.0.starts_with('-') { -1 } else { 1 };
        let (hours, minutes) = (self.after(&['+', '-'])?, self.after(&[':'])?);
        (self.0.is_empty() && hours < 24 && minutes < 60)
            .then(|| sign * (i64::from(hours) * 3600 + i64::from(minutes) * 60))
    }
}

impl FromStr for Timestamp {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed =
            || error!(InvalidTime, "write a time as 2027-03-01 or 2027-03-01T09:00+01:00");
        let mut fields = Fields(text);
        let date = (fields.number(4), fields.after(&['-']), fields.after(&['-']));
        let (Some(year), Some(month), Some(day)) = date else { return Err(malformed()) };
        let date = calendar_date(year, month, day)?;
        if fields.0.is_empty() {
            return Ok(Self::on(date, Time::MIDNIGHT));
        }

        let local = UtcDateTime::new(date, fields.clock().ok_or_else(malformed)?);
        ensure!(
            !fields.0.is_empty(),
            InvalidTime,
            "the time has no zone: add Z for UTC, or an offset such as +01:00"
        );
        let seconds = local.unix_timestamp() - fields.zone().ok_or_else(malformed)?;
        Self::from_unix(seconds.try_into().map_err(|_| out_of_range())?)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((year, month, day), (hour, minute, second)) =
            (self.0.to_calendar_date(), self.0.as_hms());
        write!(f, "{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z", u8::from(month))
    }
}

#[cfg(feature = "std")]
impl TryFrom<std::time::SystemTime> for Timestamp {
    type Error = Error;

    fn try_from(time: std::time::SystemTime) -> Result<Self> {
        let elapsed = time.duration_since(std::time::UNIX_EPOCH).map_err(|_| out_of_range())?;
        Self::from_unix(elapsed.as_secs())
    }
}
