//! Shows how the bots scored against each other, and how their scores changed over the rounds.

use std::collections::BTreeMap;

use super::standings::with_figures;
use crate::bots::Program;
use crate::engine::builtin::Builtin;
use crate::game::BotId;
use crate::othello::Size;
use crate::report::cards::{Card, Content, Heat};
use crate::report::chart::{Chart, Series, Tone};
use crate::report::figure::{percent, signed};
use crate::report::overview::RunOverview;
use crate::report::sheet::{Field, Sheet};
use crate::report::table::{Cell, Table};
use crate::report::wording::{LOS, interval, wins_draws_losses};
use crate::results::standings::{Meeting, Rankings, Tally};
use crate::stats::estimate::Estimate;

/// The most bots for which the page shows head-to-head results.
const BOTS_IN_DETAIL: usize = 40;

/// The most bots that fit in a half-width card. With more, the card takes the page's whole width.
const BOTS_IN_NARROW_CARD: usize = 8;

/// Returns the contents of `pairings.csv`, which has each bot's results against each opponent.
pub fn sheet<'a>(overview: &'a RunOverview) -> Sheet<'a> {
    let sheet = Sheet::of(|| overview.rankings.meetings_among(usize::MAX))
        .column("bot", |met| overview.name(met.bot))
        .column("opponent", |met| overview.name(met.opponent));
    with_figures(sheet, |met| &met.figures)
        .column("los", |met| Field::decimal(met.los(), 6))
        .column("forfeits", |met| met.figures.forfeits)
        .column("forfeit_wins", |met| met.figures.forfeit_wins)
        .column("distinct_games", |met| met.distinct_games)
        .build("pairings")
}

/// Returns whether the run has few enough bots for half-width cards.
pub fn is_small_field(overview: &RunOverview) -> bool {
    overview.rankings.standings.len() <= BOTS_IN_NARROW_CARD
}

/// Returns the highest-ranked bots, up to the number that the page compares.
fn best(overview: &RunOverview) -> impl Iterator<Item = BotId> {
    overview.rankings.standings.iter().take(BOTS_IN_DETAIL).map(|standing| standing.bot)
}

/// Returns the results of `bot` against `opponent`, or `None` if they have played no games.
fn meeting(overview: &RunOverview, bot: BotId, opponent: BotId) -> Option<Meeting> {
    overview.rankings.meeting(bot, opponent).filter(|meeting| meeting.figures.games > 0)
}

/// Returns the URL fragment that opens the page's list of games between two bots.
pub fn games_link(bot: BotId, opponent: BotId) -> String {
    format!("bot-{}-{}", bot.0, opponent.0)
}

/// Returns a sentence that says that only the top bots are shown, or an empty string if all bots
/// are shown.
fn scope(overview: &RunOverview) -> String {
    if overview.rankings.standings.len() > BOTS_IN_DETAIL {
        format!(" Only the first {BOTS_IN_DETAIL} bots are shown. pairings.csv has all of them.")
    } else {
        String::new()
    }
}

/// Returns the card with a coloured grid of each top bot's score against each other top bot.
pub fn heat_map(overview: &RunOverview) -> Card {
    let heat = |Meeting { bot, opponent, figures, .. }| {
        let record = wins_draws_losses(&figures);
        Some(Heat {
            percent: format!("{:.0}", 100.0 * figures.score?),
            is_clear: figures.estimate.is_some_and(|estimate| estimate.is_decisive()),
            record: format!("{record}, Elo {}", interval(&figures)),
            link: games_link(bot, opponent),
        })
    };
    let row = |bot| {
        let cells = best(overview).map(|opponent| meeting(overview, bot, opponent).and_then(heat));
        (overview.name(bot), cells.collect())
    };
    let note = "Each cell is the score of the row's bot against the column's bot, in percent. Bold means that the difference is too large to be luck. Click a cell to see its games.";
    Card::new("head-to-head", "Head to head")
        .note(note.to_owned() + &scope(overview))
        .narrow_if(is_small_field(overview))
        .with(Content::HeatMap(best(overview).map(row).collect()))
}

