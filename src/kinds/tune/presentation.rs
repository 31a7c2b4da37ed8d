//! Shows the results of a tuning: the tuned values, how they changed, and the final match.

use anyhow::Result;
use serde_json::Value;

use super::parameter::Parameter;
use super::schedule::TuningProgress;
use super::settings::Tuning;
use crate::base::files::replace;
use crate::base::text::counted;
use crate::report::sections::head_to_head;
use crate::report::{
    Block, Card, Cell, Chart, Comparison, Content, Field, Presentation, RunOverview, Series, Sheet,
    Story, Table, TableBuilder, Tone, percent, signed,
};
use crate::store::{Manifest, Run};

/// A tuned value is flagged if it is within this fraction of its range from the minimum or the
/// maximum, because the best value may lie outside the range.
const NEAR_AN_END: f64 = 0.02;

const TUNED: &str = "tuned.json";
/// The most charts that are shown together. With more parameters, a menu shows one chart at a time.
const CHARTS_AT_ONCE: usize = 12;

const POINTS_IN_A_CHART: usize = 250;

/// Returns the line that says how many rounds the tuning and its final match will play.
pub fn terms(manifest: &Manifest, tuning: &Tuning) -> String {
    let pairs = manifest.settings.rounds.unwrap_or(1);
    let match_length = tuning.match_length(pairs);
    format!(
        "Tuning {} for {}, then a match of {}: {} games",
        counted(tuning.parameters.len(), "parameter"),
        counted(pairs, "round"),
        counted(match_length, "round"),
        2 * (pairs + match_length)
    )
}

impl Presentation for TuningProgress {
    fn story<'a>(&'a self, overview: &'a RunOverview) -> Result<Story<'a>> {
        let title = format!("A tuning of {}", counted(self.parameters.len(), "parameter"));
        let mut story = Story::new(overview, title, sentence(overview, self));
        // The page has no head-to-head cards. The `plus` and `minus` bots keep changing their
        // values, so their ratings mean nothing.
        story.comparison = Comparison::None;
        let printed = table(self).left("", |(Parameter { start, min, max, .. }, value)| {
            let is_at_an_end = (value - min).min(max - value) <= NEAR_AN_END * (max - min);
            if is_at_an_end && value != start { "at an end of its range" } else { "" }
        });
        let files = format!(
            "{TUNED} has these values, and tuning.csv shows how they changed during the tuning."
        );
        story.blocks = vec![
            Block::Card(parameters_card(self)),
            Block::Card(final_match(overview)),
            Block::Table(printed.build().with_footnote(&files)),
            Block::Sheet(path_sheet(self)),
            Block::Json("tuned", tuned(self)),
        ];
        Ok(story)
    }

    fn save(&self, run: &Run) -> Result<()> {
        replace(&run.folder.join(TUNED), serde_json::to_string_pretty(&tuned(self))? + "\n")
    }
}

/// Starts a table in which each row is a parameter and its tuned value.
fn table(progress: &TuningProgress) -> TableBuilder<(&Parameter, f64)> {
    Table::of(progress.parameters.iter().zip(progress.values.iter().copied()))
        .left("parameter", |(parameter, _)| Cell::name(&parameter.name))
        .right("start", |(parameter, _)| parameter.start)
        .right("tuned", |&(_, value)| value)
        .right("range", |(Parameter { min, max, .. }, _)| format!("{min} to {max}"))
}

/// Returns the contents of `tuning.csv`, which shows each parameter's estimate over the course of
/// the tuning.
fn path_sheet(progress: &TuningProgress) -> Sheet<'_> {
    let mut sheet = Sheet::of(|| &progress.path).column("rounds", |(pairs, _)| *pairs);
    for (index, Parameter { name, min, max, .. }) in progress.parameters.iter().enumerate() {
        // Each value gets enough decimal places to show about five significant digits of the
        // parameter's range.
        let places = (5.0 - (max - min).log10().floor()).max(1.0) as usize;
        sheet = sheet.column(name, move |(_, values)| Field::decimal(Some(values[index]), places));
    }
    sheet.build("tuning")
}

