//! Types for a verb's arguments. Each holds its own rule, so the command line, MCP and the wire all enforce it.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;
use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Code, Result};

pub const MINUTE: u64 = 60;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

/// A value that is written as text in JSON too, such as a point or a site. It keeps that text, to be sent on.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String", bound = "T: FromStr<Err: fmt::Display>")]
#[schemars(with = "String", bound = "", description = "")]
pub struct Parsed<T> {
    written: String,
    value: T,
}

impl<T> Parsed<T> {
    pub fn into_value(self) -> T {
        self.value
    }
}

impl<T> Deref for Parsed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: FromStr> FromStr for Parsed<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Parsed<T>, T::Err> {
        Ok(Parsed { value: text.parse()?, written: text.to_owned() })
    }
}

impl<T: FromStr> TryFrom<String> for Parsed<T> {
    type Error = T::Err;

    fn try_from(written: String) -> Result<Parsed<T>, T::Err> {
        Ok(Parsed { value: written.parse()?, written })
    }
}

impl<T> fmt::Display for Parsed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl<T> Serialize for Parsed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.written.serialize(serializer)
    }
}

/// For `#[serde(with)]`: a list of texts, each of which may hold several values, as `Alt,Shift` does.
pub mod comma_separated {
    use super::*;

    pub fn serialize<S: Serializer>(list: &[impl fmt::Display], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(list.iter().map(ToString::to_string))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: FromStr<Err: fmt::Display>>(list: D) -> Result<Vec<T>, D::Error> {
        let entries = Vec::<String>::deserialize(list)?;
        entries.iter().flat_map(|entry| entry.split(',')).map(|text| text.parse().map_err(D::Error::custom)).collect()
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct Whole<const MIN: u32, const MAX: u32, const DEFAULT: u32 = MIN>(u32);

/// Any count, with this default.
pub type Count<const DEFAULT: u32> = Whole<0, { u32::MAX }, DEFAULT>;

impl<const MIN: u32, const MAX: u32, const DEFAULT: u32> Whole<MIN, MAX, DEFAULT> {
    pub fn get(self) -> u32 {
        self.0
    }

    pub fn as_usize(self) -> usize {
        self.0 as usize
    }

    fn rule() -> String {
        format!("give a whole number from {MIN} to {MAX}")
    }
}

impl<const MIN: u32, const MAX: u32, const DEFAULT: u32> Default for Whole<MIN, MAX, DEFAULT> {
    fn default() -> Self {
        Whole(DEFAULT)
    }
}

impl<const MIN: u32, const MAX: u32, const DEFAULT: u32> TryFrom<u32> for Whole<MIN, MAX, DEFAULT> {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        (MIN..=MAX).contains(&number).then_some(Whole(number)).ok_or_else(Self::rule)
    }
}

impl<const MIN: u32, const MAX: u32, const DEFAULT: u32> FromStr for Whole<MIN, MAX, DEFAULT> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<u32>().map_err(|_| Self::rule())?.try_into()
    }
}

impl<const MIN: u32, const MAX: u32, const DEFAULT: u32> fmt::Display for Whole<MIN, MAX, DEFAULT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<const MIN: u32, const MAX: u32, const DEFAULT: u32> JsonSchema for Whole<MIN, MAX, DEFAULT> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Whole{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        match MAX {
            u32::MAX => json_schema!({"type": "integer", "minimum": MIN}),
            _ => json_schema!({"type": "integer", "minimum": MIN, "maximum": MAX}),
        }
    }
}

/// A length of time from `MIN` to `MAX` seconds, written as in `500ms` or `5m`. A bare number is milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", description = "")]
pub struct Time<const MIN: u64 = 0, const MAX: u64 = DAY, const DEFAULT: u64 = MIN>(Duration);

impl<const MIN: u64, const MAX: u64, const DEFAULT: u64> Time<MIN, MAX, DEFAULT> {
    pub const SHORTEST: Self = Time(Duration::from_secs(MIN));
    const LONGEST: Self = Time(Duration::from_secs(MAX));

    pub fn get(self) -> Duration {
        self.0
    }

    /// The allowed time that is nearest to this one.
    pub fn near(duration: Duration) -> Self {
        Time(duration.clamp(Self::SHORTEST.0, Self::LONGEST.0))
    }
}

impl<const MIN: u64, const MAX: u64, const DEFAULT: u64> Default for Time<MIN, MAX, DEFAULT> {
    fn default() -> Self {
        Time(Duration::from_secs(DEFAULT))
    }
}

