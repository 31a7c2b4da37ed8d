//! Formats the results of `referee bench` as tables, sentences, CSV and JSON.

use serde_json::{Value, json};

use super::document::DocumentBlock;
use super::number_format::{format_decimal, format_percent};
use super::sheet::{DataSheet, SheetValue};
use super::table::Table;
use crate::base::text::{count_with_noun, indent_lines};
use crate::game::test_positions::TestPosition;
use crate::results::bench::ScoredReply;
use crate::results::bench::comparison::BenchComparison;
use crate::results::bench::summary::BenchSummary;

/// Returns a table of one bot's answers by the number of empty squares, under the bot's name.
pub fn accuracy_by_empties_table(name: &str, answers: &[ScoredReply]) -> Table {
    let mark = |it: &BenchSummary| if it.exact { "" } else { "~" };
    let all = BenchSummary::from_replies(answers);
    let table = Table::builder(BenchSummary::grouped_by_empty_squares(answers))
        .right_aligned_column("empties", |it| match it.fewest_empties == it.most_empties {
            true => it.most_empties.to_string(),
            false => format!("{}-{}", it.fewest_empties, it.most_empties),
        })
        .right_aligned_column("positions", |it| it.positions)
        .right_aligned_column("best moves", |it| {
            format!("{}{}", mark(it), format_percent(it.best_share))
        })
        .right_aligned_column("discs lost", |it| {
            format!("{}{}", mark(it), format_decimal(it.discs_lost, 2))
        })
        .add_columns_if(all.claims > 0, |table| {
            table
                .right_aligned_column("claims", |it| it.claims)
                .right_aligned_column("wrong", |it| it.wrong_claims)
        })
        .add_columns_if(all.failures > 0, |table| {
            table.right_aligned_column("failures", |it| it.failures)
        })
        .right_aligned_column("ms", |it| format_decimal(it.ms, 2))
        .add_columns_if(all.depth.is_some(), |table| {
            table.right_aligned_column("depth", |it| format_decimal(it.depth, 1))
        })
        .add_columns_if(all.nodes_per_second.is_some(), |table| {
            table.right_aligned_column("nodes/s", |it| format_decimal(it.nodes_per_second, 0))
        });
    table.build().with_caption(name)
}

/// Returns the sentences that say up to how many empty squares the bot played perfectly, and
/// whether the solver confirms the final scores that the bot claimed.
pub fn summarize_bench_accuracy(name: &str, answers: &[ScoredReply]) -> String {
    let rows = BenchSummary::grouped_by_empty_squares(answers);
    let is_perfect = |row: &&BenchSummary| {
        row.exact && row.failures == 0 && row.discs_lost.is_none_or(|it| it == 0.0)
    };
    let reach = match rows.iter().take_while(is_perfect).last() {
        Some(row) => format!(
            "{name} made only perfect moves in positions with up to {}.",
            count_with_noun(row.most_empties, "empty square")
        ),
        None => format!("{name} was tested on {}.", count_with_noun(answers.len(), "position")),
    };
    let BenchSummary { claims, wrong_claims, unchecked_claims, .. } =
        BenchSummary::from_replies(answers);
    let checked = count_with_noun(claims - unchecked_claims, "claim");
    let verdict = match (claims - unchecked_claims, wrong_claims) {
        (0, _) => String::new(),
        (_, 0) => format!(
            " The referee's solver checked {checked} that the bot made about the final score with \
             perfect play, and found no error."
        ),
        (_, wrong) => {
            format!(
                " The referee's solver checked {checked} that the bot made about the final score \
                 with perfect play, and found {wrong} to be wrong."
            )
        }
    };
    let rest = match unchecked_claims {
        0 => String::new(),
        deep => format!(
            " The solver could not check {claims} that the bot made about the final score, because \
             too many squares were empty.",
            claims = count_with_noun(deep, "claim")
        ),
    };
    format!("{reach}{verdict}{rest}")
}

/// Describes the move that the bot played in one position, and compares it with the best move.
pub fn describe_move_versus_best(name: &str, answer: &ScoredReply) -> String {
    let (Ok(square), Some(worth)) = (&answer.reply.square, answer.move_value) else {
        return format!(
            "{name} gave no legal move ({}).",
            move_failure_reason(answer).unwrap_or_default()
        );
    };
    let figures = answer.reply.figures;
    let choice = match figures.nodes {
        Some(nodes) => format!(
            "{name} plays {square} after searching {positions}.",
            positions = count_with_noun(nodes, "position")
        ),
        None => format!("{name} plays {square}."),
    };
    let claim = figures.solved.map(|lead| format!(" The bot claims {lead:+} as its final lead."));
    let basis = if worth.is_exact { "With perfect play" } else { "By the engine's estimate" };
    let comparison = match worth.best_move == *square {
        true => "No move does better.".to_owned(),
        false => format!(
            "The best move, {best_move}, gives {best_lead:+}.",
            best_move = worth.best_move,
            best_lead = worth.best_margin
        ),
    };
    format!(
        "{choice}{claim} {basis}, {square} gives a final lead in discs of {lead:+} for {name}. {comparison}",
        claim = claim.unwrap_or_default(),
        lead = worth.margin
    )
}