/// Returns a JSON object that maps each parameter's name to its tuned value.
fn tuned(progress: &TuningProgress) -> Value {
    let values = progress.parameters.iter().zip(&progress.values).map(|(parameter, &value)| {
        let value = if parameter.is_whole { Value::from(value as i64) } else { Value::from(value) };
        (parameter.name.clone(), value)
    });
    Value::from_iter(values)
}

fn parameters_card(progress: &TuningProgress) -> Card {
    let charts = (0..progress.parameters.len()).map(|index| chart(progress, index));
    let card = Card::new("tuning", "Parameters")
        .note("The dashed line is the starting value. If a parameter is still rising or falling at the end, tune it for more rounds.")
        .with(table(progress).build().capitalized());
    if progress.parameters.len() > CHARTS_AT_ONCE {
        let items = charts.map(|chart| (chart.title.clone(), vec![chart.into()])).collect();
        return card.with(Content::Choice { label: "Parameter", items });
    }
    card.with(Content::Row(charts.map(Content::from).collect()))
}

/// Returns a chart of how the estimate of the parameter at `index` changed over the rounds.
fn chart(progress: &TuningProgress, index: usize) -> Chart {
    let Parameter { name, start, min, max, .. } = &progress.parameters[index];
    let stride = progress.path.len().div_ceil(POINTS_IN_A_CHART);
    let points = progress.path.iter().step_by(stride).chain(progress.path.last());
    // The vertical axis covers at least a tenth of the range on each side of the start. That keeps
    // noise looking small, but still shows a real drift.
    let around = (max - min) / 10.0;
    Chart {
        title: name.clone(),
        across: "round",
        reach: vec![min.max(start - around), max.min(start + around)],
        levels: vec![(*start, String::new(), Tone::Faint)],
        series: vec![Series::line(points.map(|(pairs, values)| [*pairs as f64, values[index]]))],
        ..Chart::default()
    }
}

/// Returns the card for the final match, in which the tuned values play the starting values.
fn final_match(overview: &RunOverview) -> Card {
    let card = Card::new("final-match", "The tuned values against the starting ones")
        .note("This match is played after the tuning, on openings that the tuning did not use.");
    let has_begun = overview.rankings.meeting(Tuning::TUNED, Tuning::START).is_some();
    let blocks = has_begun.then(|| head_to_head::one_bot(overview, Tuning::TUNED));
    blocks.into_iter().flatten().fold(card, Card::with)
}

/// Returns the conclusion that says whether the tuned values are stronger. It uses only the final
/// match, because the earlier games were used to choose the values.
fn sentence(overview: &RunOverview, progress: &TuningProgress) -> String {
    let meeting = overview.rankings.meeting(Tuning::TUNED, Tuning::START);
    let is_alike = meeting.as_ref().is_some_and(|it| it.is_alike);
    let measured = meeting.and_then(|meeting| Some((meeting.figures, meeting.figures.estimate?)));
    let Some((figures, estimate)) = measured else {
        return format!(
            "The tuning has played {} of its {}. No gain has been measured yet.",
            progress.pairs_played,
            counted(progress.pairs, "round")
        );
    };
    let [elo, low, high] = [figures.elo, figures.elo_low, figures.elo_high];
    let gain = match [elo, low, high].map(|end| end.map(|end| signed(Some(end), 0))) {
        [Some(elo), Some(low), Some(high)] => format!("{elo} Elo (95% interval: {low} to {high})"),
        [_, Some(low), _] => format!("more than {low} Elo"),
        [_, _, high] => format!("less than {} Elo", high.unwrap_or_default()),
    };
    let judgement = match estimate.is_decisive() {
        true if estimate.low > 0.5 => "The tuned values are stronger: they",
        true => "The tuned values are weaker: they",
        false => "No gain is shown: the tuned values",
    };
    let mut sentence = format!(
        "{judgement} scored {} against the starting values in {} on fresh openings{}, a difference of {gain}.",
        percent(figures.score),
        counted(figures.games, "game"),
        if overview.is_complete { "" } else { " so far" }
    );
    if is_alike {
        sentence += " Both sets of values made the same moves in every pair of games, so check that the bot reads its parameters.";
    }
    for (side, forfeits) in [("tuned", figures.forfeits), ("starting", figures.forfeit_wins)] {
        if forfeits > 0 {
            sentence +=
                &format!(" With the {side} values, the bot forfeited {forfeits} of those games.");
        }
    }
    sentence
}
