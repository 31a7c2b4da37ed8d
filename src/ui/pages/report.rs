//! `report.html`: one offline file, whose script draws it from the figures written here.
//! Every part is bounded, so its size does not grow with the run's.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::assets::{Moves, assemble};
use crate::base::text::shortened;
use crate::game::BotId;
use crate::game::evidence::LONGEST_DETAIL;
use crate::game::record::{Ending, Record};
use crate::results::analysis::{Analysis, Mistake};
use crate::results::settings::MOST_BOTS;
use crate::results::standings::{Forfeits, MOST_SAMPLES, Meeting, Standing, Tables, Tally};
use crate::stats::estimate::Estimate;
use crate::tournament::Overview;
use crate::ui::tables::mistakes;
use crate::ui::terminal::{summary, verdict};

/// The heat map and the charts cover this many bots.
const BOTS_IN_DETAIL: usize = 40;
const SCRIPTS: [&str; 5] = [
    include_str!("page/format.js"),
    include_str!("page/charts.js"),
    include_str!("page/tables.js"),
    include_str!("page/games.js"),
    include_str!("page/report.js"),
];

#[derive(Serialize)]
struct Page<'a> {
    about: Value,
    standings: &'a [Standing],
    meetings: Vec<Meeting>,
    details: Vec<Detail>,
    forfeits: Vec<Value>,
    games: Vec<Game<'a>>,
}

#[derive(Serialize)]
struct Detail {
    bot: BotId,
    /// A round, then the score up to it and its interval, in thousandths.
    timeline: Vec<[u64; 4]>,
    margins: Vec<(i8, u64)>,
}

#[derive(Serialize)]
struct Game<'a> {
    number: u64,
    black: BotId,
    white: BotId,
    result: &'static str,
    ending: &'static str,
    discs: [u8; 2],
    detail: String,
    opening: usize,
    moves: Moves,
    mistakes: Vec<&'a Mistake>,
}

pub fn write(out: &mut dyn Write, overview: &Overview) -> Result<()> {
    let Overview { run, tables, .. } = overview;
    let (manifest, tally, analysis) = (&run.manifest, tables.tally, mistakes::kept(run));
    let about = json!({
        "bots": manifest.bots.iter().map(|bot| &bot.name).collect::<Vec<_>>(),
        "size": manifest.settings.conditions.size,
        "conditions": summary::conditions(manifest),
        "verdict": verdict::sentence(overview),
        "warnings": summary::warnings(manifest, tables),
        "played": tally.done.len(),
        "planned": (!overview.is_complete).then_some(overview.planned_games),
        "black_score": tally.by_color.score(),
        "most_games": MOST_SAMPLES,
        "sprt": tally.sequential.as_ref().map(|test| {
            json!({ "bounds": test.sprt.bounds(), "trace": test.trace, "last": (test.rounds, test.llr) })
        }),
        "analysis": analysis.as_ref().map(|found| json!({ "empties": found.empties, "games": found.games, "bots": found.bots })),
    });
    let page = Page {
        about,
        standings: &tables.standings,
        meetings: tables.meetings_among(BOTS_IN_DETAIL).collect(),
        details: tables
            .standings
            .iter()
            .take(BOTS_IN_DETAIL)
            .map(|standing| detail(tables, standing.bot))
            .collect(),
        forfeits: forfeits(tally),
        games: tally.samples.games().map(|record| game(record, analysis.as_ref())).collect(),
    };
    let html =
        assemble(include_str!("page/report.html"), include_str!("page/report.css"), &SCRIPTS);
    // With no `<` in it, nothing that a bot wrote can end the script element.
    let data = serde_json::to_string(&page)?.replace('<', "\\u003c");
    Ok(out.write_all(html.replacen("\"data goes here\"", &data, 1).as_bytes())?)
}

fn detail(tables: &Tables, bot: BotId) -> Detail {
    let tally = tables.tally;
    let timeline = tables.timeline(bot).filter_map(|(round, pairs)| {
        let score = pairs.moments()?.mean;
        let Estimate { low, high, .. } = Estimate::new(score, &pairs)?;
        let [score, low, high] = [score, low, high].map(|share| (share * 1e3).round() as u64);
        Some([round.min(tally.last_round_played), score, low, high])
    });
    Detail {
        bot,
        timeline: timeline.collect(),
        margins: tally.bots[bot].margins.iter().map(|(&margin, &games)| (margin, games)).collect(),
    }
}

fn forfeits(tally: &Tally) -> Vec<Value> {
    let all = tally.bots.iter().enumerate().flat_map(|(bot, own)| {
        own.forfeits.iter().map(move |(ending, forfeits)| (bot, ending, forfeits))
    });
    let row = |(bot, ending, forfeits): (usize, &Ending, &Forfeits)| json!({ "bot": bot, "ending": ending.name(), "count": forfeits.count, "game": forfeits.first_game, "cause": cause(&forfeits.first_cause) });
    all.take(MOST_BOTS).map(row).collect()
}

/// A sheet may have been given longer ones than the referee writes.
fn cause(detail: &str) -> String {
    shortened(detail, LONGEST_DETAIL)
}

fn game<'a>(record: &Record, analysis: Option<&'a Analysis>) -> Game<'a> {
    let (bots, discs, mut moves) =
        (record.fixture.bots, record.game.position().counts(), Moves::default());
    record.game.steps().for_each(|step| moves.push(&step));
    let marks = analysis
        .and_then(|analysis| analysis.marks.get(&record.fixture.number))
        .into_iter()
        .flatten();
    let still_fits = |mistake: &&Mistake| {
        record.game.moves().get(mistake.ply.wrapping_sub(1)) == Some(&mistake.played)
    };
    Game {
        number: record.fixture.number,
        black: bots.black,
        white: bots.white,
        result: record.outcome.name(),
        ending: record.ending.name(),
        discs: [discs.black, discs.white],
        detail: cause(&record.detail),
        opening: record.opening_plies,
        moves,
        mistakes: marks.filter(still_fits).collect(),
    }
}