/// Returns why the bot gave no legal move, or `None` if its move was legal.
fn move_failure_reason(answer: &ScoredReply) -> Option<String> {
    answer.reply.square.as_ref().err().map(ToString::to_string)
}

/// Returns an indented drawing of a test position, with a line that says whose turn it is.
pub fn draw_test_position(test_position: &TestPosition) -> String {
    let position = test_position.position();
    indent_lines(&format!(
        "{}\n\n{} is to move, with {}.",
        position.diagram(None),
        position.turn(),
        count_with_noun(position.empties(), "empty square")
    ))
}

/// Describes how two bots' moves, node counts and speed compare on the same positions.
pub fn describe_bench_comparison(
    [first, second]: [&str; 2],
    comparison: &BenchComparison,
) -> String {
    let positions = count_with_noun(comparison.positions, "position");
    let likeness = match (comparison.differing_moves, comparison.differing_node_counts) {
        (0, Some(0)) => format!(
            "{first} and {second} gave the same moves and node counts (numbers of positions \
             searched) in all {positions}."
        ),
        (0, None) => format!(
            "{first} and {second} chose the same moves in all {positions}. At least one of the two \
             bots did not report node counts (numbers of positions searched)."
        ),
        (moves, None) => {
            format!("{first} and {second} chose different moves in {moves} of {positions}.")
        }
        (moves, Some(nodes)) => format!(
            "{first} and {second} chose different moves in {moves} of {positions}. Their node \
             counts (numbers of positions searched) differ in {nodes} of the {positions}."
        ),
    };
    let speed = comparison.speed_ratio.map(|it| {
        let [ratio, low, high] =
            [it.ratio, it.low, it.high].map(|value| format_decimal(Some(value), 2));
        format!("\n{first} is {ratio} times as fast as {second} (95% interval: {low} to {high}).")
    });
    format!("{likeness}{}", speed.unwrap_or_default())
}

/// Returns the contents of `bench.csv`, which has a row for each bot's answer in each test
/// position.
pub fn build_bench_csv<'a>(names: &'a [String], answers: &'a [Vec<ScoredReply>]) -> DataSheet<'a> {
    let rows = move || {
        names.iter().zip(answers).flat_map(|(name, own)| own.iter().map(move |it| (name, it)))
    };
    DataSheet::builder(rows)
        .column("number", |(_, it)| it.test_position.number)
        .column("bot", |&(name, _)| name)
        .column("position", |(_, it)| it.test_position.position().board_text())
        .column("to_move", |(_, it)| it.test_position.position().turn().lowercase_name())
        .column("history", |(_, it)| it.test_position.game.transcript().to_string())
        .column("empties", |(_, it)| it.test_position.position().empties())
        .column("move", |(_, it)| it.reply.square.as_ref().ok().copied())
        .column("best_move", |(_, it)| it.move_value.map(|it| it.best_move))
        .column("margin", |(_, it)| it.move_value.map(|it| it.margin))
        .column("best_margin", |(_, it)| it.move_value.map(|it| it.best_margin))
        .column("discs_lost", |(_, it)| it.discs_lost())
        .column("exact", |(_, it)| it.move_value.map(|it| u8::from(it.is_exact)))
        .column("solved", |(_, it)| SheetValue::decimal(it.reply.figures.solved, 0))
        .column("claim_right", |(_, it)| it.is_claimed_exact_score_correct().map(u8::from))
        .column("ms", |(_, it)| SheetValue::decimal(Some(1e3 * it.reply.time.as_secs_f64()), 3))
        .column("eval", |(_, it)| SheetValue::decimal(it.reply.figures.eval, 3))
        .column("depth", |(_, it)| it.reply.figures.depth)
        .column("nodes", |(_, it)| it.reply.figures.nodes)
        .column("failure", |(_, it)| move_failure_reason(it))
        .build("bench")
}

/// Returns the `bots` and `comparison` entries of the object that `referee bench --json` prints.
pub fn build_bench_json_blocks(
    names: &[String],
    answers: &[Vec<ScoredReply>],
    comparison: Option<&BenchComparison>,
) -> [DocumentBlock<'static>; 2] {
    let of_bot = |(name, own): (&String, &Vec<ScoredReply>)| {
        let fault = own.iter().find(|it| it.is_invalid_or_wrongly_solved());
        let fault = fault.map(
            |it| json!({"position": it.test_position.board_or_transcript_text(), "account": describe_move_versus_best(name, it)}),
        );
        let (all, by_empties) =
            (BenchSummary::from_replies(own), BenchSummary::grouped_by_empty_squares(own));
        (name.clone(), json!({"all": all, "by_empties": by_empties, "smallest_fault": fault}))
    };
    let comparison = comparison.map(|it| {
        json!({
            "same": it.first_difference.is_none(),
            "other_moves": it.differing_moves,
            "other_nodes": it.differing_node_counts,
            "first_difference": it.first_difference.map(|[answer, _]| answer.test_position.board_or_transcript_text()),
            "speed": it.speed_ratio,
        })
    });
    let bots = Value::from_iter(names.iter().zip(answers).map(of_bot));
    [DocumentBlock::Json("bots", bots), DocumentBlock::Json("comparison", comparison.into())]
}
