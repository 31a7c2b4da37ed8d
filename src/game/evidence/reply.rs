//! Describes what is wrong with a line that a bot wrote as its reply.

use crate::base::text::{printable_bytes, shortened, without_colours};
use crate::bots::Protocol;
use crate::game::player::Forfeit;
use crate::othello::Square;
use crate::protocol::wire::read_reply;

pub const ANSWER: &str = r#"{"move":"d3"}"#;

pub fn unreadable(forfeit: &Forfeit) -> String {
    match forfeit.protocol {
        _ if str::from_utf8(&forfeit.reply).is_err() => {
            format!("the bot's reply is not UTF-8: {}", quote(&forfeit.reply))
        }
        Protocol::Json => misshapen(&forfeit.reply, &forfeit.more_output)
            .unwrap_or_else(|| debug_text(&forfeit.reply)),
        Protocol::Batch => not_a_batch(&forfeit.reply),
        Protocol::Gtp => {
            format!(
                "the engine wrote {}, but a GTP response must start with = or ?",
                quote(&forfeit.reply)
            )
        }
        Protocol::Nboard { .. } | Protocol::Codingame => {
            format!("the bot wrote {}, which is not a move", quote(&forfeit.reply))
        }
    }
}

fn not_a_batch(line: &[u8]) -> String {
    format!(
        "the bot wrote {}, which is not a JSON array with a reply for each request; answer like \
         [{ANSWER}]",
        quote(line)
    )
}

/// Describes the mistake in `line`, if the line looks like an attempt at a reply and no valid reply
/// is among the `following` lines.
fn misshapen(line: &[u8], following: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim();
    let problem = if holds_an_answer(following) {
        return None;
    } else if text.trim_matches(['"', '\'']).parse::<Square>().is_ok() {
        "is a bare square, not a JSON object"
    } else if text.starts_with("{'") {
        "has single quotes, which JSON does not allow (in Python, use json.dumps)"
    } else if text.starts_with("\"{") {
        "is JSON inside a string (in Python, call json.dumps only once)"
    } else if text.rfind('{').is_some_and(|start| {
        !text.starts_with('{') && read_reply(&text.as_bytes()[start..]).is_some()
    }) {
        "has text before the answer (in Python, give input() no prompt)"
    } else if text == "{" || text == "}" {
        "is spread over several lines"
    } else if text.starts_with('{') && text.contains("}{") {
        "is two objects on one line"
    } else if text.starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_err()
    {
        "is not valid JSON"
    } else if text.starts_with('{') {
        "has no string under \"move\""
    } else {
        return None;
    };
    Some(format!("the bot's reply {} {problem}; answer like {ANSWER}", quote(line)))
}

pub fn holds_an_answer(lines: &[u8]) -> bool {
    lines.split(|&byte| byte == b'\n').any(|line| read_reply(line).is_some())
}

pub fn debug_text(line: &[u8]) -> String {
    format!("debug text on stdout: {}; stdout is only for answers, so print to stderr", quote(line))
}

/// Describes the mistake in a line that the warm-up skipped as a banner, if the line was probably
/// meant as a reply.
pub fn failed_attempt(forfeit: &Forfeit) -> Option<String> {
    let line = &forfeit.previous_reply;
    match forfeit.protocol {
        Protocol::Json if forfeit.at_start => misshapen(line, b""),
        Protocol::Batch if forfeit.at_start && line.starts_with(b"[") => Some(not_a_batch(line)),
        _ => None,
    }
}

pub fn quote(bytes: &[u8]) -> String {
    format!("`{}`", shortened(&printable_bytes(without_colours(bytes).trim_ascii()), 60))
}
