//! Asks bots for one move in each of a set of positions, as `referee bench` does. No game is
//! played.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::evidence;
use super::player::{BotPlayer, Player, TurnOutcome};
use super::record::GameEnding;
use super::test_positions::{TestPosition, seeded_test_positions};
use crate::base::error::refuse;
use crate::base::seed;
use crate::bots::{Entrant, GameConditions, Protocol};
use crate::othello::{Game, Square};
use crate::process::TrafficRecorder;
use crate::process::signals::CancelToken;
use crate::protocol::search_stats::ReportedSearchStats;

/// The number of groups into which the test positions are split when bots are compared. Each group
/// is answered by new processes and timed separately, which gives the repeated measurements for a
/// confidence interval of the bots' speed ratio.
pub const TEST_POSITION_GROUP_COUNT: usize = 8;
/// The number of failed answers after which a bot is not asked about any more test positions.
const MAX_FAILED_ANSWERS_PER_BOT: usize = 10;
/// The number of test positions that are used to find out whether a bot can play from a board
/// alone. If it fails without the list of earlier moves, but answers when it is given that list, it
/// needs the move history.
const MOVE_HISTORY_CHECK_POSITION_COUNT: usize = 4;

/// The reason why a bot gave no legal move in a test position.
#[derive(Clone, Debug, thiserror::Error)]
pub enum NoMoveReason {
    #[error("the bot resigned")]
    Resigned,
    #[error("{ending}: {cause}")]
    Forfeited { ending: GameEnding, cause: String },
}

/// A bot's reply in one test position: its move, the time taken, and its search statistics.
#[derive(Clone, Debug)]
pub struct QuizReply {
    /// The legal move that the bot chose, or the reason why the bot gave no legal move.
    pub square: Result<Square, NoMoveReason>,
    pub time: Duration,
    pub figures: ReportedSearchStats,
}

/// The settings and the random seed with which bots are asked for moves in test positions.
pub struct PositionQuiz<'a> {
    pub conditions: &'a GameConditions,
    pub seed: u64,
}

impl PositionQuiz<'_> {
    /// Asks every bot about every position, and calls `on_reply` after each question. The replies
    /// are indexed by bot and then by position.
    pub fn collect_replies_from_all_bots(
        &self,
        entrants: &[Entrant],
        test_positions: &[TestPosition],
        mut on_reply: impl FnMut(),
    ) -> Result<Vec<Vec<Option<QuizReply>>>> {
        let mut replies = vec![vec![None; test_positions.len()]; entrants.len()];
        let mut failures = vec![0; entrants.len()];
        let runs = if entrants.len() > 1 { TEST_POSITION_GROUP_COUNT } else { 1 };
        for run in 0..runs.min(test_positions.len()) {
            let mut players = entrants
                .iter()
                .map(|it| start_bot(it, self.conditions, None))
                .collect::<Result<Vec<_>>>()?;
            for (turn, place) in (run..test_positions.len()).step_by(runs).enumerate() {
                // The bots take turns to go first, so that a slow spell of the machine affects them
                // all equally.
                for bot in (0..players.len()).map(|bot| (bot + turn) % entrants.len()) {
                    if failures[bot] < MAX_FAILED_ANSWERS_PER_BOT {
                        let reply = self.ask_for_move(&mut players[bot], &test_positions[place])?;
                        failures[bot] += usize::from(reply.square.is_err());
                        replies[bot][place] = Some(reply);
                    }
                    if entrants.len() > 1 {
                        players[bot].pause();
                    }
                    on_reply();
                }
            }
        }
        entrants.iter().try_for_each(Entrant::ensure_files_unchanged)?;
        Ok(replies)
    }

    /// Starts a new process of the bot, and asks it for a move in one test position. The requests
    /// and answers are passed to `recorder`.
    pub fn ask_for_move_in_new_process(
        &self,
        entrant: &Entrant,
        test_position: &TestPosition,
        recorder: Option<Arc<dyn TrafficRecorder>>,
    ) -> Result<QuizReply> {
        self.ask_for_move(&mut start_bot(entrant, self.conditions, recorder)?, test_position)
    }

    /// Returns an error if the bot needs the move history, and so cannot play from a board alone.
    pub fn reject_bot_needing_move_history(&self, entrant: &Entrant) -> Result<()> {
        let instead = "Give --positions a run folder or a list of moves.";
        if matches!(entrant.protocol, Protocol::Gtp | Protocol::Nboard { .. }) {
            refuse!(
                "{} speaks {}, a protocol that needs the moves that led to each position, but \
                 these positions are boards without moves. {instead}",
                entrant.name,
                entrant.protocol.display_name()
            );
        }
        let mut player = start_bot(entrant, self.conditions, None)?;
        let known = seeded_test_positions(self.conditions.size, 1);
        for test_position in known.iter().step_by(known.len() / MOVE_HISTORY_CHECK_POSITION_COUNT) {
            let bare = TestPosition {
                number: test_position.number + 1,
                game: Game::from_board(*test_position.position()),
                is_board_only: true,
            };
            if self.ask_for_move(&mut player, &bare)?.square.is_err()
                && self.ask_for_move(&mut player, test_position)?.square.is_ok()
            {
                refuse!(
                    "{} needs the moves so far: it answered a test position when the request \
                     listed them in `history`, and failed when it did not. These positions are \
                     boards without moves. {instead}",
                    entrant.name
                );
            }
        }
        Ok(())
    }

    /// Asks the bot for a move in one test position. Each position counts as a separate game, whose
    /// seed is derived from the board.
    fn ask_for_move(
        &self,
        player: &mut BotPlayer,
        test_position: &TestPosition,
    ) -> Result<QuizReply> {
        let (own, other) = test_position.position().bitboards();
        let seed = seed::seed_for_move(self.seed, own ^ other.rotate_left(32), 0);
        let choice = player.ask_for_move_outside_game(
            test_position.number as u64,
            &test_position.game,
            seed,
        )?;
        let figures = player.last_search_stats(0);
        player.end_game();
        let (square, time) = match choice {
            TurnOutcome::Move(square, time) => (Ok(square), time),
            TurnOutcome::Resign => (Err(NoMoveReason::Resigned), Duration::ZERO),
            TurnOutcome::Forfeit(forfeit) => {
                let cause = evidence::likely_forfeit_cause(&forfeit, &test_position.game, 0);
                (
                    Err(NoMoveReason::Forfeited { ending: forfeit.game_ending(), cause }),
                    Duration::ZERO,
                )
            }
        };
        Ok(QuizReply { square, time, figures })
    }
}

/// Starts a bot outside any run, and returns it as a player. Fails if the bot does not answer its
/// warm-up request. The bot's requests and answers go to the traffic recorder, if one is given.
pub fn start_bot<'a>(
    entrant: &'a Entrant,
    conditions: &'a GameConditions,
    recorder: Option<Arc<dyn TrafficRecorder>>,
) -> Result<BotPlayer<'a>> {
    let mut player = BotPlayer::new(entrant, conditions, recorder, CancelToken::default());
    if let Some(failure) = player.try_starting_bot()? {
        let description = evidence::describe_start_failure(&failure, &Game::new(conditions.size));
        refuse!("{} could not start: {description}", entrant.name);
    }
    Ok(player)
}
