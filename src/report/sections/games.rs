//! The games that the page holds, and how many the run has of each sort.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::base::text::shell_path;
use crate::game::record::Record;
use crate::game::{BotId, Pairing};
use crate::report::overview::Overview;
use crate::report::replay::{MoveFigures, Replay};
use crate::results::analysis::Analysis;
use crate::results::standings::Tally;
use crate::results::standings::performance::Performance;
use crate::store::moves;

/// The page has the evidence of so many forfeits, besides each bot's first of each kind.
const MOST_ACCOUNTS: usize = 150;
/// Figures for every move take several times the room of the moves themselves.
pub const MOST_GAMES_WITH_FIGURES: usize = 1000;
const MOST_PAIRINGS_COUNTED: usize = 20_000;

/// The times and evals of each game's moves, by the game's number.
pub type FiguresByGame = BTreeMap<u64, MoveFigures>;

/// Games won, drawn, lost, forfeited, and won by a forfeit.
type Totals = [u64; 5];

/// How many games the run has with each result, including those that the page does not hold.
#[derive(Serialize)]
pub struct Counts {
    bots: Vec<Totals>,
    /// From the first bot's side. `None` if there are too many to list.
    pairings: Option<Vec<(usize, usize, Totals)>>,
    /// Games that neither bot could start, which are in no other count.
    void: u64,
    /// The two bots, the winner and the number of a game, for each result of which the page has none.
    unheld: Vec<(Pairing, Option<BotId>, u64)>,
}

impl Counts {
    pub fn new(tally: &Tally) -> Counts {
        let totals = |own: Performance| {
            let [lost, drawn, won] = own.results.0;
            [won, drawn, lost, own.forfeits, own.forfeit_wins]
        };
        let bots = tally.bots.iter().map(|bot| bot.performance);
        let pairings = tally.pairings.iter().map(|([first, second], pairing)| {
            let own = pairing.performance();
            (first.0, second.0, totals(own))
        });
        Counts {
            bots: bots.map(totals).collect(),
            pairings: (tally.pairings.iter().count() <= MOST_PAIRINGS_COUNTED)
                .then(|| pairings.collect()),
            unheld: tally.samples.unheld().take(3 * MOST_PAIRINGS_COUNTED).collect(),
            void: tally.done.len() - tally.by_color.games(),
        }
    }
}

pub fn replays(
    overview: &Overview,
    analysis: Option<&Analysis>,
    figures: &FiguresByGame,
) -> Vec<Replay> {
    let run = overview.run;
    let tally = overview.rankings.tally;
    let forfeits = tally.bots.iter().flat_map(|bot| bot.forfeits.values());
    let firsts = forfeits.map(|forfeits| forfeits.first_game);
    let others = tally.samples.games().filter(|record| record.ending.is_forfeit());
    let others = others.map(|record| record.fixture.number).take(MOST_ACCOUNTS);
    let accounted: BTreeSet<u64> = firsts.chain(others).collect();
    let replay = |(place, record): (usize, &Record)| {
        let number = record.fixture.number;
        let mut replay = Replay::new(record, run.manifest.names(&record.fixture));
        replay.figures = figures.get(&number).cloned();
        match analysis.map(|analysis| analysis.marks.get(&number)) {
            Some(Some(mistakes)) if place < MOST_GAMES_WITH_FIGURES => {
                replay = replay.with_mistakes(mistakes);
                replay.outlook = analysis.and_then(|found| found.outlooks.get(&number)).cloned();
            }
            Some(Some(mistakes)) => {
                let exact = mistakes.iter().copied().filter(|mistake| mistake.exact);
                replay = replay.with_mistakes(&Vec::from_iter(exact));
            }
            Some(None) => replay.remarks.push("The last analysis did not mark this game.".into()),
            None => {}
        }
        if run.manifest.settings.anonymize {
            return replay;
        }
        if let Some(evidence) = accounted.contains(&number).then(|| run.evidence(number)).flatten()
        {
            replay = replay.with_evidence(&evidence);
        } else if record.ending.is_forfeit() {
            let folder = shell_path(&run.folder);
            replay
                .remarks
                .push(format!("For its stderr: referee replay {folder} {number} --rerun"));
        }
        replay
    };
    tally.samples.games().enumerate().map(replay).collect()
}

/// What `moves.csv` has on the games that the page holds.
pub fn recorded_figures(overview: &Overview) -> Result<FiguresByGame> {
    let games = overview.rankings.tally.samples.games();
    let with_moves = games.filter(|record| record.game.moves().len() > record.opening_plies);
    let wanted: BTreeMap<u64, usize> = with_moves
        .map(|record| (record.fixture.number, record.game.moves().len() - record.opening_plies))
        .take(MOST_GAMES_WITH_FIGURES)
        .collect();
    let mut rows_left: usize = wanted.values().sum();
    let mut figures = FiguresByGame::new();
    for row in moves::rows(overview.run)? {
        let row = row?;
        if wanted.contains_key(&row.game) {
            rows_left = rows_left.saturating_sub(1);
            figures.entry(row.game).or_default().add(row.ply, row.ms, row.eval);
        } else if rows_left == 0 {
            // The file may be far longer than the part that is wanted.
            break;
        }
    }
    Ok(figures)
}
