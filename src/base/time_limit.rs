//! Parses and formats time controls: a limit for each move, or a clock for the whole game.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::as_text::serde_as_text;
use crate::base::text::format_short_duration;

/// The longest time that a user may give in an option: 24 hours.
const MAX_DURATION: Duration = Duration::from_secs(24 * 60 * 60);

/// A length of time written with its unit, such as `100ms`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeSpan(pub Duration);

serde_as_text!(TimeSpan);

impl FromStr for TimeSpan {
    type Err = String;

    fn from_str(text: &str) -> Result<TimeSpan, String> {
        match humantime::parse_duration(text.trim()) {
            Ok(time) if time <= MAX_DURATION => Ok(TimeSpan(time)),
            Ok(_) => Err("a time can be at most 24 hours".into()),
            Err(_) => Err("write a time with its unit, such as 100ms, 1.5s or 2min".into()),
        }
    }
}

impl fmt::Display for TimeSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

/// The setting of a game clock: the starting time, and the increment that is added after each move.
/// It is written in seconds, as in `10+0.1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameClockSetting {
    pub base: Duration,
    pub increment: Duration,
}

serde_as_text!(GameClockSetting);

impl FromStr for GameClockSetting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<GameClockSetting, &'static str> {
        let seconds = |part: &str| {
            Duration::try_from_secs_f64(part.trim().parse().ok()?)
                .ok()
                .filter(|&time| time <= MAX_DURATION)
        };
        let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
        match (seconds(base), seconds(increment)) {
            (Some(base), Some(increment)) if !base.is_zero() => {
                Ok(GameClockSetting { base, increment })
            }
            _ => {
                Err("write the time control as SECONDS+INCREMENT. For example, 10+0.1 gives each \
                      bot 10 seconds for the game, plus 0.1 seconds after each move. SECONDS must \
                      be above 0, and each number can be at most 86400 (one day)")
            }
        }
    }
}

impl fmt::Display for GameClockSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.base.as_secs_f64(), self.increment.as_secs_f64())
    }
}

/// The time that a bot is allowed: a limit for each move, or a clock for the whole game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeControl {
    /// A time limit for each move, set by `--move-time`.
    MoveTime(TimeSpan),
    /// A clock for the whole game, set by `--tc`.
    Tc(GameClockSetting),
}

/// The reason why the options `move-time` and `tc` do not give a usable time control.
#[derive(Debug, thiserror::Error)]
pub enum TimeLimitError {
    #[error(
        "move-time (a time limit for each move) and tc (a clock for the whole game) cannot both \
         be set. Keep one of them."
    )]
    BothOptionsSet,
    #[error("move-time must be at least 1ms. Give a longer time, as in --move-time 100ms.")]
    MoveTimeTooShort,
}

impl TimeControl {
    /// Returns the time control that the option `move-time` or `tc` sets, or `None` if neither is
    /// given. Fails if both are given, or if `move-time` is under 1 ms.
    pub fn from_options(
        move_time: Option<TimeSpan>,
        tc: Option<GameClockSetting>,
    ) -> Result<Option<TimeControl>, TimeLimitError> {
        match (move_time, tc) {
            (Some(_), Some(_)) => Err(TimeLimitError::BothOptionsSet),
            (Some(limit), None) if limit.0 < Duration::from_millis(1) => {
                Err(TimeLimitError::MoveTimeTooShort)
            }
            _ => Ok(move_time.map(TimeControl::MoveTime).or(tc.map(TimeControl::Tc))),
        }
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TimeControl::MoveTime(limit) => write!(f, "{} a move", format_short_duration(limit.0)),
            TimeControl::Tc(time) => {
                let [base_time, increment] = [time.base, time.increment].map(format_short_duration);
                write!(f, "{base_time} a game + {increment} a move")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nonsense_times_are_refused() {
        for text in ["", "0+1", "-1", "nan", "inf+1", "1+", "1e30", "10s+1"] {
            assert!(text.parse::<GameClockSetting>().is_err(), "{text}");
        }
        for text in ["100", "-1s", "fast", "25h"] {
            assert!(text.parse::<TimeSpan>().is_err(), "{text}");
        }
        assert_eq!("1.5s".parse(), Ok(TimeSpan(Duration::from_millis(1500))));
    }
}
