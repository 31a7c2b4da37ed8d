//! What each kind of run adds to its page.

use super::{contest, name};
use crate::game::BotId;
use crate::results::kinds::System;
use crate::results::standings::Sequential;
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;
use crate::ui::pages::cards::Card;
use crate::ui::pages::{Chart, Series, Tone};
use crate::ui::terminal::summary;

pub fn title(overview: &Overview) -> String {
    let bots = overview.run.manifest.bots.len();
    match &overview.findings {
        Findings::Contest(sheet) if sheet.system == System::Knockout => {
            format!("A knockout of {bots} bots")
        }
        Findings::Contest(_) => format!("A Swiss of {bots} bots"),
        _ if bots == 2 => {
            format!("{} against {}", name(overview, BotId(0)), name(overview, BotId(1)))
        }
        _ => format!("A tournament of {bots} bots"),
    }
}

/// They come before the standings.
pub fn cards(overview: &Overview) -> Vec<Card> {
    match &overview.findings {
        Findings::Contest(sheet) => contest::cards(overview, sheet),
        _ => overview.tables.tally.sequential.iter().map(sequential_test).collect(),
    }
}

pub fn matches(overview: &Overview) -> Vec<contest::Match> {
    match &overview.findings {
        Findings::Contest(sheet) => contest::matches(overview, sheet),
        _ => Vec::new(),
    }
}

fn sequential_test(test: &Sequential) -> Card {
    let (lower, upper) = test.sprt.bounds();
    let trace = [(0, 0.0)].into_iter().chain(test.trace.iter().copied());
    let points = trace.chain([(test.rounds, test.llr)]).map(|(round, llr)| [round as f64, llr]);
    let chart = Chart {
        title: "Log-likelihood ratio".into(),
        across: "round",
        levels: vec![(lower, "accept H0", Tone::Bad), (upper, "accept H1", Tone::Good)],
        series: vec![Series::line(points)],
        ..Chart::default()
    };
    Card::new("llr", "Sequential test")
        .note(format!("{}. The test stops at either line.", summary::llr(test)))
        .with(chart)
}