impl<const MIN: u64, const MAX: u64, const DEFAULT: u64> FromStr for Time<MIN, MAX, DEFAULT> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.trim().parse().map(Duration::from_millis).or_else(|_| humantime::parse_duration(text));
        let duration = parsed.map_err(|_| "write a time as in 500ms, 30s or 5m")?;
        Some(Self::near(duration))
            .filter(|allowed| allowed.0 == duration)
            .ok_or_else(|| format!("write a time from {} to {}", Self::SHORTEST, Self::LONGEST))
    }
}

impl<const MIN: u64, const MAX: u64, const DEFAULT: u64> TryFrom<String> for Time<MIN, MAX, DEFAULT> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl<const MIN: u64, const MAX: u64, const DEFAULT: u64> fmt::Display for Time<MIN, MAX, DEFAULT> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl<const MIN: u64, const MAX: u64, const DEFAULT: u64> Serialize for Time<MIN, MAX, DEFAULT> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An argument's name on the command line, and whether the caller gave it.
pub type Given = (&'static str, bool);

pub fn at_most_one(arguments: &[Given]) -> Result<()> {
    match Vec::from_iter(arguments.iter().filter(|(_, is_given)| *is_given))[..] {
        [(first, _), (second, _), ..] => {
            Err(Code::InvalidArgument.because(format!("{first} cannot be used with {second}")))
        }
        _ => Ok(()),
    }
}

pub fn at_least_one(arguments: &[Given]) -> Result<()> {
    let missing = || Code::InvalidArgument.because(format!("give {}", listed(arguments)));
    arguments.iter().any(|(_, is_given)| *is_given).then_some(()).ok_or_else(missing)
}

pub fn exactly_one(arguments: &[Given]) -> Result<()> {
    at_least_one(arguments).and_then(|()| at_most_one(arguments))
}

/// Refuses `argument` unless it comes with one of `others`.
pub fn needs((name, is_given): Given, others: &[Given]) -> Result<()> {
    let alone = |_| Code::InvalidArgument.because(format!("{name} needs {}", listed(others)));
    if is_given { at_least_one(others).map_err(alone) } else { Ok(()) }
}

/// Refuses `argument` beside any of `others`.
pub fn excludes(argument: Given, others: &[Given]) -> Result<()> {
    others.iter().try_for_each(|&other| at_most_one(&[argument, other]))
}

fn listed(arguments: &[Given]) -> String {
    Vec::from_iter(arguments.iter().map(|(name, _)| *name)).join(" or ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn a_range_holds_for_words_and_for_json() {
        assert_eq!("4".parse::<Whole<1, 3>>().unwrap_err(), "give a whole number from 1 to 3");
        assert!(from_value::<Whole<1, 3>>(json!(0)).is_err());
        assert_eq!(from_value::<Whole<1, 3>>(json!(3)).unwrap().get(), 3);
        assert_eq!("2h".parse::<Time<1, HOUR>>().unwrap_err(), "write a time from 1s to 1h");
        assert!(from_value::<Time<1, HOUR>>(json!("999")).is_err());
        assert_eq!(from_value::<Time<1, HOUR>>(json!("1500")).unwrap().get(), Duration::from_millis(1500));
    }

    #[test]
    fn arguments_that_do_not_go_together_are_named() {
        let cause = |checked: Result<()>| checked.err().map(|error| error.message);
        let (a, b, no_a, no_b) = (("--a", true), ("--b", true), ("--a", false), ("--b", false));
        assert_eq!(cause(exactly_one(&[a, b])).unwrap(), "--a cannot be used with --b");
        assert_eq!(cause(exactly_one(&[no_a, no_b])).unwrap(), "give --a or --b");
        assert_eq!(cause(needs(a, &[no_b])).unwrap(), "--a needs --b");
        for checked in [exactly_one(&[no_a, b]), needs(no_a, &[no_b]), needs(a, &[b]), excludes(no_a, &[b, b])] {
            assert_eq!(cause(checked), None);
        }
    }

    proptest! {
        #[test]
        fn a_time_crosses_as_json_unchanged(ms in 0..=366 * DAY * 1000) {
            let time = Time::<0, { 366 * DAY }>::near(Duration::from_millis(ms));
            prop_assert_eq!(from_value::<Time<0, { 366 * DAY }>>(to_value(time).unwrap()).unwrap(), time);
        }
    }
}
