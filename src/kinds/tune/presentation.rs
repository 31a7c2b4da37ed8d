//! Shows the results of a tuning: the tuned values, how they changed, and the final match.

use anyhow::Result;
use serde_json::Value;

use super::parameter::Parameter;
use super::schedule::TuningProgress;
use super::settings::TuningSettings;
use crate::base::files::write_atomically;
use crate::base::text::count_with_noun;
use crate::report::sections::head_to_head;
use crate::report::{
    Card, CardContent, Cell, Chart, ChartColor, DataSheet, DocumentBlock, HeadToHeadDisplay,
    RunOverview, RunResultsForReport, RunSpecificReportParts, Series, SheetValue, Table,
    TableBuilder, format_percent, format_signed,
};
use crate::store::{Manifest, Run};

/// A tuned value is flagged if it is within this fraction of its range from the minimum or the
/// maximum, because the best value may lie outside the range.
const NEAR_RANGE_EDGE_FRACTION: f64 = 0.02;

const TUNED_VALUES_FILE: &str = "tuned.json";
/// The most charts that are shown together. With more parameters, a menu shows one chart at a time.
const MAX_CHARTS_SHOWN: usize = 12;

const MAX_CHART_POINTS: usize = 250;

/// Returns the line that says how many rounds the tuning and its final match will play.
pub fn describe_schedule(manifest: &Manifest, tuning: &TuningSettings) -> String {
    let pairs = manifest.settings.rounds.unwrap_or(1);
    let match_length = tuning.game_pairs_in_final_match(pairs);
    format!(
        "Tuning {parameters} for {tuning_rounds}. The tuned values then play the starting values \
         for {match_rounds}, which makes {games} games in all",
        parameters = count_with_noun(tuning.parameters.len(), "parameter"),
        tuning_rounds = count_with_noun(pairs, "round"),
        match_rounds = count_with_noun(match_length, "round"),
        games = 2 * (pairs + match_length)
    )
}

impl RunResultsForReport for TuningProgress {
    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>> {
        let title =
            format!("Results of tuning {}", count_with_noun(self.parameters.len(), "parameter"));
        let mut report =
            RunSpecificReportParts::new(overview, title, describe_tuning_result(overview, self));
        // The HTML page shows no head-to-head results. The two copies of the bot that try out
        // parameter values, `plus` and `minus`, keep changing those values, so their ratings mean
        // nothing.
        report.head_to_head_display = HeadToHeadDisplay::None;
        let printed = parameters_table(self).left_aligned_column(
            "",
            |(Parameter { start, min, max, .. }, value)| {
                let is_at_an_end =
                    (value - min).min(max - value) <= NEAR_RANGE_EDGE_FRACTION * (max - min);
                if is_at_an_end && value != start { "at an end of its range" } else { "" }
            },
        );
        let files = format!(
            "{TUNED_VALUES_FILE} has these values, and tuning.csv shows how they changed during the tuning."
        );
        report.blocks = vec![
            DocumentBlock::Card(build_parameters_card(self)),
            DocumentBlock::Card(build_final_match_card(overview)),
            DocumentBlock::Table(printed.build().with_footnote(&files)),
            DocumentBlock::CsvOnlySheet(parameter_history_csv(self)),
            DocumentBlock::Json("tuned", tuned_values_json(self)),
        ];
        Ok(report)
    }

    fn save_extra_files(&self, run: &Run) -> Result<()> {
        write_atomically(
            &run.folder.join(TUNED_VALUES_FILE),
            serde_json::to_string_pretty(&tuned_values_json(self))? + "\n",
        )
    }
}

/// Starts a table in which each row is a parameter and its tuned value.
fn parameters_table(progress: &TuningProgress) -> TableBuilder<(&Parameter, f64)> {
    Table::builder(progress.parameters.iter().zip(progress.values.iter().copied()))
        .left_aligned_column("parameter", |(parameter, _)| Cell::from_name(&parameter.name))
        .right_aligned_column("start", |(parameter, _)| parameter.start)
        .right_aligned_column("tuned", |&(_, value)| value)
        .right_aligned_column("range", |(Parameter { min, max, .. }, _)| format!("{min} to {max}"))
}

/// Returns the contents of `tuning.csv`, which shows each parameter's estimate over the course of
/// the tuning.
fn parameter_history_csv(progress: &TuningProgress) -> DataSheet<'_> {
    let mut sheet = DataSheet::builder(|| &progress.history).column("rounds", |(pairs, _)| *pairs);
    for (index, Parameter { name, min, max, .. }) in progress.parameters.iter().enumerate() {
        // Each value gets enough decimal places to show about five significant digits of the
        // parameter's range.
        let places = (5.0 - (max - min).log10().floor()).max(1.0) as usize;
        sheet =
            sheet.column(name, move |(_, values)| SheetValue::decimal(Some(values[index]), places));
    }
    sheet.build("tuning")
}

