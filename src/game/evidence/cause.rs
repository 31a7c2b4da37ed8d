//! Works out which of the common mistakes made a bot forfeit.

use bytesize::ByteSize;

use super::reply::{
    describe_debug_output, describe_malformed_warm_up_reply, describe_unreadable_reply,
    quote_output_excerpt,
};
use super::timeout;
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::bots::Protocol;
use crate::game::player::{Forfeit, ForfeitReason, STDOUT_LOG_PREFIX};
use crate::othello::{Game, IllegalMove, Square};
use crate::process::{MAX_LINE_BYTES, ProcessExit};
use crate::protocol::wire::read_reply;

/// Returns the likely cause of a forfeit, as one line that is safe to print. `game` is the game as
/// it stood when the bot was asked to move.
pub fn likely_forfeit_cause(forfeit: &Forfeit, game: &Game, opening_plies: usize) -> String {
    if let Some(spoken) = forfeit.likely_protocol {
        return describe_wrong_protocol(spoken, forfeit.protocol);
    }
    let cause = match &forfeit.reason {
        ForfeitReason::NotRunnable(reason) => reason.lines().next().unwrap_or_default().to_owned(),
        ForfeitReason::Illegal(square, why) => describe_illegal_move(forfeit, game, *square, *why),
        ForfeitReason::NotASquare(text)
            if ["pass", "pa"].contains(&text.trim().to_lowercase().as_str()) =>
        {
            "the bot passed, but had a legal move; never answer with a pass, because the referee \
             makes forced passes itself"
                .to_owned()
        }
        ForfeitReason::NotASquare(text) if forfeit.protocol == Protocol::Codingame => {
            describe_debug_output(text.as_bytes())
        }
        ForfeitReason::NotASquare(text) => {
            format!(
                "the bot's move, {}, is not a square such as d3",
                quote_output_excerpt(text.as_bytes())
            )
        }
        ForfeitReason::UnreadableReply => describe_unreadable_reply(forfeit),
        ForfeitReason::CommandRefused => {
            let command = quote_output_excerpt(&forfeit.request);
            let reply = quote_output_excerpt(&forfeit.reply);
            format!("the engine refused the command {command} with the reply {reply}")
        }
        ForfeitReason::LineTooLong => {
            format!(
                "the bot wrote over {} KiB to stdout without ending the line; write one short \
                 line for each answer, and print anything else to stderr",
                MAX_LINE_BYTES / 1024
            )
        }
        ForfeitReason::TimedOut(silence) => timeout::describe_timeout(forfeit, silence),
        ForfeitReason::Disconnected => describe_disconnect(forfeit),
        ForfeitReason::OverMemory { used, limit } => {
            format!(
                "the bot's processes used {}, over the --memory limit of {}",
                ByteSize(*used),
                ByteSize(*limit)
            )
        }
    };
    let may_assume_start = forfeit.protocol == Protocol::Codingame
        && opening_plies > 0
        && matches!(
            forfeit.reason,
            ForfeitReason::Illegal(..) | ForfeitReason::NotASquare(_) | ForfeitReason::Disconnected
        );
    let hint = if may_assume_start {
        "; if the bot assumes the start position on its first turn, use --opening-plies 0"
    } else {
        ""
    };
    escape_control_characters(&cause) + hint
}

fn describe_wrong_protocol(spoken: Protocol, entered: Protocol) -> String {
    let key = spoken.display_name().to_lowercase();
    let fix = match spoken {
        Protocol::Json => "write the bot with no prefix and no `protocol` setting".to_owned(),
        _ => format!(
            "write {key}: before the bot's command, or add protocol = \"{key}\" to the bot's \
             settings"
        ),
    };
    format!(
        "the bot seems to speak the {} protocol, not {}; {fix}",
        spoken.display_name(),
        entered.display_name()
    )
}

