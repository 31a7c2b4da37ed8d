//! Formats the results of `referee bench` as tables, sentences, CSV and JSON.

use serde_json::{Value, json};

use super::document::Block;
use super::figure::{fixed, percent};
use super::sheet::{Field, Sheet};
use super::table::Table;
use crate::base::text::{counted, indented};
use crate::game::problems::Problem;
use crate::results::bench::Answer;
use crate::results::bench::comparison::HeadToHead;
use crate::results::bench::summary::Summary;

/// Returns a table of one bot's answers by the number of empty squares, under the bot's name.
pub fn table(name: &str, answers: &[Answer]) -> Table {
    let mark = |it: &Summary| if it.exact { "" } else { "~" };
    let all = Summary::of(answers);
    let table = Table::of(Summary::by_empties(answers))
        .right("empties", |it| match it.fewest_empties == it.most_empties {
            true => it.most_empties.to_string(),
            false => format!("{}-{}", it.fewest_empties, it.most_empties),
        })
        .right("positions", |it| it.positions)
        .right("best moves", |it| format!("{}{}", mark(it), percent(it.best_share)))
        .right("discs lost", |it| format!("{}{}", mark(it), fixed(it.discs_lost, 2)))
        .when(all.claims > 0, |table| {
            table.right("claims", |it| it.claims).right("wrong", |it| it.wrong_claims)
        })
        .when(all.failures > 0, |table| table.right("failures", |it| it.failures))
        .right("ms", |it| fixed(it.ms, 2))
        .when(all.depth.is_some(), |table| table.right("depth", |it| fixed(it.depth, 1)))
        .when(all.nodes_per_second.is_some(), |table| {
            table.right("nodes/s", |it| fixed(it.nodes_per_second, 0))
        });
    table.build().with_caption(name)
}

/// Returns the sentences that say up to how many empty squares the bot played perfectly, and
/// whether the solver confirms the final scores that the bot claimed.
pub fn sentence(name: &str, answers: &[Answer]) -> String {
    let rows = Summary::by_empties(answers);
    let is_perfect = |row: &&Summary| {
        row.exact && row.failures == 0 && row.discs_lost.is_none_or(|it| it == 0.0)
    };
    let reach = match rows.iter().take_while(is_perfect).last() {
        Some(row) => format!(
            "{name} made only perfect moves in positions with up to {}.",
            counted(row.most_empties, "empty square")
        ),
        None => format!("{name} was tested on {}.", counted(answers.len(), "position")),
    };
    let Summary { claims, wrong_claims, unchecked_claims, .. } = Summary::of(answers);
    let checked = counted(claims - unchecked_claims, "claim");
    let verdict = match (claims - unchecked_claims, wrong_claims) {
        (0, _) => String::new(),
        (_, 0) => format!(" The solver confirms {checked} about the final score."),
        (_, wrong) => format!(" Of {checked} about the final score, the solver refutes {wrong}."),
    };
    let rest = match unchecked_claims {
        0 => String::new(),
        deep => format!(
            " {} went unchecked, in positions with too many empty squares for the solver.",
            counted(deep, "claim")
        ),
    };
    format!("{reach}{verdict}{rest}")
}

/// Describes the move that the bot played in one position, and compares it with the best move.
pub fn account(name: &str, answer: &Answer) -> String {
    let (Ok(square), Some(worth)) = (&answer.reply.square, answer.worth) else {
        return format!("{name} gave no legal move ({}).", failure(answer).unwrap_or_default());
    };
    let figures = answer.reply.figures;
    let claim = figures.solved.map(|it| format!(" and claims {it:+}")).unwrap_or_default();
    let nodes = figures.nodes.map(|it| format!(", after {}", counted(it, "node")));
    let nodes = nodes.unwrap_or_default();
    let how = if worth.is_exact { "With perfect play" } else { "By the engine's estimate" };
    let better = match worth.best == *square {
        true => "no move does better".to_owned(),
        false => format!("after {} it is {:+}", worth.best, worth.best_margin),
    };
    format!(
        "{name} plays {square}{claim}{nodes}. {how}, the final lead in discs after that move is {:+}, and {better}.",
        worth.margin
    )
}

/// Says why the bot gave no legal move, if it gave none.
fn failure(answer: &Answer) -> Option<String> {
    answer.reply.square.as_ref().err().map(ToString::to_string)
}

