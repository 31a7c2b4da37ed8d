//! Describes what is wrong with a line that a bot wrote as its reply.

use crate::base::text::{escape_bytes_for_display, truncate_with_ellipsis, without_colours};
use crate::bots::Protocol;
use crate::game::player::Forfeit;
use crate::othello::Square;
use crate::protocol::wire::read_reply;

pub const EXAMPLE_REPLY: &str = r#"{"move":"d3"}"#;

pub fn describe_unreadable_reply(forfeit: &Forfeit) -> String {
    match forfeit.protocol {
        _ if str::from_utf8(&forfeit.reply).is_err() => {
            format!(
                "the bot's reply is not UTF-8: {}; make the bot print plain text in the UTF-8 \
                 encoding, not raw bytes or UTF-16",
                quote_output_excerpt(&forfeit.reply)
            )
        }
        Protocol::Json => describe_malformed_reply(&forfeit.reply, &forfeit.more_output)
            .unwrap_or_else(|| describe_debug_output(&forfeit.reply)),
        Protocol::Batch => describe_invalid_batch_reply(&forfeit.reply),
        Protocol::Gtp => {
            format!(
                "the engine wrote {}, but a GTP response must start with = or ?",
                quote_output_excerpt(&forfeit.reply)
            )
        }
        Protocol::Nboard { .. } | Protocol::Codingame => {
            format!("the bot wrote {}, which is not a move", quote_output_excerpt(&forfeit.reply))
        }
    }
}

fn describe_invalid_batch_reply(line: &[u8]) -> String {
    format!(
        "the bot wrote {}, which is not a JSON array with a reply for each request; answer like \
         [{EXAMPLE_REPLY}]",
        quote_output_excerpt(line)
    )
}

/// Describes the mistake in `line`, if the line looks like an attempt at a reply and no valid reply
/// is among the `following` lines.
fn describe_malformed_reply(line: &[u8], following: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim();
    let problem = if contains_valid_reply(following) {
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
    Some(format!(
        "the bot's reply {} {problem}; answer like {EXAMPLE_REPLY}",
        quote_output_excerpt(line)
    ))
}

pub fn contains_valid_reply(lines: &[u8]) -> bool {
    lines.split(|&byte| byte == b'\n').any(|line| read_reply(line).is_some())
}

pub fn describe_debug_output(line: &[u8]) -> String {
    format!(
        "debug text on stdout: {}; stdout is only for answers, so print to stderr",
        quote_output_excerpt(line)
    )
}

/// Explains a bot's failure to start, if the cause is a malformed reply to its first (warm-up)
/// request. The referee skips such a line, taking it for a start-up message. Returns `None` if the
/// skipped line does not look like a reply.
pub fn describe_malformed_warm_up_reply(forfeit: &Forfeit) -> Option<String> {
    let line = &forfeit.previous_reply;
    match forfeit.protocol {
        Protocol::Json if forfeit.is_start_failure => describe_malformed_reply(line, b""),
        Protocol::Batch if forfeit.is_start_failure && line.starts_with(b"[") => {
            Some(describe_invalid_batch_reply(line))
        }
        _ => None,
    }
}

pub fn quote_output_excerpt(bytes: &[u8]) -> String {
    format!(
        "`{}`",
        truncate_with_ellipsis(&escape_bytes_for_display(without_colours(bytes).trim_ascii()), 60)
    )
}
