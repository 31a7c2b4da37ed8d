//! What is shown of a plain run.

use anyhow::Result;

use super::numbering::Numbering;
use super::settings::Plain;
use super::verdict;
use crate::base::text::counted;
use crate::game::BotId;
use crate::report::caveats::Caveat;
use crate::report::sections::{head_to_head, standings};
use crate::report::terminal::paragraph::Paragraph;
use crate::report::wording::{LOS, llr};
use crate::report::{Card, Cell, Chart, Overview, Presentation, Series, Story, Table, Tone};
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
        story.cards.extend(tally.sequential.iter().map(sequential_test));
        story.cards.push(standings::card(overview, standings::FROM_THE_AVERAGE, |_| ""));
        let more = [("as_black", "as Black"), ("as_white", "as White"), ("ms_per_move", "ms/move")];
        story.paragraphs = vec![
            standings::printed(
                overview,
                &story.standings,
                overview.standings().collect(),
                "Elo vs field",
                &more,
            ),
            if self.gauntlet || tally.pairings.len() <= LISTED_PAIRINGS {
                list_of_pairings(overview, self)
            } else {
                matrix_of_pairings(overview)
            },
        ];
        let verdict = match tally.verdict().filter(|_| tally.over_forfeit_limit.is_none()) {
            Some(Verdict::Accepted(Hypothesis::H1)) => Some("h1"),
            Some(Verdict::Accepted(Hypothesis::H0)) => Some("h0"),
            _ => self.sprt.map(|_| "undecided"),
        };
        story.json.push(("verdict", verdict.into()));
        Ok(story)
    }
}

fn list_of_pairings(overview: &Overview, plain: &Plain) -> Paragraph {
    let place = |bot: BotId| overview.standings().position(|standing| standing.bot == bot);
    let is_shown = |meeting: &Meeting| match plain.gauntlet || plain.sprt.is_some() {
        true => meeting.bot == BotId(0),
        false => place(meeting.bot) < place(meeting.opponent),
    };
    let chosen = [
        ("pairing", "<Head to head"),
        ("record", "W-D-L"),
        ("score", "score"),
        ("elo", "Elo"),
        ("interval", "95% interval"),
        ("los", "LOS"),
    ];
    let meetings = overview.rankings.meetings_among(usize::MAX).filter(is_shown);
    Paragraph {
        below: LOS.into(),
        ..head_to_head::columns(overview).table(&chosen, meetings).into()
    }
}

fn matrix_of_pairings(overview: &Overview) -> Paragraph {
    let shown = || overview.standings().take(BOTS_IN_MATRIX).map(|own| own.bot);
    let places = || (1..=shown().count()).map(|place| place.to_string());
    let rows = shown().zip(places()).map(|(bot, place)| {
        let score = |other| overview.rankings.meeting(bot, other)?.figures.score;
        let scores = shown()
            .map(|other| score(other).map_or("-".into(), |score| format!("{:.0}", 100.0 * score)));
        [place, overview.name(bot)].into_iter().chain(scores).map(Cell::from).collect()
    });
    let titles: Vec<String> = ["".into(), "<".into()].into_iter().chain(places()).collect();
    let mut above = "Head to head, as the row's score in %".to_owned();
    if overview.standings().count() > BOTS_IN_MATRIX {
        above += &format!(" (the first {BOTS_IN_MATRIX}; pairings.csv has all)");
    }
    Paragraph { above, ..Table::new(&titles, rows).into() }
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
