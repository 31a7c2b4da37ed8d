//! Shows the results of a round robin: the standings, the head-to-head results and any sequential
//! test.

use anyhow::Result;

use super::numbering::GameNumbering;
use super::settings::RoundRobinSettings;
use super::verdict;
use crate::base::text::count_with_noun;
use crate::game::BotId;
use crate::report::caveats::Caveat;
use crate::report::sections::standings;
use crate::report::wording::{
    LIKELIHOOD_OF_SUPERIORITY_NOTE, format_elo_interval, format_llr, format_wins_draws_losses,
};
use crate::report::{
    Card, Chart, ChartColor, DocumentBlock, RunOverview, RunResultsForReport,
    RunSpecificReportParts, Series, Table, format_decimal, format_percent, format_signed,
};
use crate::results::standings::{HeadToHeadResult, SequentialTest, SequentialTestVerdict};
use crate::stats::sprt::Hypothesis;
use crate::store::Settings;
use crate::store::rules::FixedGameSchedule;

/// The most pairings that the terminal prints as a list. More are printed as a matrix, which is
/// then easier to read.
const MAX_LISTED_PAIRINGS: usize = 10;

/// The most bots in the terminal's matrix of head-to-head scores.
const MAX_BOTS_IN_HEAD_TO_HEAD_MATRIX: usize = 16;

/// Returns the line that says how many games the run will play, or which sequential test will end
/// it.
pub fn describe_schedule(
    plain: &RoundRobinSettings,
    schedule: &GameNumbering,
    settings: &Settings,
) -> String {
    let rounds = count_with_noun(schedule.round_count(), "round");
    let pairings = count_with_noun(schedule.pairings().len(), "pairing");
    let product = format!("{rounds} x {pairings} x 2 colours = {} games", schedule.game_count());
    let Some(sprt) = plain.sprt else { return product };
    let cap =
        if settings.rounds.is_some() { format!(", for at most {product}") } else { String::new() };
    format!(
        "Sequential test (SPRT): is the first bot's lead over the second closer to {} or to {} Elo \
         ({} scale)? The bots play until the answer is clear{cap}. The accepted risk of wrongly \
         picking the higher number is {} (alpha), and of wrongly picking the lower is {} (beta).",
        sprt.elo0,
        sprt.elo1,
        sprt.model.name(),
        sprt.alpha,
        sprt.beta
    )
}

impl RunResultsForReport for RoundRobinSettings {
    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>> {
        let tally = overview.rankings.tally;
        let title = match tally.bots.len() {
            2 => format!("{} against {}", overview.bot_name(BotId(0)), overview.bot_name(BotId(1))),
            bots => format!("A tournament of {bots} bots"),
        };
        let mut report = RunSpecificReportParts::new(
            overview,
            title,
            verdict::describe_round_robin_result(overview, self),
        );
        // The warning that some bots won or lost every game is given only for three or more bots.
        // With two bots, the run's conclusion already says so.
        report
            .caveats
            .extend(Caveat::find_perfect_or_zero_score(tally).filter(|_| tally.bots.len() > 2));
        report.blocks.extend(
            tally.sequential_test.iter().map(sequential_test_card).map(DocumentBlock::Card),
        );
        // The Elo column compares each bot with the average of all bots. It is left out for two
        // bots, where a gap of 100 Elo would confusingly be shown as +50 and -50.
        let elo_title = (tally.bots.len() > 2).then_some("Elo vs field");
        let ranking = standings::terminal_standings_table(
            overview,
            overview.standings().collect(),
            elo_title,
        )
        .right_aligned_column("as Black", |own| format_percent(own.score_as_black))
        .right_aligned_column("as White", |own| format_percent(own.score_as_white))
        .right_aligned_column("ms/move", |own| format_decimal(own.ms_per_move, 2));
        let pairings = match self.gauntlet || tally.pairings.len() <= MAX_LISTED_PAIRINGS {
            true => head_to_head_list_table(overview, self),
            false => head_to_head_matrix_table(overview),
        };
        report.blocks.extend([
            DocumentBlock::Card(standings::build_standings_card(
                overview,
                standings::RELATIVE_ELO_NOTE,
                |_| "",
            )),
            DocumentBlock::Table(ranking.build()),
            DocumentBlock::Table(pairings),
        ]);
        let verdict = match tally
            .sequential_test_verdict()
            .filter(|_| tally.bot_over_forfeit_limit.is_none())
        {
            Some(SequentialTestVerdict::Accepted(Hypothesis::H1)) => Some("h1"),
            Some(SequentialTestVerdict::Accepted(Hypothesis::H0)) => Some("h0"),
            _ => self.sprt.map(|_| "undecided"),
        };
        report.blocks.push(DocumentBlock::Json("verdict", verdict.into()));
        Ok(report)
    }
}

