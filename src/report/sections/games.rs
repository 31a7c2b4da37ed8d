//! Builds the replays of the games that a page includes, and counts all of the run's games by
//! result.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::base::text::shell_quoted_path;
use crate::game::record::GameRecord;
use crate::game::{BotId, Pairing};
use crate::report::overview::RunOverview;
use crate::report::replay::{MoveTimesAndEvals, Replay};
use crate::results::analysis::Analysis;
use crate::results::standings::RunTally;
use crate::results::standings::performance::BotPerformance;
use crate::store::moves;

/// The most forfeited games for which a page includes the full explanation of the forfeit, in
/// addition to each bot's first forfeit of each kind.
const MAX_GAMES_WITH_FORFEIT_DETAILS: usize = 150;
/// The most games for which a page includes each move's time and evaluation. Those numbers take
/// several times as much space as the moves.
pub const MAX_GAMES_WITH_MOVE_TIMES: usize = 1000;
/// The most pairings for which a page includes separate totals.
const MAX_PAIRING_TOTALS_ON_PAGE: usize = 20_000;

/// The thinking time and the evaluation of each move, keyed by game number.
pub type TimesAndEvalsByGame = BTreeMap<u64, MoveTimesAndEvals>;

/// One bot's numbers of games won, drawn, lost, forfeited, and won by the opponent's forfeit, in
/// that order.
type BotResultCounts = [u64; 5];

/// The number of games with each result in the whole run, including the games that the page does
/// not include.
#[derive(Serialize)]
pub struct RunResultCounts {
    /// Each bot's totals, indexed by bot id.
    bots: Vec<BotResultCounts>,
    /// The two bot ids of each pairing, and the first bot's totals against the second. It is `None`
    /// if there are too many pairings to list.
    pairings: Option<Vec<(usize, usize, BotResultCounts)>>,
    /// The number of games in which neither bot could start. No other count includes these games.
    void: u64,
    /// The results, such as "A beat B", that occurred in the run but in none of the games that the
    /// page can replay. Each entry is the two bots, the winner, and the number of a game with that
    /// result.
    unheld: Vec<(Pairing, Option<BotId>, u64)>,
}

impl RunResultCounts {
    pub fn new(tally: &RunTally) -> RunResultCounts {
        let totals = |own: BotPerformance| {
            let [lost, drawn, won] = own.results.0;
            [won, drawn, lost, own.forfeits, own.forfeit_wins]
        };
        let bots = tally.bots.iter().map(|bot| bot.performance);
        let pairings = tally.pairings.iter().map(|([first, second], pairing)| {
            let own = pairing.performance();
            (first.0, second.0, totals(own))
        });
        RunResultCounts {
            bots: bots.map(totals).collect(),
            pairings: (tally.pairings.iter().count() <= MAX_PAIRING_TOTALS_ON_PAGE)
                .then(|| pairings.collect()),
            unheld: tally
                .samples
                .unsampled_game_groups()
                .take(3 * MAX_PAIRING_TOTALS_ON_PAGE)
                .collect(),
            void: tally.finished_games.len() - tally.black_results.games(),
        }
    }
}

/// Returns a replay of each game that the page includes, with its analysis and the explanation of
/// any forfeit. An anonymized run gets no such explanations.
pub fn build_game_replays(
    overview: &RunOverview,
    analysis: Option<&Analysis>,
    figures: &TimesAndEvalsByGame,
) -> Vec<Replay> {
    let run = overview.run;
    let tally = overview.rankings.tally;
    let forfeits = tally.bots.iter().flat_map(|bot| bot.forfeits.values());
    let firsts = forfeits.map(|forfeits| forfeits.first_game);
    let others = tally.samples.games().filter(|record| record.ending.is_forfeit());
    let others = others.map(|record| record.fixture.number).take(MAX_GAMES_WITH_FORFEIT_DETAILS);
    let games_with_evidence: BTreeSet<u64> = firsts.chain(others).collect();
    let replay = |(place, record): (usize, &GameRecord)| {
        let number = record.fixture.number;
        let mut replay = Replay::new(record, run.manifest.bot_names(&record.fixture));
        replay.figures = figures.get(&number).cloned();
        match analysis.map(|analysis| analysis.marks.get(&number)) {
            Some(Some(mistakes)) if place < MAX_GAMES_WITH_MOVE_TIMES => {
                replay = replay.with_mistakes(mistakes);
                replay.outlook = analysis.and_then(|found| found.outlooks.get(&number)).cloned();
            }
            Some(Some(mistakes)) => {
                let exact = mistakes.iter().copied().filter(|mistake| mistake.exact);
                replay = replay.with_mistakes(&Vec::from_iter(exact));
            }
            Some(None) => replay
                .remarks
                .push("The last run of `referee analyze` saved no results for this game.".into()),
            None => {}
        }
        if run.manifest.settings.anonymize {
            return replay;
        }
        if let Some(evidence) = games_with_evidence
            .contains(&number)
            .then(|| run.load_forfeit_evidence(number))
            .flatten()
        {
            replay = replay.with_forfeit_evidence(&evidence);
        } else if record.ending.is_forfeit() {
            let folder = shell_quoted_path(&run.folder);
            replay
                .remarks
                .push(format!("To see the bot's error output (stderr), run: referee replay {folder} {number} --rerun"));
        }
        replay
    };
    tally.samples.games().enumerate().map(replay).collect()
}

/// Reads each move's time and evaluation from `moves.csv`, for the games that the page includes.
pub fn read_move_times_and_evals(overview: &RunOverview) -> Result<TimesAndEvalsByGame> {
    let games = overview.rankings.tally.samples.games();
    let with_moves = games.filter(|record| record.game.moves().len() > record.opening_plies);
    let wanted: BTreeMap<u64, usize> = with_moves
        .map(|record| (record.fixture.number, record.game.moves().len() - record.opening_plies))
        .take(MAX_GAMES_WITH_MOVE_TIMES)
        .collect();
    let mut rows_left: usize = wanted.values().sum();
    let mut figures = TimesAndEvalsByGame::new();
    for row in moves::read_move_rows(overview.run)? {
        let row = row?;
        if wanted.contains_key(&row.game) {
            rows_left = rows_left.saturating_sub(1);
            figures.entry(row.game).or_default().record_move(row.ply, row.ms, row.eval);
        } else if rows_left == 0 {
            // Reading stops once every wanted row is found, because the rest of the file may be
            // very long.
            break;
        }
    }
    Ok(figures)
}
