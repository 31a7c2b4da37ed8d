//! Guesses, from what was seen, which of the usual mistakes a bot made.

use bytesize::ByteSize;

use crate::base::text::{printable, printable_bytes, short_time, shortened};
use crate::bots::roster::Protocol;
use crate::game::player::{Forfeit, Lateness, Silence, Symptom};
use crate::othello::{Game, IllegalMove, Square};
use crate::process::{Exit, MAX_LINE};
use crate::protocol::wire::read_reply;

const ANSWER: &str = r#"{"move":"d3"}"#;

/// One line, safe to print. `game` stands as it did when the bot was asked.
pub fn likely_cause(forfeit: &Forfeit, game: &Game, opening_plies: usize) -> String {
    let cause = match &forfeit.symptom {
        Symptom::NotRunnable(reason) => reason.lines().next().unwrap_or_default().to_owned(),
        Symptom::Illegal(square, why) => illegal(forfeit, game, *square, *why),
        Symptom::NotASquare(text) if text.trim().eq_ignore_ascii_case("pass") => {
            "it passed, but had a legal move; the referee makes forced passes itself".to_owned()
        }
        Symptom::NotASquare(text) if forfeit.protocol == Protocol::Codingame => {
            debug_text(text.as_bytes())
        }
        Symptom::NotASquare(text) => {
            format!("its move, {}, is not a square such as d3", quote(text.as_bytes()))
        }
        Symptom::Unreadable => unreadable(forfeit),
        Symptom::Refused => format!(
            "the engine answered {} with {}",
            quote(&forfeit.request),
            quote(&forfeit.reply)
        ),
        Symptom::LineTooLong => {
            format!("it wrote over {} KiB to stdout without ending the line", MAX_LINE / 1024)
        }
        Symptom::Silent(silence) => silent(forfeit, silence),
        Symptom::Gone => gone(forfeit),
        Symptom::OverMemory { used, limit } => {
            format!(
                "its processes used {}, over the --memory limit of {}",
                ByteSize(*used),
                ByteSize(*limit)
            )
        }
    };
    let may_assume_start = forfeit.protocol == Protocol::Codingame
        && opening_plies > 0
        && matches!(forfeit.symptom, Symptom::Illegal(..) | Symptom::NotASquare(_) | Symptom::Gone);
    let hint = if may_assume_start {
        "; if it assumes the start position on its first turn, use --opening-plies 0"
    } else {
        ""
    };
    printable(&cause) + hint
}

fn illegal(forfeit: &Forfeit, game: &Game, square: Square, why: IllegalMove) -> String {
    let legal = game.position().legal_moves();
    let next_line = forfeit.more_output.trim_ascii_start().split(|&byte| byte == b'\n').next();
    if forfeit.was_unasked || next_line.and_then(read_reply).is_some() {
        format!(
            "it answered twice, so {square} was taken for the wrong request; write one line for each"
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
            "{why}, but {below} is legal: its rows may count from 0, where squares' names count from 1"
        )
    } else {
        format!("{why}; the legal moves were {legal}")
    }
}

fn unreadable(forfeit: &Forfeit) -> String {
    match forfeit.protocol {
        _ if str::from_utf8(&forfeit.reply).is_err() => {
            format!("its reply is not UTF-8: {}", quote(&forfeit.reply))
        }
        Protocol::Json => misshapen(&forfeit.reply, &forfeit.more_output)
            .unwrap_or_else(|| debug_text(&forfeit.reply)),
        _ => format!("it wrote {}, where a GTP response starts with = or ?", quote(&forfeit.reply)),
    }
}

