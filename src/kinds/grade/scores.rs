//! Records the result of each game that a grading needs, and decides which games count towards the
//! marks.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::GradingSettings;
use super::work_state::strip_bot_folder_prefixes;
use crate::game::BotId;
use crate::game::record::{GameEnding, GameRecord, GameResult};
use crate::othello::Color;
use crate::results::standings::{OpeningCoverage, OutcomeCounts, PairingTallies};
use crate::stats::pairs::GamePairCounts;

const MAX_LOSSES_KEPT_PER_OPPONENT: usize = 3;

/// A game that a student's bot has to play, identified by the opponent, the round and the bot's
/// colour. The game is played again if a problem with the machine keeps it from counting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequiredGame {
    pub bot: BotId,
    pub opponent: BotId,
    pub round: u64,
    pub is_white: bool,
}

impl RequiredGame {
    pub fn color(self) -> Color {
        if self.is_white { Color::White } else { Color::Black }
    }
}

/// The results of one student's bot against one opponent.
#[derive(Clone, Copy, Debug, Default)]
pub struct ResultsAgainstOpponent {
    pub results: OutcomeCounts,
    pub pairs: GamePairCounts,
    /// The number of games that do not count, because the opponent forfeited, or the machine was
    /// too busy or did not start a bot.
    pub uncounted_games: u64,
}

/// A bot's forfeits of one kind, such as timeouts: their number, and the first such game.
#[derive(Clone)]
pub struct ForfeitSummary {
    pub count: u64,
    pub first: GameRecord,
}

#[derive(Clone, Copy)]
struct PlayedGame {
    fingerprint: u64,
    result: GameResult,
    validity: GameCountingStatus,
}

/// Whether a game counts towards a student's mark, and if not, why not.
#[derive(Clone, Copy, PartialEq)]
enum GameCountingStatus {
    Counts {
        half_points: u8,
    },
    OpponentForfeited,
    /// The game does not count and is worth playing again, because it has no result, the opponent
    /// did not start, or a bot was starved of CPU time.
    NeedsReplay,
}

/// The results of one student's bot, with the lost games that are kept as examples for feedback.
#[derive(Default)]
struct StudentBotResults {
    games: BTreeMap<RequiredGame, PlayedGame>,
    first_forfeits: BTreeMap<GameEnding, GameRecord>,
    losses: BTreeMap<BotId, BTreeMap<RequiredGame, GameRecord>>,
    has_moved: bool,
}

/// The results of all the students' bots against the goals' opponents. The scores do not depend on
/// the order in which the games are added.
pub struct ResultsByStudentBot {
    games_by_bot: BTreeMap<BotId, StudentBotResults>,
    opponents: BTreeSet<BotId>,
    rounds: u64,
    opening_supply: OpeningCoverage,
}

impl ResultsByStudentBot {
    pub fn new(
        grade: &GradingSettings,
        rounds: u64,
        opening_supply: OpeningCoverage,
    ) -> ResultsByStudentBot {
        let games_by_bot = grade
            .current_student_bots()
            .into_iter()
            .map(|bot| (bot, StudentBotResults::default()))
            .collect();
        ResultsByStudentBot {
            games_by_bot,
            opponents: grade.current_opponents(),
            rounds,
            opening_supply,
        }
    }

    /// Records a game that has ended. If a problem with the machine keeps the game from being
    /// scored, returns the `RequiredGame` that has to be played again. Games of superseded
    /// submissions, and games against opponents that are no longer used, are ignored.
    pub fn add_game(&mut self, record: &GameRecord) -> Option<RequiredGame> {
        let bots = record.fixture.bots;
        let is_white = self.opponents.contains(&bots.black);
        let color = if is_white { Color::White } else { Color::Black };
        let required_game = RequiredGame {
            bot: bots[color],
            opponent: bots[!color],
            round: record.fixture.round,
            is_white,
        };
        let bot_games = self
            .games_by_bot
            .get_mut(&required_game.bot)
            .filter(|_| self.opponents.contains(&required_game.opponent))?;
        let validity = match (record.outcome.half_points(color), record.ending) {
            _ if record.was_cpu_starved => GameCountingStatus::NeedsReplay,
            (None, _) | (Some(2), GameEnding::NoStart) => GameCountingStatus::NeedsReplay,
            (Some(2), ending) if ending.is_forfeit() => GameCountingStatus::OpponentForfeited,
            (Some(half_points), _) => GameCountingStatus::Counts { half_points },
        };
        let number = record.fixture.number;
        if bot_games
            .games
            .get(&required_game)
            .is_none_or(|earlier| earlier.result.fixture.number < number)
        {
            bot_games.games.insert(
                required_game,
                PlayedGame { fingerprint: record.fingerprint(), result: record.result(), validity },
            );
        }
        bot_games.has_moved |= record.move_times[color].moves > 0;
        if validity == (GameCountingStatus::Counts { half_points: 0 }) {
            bot_games.keep_loss_for_feedback(required_game, record);
        }
        (validity == GameCountingStatus::NeedsReplay).then_some(required_game)
    }

