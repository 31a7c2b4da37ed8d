//! Lists the protocols through which the referee can ask a bot for moves.

use std::fmt;
use std::str::FromStr;

use crate::base::as_text::serde_as_text;

const MAX_NBOARD_DEPTH: u8 = 60;

/// The message format in which the referee asks a bot for its moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Protocol {
    #[default]
    Json,
    /// The JSON protocol in batches: each line holds an array of requests, or an array of replies.
    Batch,
    /// The Go Text Protocol, which some Othello engines speak.
    Gtp,
    /// The protocol of the NBoard program, in which the referee sets the engine's search depth.
    Nboard {
        depth: u8,
    },
    Codingame,
}

impl Protocol {
    /// The NBoard protocol with the default search depth, for when the user gives no depth.
    const DEFAULT_NBOARD: Protocol = Protocol::Nboard { depth: 6 };
    pub const ALL: [Protocol; 5] = [
        Protocol::Json,
        Protocol::Gtp,
        Protocol::DEFAULT_NBOARD,
        Protocol::Codingame,
        Protocol::Batch,
    ];

    /// Splits a protocol prefix (`batch:`, `gtp:`, `nboard:`, `nboard:DEPTH:` or `codingame:`) from
    /// a bot argument, and returns the protocol and the rest of the argument.
    pub fn split_protocol_prefix(text: &str) -> Option<(Protocol, &str)> {
        let splits = text
            .match_indices(':')
            .take(2)
            .filter_map(|(colon, _)| Some((text[..colon].parse().ok()?, &text[colon + 1..])));
        splits.filter(|(protocol, _)| *protocol != Protocol::Json).last()
    }

    /// Returns the protocol's name as it is written in messages, such as `GTP`.
    pub fn display_name(self) -> &'static str {
        match self {
            Protocol::Json => "JSON",
            Protocol::Batch => "batch",
            Protocol::Gtp => "GTP",
            Protocol::Nboard { .. } => "NBoard",
            Protocol::Codingame => "CodinGame",
        }
    }

    /// Returns the protocol's name if its engines play only on 8x8, or else `None`. Some such
    /// engines accept another board size, but then keep playing on 8x8.
    pub fn display_name_if_8x8_only(self) -> Option<&'static str> {
        matches!(self, Protocol::Gtp | Protocol::Nboard { .. }).then(|| self.display_name())
    }
}

serde_as_text!(Protocol);

impl FromStr for Protocol {
    type Err = String;

    fn from_str(text: &str) -> Result<Protocol, String> {
        let depth = text.strip_prefix("nboard:").map(str::parse);
        match (text, depth) {
            ("json", _) => Ok(Protocol::Json),
            ("batch", _) => Ok(Protocol::Batch),
            ("gtp", _) => Ok(Protocol::Gtp),
            ("nboard", _) => Ok(Protocol::DEFAULT_NBOARD),
            ("codingame", _) => Ok(Protocol::Codingame),
            (_, Some(Ok(depth @ 1..=MAX_NBOARD_DEPTH))) => Ok(Protocol::Nboard { depth }),
            _ => Err(format!(
                "unknown protocol `{text}`. Use json, batch, gtp, codingame, nboard, or \
                 nboard:DEPTH with a DEPTH from 1 to {MAX_NBOARD_DEPTH}"
            )),
        }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Protocol::Nboard { depth } => write!(f, "nboard:{depth}"),
            _ => f.write_str(&self.display_name().to_lowercase()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_is_read_back_as_it_is_written() {
        for protocol in Protocol::ALL.into_iter().skip(1).chain([Protocol::Nboard { depth: 21 }]) {
            let bot = format!("{protocol}:C:/edax -nboard");
            assert_eq!(Protocol::split_protocol_prefix(&bot), Some((protocol, "C:/edax -nboard")));
        }
        assert_eq!(
            Protocol::split_protocol_prefix("nboard:edax"),
            Some((Protocol::DEFAULT_NBOARD, "edax"))
        );
        assert_eq!(["minimax:3", "json:x", "gtp"].map(Protocol::split_protocol_prefix), [None; 3]);
    }
}
