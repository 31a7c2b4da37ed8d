//! What each kind of run adds to its page.

use super::{by_version, contest, head_to_head, name, standings};
use crate::base::text::counted;
use crate::game::BotId;
use crate::results::kinds::league::League;
use crate::results::kinds::{Kind, System, Tuning};
use crate::results::standings::Sequential;
use crate::tournament::Overview;
use crate::tournament::schedulers::Findings;
use crate::ui::marks;
use crate::ui::pages::cards::Card;
use crate::ui::pages::{Chart, Series, Tone, tuning};
use crate::ui::terminal::{self, summary};

pub fn title(overview: &Overview) -> String {
    let bots = overview.run.manifest.bots.len();
    match &overview.findings {
        Findings::Contest(sheet) if sheet.system == System::Knockout => {
            format!("A knockout of {bots} bots")
        }
        Findings::Contest(_) => format!("A Swiss of {bots} bots"),
        Findings::Tuning(progress) => {
            format!("A tuning of {}", counted(progress.parameters.len(), "parameter"))
        }
        Findings::League(table) => format!("A league of {}", counted(table.lines.len(), "bot")),
        Findings::Marks(marks) => format!("A grading of {}", counted(marks.marks.len(), "student")),
        Findings::Rate(ratings) => {
            format!("A rating of {}", counted(ratings.progress.len(), "bot"))
        }
        _ if bots == 2 => {
            format!("{} against {}", name(overview, BotId(0)), name(overview, BotId(1)))
        }
        _ => format!("A tournament of {bots} bots"),
    }
}

/// The run's results, which head its page.
pub fn cards(overview: &Overview) -> Vec<Card> {
    let standings = || standings::standings(overview);
    match &overview.findings {
        Findings::Contest(sheet) => {
            contest::cards(overview, sheet).into_iter().chain([standings()]).collect()
        }
        Findings::Marks(found) => vec![marks::summary::card(overview.run, found)],
        // The ratings follow, as they do in any run with a level.
        Findings::Rate(_) => Vec::new(),
        Findings::League(table) => vec![standings(), by_version::card(overview, table)],
        Findings::Tuning(progress) => vec![tuning::card(progress), final_match(overview)],
        _ => {
            let test = overview.tables.tally.sequential.iter().map(sequential_test);
            test.chain([standings()]).collect()
        }
    }
}

/// A tuning's probes have other values in every round, so their ratings would say nothing.
/// A grading's bots never meet each other, and old versions are among them.
pub fn has_lasting_bots(overview: &Overview) -> bool {
    !matches!(overview.findings, Findings::Tuning(_) | Findings::Marks(_))
}

/// Bots that are being rated meet only a few of the levels.
pub fn compares_all_bots(overview: &Overview) -> bool {
    has_lasting_bots(overview) && !matches!(overview.findings, Findings::Rate(_))
}

/// A word on how a bot stands in the run, if there is one.
pub fn status(overview: &Overview, bot: BotId) -> &'static str {
    match &overview.findings {
        Findings::League(table) => terminal::league::label(table.states[bot]),
        _ => "",
    }
}

/// What the standings' ranks and Elo are measured by.
pub fn scale(overview: &Overview) -> String {
    let usual = "Elo is measured from the field's average.";
    match (&overview.run.manifest.settings.kind, &overview.findings) {
        (Kind::League(League { anchor: Some(anchor), .. }), Findings::League(table))
            if table.ratings[anchor.bot].is_some() =>
        {
            format!("{} is anchored at {} Elo.", name(overview, anchor.bot), anchor.elo)
        }
        (_, Findings::Contest(_)) => format!("The ranks are the event's. {usual}"),
        _ => usual.into(),
    }
}

pub fn matches(overview: &Overview) -> Vec<contest::Match> {
    match &overview.findings {
        Findings::Contest(sheet) => contest::matches(overview, sheet),
        _ => Vec::new(),
    }
}

fn final_match(overview: &Overview) -> Card {
    let card = Card::new("final-match", "The tuned values against the starting ones")
        .note("Played once the tuning is over, on fresh openings.");
    let has_begun = overview.tables.meeting(Tuning::TUNED, Tuning::START).is_some();
    let blocks = has_begun.then(|| head_to_head::one_bot(overview, Tuning::TUNED));
    blocks.into_iter().flatten().fold(card, Card::with)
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