/// Returns a JSON object that maps each parameter's name to its tuned value.
fn tuned_values_json(progress: &TuningProgress) -> Value {
    let values = progress.parameters.iter().zip(&progress.values).map(|(parameter, &value)| {
        let value = if parameter.is_whole { Value::from(value as i64) } else { Value::from(value) };
        (parameter.name.clone(), value)
    });
    Value::from_iter(values)
}

fn build_parameters_card(progress: &TuningProgress) -> Card {
    let charts =
        (0..progress.parameters.len()).map(|index| parameter_history_chart(progress, index));
    let card = Card::new("tuning", "Parameters")
        .with_note("The dashed line is the starting value. If a parameter is still rising or falling at the end, tune it for more rounds.")
        .with_content(parameters_table(progress).build().with_capitalized_titles());
    if progress.parameters.len() > MAX_CHARTS_SHOWN {
        let items = charts.map(|chart| (chart.title.clone(), vec![chart.into()])).collect();
        return card.with_content(CardContent::Choice { label: "Parameter", items });
    }
    card.with_content(CardContent::Row(charts.map(CardContent::from).collect()))
}

/// Returns a chart of how the estimate of the parameter at `index` changed over the rounds.
fn parameter_history_chart(progress: &TuningProgress, index: usize) -> Chart {
    let Parameter { name, start, min, max, .. } = &progress.parameters[index];
    let stride = progress.history.len().div_ceil(MAX_CHART_POINTS);
    let points = progress.history.iter().step_by(stride).chain(progress.history.last());
    // The vertical axis covers at least a tenth of the range on each side of the start. That keeps
    // noise looking small, but still shows a real drift.
    let around = (max - min) / 10.0;
    Chart {
        title: name.clone(),
        across: "round",
        reach: vec![min.max(start - around), max.min(start + around)],
        levels: vec![(*start, String::new(), ChartColor::Faint)],
        series: vec![Series::line(points.map(|(pairs, values)| [*pairs as f64, values[index]]))],
        ..Chart::default()
    }
}

/// Returns the card for the final match, in which the tuned values play the starting values.
fn build_final_match_card(overview: &RunOverview) -> Card {
    let card = Card::new("final-match", "The tuned values against the starting ones").with_note(
        "This match is played after the tuning, on openings that the tuning did not use.",
    );
    let has_begun = overview
        .rankings
        .head_to_head(TuningSettings::TUNED_BOT, TuningSettings::STARTING_VALUES_BOT)
        .is_some();
    let blocks =
        has_begun.then(|| head_to_head::bot_details_content(overview, TuningSettings::TUNED_BOT));
    blocks.into_iter().flatten().fold(card, Card::with_content)
}

/// Returns the conclusion that says whether the tuned values are stronger. It uses only the final
/// match, because the earlier games were used to choose the values.
fn describe_tuning_result(overview: &RunOverview, progress: &TuningProgress) -> String {
    let head_to_head = overview
        .rankings
        .head_to_head(TuningSettings::TUNED_BOT, TuningSettings::STARTING_VALUES_BOT);
    let is_alike = head_to_head.as_ref().is_some_and(|it| it.has_played_identically);
    let measured = head_to_head.and_then(|head_to_head| {
        Some((head_to_head.score_stats, head_to_head.score_stats.score_interval?))
    });
    let Some((figures, estimate)) = measured else {
        return format!(
            "The tuning has played {} of its {}. It is not yet known whether the tuned values are \
             stronger than the starting values.",
            progress.pairs_played,
            count_with_noun(progress.total_pairs, "round")
        );
    };
    let [elo, low, high] = [figures.elo, figures.elo_low, figures.elo_high];
    let gain = match [elo, low, high].map(|end| end.map(|end| format_signed(Some(end), 0))) {
        [Some(elo), Some(low), Some(high)] => format!("{elo} Elo (95% interval: {low} to {high})"),
        [_, Some(low), _] => format!("more than {low} Elo"),
        [_, _, high] => format!("less than {} Elo", high.unwrap_or_default()),
    };
    let judgement = match estimate.is_significant() {
        true if estimate.low > 0.5 => "Tuning made the bot stronger.",
        true => "Tuning made the bot weaker.",
        false => "The games do not show that tuning helped.",
    };
    let mut sentence = format!(
        "{judgement} The tuned values scored {score} against the starting values in \
         {games}{so_far}, on openings that the tuning did not use. That is a difference in \
         strength of {gain}.",
        score = format_percent(figures.score),
        games = count_with_noun(figures.games, "game"),
        so_far = if overview.is_complete { "" } else { " so far" }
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