/// Returns the card in which the reader picks a bot from a menu to see its charts and its
/// opponents.
pub fn bot_by_bot(overview: &RunOverview) -> Card {
    let item = |bot| (overview.name(bot), one_bot(overview, bot).into());
    let mut played = Vec::from_iter(overview.standings_with_games().map(|own| own.bot));
    // The built-in levels go last in the menu, because they play only so that other bots can be
    // rated.
    played.sort_by_key(|&bot| {
        matches!(overview.run.manifest.bots[bot].program, Program::Builtin(Builtin::Level(_)))
    });
    let played = played.into_iter().take(BOTS_IN_DETAIL);
    Card::new("bot-by-bot", "Bot by bot")
        .note(LOS.to_owned() + &scope(overview))
        .with(Content::Choice { label: "Bot", items: played.map(item).collect() })
}

/// Returns one bot's charts, and the table of its results against each opponent.
pub fn one_bot(overview: &RunOverview, bot: BotId) -> [Content; 2] {
    let size = overview.run.manifest.settings.conditions.size;
    let charts =
        [score_chart(&overview.rankings, bot), margin_chart(overview.rankings.tally, bot, size)];
    [Content::Row(charts.map(Content::from).into()), opponents(overview, bot).into()]
}

fn opponents(overview: &RunOverview, bot: BotId) -> Table {
    let meetings = overview.standings().filter_map(|other| meeting(overview, bot, other.bot));
    Table::of(meetings.take(BOTS_IN_DETAIL))
        .left("Against", |met| overview.name_cell(met.opponent))
        .right("Score", |met| percent(met.figures.score))
        .right("Elo", |met| signed(met.figures.elo, 0))
        .right("95% interval", |met| interval(&met.figures))
        .right("W-D-L", |met| wins_draws_losses(&met.figures))
        .right("LOS", |met| percent(met.los()))
        .right("", |met| Cell::Link { text: "Games".into(), to: games_link(bot, met.opponent) })
        .build()
        .folding_after(3)
}

/// Returns a chart of a bot's cumulative score after each round, with its 95% confidence interval.
fn score_chart(rankings: &Rankings, bot: BotId) -> Chart {
    let points = rankings.timeline(bot).filter_map(|(round, pairs)| {
        let score = pairs.moments()?.mean;
        let Estimate { low, high, .. } = Estimate::new(score, &pairs)?;
        let [score, low, high] = [score, low, high].map(|share| (share * 1e3).round() / 10.0);
        Some([round.min(rankings.tally.last_round_played) as f64, score, low, high])
    });
    Chart {
        title: "Score so far, with its 95% interval".into(),
        across: "round",
        unit: "%",
        reach: vec![45.0, 55.0],
        levels: vec![(50.0, String::new(), Tone::Faint)],
        series: vec![Series::with_band(points)],
        ..Chart::default()
    }
}

/// Returns a histogram of the disc margins by which a bot won or lost its finished games.
fn margin_chart(tally: &Tally, bot: BotId, size: Size) -> Chart {
    let width = if size == Size::Eight { 4 } else { 2 };
    let mut bins = BTreeMap::<i8, u64>::new();
    for (&margin, &games) in &tally.bots[bot].margins {
        // The margin is rounded away from zero, so that only draws fall in the middle bin.
        let bin = margin.signum() * ((margin.abs() + width - 1) / width * width);
        *bins.entry(bin).or_default() += games;
    }
    let bars = |(sign, name, tone): (i8, &str, Tone)| {
        let own = bins.iter().filter(|(bin, _)| bin.signum() == sign);
        Series {
            name: name.into(),
            bar_width: Some(width.into()),
            tone: Some(tone),
            ..Series::line(own.map(|(&bin, &games)| [bin.into(), games as f64]))
        }
    };
    let kinds = [(-1, "lost", Tone::Bad), (0, "drawn", Tone::Faint), (1, "won", Tone::Good)];
    Chart {
        title: "Finished games".into(),
        across: "final lead in discs",
        reach: vec![0.0],
        series: kinds.map(bars).into(),
        ..Chart::default()
    }
}
