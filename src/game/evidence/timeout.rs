//! Describes why a bot did not answer within its time limit.

use super::reply::{
    EXAMPLE_REPLY, contains_valid_reply, describe_malformed_warm_up_reply, quote_output_excerpt,
};
use crate::base::text::format_short_duration;
use crate::bots::Protocol;
use crate::game::player::{Forfeit, LateAnswerTiming, TimeoutDetails};
use crate::protocol::wire::read_reply;

/// Returns the likely cause of a timeout, with advice on how to fix it. Specific mistakes, such as
/// output that is not flushed, are checked before the bot is called too slow.
pub fn describe_timeout(forfeit: &Forfeit, silence: &TimeoutDetails) -> String {
    let TimeoutDetails { limit, is_on_clock, charged_time, cpu, late_answer } = *silence;
    let limit_text = match is_on_clock {
        true => format!("the {} left on the bot's clock", format_short_duration(limit)),
        false => format_short_duration(limit),
    };
    let no_answer = match is_on_clock && limit.is_zero() {
        true => {
            "the bot used up both its clock and the extra time that --time-margin allows".to_owned()
        }
        false => format!("no answer within {limit_text}"),
    };
    let remedy = timeout_advice(forfeit, is_on_clock);
    let is_json = matches!(forfeit.protocol, Protocol::Json | Protocol::Batch);
    let self_inflicted = cpu.queued.saturating_sub(cpu.lost_to_other_programs);
    let is_computing = cpu.running > charged_time / 2;

    if forfeit.is_start_failure
        && let Some(flag) = usual_flag_to_enable_protocol(forfeit.protocol)
    {
        format!(
            "no {} answer within {limit_text}; check whether the engine needs a flag such as \
             {flag} and whether it flushes its output, or raise --startup-time",
            forfeit.protocol.display_name()
        )
    } else if late_answer == LateAnswerTiming::AtExit
        && cpu.running < limit / 4
        && forfeit.answer_count == 0
    {
        format!(
            "output not flushed, or written only after all input is read: {no_answer}, but an \
             answer came when the bot's input was closed; answer and flush inside the loop that \
             reads each line"
        )
    } else if is_json
        && late_answer == LateAnswerTiming::Never
        && read_reply(&forfeit.more_output).is_some()
    {
        "the bot's answer has no line break at the end; end each answer with a line break, and \
         flush the output"
            .to_owned()
    } else if let Some(cause) = describe_malformed_warm_up_reply(forfeit) {
        cause
    } else if is_json && forfeit.answer_count == 0 && contains_valid_reply(&forfeit.stderr) {
        "the bot wrote its answer to stderr; write answers to stdout".to_owned()
    } else if self_inflicted > cpu.running / 2 && self_inflicted > charged_time / 4 {
        format!(
            "{no_answer}, and the bot's threads were competing for a CPU core: use fewer \
             threads, or play fewer games at once with -j; if the bot is still too slow, look \
             for an endless loop"
        )
    } else if is_on_clock && limit.is_zero() {
        format!("too slow: the bot used up its clock and then the extra --time-margin; {remedy}")
    } else if late_answer != LateAnswerTiming::Never {
        format!("too slow: the bot answered, but not within {limit_text}; {remedy}")
    } else if !forfeit.has_read_request {
        format!(
            "{no_answer}, and the bot never read the request; read a request from stdin for each \
             move; if the bot already does so, {remedy}"
        )
    } else if is_computing {
        format!(
            "too slow: {no_answer}, and the bot was still computing; look for an endless loop, \
             {remedy}"
        )
    } else if forfeit.is_start_failure && is_json && !forfeit.previous_reply.is_empty() {
        format!(
            "the bot read the request and wrote {}, but gave {no_answer}; answer like {EXAMPLE_REPLY}",
            quote_output_excerpt(&forfeit.previous_reply)
        )
    } else if usual_flag_to_enable_protocol(forfeit.protocol).is_some() {
        format!("{no_answer}; {remedy}")
    } else {
        format!(
            "{no_answer}, and the bot was idle: it may be too slow or stuck waiting for more \
             input, or its output is not flushed; read one line, answer it, and then flush stdout"
        )
    }
}

/// Returns the command-line flag that engines usually need before they speak `protocol`.
fn usual_flag_to_enable_protocol(protocol: Protocol) -> Option<&'static str> {
    match protocol {
        Protocol::Gtp => Some("-gtp"),
        Protocol::Nboard { .. } => Some("-nboard"),
        Protocol::Json | Protocol::Batch | Protocol::Codingame => None,
    }
}

