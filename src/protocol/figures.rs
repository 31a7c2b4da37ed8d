//! What a bot may say of its search, beside its move.

use serde::Deserialize;
use serde_json::{Number, from_slice};

/// Each is `None` where the bot gave none, or gave something that is no such number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SearchFigures {
    /// From the mover's side, in the bot's own units. Always finite.
    pub eval: Option<f64>,
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
}

impl SearchFigures {
    /// Reads the keys `eval`, `depth` and `nodes` of a JSON reply.
    pub fn of_reply(line: &[u8]) -> SearchFigures {
        // Each is read by itself, so that one out of range does not take the others with it.
        #[derive(Deserialize)]
        struct Eval {
            eval: f64,
        }
        #[derive(Deserialize)]
        struct Depth {
            depth: Number,
        }
        #[derive(Deserialize)]
        struct Nodes {
            nodes: Number,
        }
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        SearchFigures {
            eval: from_slice(line).ok().map(|Eval { eval }| eval),
            depth: from_slice(line).ok().and_then(|Depth { depth }| count(&depth)?.try_into().ok()),
            nodes: from_slice(line).ok().and_then(|Nodes { nodes }| count(&nodes)),
        }
    }
}

/// Some languages write every number with a fraction or an exponent.
fn count(number: &Number) -> Option<u64> {
    let is_count = |real: &f64| real.fract() == 0.0 && (0.0..u64::MAX as f64).contains(real);
    number.as_u64().or_else(|| number.as_f64().filter(is_count).map(|real| real as u64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::wire::read_reply;

    #[test]
    fn figures_are_read_however_the_numbers_are_written() {
        let figures =
            SearchFigures::of_reply(br#"{"nodes":1.5e3,"move":"d3","eval": -2.5,"depth":4.0}"#);
        assert_eq!(figures, SearchFigures { eval: Some(-2.5), depth: Some(4), nodes: Some(1500) });
    }

    #[test]
    fn an_odd_value_costs_neither_the_move_nor_the_other_figures() {
        for odd in ["null", "\"deep\"", "[1]", "{}", "true", "1e999", "-1e999"] {
            let line = format!(r#"{{"eval":{odd},"depth":{odd},"move":"d3","nodes":7}}"#);
            assert_eq!(read_reply(line.as_bytes()).as_deref(), Some("d3"), "{line}");
            let expected = SearchFigures { nodes: Some(7), ..SearchFigures::default() };
            assert_eq!(SearchFigures::of_reply(line.as_bytes()), expected, "{line}");
        }
        let figures = SearchFigures::of_reply(br#"{"move":"d3","depth":-1,"nodes":0.5}"#);
        assert_eq!(figures, SearchFigures::default());
    }
}