/// Returns an indented drawing of a test position, with a line that says whose turn it is.
pub fn diagram(problem: &Problem) -> String {
    let position = problem.position();
    indented(&format!(
        "{}\n\n{} is to move, with {}.",
        position.diagram(None),
        position.turn(),
        counted(position.empties(), "empty square")
    ))
}

/// Describes how two bots' moves, node counts and speed compare on the same positions.
pub fn compared([first, second]: [&str; 2], comparison: &HeadToHead) -> String {
    let positions = counted(comparison.positions, "position");
    let likeness = match (comparison.other_moves, comparison.other_nodes) {
        (0, Some(0)) => format!("have the same moves and node counts in all {positions}"),
        (0, None) => {
            format!(
                "have the same moves in all {positions}. At least one of them did not report node counts"
            )
        }
        (moves, None) => format!("differ in their move in {moves} of {positions}"),
        (moves, Some(nodes)) => format!(
            "differ in their move in {moves} of {positions}, and in their node count in {nodes}"
        ),
    };
    let speed = comparison.speed.map(|it| {
        let [ratio, low, high] = [it.ratio, it.low, it.high].map(|value| fixed(Some(value), 2));
        format!("\n{first} is {ratio} times as fast as {second} (95% interval: {low} to {high}).")
    });
    format!("{first} and {second} {likeness}.{}", speed.unwrap_or_default())
}

/// Returns the sheet of `bench.csv`, which has a row for each answer.
pub fn sheet<'a>(names: &'a [String], answers: &'a [Vec<Answer>]) -> Sheet<'a> {
    let rows = move || {
        names.iter().zip(answers).flat_map(|(name, own)| own.iter().map(move |it| (name, it)))
    };
    Sheet::of(rows)
        .column("number", |(_, it)| it.problem.number)
        .column("bot", |&(name, _)| name)
        .column("position", |(_, it)| it.problem.position().marks())
        .column("to_move", |(_, it)| it.problem.position().turn().lower_case())
        .column("history", |(_, it)| it.problem.game.transcript().to_string())
        .column("empties", |(_, it)| it.problem.position().empties())
        .column("move", |(_, it)| it.reply.square.as_ref().ok().copied())
        .column("best_move", |(_, it)| it.worth.map(|it| it.best))
        .column("margin", |(_, it)| it.worth.map(|it| it.margin))
        .column("best_margin", |(_, it)| it.worth.map(|it| it.best_margin))
        .column("discs_lost", |(_, it)| it.discs_lost())
        .column("exact", |(_, it)| it.worth.map(|it| u8::from(it.is_exact)))
        .column("solved", |(_, it)| Field::decimal(it.reply.figures.solved, 0))
        .column("claim_right", |(_, it)| it.is_claim_right().map(u8::from))
        .column("ms", |(_, it)| Field::decimal(Some(1e3 * it.reply.time.as_secs_f64()), 3))
        .column("eval", |(_, it)| Field::decimal(it.reply.figures.eval, 3))
        .column("depth", |(_, it)| it.reply.figures.depth)
        .column("nodes", |(_, it)| it.reply.figures.nodes)
        .column("failure", |(_, it)| failure(it))
        .build("bench")
}

/// Returns the `bots` and `comparison` entries of the object that `referee bench --json` prints.
pub fn json(
    names: &[String],
    answers: &[Vec<Answer>],
    comparison: Option<&HeadToHead>,
) -> [Block<'static>; 2] {
    let of_bot = |(name, own): (&String, &Vec<Answer>)| {
        let fault = own.iter().find(|it| it.is_fault());
        let fault =
            fault.map(|it| json!({"position": it.problem.text(), "account": account(name, it)}));
        let (all, by_empties) = (Summary::of(own), Summary::by_empties(own));
        (name.clone(), json!({"all": all, "by_empties": by_empties, "smallest_fault": fault}))
    };
    let comparison = comparison.map(|it| {
        json!({
            "same": it.first_difference.is_none(),
            "other_moves": it.other_moves,
            "other_nodes": it.other_nodes,
            "first_difference": it.first_difference.map(|[answer, _]| answer.problem.text()),
            "speed": it.speed,
        })
    });
    let bots = Value::from_iter(names.iter().zip(answers).map(of_bot));
    [Block::Json("bots", bots), Block::Json("comparison", comparison.into())]
}
