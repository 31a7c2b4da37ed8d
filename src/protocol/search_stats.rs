//! Reads the search statistics that a bot may report beside its move: evaluation, depth, node count
//! and solved score.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Number, from_str};

/// The statistics that a bot reported about its search for one move. A field is `None` if the bot
/// left it out, or if its value is not a number of the right kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReportedSearchStats {
    /// The bot's evaluation of the position for the side to move, in the bot's own units. It is
    /// always finite.
    pub eval: Option<f64>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    /// The final lead in discs that the bot claims to get under perfect play.
    pub solved: Option<f64>,
}

impl ReportedSearchStats {
    /// Reads the keys `eval`, `depth`, `nodes` and `solved` from a bot's JSON reply.
    pub fn from_reply(line: &[u8]) -> ReportedSearchStats {
        let line = replace_invalid_stats_with_null(
            String::from_utf8_lossy(line).trim_start_matches('\u{feff}'),
        );
        // Each value is parsed separately, so that a value that is out of range does not make the
        // other values unreadable.
        let values: HashMap<String, &RawValue> = from_str(&line).unwrap_or_default();
        let number = |key: &str| from_str::<Number>(values.get(key)?.get()).ok();
        ReportedSearchStats {
            eval: number("eval").and_then(|eval| eval.as_f64()),
            depth: number("depth")
                .and_then(|depth| as_non_negative_integer(&depth)?.try_into().ok()),
            nodes: number("nodes").and_then(|nodes| as_non_negative_integer(&nodes)),
            solved: number("solved").and_then(|solved| solved.as_f64()),
        }
    }
}

/// Returns the reply `line` with `null` in place of each search statistic that is not valid JSON,
/// such as Python's `-Infinity` and `NaN` or C's `inf`.
pub(super) fn replace_invalid_stats_with_null(line: &str) -> String {
    let mut line = line.to_owned();
    for key in ["\"eval\"", "\"depth\"", "\"nodes\"", "\"solved\""] {
        let value = line.split_once(key).and_then(|(_, rest)| rest.trim_start().strip_prefix(':'));
        let Some(value) = value else { continue };
        let word = value.split([',', '}']).next().unwrap_or_default();
        if !word.contains(['"', '[', '{']) && from_str::<IgnoredAny>(word).is_err() {
            let start = line.len() - value.len();
            line.replace_range(start..start + word.len(), "null");
        }
    }
    line
}

/// Converts a JSON number to a whole, non-negative count. It accepts `4.0` and `1.5e3`, because
/// some languages write every number with a fraction or an exponent.
fn as_non_negative_integer(number: &Number) -> Option<u64> {
    let is_count = |real: &f64| real.fract() == 0.0 && (0.0..u64::MAX as f64).contains(real);
    number.as_u64().or_else(|| number.as_f64().filter(is_count).map(|real| real as u64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::wire::read_reply;

    #[test]
    fn figures_are_read_however_the_numbers_are_written() {
        let figures = ReportedSearchStats::from_reply(
            br#"{"nodes":1.5e3,"move":"d3","eval": -2.5,"depth":4.0}"#,
        );
        assert_eq!(
            figures,
            ReportedSearchStats {
                eval: Some(-2.5),
                depth: Some(4),
                nodes: Some(1500),
                solved: None
            }
        );
    }

    #[test]
    fn an_odd_value_costs_neither_the_move_nor_the_other_figures() {
        for odd in [
            "null",
            "\"a,}\"",
            "[1,2]",
            "{}",
            "true",
            "1e999",
            "NaN",
            " -Infinity ",
            "-nan",
            "None",
            "",
        ] {
            let line = format!(r#"{{"eval":{odd},"depth":{odd},"move":"d3","nodes":7}}"#);
            assert_eq!(read_reply(line.as_bytes()).as_deref(), Some("d3"), "{line}");
            let expected = ReportedSearchStats { nodes: Some(7), ..ReportedSearchStats::default() };
            assert_eq!(ReportedSearchStats::from_reply(line.as_bytes()), expected, "{line}");
        }
        let figures = ReportedSearchStats::from_reply(br#"{"move":"d3","depth":-1,"nodes":0.5}"#);
        assert_eq!(figures, ReportedSearchStats::default());
    }
}
