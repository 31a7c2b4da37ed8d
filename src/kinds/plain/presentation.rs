//! Shows the results of a round robin: the standings, the head-to-head results and any sequential
//! test.

use anyhow::Result;

use super::numbering::Numbering;
use super::settings::Plain;
use super::verdict;
use crate::base::text::counted;
use crate::game::BotId;
use crate::report::caveats::Caveat;
use crate::report::sections::standings;
use crate::report::wording::{LOS, interval, llr, wins_draws_losses};
use crate::report::{
    Block, Card, Chart, Presentation, RunOverview, Series, Story, Table, Tone, fixed, percent,
    signed,
};
use crate::results::standings::{Meeting, Sequential, Verdict};
use crate::stats::sprt::Hypothesis;
use crate::store::Settings;
use crate::store::rules::FixtureList;

/// The most pairings that the terminal prints as a list. More are printed as a matrix, which is
/// then easier to read.
const LISTED_PAIRINGS: usize = 10;

/// The most bots in the terminal's matrix of head-to-head scores.
const BOTS_IN_MATRIX: usize = 16;

/// Returns the line that says how many games the run will play, or which sequential test will end
/// it.
pub fn terms(plain: &Plain, schedule: &Numbering, settings: &Settings) -> String {
    let rounds = counted(schedule.rounds(), "round");
    let pairings = counted(schedule.pairings().len(), "pairing");
    let product = format!("{rounds} x {pairings} x 2 colours = {} games", schedule.games());
    let Some(sprt) = plain.sprt else { return product };
    let cap =
        if settings.rounds.is_some() { format!(", for at most {product}") } else { String::new() };
    format!(
        "Sequential test (SPRT) of whether the first bot is stronger by {} or by {} {} Elo (alpha {}, beta {}), played until it is decided{cap}",
        sprt.elo0,
        sprt.elo1,
        sprt.model.name(),
        sprt.alpha,
        sprt.beta
    )
}

impl Presentation for Plain {
    fn story<'a>(&'a self, overview: &'a RunOverview) -> Result<Story<'a>> {
        let tally = overview.rankings.tally;
        let title = match tally.bots.len() {
            2 => format!("{} against {}", overview.name(BotId(0)), overview.name(BotId(1))),
            bots => format!("A tournament of {bots} bots"),
        };
        let mut story = Story::new(overview, title, verdict::sentence(overview, self));
        // With two bots this warning is left out, because the conclusion already says that one bot
        // won every game.
        story.caveats.extend(Caveat::unbounded_gap(tally).filter(|_| tally.bots.len() > 2));
        story.blocks.extend(tally.sequential.iter().map(sequential_test).map(Block::Card));
        // With two bots the Elo column is left out. It would show each bot at half of their
        // difference from the average, which is confusing.
        let elo_title = (tally.bots.len() > 2).then_some("Elo vs field");
        let ranking = standings::printed(overview, overview.standings().collect(), elo_title)
            .right("as Black", |own| percent(own.score_as_black))
            .right("as White", |own| percent(own.score_as_white))
            .right("ms/move", |own| fixed(own.ms_per_move, 2));
        let pairings = match self.gauntlet || tally.pairings.len() <= LISTED_PAIRINGS {
            true => list_of_pairings(overview, self),
            false => matrix_of_pairings(overview),
        };
        story.blocks.extend([
            Block::Card(standings::card(overview, standings::FROM_THE_AVERAGE, |_| "")),
            Block::Table(ranking.build()),
            Block::Table(pairings),
        ]);
        let verdict = match tally.verdict().filter(|_| tally.over_forfeit_limit.is_none()) {
            Some(Verdict::Accepted(Hypothesis::H1)) => Some("h1"),
            Some(Verdict::Accepted(Hypothesis::H0)) => Some("h0"),
            _ => self.sprt.map(|_| "undecided"),
        };
        story.blocks.push(Block::Json("verdict", verdict.into()));
        Ok(story)
    }
}

/// Returns the terminal's head-to-head table, with one row for each pair of bots.
fn list_of_pairings(overview: &RunOverview, plain: &Plain) -> Table {
    let place = |bot: BotId| overview.standings().position(|standing| standing.bot == bot);
    let is_shown = |meeting: &Meeting| match plain.gauntlet || plain.sprt.is_some() {
        true => meeting.bot == BotId(0),
        false => place(meeting.bot) < place(meeting.opponent),
    };
    Table::of(overview.rankings.meetings_among(usize::MAX).filter(is_shown))
        .left("Head to head", |met| {
            format!("{} vs {}", overview.name(met.bot), overview.name(met.opponent))
        })
        .right("W-D-L", |met| wins_draws_losses(&met.figures))
        .right("score", |met| percent(met.figures.score))
        .right("Elo", |met| signed(met.figures.elo, 0))
        .right("95% interval", |met| interval(&met.figures))
        .right("LOS", |met| percent(met.los()))
        .build()
        .with_footnote(LOS)
}

/// Returns the terminal's head-to-head matrix, with a row and a column for each of the top bots.
fn matrix_of_pairings(overview: &RunOverview) -> Table {
    let shown = || (1..=BOTS_IN_MATRIX).zip(overview.standings().map(|own| own.bot));
    let mut table = Table::of(shown()).right("", |row| row.0).left("", |row| overview.name(row.1));
    for (place, opponent) in shown() {
        let score = |bot| Some(100.0 * overview.rankings.meeting(bot, opponent)?.figures.score?);
        table = table.right(&place.to_string(), |&(_, bot)| fixed(score(bot), 0));
    }
    let mut caption =
        "Head to head: the score of each row's bot against each column's bot, in %".to_owned();
    if overview.standings().count() > BOTS_IN_MATRIX {
        caption += &format!(" (the first {BOTS_IN_MATRIX} bots; pairings.csv has all of them)");
    }
    table.build().with_caption(&caption)
}

/// Returns the card that plots a sequential test's log-likelihood ratio after each round.
fn sequential_test(test: &Sequential) -> Card {
    let (lower, upper) = test.sprt.bounds();
    let trace = [(0, 0.0)].into_iter().chain(test.trace.iter().copied());
    let points = trace.chain([(test.rounds, test.llr)]).map(|(round, llr)| [round as f64, llr]);
    let chart = Chart {
        title: "Log-likelihood ratio".into(),
        across: "round",
        levels: vec![
            (lower, "the change fails (H0)".into(), Tone::Bad),
            (upper, "the change passes (H1)".into(), Tone::Good),
        ],
        series: vec![Series::line(points)],
        ..Chart::default()
    };
    Card::new("llr", "Sequential test")
        .note(format!(
            "{}. The test stops when the log-likelihood ratio (LLR) reaches either dashed line.",
            llr(test)
        ))
        .with(chart)
}