fn timeout_advice(forfeit: &Forfeit, is_on_clock: bool) -> String {
    let flag = if is_on_clock { "--tc" } else { "--move-time" };
    match forfeit.protocol {
        _ if forfeit.is_start_failure => {
            "make the bot start faster, or raise --startup-time".to_owned()
        }
        Protocol::Json | Protocol::Batch if is_on_clock => {
            "spend no more than the request's `time_ms` on a move".to_owned()
        }
        Protocol::Json | Protocol::Batch | Protocol::Codingame => {
            format!("make the bot think for less time, or raise {flag}")
        }
        Protocol::Gtp if forfeit.was_sent_clock => {
            format!("lower the engine's level, or raise {flag}")
        }
        Protocol::Gtp => {
            format!(
                "lower the engine's level, raise {flag}, or tell the engine how much time it has \
                 with --send-clock"
            )
        }
        Protocol::Nboard { depth } => {
            format!(
                "give the engine a depth below {depth}, as in nboard:DEPTH:COMMAND, or raise \
                 {flag}"
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::game::player::ForfeitReason;
    use crate::process::CpuTime;

    const LIMIT: Duration = Duration::from_millis(40);

    fn silence(late_answer: LateAnswerTiming, is_on_clock: bool) -> TimeoutDetails {
        TimeoutDetails {
            limit: LIMIT,
            is_on_clock,
            charged_time: LIMIT,
            cpu: CpuTime::default(),
            late_answer,
        }
    }

    fn cause_of(silence: TimeoutDetails, seen: impl FnOnce(&mut Forfeit)) -> String {
        let mut forfeit = Forfeit::from_reason(ForfeitReason::TimedOut(silence));
        forfeit.has_read_request = true;
        forfeit.answer_count = 5;
        seen(&mut forfeit);
        describe_timeout(&forfeit, &silence)
    }

    #[test]
    fn a_late_answer_names_the_limit_in_use() {
        assert_eq!(
            cause_of(silence(LateAnswerTiming::JustAfter, false), |_| ()),
            "too slow: the bot answered, but not within 40 ms; make the bot think for less time, \
             or raise --move-time"
        );
        assert_eq!(
            cause_of(silence(LateAnswerTiming::AtExit, true), |_| ()),
            "too slow: the bot answered, but not within the 40 ms left on the bot's clock; spend \
             no more than the request's `time_ms` on a move"
        );
    }

    #[test]
    fn a_warm_up_with_no_answer_is_explained_by_what_was_written() {
        for (stdout, stderr, expected) in [
            (r#"Board: {"move": "d3"}"#, "", "give input() no prompt"),
            (r#""{\"move\": \"d3\"}""#, "", "JSON inside a string"),
            ("}", "", "spread over several lines"),
            ("(2, 3)", "", "wrote `(2, 3)`, but gave no answer"),
            ("", "{\"move\": \"d3\"}\n", "its answer to stderr"),
        ] {
            let cause = cause_of(silence(LateAnswerTiming::Never, false), |forfeit| {
                forfeit.is_start_failure = true;
                forfeit.answer_count = 0;
                forfeit.previous_reply = stdout.into();
                forfeit.stderr = stderr.into();
            });
            assert!(cause.contains(expected), "{cause}");
        }
    }

    #[test]
    fn threads_are_blamed_only_for_the_waits_that_they_caused() {
        let cause_with = |queued, lost_to_other_programs| {
            let cpu = CpuTime { running: LIMIT, queued, lost_to_other_programs };
            cause_of(TimeoutDetails { cpu, ..silence(LateAnswerTiming::JustAfter, false) }, |_| ())
        };
        assert!(cause_with(LIMIT * 3, Duration::ZERO).contains("bot's threads"));
        assert!(cause_with(LIMIT * 3, LIMIT * 3).starts_with("too slow"));
        assert!(cause_with(Duration::ZERO, Duration::ZERO).starts_with("too slow"));
    }

    #[test]
    fn other_protocols_get_no_advice_about_json() {
        let is_json = |protocol: &Protocol| matches!(protocol, Protocol::Json | Protocol::Batch);
        for protocol in Protocol::ALL.into_iter().filter(|protocol| !is_json(protocol)) {
            for lateness in
                [LateAnswerTiming::Never, LateAnswerTiming::JustAfter, LateAnswerTiming::AtExit]
            {
                for (is_on_clock, at_start) in [(false, false), (false, true), (true, false)] {
                    let cause = cause_of(silence(lateness, is_on_clock), |forfeit| {
                        forfeit.protocol = protocol;
                        forfeit.is_start_failure = at_start;
                        forfeit.previous_reply = b"d3".to_vec();
                    });
                    assert!(
                        !["time_ms", "JSON", EXAMPLE_REPLY].iter().any(|json| cause.contains(json))
                    );
                    let suggests_clock = protocol == Protocol::Gtp && !at_start;
                    assert_eq!(cause.contains("--send-clock"), suggests_clock, "{cause}");
                }
            }
        }
    }
}