/// The cause, if `line` looks like an attempt at an answer and no real answer followed.
fn misshapen(line: &[u8], following: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(line);
    let text = text.trim();
    let problem = if holds_an_answer(following) {
        return None;
    } else if text.trim_matches(['"', '\'']).parse::<Square>().is_ok() {
        "is a bare square"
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
    Some(format!("its reply {} {problem}; answer like {ANSWER}", quote(line)))
}

fn holds_an_answer(lines: &[u8]) -> bool {
    lines.split(|&byte| byte == b'\n').any(|line| read_reply(line).is_some())
}

fn debug_text(line: &[u8]) -> String {
    format!("debug text on stdout: {}; stdout is only for answers, so print to stderr", quote(line))
}

fn silent(forfeit: &Forfeit, silence: &Silence) -> String {
    let Silence { limit, is_on_clock, cpu, lateness } = *silence;
    let (limit_text, remedy) = match (short_time(limit), is_on_clock, forfeit.at_start) {
        (left, true, _) => {
            (format!("the {left} left on its clock"), "spend no more than `time_ms`")
        }
        (limit, _, true) => (limit, "load less, or raise --startup-time"),
        (limit, ..) => (limit, "think less, or raise --move-time"),
    };
    let no_answer = format!("no answer within {limit_text}");

    if lateness == Lateness::AtExit && cpu.running < limit / 4 && forfeit.answers == 0 {
        format!(
            "output not flushed, or written only after all input is read: {no_answer}, but one came when its input was closed; answer and flush inside the loop that reads each line"
        )
    } else if lateness == Lateness::Never && read_reply(&forfeit.more_output).is_some() {
        "its answer has no line break at the end; write one and flush".to_owned()
    } else if let Some(cause) = failed_attempt(forfeit) {
        cause
    } else if forfeit.answers == 0 && holds_an_answer(&forfeit.stderr) {
        "it wrote its answer to stderr; answers go to stdout".to_owned()
    } else if cpu.queued > cpu.running / 2 && cpu.queued > limit / 4 {
        let share = 100.0 * cpu.running.div_duration_f64(cpu.running + cpu.queued);
        format!(
            "{no_answer}, but it got little CPU ({share:.0}% of what it wanted): stop other programs, or use fewer threads or games at once; if it still happens, look for an endless loop, {remedy}"
        )
    } else if lateness != Lateness::Never {
        format!("too slow: its answer came, but not within {limit_text}; {remedy}")
    } else if !forfeit.has_read_request {
        format!(
            "{no_answer}, and it never read the request; it must read a line from stdin for each move, or else {remedy}"
        )
    } else if cpu.running > limit / 2 {
        format!("too slow: {no_answer}, and still computing; look for an endless loop, {remedy}")
    } else if forfeit.at_start
        && forfeit.protocol == Protocol::Json
        && !forfeit.previous_reply.is_empty()
    {
        format!(
            "it read the request and wrote {}, but {no_answer}; answer like {ANSWER}",
            quote(&forfeit.previous_reply)
        )
    } else {
        format!(
            "{no_answer}, and it was idle: too slow, stuck waiting for more input, or its output is not flushed"
        )
    }
}

/// In the warm-up, a line that is no answer is taken for a banner. It may have been meant as one.
fn failed_attempt(forfeit: &Forfeit) -> Option<String> {
    (forfeit.at_start && forfeit.protocol == Protocol::Json)
        .then(|| misshapen(&forfeit.previous_reply, b""))?
}

fn gone(forfeit: &Forfeit) -> String {
    let stderr = String::from_utf8_lossy(&forfeit.stderr);
    let Some(exit) = forfeit.exit else {
        return "it closed its stdin or stdout, and kept running".to_owned();
    };
    let hidden_module = ["partially initialized module '", "standard library module named '"]
        .iter()
        .find_map(|lead| Some(stderr.split_once(lead)?.1.split_once('\'')?.0));
    if let Some(module) = hidden_module {
        let module = shortened(module, 60);
        return format!(
            "it {exit}: {module}.py in its folder seems to hide the module of that name; rename that file"
        );
    }
    match (exit, failed_attempt(forfeit), last_error(&stderr)) {
        (Exit::Status(0), Some(cause), _) => cause,
        (Exit::Status(0), ..) if forfeit.answers == 1 => {
            "it exited after one answer; a bot must loop until its input ends".to_owned()
        }
        (Exit::Status(0), ..) => format!(
            "it {exit} without answering; a bot must answer every line until its input ends"
        ),
        (.., Some(error)) if error.contains("Read-only file system") => format!(
            "it {exit}: {}; under --sandbox, only /tmp can be written",
            shortened(error, 150)
        ),
        (.., Some(error)) => format!("it {exit}: {}", shortened(error, 150)),
        (.., None) => format!("it {exit}"),
    }
}

/// The line of a traceback that says what went wrong. Python puts it last, and most others first.
fn last_error(stderr: &str) -> Option<&str> {
    let lines: Vec<&str> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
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

fn quote(bytes: &[u8]) -> String {
    format!("`{}`", shortened(&printable_bytes(bytes.trim_ascii()), 60))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::othello::Size;
    use crate::process::CpuTime;

    fn cause_of_silence(
        lateness: Lateness,
        is_on_clock: bool,
        seen: impl FnOnce(&mut Forfeit),
    ) -> String {
        let (limit, cpu) = (Duration::from_millis(40), CpuTime::default());
        let mut forfeit =
            Forfeit::bare(Symptom::Silent(Silence { limit, is_on_clock, cpu, lateness }));
        forfeit.has_read_request = true;
        seen(&mut forfeit);
        likely_cause(&forfeit, &Game::new(Size::Eight), 0)
    }

    #[test]
    fn a_late_answer_names_the_limit_in_use() {
        assert_eq!(
            cause_of_silence(Lateness::JustAfter, false, |forfeit| forfeit.answers = 5),
            "too slow: its answer came, but not within 40 ms; think less, or raise --move-time"
        );
        assert_eq!(
            cause_of_silence(Lateness::AtExit, true, |forfeit| forfeit.answers = 5),
            "too slow: its answer came, but not within the 40 ms left on its clock; spend no more than `time_ms`"
        );
    }

    #[test]
    fn a_warm_up_with_no_answer_is_explained_by_what_was_written() {
        for (stdout, stderr, expected) in [
            (r#"Board: {"move": "d3"}"#, "", "give input() no prompt"),
            (r#""{\"move\": \"d3\"}""#, "", "JSON inside a string"),
            ("}", "", "spread over several lines"),
            ("(2, 3)", "", "wrote `(2, 3)`, but no answer"),
            ("", "{\"move\": \"d3\"}\n", "its answer to stderr"),
        ] {
            let cause = cause_of_silence(Lateness::Never, false, |forfeit| {
                (forfeit.at_start, forfeit.previous_reply, forfeit.stderr) =
                    (true, stdout.into(), stderr.into());
            });
            assert!(cause.contains(expected), "{cause}");
        }
    }

    #[test]
    fn a_row_counted_from_zero_is_suspected() {
        let square = "d2".parse().unwrap();
        let forfeit = Forfeit::bare(Symptom::Illegal(square, IllegalMove::FlipsNothing(square)));
        assert!(
            likely_cause(&forfeit, &Game::new(Size::Eight), 0)
                .contains("d3 is legal: its rows may count from 0")
        );
    }
}
