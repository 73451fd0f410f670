//! Validity periods: a year, a month or a day of UTC.

use core::{fmt, str::FromStr};

use time::{Date, Duration, Time};

use crate::{
    Error, Result, Timestamp,
    timestamp::{Fields, calendar_date},
};

/// The length of an [`Epoch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Period {
    /// As in `2027`.
    Year,
    /// As in `2027-01`.
    Month,
    /// As in `2027-01-31`.
    Day,
}

impl Period {
    pub(crate) const ALL: [Self; 3] = [Self::Year, Self::Month, Self::Day];

    /// `year`, `month` or `day`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Year => "year",
            Self::Month => "month",
            Self::Day => "day",
        }
    }

    pub(crate) const fn code(self) -> u8 {
        match self {
            Self::Year => 1,
            Self::Month => 2,
            Self::Day => 3,
        }
    }
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let period = Self::ALL.into_iter().find(|period| period.name() == name);
        period.ok_or_else(|| error!(InvalidTime, "the period must be year, month or day"))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One year, month or day of UTC, written `2027`, `2027-01` or `2027-01-31`.
///
/// ```
/// use byname::{Epoch, Period};
///
/// let epoch: Epoch = "2028-02".parse()?;
/// assert_eq!(epoch.period().name(), "month");
/// assert_eq!(epoch.last_second().to_string(), "2028-02-29T23:59:59Z");
/// assert_eq!(epoch.next()?.parts(), (2028, Some(3), None));
///
/// let year = Epoch::containing(epoch.first_second(), Period::Year);
/// assert_eq!(year, Epoch::from_parts(2028, None, None)?);
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Epoch {
    period: Period,
    first_day: Date,
}

impl Epoch {
    /// The epoch of length `period` in which `time` lies.
    pub fn containing(time: Timestamp, period: Period) -> Self {
        let date = time.date();
        let day_of_epoch = match period {
            Period::Year => date.ordinal(),
            Period::Month => date.day().into(),
            Period::Day => 1,
        };
        Self { period, first_day: date - Duration::days(i64::from(day_of_epoch) - 1) }
    }

    /// Whether the epoch is a year, a month or a day.
    pub fn period(self) -> Period {
        self.period
    }

    /// The first second of the epoch.
    pub fn first_second(self) -> Timestamp {
        Timestamp::on(self.first_day, Time::MIDNIGHT)
    }

    /// The last second of the epoch.
    pub fn last_second(self) -> Timestamp {
        let year = self.first_day.year();
        let days = match self.period {
            Period::Year => time::util::days_in_year(year),
            Period::Month => self.first_day.month().length(year).into(),
            Period::Day => 1,
        };
        let last_day = self.first_day + Duration::days(i64::from(days) - 1);
        Timestamp::on(last_day, Time::MIDNIGHT - Duration::SECOND)
    }

    /// The next epoch. It is an error if that would be after the year 9999.
    pub fn next(self) -> Result<Self> {
        Ok(Self::containing(Timestamp::from_unix(self.last_second().to_unix() + 1)?, self.period))
    }

    /// The year, and the month and the day if the epoch has them.
    pub fn parts(self) -> (u16, Option<u8>, Option<u8>) {
        Self::split(self.to_bytes())
    }

    /// The reverse of [`parts`](Self::parts).
    pub fn from_parts(year: u16, month: Option<u8>, day: Option<u8>) -> Result<Self> {
        let period = match (month, day) {
            (None, None) => Period::Year,
            (Some(_), None) => Period::Month,
            (Some(_), Some(_)) => Period::Day,
            (None, Some(_)) => return Err(malformed()),
        };
        Ok(Self { period, first_day: calendar_date(year, month.unwrap_or(1), day.unwrap_or(1))? })
    }

    /// The year in two big-endian bytes, the month and the day; zero for a part that it lacks.
    pub(crate) fn to_bytes(self) -> [u8; 4] {
        let (year, month, day) = self.first_day.to_calendar_date();
        let [.., high, low] = year.to_be_bytes();
        match self.period {
            Period::Year => [high, low, 0, 0],
            Period::Month => [high, low, month.into(), 0],
            Period::Day => [high, low, month.into(), day],
        }
    }

    pub(crate) fn from_bytes(bytes: [u8; 4]) -> Result<Self> {
        let (year, month, day) = Self::split(bytes);
        Self::from_parts(year, month, day)
    }

    fn split([high, low, month, day]: [u8; 4]) -> (u16, Option<u8>, Option<u8>) {
        let given = |part: u8| (part != 0).then_some(part);
        (u16::from_be_bytes([high, low]), given(month), given(day))
    }
}

fn malformed() -> Error {
    error!(InvalidTime, "write an epoch as 2027, 2027-01 or 2027-01-31")
}

impl FromStr for Epoch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut fields = Fields(text);
        let year = fields.number(4).ok_or_else(malformed)?;
        let mut next_part = || match fields.0 {
            "" => Ok(None),
            _ => fields.after(&['-']).map(Some).ok_or_else(malformed),
        };
        match (next_part()?, next_part()?, next_part()?) {
            (month, day, None) => Self::from_parts(year, month, day),
            _ => Err(malformed()),
        }
    }
}

impl fmt::Display for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [.., month, day] = self.to_bytes();
        write!(f, "{}", self.first_day.year())?;
        let mut parts = [month, day].into_iter().filter(|&part| part != 0);
        parts.try_for_each(|part| write!(f, "-{part:02}"))
    }
}
