//! What is shown of a plain run.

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
    Block, Card, Chart, Overview, Presentation, Series, Story, Table, Tone, fixed, percent, signed,
};
use crate::results::standings::{Meeting, Sequential, Verdict};
use crate::stats::sprt::Hypothesis;
use crate::store::Settings;
use crate::store::rules::FixtureList;

/// Beyond this many pairings a list is harder to read than a matrix.
const LISTED_PAIRINGS: usize = 10;

const BOTS_IN_MATRIX: usize = 16;

pub fn terms(plain: &Plain, schedule: &Numbering, settings: &Settings) -> String {
    let rounds = counted(schedule.rounds(), "round");
    let pairings = counted(schedule.pairings().len(), "pairing");
    let product = format!("{rounds} x {pairings} x 2 colours = {} games", schedule.games());
    let Some(sprt) = plain.sprt else { return product };
    let cap =
        if settings.rounds.is_some() { format!(", for at most {product}") } else { String::new() };
    format!(
        "SPRT of {} against {} {} Elo (alpha {}, beta {}), until it is decided{cap}",
        sprt.elo0,
        sprt.elo1,
        sprt.model.name(),
        sprt.alpha,
        sprt.beta
    )
}

impl Presentation for Plain {
    fn story<'a>(&'a self, overview: &'a Overview) -> Result<Story<'a>> {
        let tally = overview.rankings.tally;
        let title = match tally.bots.len() {
            2 => format!("{} against {}", overview.name(BotId(0)), overview.name(BotId(1))),
            bots => format!("A tournament of {bots} bots"),
        };
        let mut story = Story::new(overview, title, verdict::sentence(overview, self));
        // With two bots the last line says it.
        story.caveats.extend(Caveat::unbounded_gap(tally).filter(|_| tally.bots.len() > 2));
        story.blocks.extend(tally.sequential.iter().map(sequential_test).map(Block::Card));
        // Each of two bots stands half their difference from the field, which would only confuse.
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

fn list_of_pairings(overview: &Overview, plain: &Plain) -> Table {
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

fn matrix_of_pairings(overview: &Overview) -> Table {
    let shown = || (1..=BOTS_IN_MATRIX).zip(overview.standings().map(|own| own.bot));
    let mut table = Table::of(shown()).right("", |row| row.0).left("", |row| overview.name(row.1));
    for (place, opponent) in shown() {
        let score = |bot| Some(100.0 * overview.rankings.meeting(bot, opponent)?.figures.score?);
        table = table.right(&place.to_string(), |&(_, bot)| fixed(score(bot), 0));
    }
    let mut caption = "Head to head, as the row's score in %".to_owned();
    if overview.standings().count() > BOTS_IN_MATRIX {
        caption += &format!(" (the first {BOTS_IN_MATRIX}; pairings.csv has all)");
    }
    table.build().with_caption(&caption)
}

fn sequential_test(test: &Sequential) -> Card {
    let (lower, upper) = test.sprt.bounds();
    let trace = [(0, 0.0)].into_iter().chain(test.trace.iter().copied());
    let points = trace.chain([(test.rounds, test.llr)]).map(|(round, llr)| [round as f64, llr]);
    let chart = Chart {
        title: "Log-likelihood ratio".into(),
        across: "round",
        levels: vec![
            (lower, "accept H0".into(), Tone::Bad),
            (upper, "accept H1".into(), Tone::Good),
        ],
        series: vec![Series::line(points)],
        ..Chart::default()
    };
    Card::new("llr", "Sequential test")
        .note(format!("{}. The test stops at either line.", llr(test)))
        .with(chart)
}
