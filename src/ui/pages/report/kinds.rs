//! What each kind of run adds to its page.

use serde::Serialize;

use super::name;
use crate::game::BotId;
use crate::results::standings::Sequential;
use crate::tournament::Overview;
use crate::ui::pages::cards::Card;
use crate::ui::pages::{Chart, Series, Tone};
use crate::ui::terminal::summary;

#[derive(Serialize)]
pub struct Match {}

pub fn title(overview: &Overview) -> String {
    match overview.run.manifest.bots.len() {
        2 => format!("{} against {}", name(overview, BotId(0)), name(overview, BotId(1))),
        bots => format!("A tournament of {bots} bots"),
    }
}

/// They come before the standings.
pub fn cards(overview: &Overview) -> Vec<Card> {
    overview.tables.tally.sequential.iter().map(sequential_test).collect()
}

pub fn matches(_: &Overview) -> Vec<Match> {
    Vec::new()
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