fn describe_illegal_move(
    forfeit: &Forfeit,
    game: &Game,
    square: Square,
    why: IllegalMove,
) -> String {
    let legal = game.position().legal_moves();
    let next_line = forfeit.more_output.trim_ascii_start().split(|&byte| byte == b'\n').next();
    let has_second_answer =
        forfeit.protocol == Protocol::Json && next_line.and_then(read_reply).is_some();
    if forfeit.was_reply_unprompted || has_second_answer {
        format!(
            "the bot answered twice, so {square} was read as the answer to the wrong request; \
             write exactly one line for each request"
        )
    } else if forfeit.protocol.display_name_if_8x8_only().is_some() {
        format!(
            "{why}: the engine's board may differ from the referee's; the legal moves were {legal}"
        )
    } else if legal.contains(square.transposed()) {
        format!(
            "{why}, but {} is legal: row and column may be swapped (the letter is the column)",
            square.transposed()
        )
    } else if let Some(below) =
        Square::new(square.row() + 1, square.column()).filter(|&below| legal.contains(below))
    {
        format!(
            "{why}, but {below} is legal: the bot may count rows from 0, but the rows in square \
             names count from 1"
        )
    } else {
        format!("{why}; the legal moves were {legal}")
    }
}

fn describe_disconnect(forfeit: &Forfeit) -> String {
    let stderr = String::from_utf8_lossy(&forfeit.stderr);
    let Some(exit) = forfeit.exit else {
        return "the program closed its stdin or stdout, but kept running; keep both open until the \
             input ends".to_owned();
    };
    let hidden_module = ["partially initialized module '", "standard library module named '"]
        .iter()
        .find_map(|lead| Some(stderr.split_once(lead)?.1.split_once('\'')?.0));
    if let Some(module) = hidden_module {
        let module = truncate_with_ellipsis(module, 60);
        return format!(
            "the program {exit}: {module}.py in the bot's folder seems to hide the Python module \
             of the same name; rename the file"
        );
    }
    match (exit, describe_malformed_warm_up_reply(forfeit), find_error_line(&stderr)) {
        (ProcessExit::Status(0), Some(cause), _) => cause,
        (ProcessExit::Status(0), ..) if forfeit.answer_count == 1 => {
            "the program exited after one answer; a bot must loop until its input ends".to_owned()
        }
        (ProcessExit::Status(0), ..) => format!(
            "the program {exit} without answering; a bot must answer every line until its input \
             ends"
        ),
        (.., Some(error)) if error.contains("Read-only file system") => format!(
            "the program {exit}: {}; in the sandbox, a bot can write only to its own folder and \
             to /tmp",
            truncate_with_ellipsis(error, 150)
        ),
        (.., Some(error)) => format!("the program {exit}: {}", truncate_with_ellipsis(error, 150)),
        (ProcessExit::Signal(9), _, None) => format!(
            "the program {exit}, which means that it was stopped from outside, often for using \
             too much memory; check how much memory the bot uses"
        ),
        (.., None) => format!("the program {exit}"),
    }
}

/// Returns the line of a traceback that names the error. Python prints that line last, and most
/// other languages print it first.
fn find_error_line(stderr: &str) -> Option<&str> {
    let mut lines: Vec<&str> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
    // Lines from stdout are sorted before lines from stderr, because the order in which the two
    // pipes were read is a matter of chance.
    lines.sort_by_key(|line| !line.starts_with(STDOUT_LOG_PREFIX));
    let is_error = |line: &str| {
        !line.starts_with([' ', '\t'])
            && ["Error", "Exception", "panicked"].iter().any(|word| line.contains(word))
    };
    match lines.iter().rposition(|line| is_error(line)) {
        Some(place) if lines[place].contains("panicked") => lines.get(place + 1),
        Some(place) => lines.get(place),
        None => lines.last(),
    }
    .map(|line| line.trim())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::othello::Size;

    #[test]
    fn a_banner_does_not_hide_the_last_words() {
        assert_eq!(find_error_line("no such file\n(on stdout) Hello\n"), Some("no such file"));
        assert_eq!(find_error_line("(on stdout) Hello\n"), Some("(on stdout) Hello"));
    }

    #[test]
    fn a_row_counted_from_zero_is_suspected() {
        let square = "d2".parse().unwrap();
        let forfeit =
            Forfeit::from_reason(ForfeitReason::Illegal(square, IllegalMove::FlipsNothing(square)));
        assert!(
            likely_forfeit_cause(&forfeit, &Game::new(Size::Eight), 0)
                .contains("d3 is legal: the bot may count rows from 0")
        );
    }
}
