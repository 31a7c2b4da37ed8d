//! Parses and formats the names of the built-in bots, such as `greedy` and `minimax:4`.

use std::fmt;
use std::str::FromStr;

use super::Builtin;
use crate::base::as_text::serde_as_text;
use crate::base::text::closest_spelling;
use crate::engine::level::StrengthLevel;

/// The names of all built-in bots, as a phrase for error messages.
pub const BUILTIN_NAMES_TEXT: &str = "random, greedy, minimax:DEPTH, level:1 to level:10, engine:DEPTH, engine:timed and perfect (4x4 only)";
const BOT_NAMES_WITHOUT_PARAMETER: [&str; 3] = ["random", "greedy", "perfect"];
/// The names of the built-in bots that take a setting after a colon, as in `minimax:4`.
const BOT_NAMES_WITH_PARAMETER: [&str; 3] = ["minimax", "engine", "level"];
const MAX_MINIMAX_DEPTH: u8 = 12;
const MAX_ENGINE_DEPTH: u8 = 20;

impl Builtin {
    /// Returns whether `word` is meant as the name of a built-in bot, even if its setting is
    /// invalid, as in `minimax:99`.
    pub fn is_builtin_name(word: &str) -> bool {
        match word.split_once(':') {
            Some((family, _)) => BOT_NAMES_WITH_PARAMETER.contains(&family),
            // Without a colon and a setting, the words `engine` and `level` are not taken for
            // built-in bots, because users have programs with those names.
            None => word == "minimax" || BOT_NAMES_WITHOUT_PARAMETER.contains(&word),
        }
    }

    /// Returns the name of the built-in bot of which `word` is probably a misspelling.
    pub fn suggest_name(word: &str) -> Option<String> {
        let (name, setting) = match word.split_once(':') {
            Some(parts) => parts,
            None => word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len()),
        };
        let setting = if setting.is_empty() { "4" } else { setting };
        closest_spelling(
            name,
            BOT_NAMES_WITHOUT_PARAMETER.into_iter().chain(BOT_NAMES_WITH_PARAMETER),
        )
        .map(|name| {
            if BOT_NAMES_WITH_PARAMETER.contains(&name) {
                format!("{name}:{setting}")
            } else {
                name.to_owned()
            }
        })
    }
}

serde_as_text!(Builtin);

impl FromStr for Builtin {
    type Err = String;

    fn from_str(word: &str) -> Result<Builtin, String> {
        let (family, setting) = word.split_once(':').unwrap_or((word, ""));
        let up_to = |most: u8| setting.parse().ok().filter(|number| (1..=most).contains(number));
        match (word, family) {
            ("random", _) => Ok(Builtin::Random),
            ("greedy", _) => Ok(Builtin::Greedy),
            ("perfect", _) => Ok(Builtin::Perfect),
            ("engine:timed", _) => Ok(Builtin::TimedEngine),
            (_, "minimax") => up_to(MAX_MINIMAX_DEPTH).map(Builtin::Minimax).ok_or(format!(
                "minimax needs a depth from 1 to {MAX_MINIMAX_DEPTH}, as in minimax:4"
            )),
            (_, "engine") => up_to(MAX_ENGINE_DEPTH).map(Builtin::Engine).ok_or(format!(
                "engine needs a depth from 1 to {MAX_ENGINE_DEPTH}, as in engine:8. To search for \
                 as long as the time limit allows, use engine:timed"
            )),
            (_, "level") => {
                setting.parse().ok().and_then(StrengthLevel::new).map(Builtin::Level).ok_or(
                    format!(
                        "level needs a number from 1 to {}, as in level:4",
                        StrengthLevel::HIGHEST
                    ),
                )
            }
            _ => Err(match Builtin::suggest_name(word) {
                Some(meant) => format!("no built-in bot has this name. Did you mean {meant}?"),
                None => format!(
                    "no built-in bot has this name. The built-in bots are {BUILTIN_NAMES_TEXT}"
                ),
            }),
        }
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Builtin::Random => f.write_str("random"),
            Builtin::Greedy => f.write_str("greedy"),
            Builtin::Minimax(depth) => write!(f, "minimax:{depth}"),
            Builtin::Perfect => f.write_str("perfect"),
            Builtin::Engine(depth) => write!(f, "engine:{depth}"),
            Builtin::TimedEngine => f.write_str("engine:timed"),
            Builtin::Level(level) => write!(f, "level:{level}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded_proptest_config;

    #[test]
    fn a_slip_is_answered_with_the_name_that_was_meant() {
        let slips = ["level7", "levle:2", "engine", "engin:timed", "minmax", "gredy"];
        let meant = ["level:7", "level:2", "engine:4", "engine:timed", "minimax:4", "greedy"];
        assert_eq!(slips.map(|slip| Builtin::suggest_name(slip).unwrap()), meant);
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(500))]

        #[test]
        fn a_name_that_is_read_is_written_back(word in "(random|minimax|engine|level|\\PC{0,3}):?([1-9][0-9]{0,2}|timed|\\PC)?") {
            if let Ok(builtin) = word.parse::<Builtin>() {
                prop_assert!(Builtin::is_builtin_name(&word));
                prop_assert_eq!(builtin.to_string(), word);
            }
        }
    }
}