/// Returns the terminal's head-to-head table, with one row for each pair of bots.
fn head_to_head_list_table(overview: &RunOverview, plain: &RoundRobinSettings) -> Table {
    let place = |bot: BotId| overview.standings().position(|standing| standing.bot == bot);
    let is_shown = |head_to_head: &HeadToHeadResult| match plain.gauntlet || plain.sprt.is_some() {
        true => head_to_head.bot == BotId(0),
        false => place(head_to_head.bot) < place(head_to_head.opponent),
    };
    Table::builder(overview.rankings.head_to_heads_from_both_sides().filter(is_shown))
        .left_aligned_column("Head to head", |met| {
            format!("{} vs {}", overview.bot_name(met.bot), overview.bot_name(met.opponent))
        })
        .right_aligned_column("W-D-L", |met| format_wins_draws_losses(&met.score_stats))
        .right_aligned_column("score", |met| format_percent(met.score_stats.score))
        .right_aligned_column("Elo", |met| format_signed(met.score_stats.elo, 0))
        .right_aligned_column("95% interval", |met| format_elo_interval(&met.score_stats))
        .right_aligned_column("LOS", |met| format_percent(met.likelihood_of_superiority()))
        .build()
        .with_footnote(LIKELIHOOD_OF_SUPERIORITY_NOTE)
}

/// Returns the terminal's head-to-head matrix, with a row and a column for each of the top bots.
fn head_to_head_matrix_table(overview: &RunOverview) -> Table {
    let shown =
        || (1..=MAX_BOTS_IN_HEAD_TO_HEAD_MATRIX).zip(overview.standings().map(|own| own.bot));
    let mut table = Table::builder(shown())
        .right_aligned_column("", |row| row.0)
        .left_aligned_column("", |row| overview.bot_name(row.1));
    for (place, opponent) in shown() {
        let score =
            |bot| Some(100.0 * overview.rankings.head_to_head(bot, opponent)?.score_stats.score?);
        table = table
            .right_aligned_column(&place.to_string(), |&(_, bot)| format_decimal(score(bot), 0));
    }
    let mut caption =
        "Head to head: the score of each row's bot against each column's bot, in %".to_owned();
    if overview.standings().count() > MAX_BOTS_IN_HEAD_TO_HEAD_MATRIX {
        caption += &format!(
            " (the first {MAX_BOTS_IN_HEAD_TO_HEAD_MATRIX} bots; pairings.csv has all of them)"
        );
    }
    table.build().with_caption(&caption)
}

/// Returns the card that plots a sequential test's log-likelihood ratio after each round.
fn sequential_test_card(test: &SequentialTest) -> Card {
    let (lower, upper) = test.sprt.llr_bounds();
    let trace = [(0, 0.0)].into_iter().chain(test.llr_history.iter().copied());
    let points = trace.chain([(test.rounds, test.llr)]).map(|(round, llr)| [round as f64, llr]);
    let chart = Chart {
        title: "Log-likelihood ratio".into(),
        across: "round",
        levels: vec![
            (lower, "the change fails (H0)".into(), ChartColor::Bad),
            (upper, "the change passes (H1)".into(), ChartColor::Good),
        ],
        series: vec![Series::line(points)],
        ..Chart::default()
    };
    Card::new("llr", "Sequential test")
        .with_note(format!(
            "{}. The log-likelihood ratio (LLR) measures the evidence so far. The change passes if \
             the LLR rises to the upper dashed line, and fails if it falls to the lower one.",
            format_llr(test)
        ))
        .with_content(chart)
}
