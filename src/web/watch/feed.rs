//! Collects the games that the live page shows: those in progress and those that have just
//! finished.

use std::collections::VecDeque;

use anyhow::Result;

use crate::bots::Bot;
use crate::game::ScheduledGame;
use crate::game::record::{GameRecord, MoveStats};
use crate::othello::ByColor;
use crate::report::Replay;
use crate::report::replay::{EncodedMoves, MoveTimesAndEvals};
use crate::report::sections::games::{MAX_GAMES_WITH_MOVE_TIMES, TimesAndEvalsByGame};
use crate::runner::{GameInProgress, RunResultsView};

const MAX_RECENT_GAMES: usize = 12;
const MAX_ONGOING_GAMES_SHOWN: usize = 16;

/// A buffer of finished games that have not yet been added to the games that the `--watch` page
/// shows.
#[derive(Default)]
pub struct FinishedGameBuffer {
    recent: VecDeque<(GameRecord, MoveTimesAndEvals)>,
    /// Each move's time and evaluation in the run's first games. They are kept because the page's
    /// projector view, which replays games for an audience, shows those games long after they were
    /// played.
    figures: TimesAndEvalsByGame,
    games_added: usize,
}

impl FinishedGameBuffer {
    pub fn add(&mut self, record: &GameRecord, moves: &[MoveStats]) {
        let figures = MoveTimesAndEvals::from_move_stats(moves);
        self.games_added += 1;
        if self.games_added <= MAX_GAMES_WITH_MOVE_TIMES {
            self.figures.insert(record.fixture.number, figures.clone());
        }
        self.recent.push_back((record.clone(), figures));
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT_GAMES));
    }
}

/// The games that the live page shows: those in progress and the most recently finished.
#[derive(Default)]
pub struct GameFeed {
    names: Vec<String>,
    games_played: u64,
    in_play: Vec<GameInProgress>,
    recent: VecDeque<(GameRecord, MoveTimesAndEvals)>,
    pub figures: TimesAndEvalsByGame,
}

impl GameFeed {
    /// Moves the games out of `finished_games` into the list that the live page shows, and replaces
    /// the games in progress with `in_play`.
    pub fn update(
        &mut self,
        finished_games: &mut FinishedGameBuffer,
        view: RunResultsView,
        in_play: Vec<GameInProgress>,
    ) {
        if self.names.is_empty() {
            self.names = view.run.manifest.bots.iter().map(Bot::name_with_version_label).collect();
        }
        self.games_played = view.tally.finished_games.len();
        self.in_play = in_play;
        self.in_play.sort_by_key(|game| game.fixture.number);
        self.in_play.truncate(MAX_ONGOING_GAMES_SHOWN);
        self.figures.append(&mut finished_games.figures);
        self.recent.append(&mut finished_games.recent);
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECENT_GAMES));
    }

    /// Returns the feed's games as JSON. A game in progress has the fields of a `Replay`, except
    /// for those about how it ended.
    pub fn to_json(&self, server: Option<u32>) -> Result<String> {
        let mut games = Vec::new();
        for GameInProgress { fixture, game, moves } in &self.in_play {
            let names = self.player_names(fixture);
            games.push(serde_json::json!({
                "number": fixture.number,
                "round": fixture.round,
                "size": game.position().size(),
                "black": names.black,
                "white": names.white,
                "opening": game.moves().len() - moves.len(),
                "moves": EncodedMoves::from_game(game),
                "times": MoveTimesAndEvals::from_move_stats(moves).times,
                "turn": game.position().turn().lowercase_name(),
            }));
        }
        for (record, figures) in &self.recent {
            let mut replay = Replay::new(record, self.player_names(&record.fixture));
            replay.figures = Some(figures.clone());
            games.push(serde_json::to_value(replay)?);
        }
        Ok(serde_json::json!({ "server": server, "played": self.games_played, "games": games })
            .to_string())
    }

    fn player_names(&self, fixture: &ScheduledGame) -> ByColor<&str> {
        fixture.bots.map(|bot| self.names[bot].as_str())
    }
}
