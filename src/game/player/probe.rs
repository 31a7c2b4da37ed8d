//! Detects whether a bot that failed to start speaks a different protocol, by sending the bot a
//! request in each of the other protocols.

use std::mem::discriminant;
use std::time::Duration;

use anyhow::Result;

use super::dialect::BotExchangeError;
use super::forfeit::{Forfeit, ForfeitReason};
use super::process::BotProcess;
use crate::base::time_limit::{TimeControl, TimeSpan};
use crate::bots::Protocol;
use crate::game::clock::{self, Clock};
use crate::othello::{ByColor, Game, Size};
use crate::process::{LinkError, ProcessLink, RequestTimer};

/// How long a bot may take to answer when another protocol is tried on it. CodinGame allows the
/// same time for a first turn.
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

/// How long to wait for buffered output after the bot's input has been closed.
const WAIT_AFTER_CLOSING_INPUT: Duration = Duration::from_millis(300);

/// Returns the protocol that the bot seems to speak instead of its configured protocol, or `None`
/// if the bot answers in no other protocol. `open` starts a new process of the bot.
pub fn likely_protocol(
    failure: &Forfeit,
    mut open: impl FnMut() -> Option<ProcessLink>,
) -> Result<Option<Protocol>> {
    let stderr = String::from_utf8_lossy(&failure.stderr);
    let uses_site_globals = ["readline", "printErr"]
        .iter()
        .any(|global| stderr.contains(&format!("ReferenceError: {global} is not defined")));
    if uses_site_globals && failure.protocol != Protocol::Codingame {
        return Ok(Some(Protocol::Codingame));
    }
    // Other protocols are not tried if the bot failed before it read any request, or ran out of
    // memory, because it would fail in the same way with each of them.
    if !failure.has_read_request || matches!(failure.reason, ForfeitReason::OverMemory { .. }) {
        return Ok(None);
    }
    let is_other = |protocol: &Protocol| discriminant(protocol) != discriminant(&failure.protocol);
    for protocol in Protocol::ALL.into_iter().filter(is_other) {
        let Some(link) = open() else { break };
        match answers_first_request(&mut BotProcess::new(link, protocol, false)) {
            Ok(true) => return Ok(Some(protocol)),
            Err(BotExchangeError::ProcessLink(LinkError::Referee(error))) => return Err(error),
            Ok(false) | Err(_) => {}
        }
    }
    Ok(None)
}

/// Returns whether the process answers a first request in the protocol that is being tried.
fn answers_first_request(process: &mut BotProcess) -> Result<bool, BotExchangeError> {
    let BotProcess { conversation, dialect, .. } = process;
    let clocks =
        ByColor::from_fn(|_| Clock::new(TimeControl::MoveTime(TimeSpan(PROBE_TIMEOUT / 20))));
    let mut timer = RequestTimer::new(PROBE_TIMEOUT);
    if !dialect.is_one_game_per_process() {
        let start = Game::new(Size::Eight);
        return dialect
            .warm_up(conversation, &clock::build_move_request(0, &start, &clocks, 0), &mut timer)
            .map(|()| true);
    }
    // The test request uses the position after f5, since a bot may name a legal move of the start
    // position without having understood the request.
    let game = Game::from_transcript(Size::Eight, "f5")?;
    let square = match dialect.ask_for_move(
        conversation,
        &clock::build_move_request(0, &game, &clocks, 0),
        &mut timer,
    ) {
        Err(BotExchangeError::ProcessLink(LinkError::TimedOut)) => {
            conversation.link.close_input();
            conversation.next_line(&mut RequestTimer::new(WAIT_AFTER_CLOSING_INPUT))?;
            let line = String::from_utf8_lossy(&conversation.reply);
            line.split_whitespace().next().and_then(|word| word.parse().ok())
        }
        answer => answer?,
    };
    Ok(square.is_some_and(|square| game.position().legal_moves().contains(square)))
}