    fn required_games(&self) -> impl Iterator<Item = RequiredGame> {
        let pairings = self
            .games_by_bot
            .keys()
            .flat_map(|&bot| self.opponents.iter().map(move |&it| (bot, it)));
        pairings.flat_map(|(bot, opponent)| {
            let pair = move |round| {
                [false, true].map(|is_white| RequiredGame { bot, opponent, round, is_white })
            };
            (1..=self.rounds).flat_map(pair)
        })
    }

    pub fn unplayed_games(&self) -> impl Iterator<Item = RequiredGame> {
        self.required_games().filter(|required_game| {
            !self.games_by_bot[&required_game.bot].games.contains_key(required_game)
        })
    }

    /// Returns the games to play again: games that did not count because of a problem with the
    /// machine, and games in which a bot did not start although it started when it was added to the
    /// grading.
    pub fn games_to_replay(&self) -> impl Iterator<Item = RequiredGame> {
        self.games_by_bot.values().flat_map(|bot_games| {
            let games = bot_games.games.iter().filter(|(_, game)| {
                game.validity == GameCountingStatus::NeedsReplay
                    || game.result.ending == GameEnding::NoStart
            });
            games.map(|(&required_game, _)| required_game)
        })
    }

    pub fn has_all_games(&self) -> bool {
        let owed = 2 * self.rounds * self.opponents.len() as u64;
        self.games_by_bot.values().all(|bot_games| bot_games.games.len() as u64 >= owed)
    }

    /// Returns a hash of each of the bot's games. Two bots that played identical games have equal
    /// lists.
    pub(super) fn game_hashes(&self, bot: BotId) -> Vec<u64> {
        self.games_by_bot[&bot].games.values().map(|game| game.fingerprint).collect()
    }

    pub(super) fn has_bot_made_a_move(&self, bot: BotId) -> bool {
        self.games_by_bot[&bot].has_moved
    }

    /// Returns whether any of the bot's games was played to its end or resigned.
    pub(super) fn has_finished_a_game(&self, bot: BotId) -> bool {
        self.games_by_bot[&bot].games.values().any(|game| !game.result.ending.is_forfeit())
    }

    pub(super) fn results_against(&self, bot: BotId, opponent: BotId) -> ResultsAgainstOpponent {
        let mut series = ResultsAgainstOpponent::default();
        let mut pairings = PairingTallies::new([], self.opening_supply);
        let bot_games = &self.games_by_bot[&bot];
        let required_game = |round, is_white| RequiredGame { bot, opponent, round, is_white };
        for (_, game) in
            bot_games.games.range(required_game(1, false)..=required_game(self.rounds, true))
        {
            if let Some(half_points) = bot_games.half_points(game) {
                series.results.0[usize::from(half_points)] += 1;
                pairings.add_game(&game.result);
            } else {
                series.uncounted_games += 1;
            }
        }
        if let Some(([first, _], met)) = pairings.iter().next() {
            series.pairs = if first == bot {
                met.game_pair_counts()
            } else {
                met.game_pair_counts().as_seen_by_opponent()
            };
        }
        series
    }

    pub(super) fn forfeits(&self, bot: BotId) -> BTreeMap<GameEnding, ForfeitSummary> {
        let bot_games = &self.games_by_bot[&bot];
        let forfeited = |(&ending, first): (&GameEnding, &GameRecord)| {
            let lost =
                bot_games.games.values().filter(|game| bot_games.half_points(game) == Some(0));
            let count = lost.filter(|game| game.result.ending == ending).count() as u64;
            (count > 0).then(|| (ending, ForfeitSummary { count, first: first.clone() }))
        };
        bot_games.first_forfeits.iter().filter_map(forfeited).collect()
    }

    pub(super) fn sample_of_lost_games(&self, bot: BotId) -> Vec<GameRecord> {
        self.games_by_bot[&bot].losses.values().flat_map(BTreeMap::values).cloned().collect()
    }
}

impl StudentBotResults {
    /// Returns the half-points that the student's bot earned in `game`, or `None` if the game does
    /// not count towards the mark.
    ///
    /// A game in which the bot failed to start is not held against the student if the bot has moved
    /// in another game. Its files are the same in both games, so the machine must be to blame.
    fn half_points(&self, game: &PlayedGame) -> Option<u8> {
        let GameCountingStatus::Counts { half_points } = game.validity else { return None };
        (game.result.ending != GameEnding::NoStart || !self.has_moved).then_some(half_points)
    }

    /// Keeps a lost game for the student's feedback, if it is the first forfeit of its kind or one
    /// of the first few other losses against its opponent.
    fn keep_loss_for_feedback(&mut self, required_game: RequiredGame, loss: &GameRecord) {
        if loss.ending.is_forfeit() {
            let loss =
                &GameRecord { detail: strip_bot_folder_prefixes(&loss.detail), ..loss.clone() };
            let first = self.first_forfeits.entry(loss.ending).or_insert_with(|| loss.clone());
            if loss.fixture.number < first.fixture.number {
                *first = loss.clone();
            }
        } else {
            let kept = self.losses.entry(required_game.opponent).or_default();
            kept.insert(required_game, loss.clone());
            if kept.len() > MAX_LOSSES_KEPT_PER_OPPONENT {
                kept.pop_last();
            }
        }
    }
}
