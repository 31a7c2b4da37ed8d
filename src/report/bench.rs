//! What `referee bench` found: in tables, sentences, CSV and JSON.

use serde_json::Value;

use super::columns::Columns;
use super::figure::{Notation, percent};
use super::sheet::Sheet;
use super::table::{Cell, Table};
use crate::base::csv_cells::decimal;
use crate::base::text::{counted, indented};
use crate::game::problems::Problem;
use crate::results::bench::Answer;
use crate::results::bench::comparison::HeadToHead;
use crate::results::bench::summary::Summary;

pub fn table(answers: &[Answer]) -> Table {
    let mark = |it: &Summary| if it.exact { "" } else { "~" };
    let figure = |value, places| Cell::decimal(value, places, Notation::Fixed(places));
    let columns = Columns::<Summary>::new()
        .shown("empties", |it| match it.fewest_empties == it.most_empties {
            true => it.most_empties.to_string().into(),
            false => format!("{}-{}", it.fewest_empties, it.most_empties).into(),
        })
        .shown("positions", |it| Cell::count(it.positions))
        .shown("best moves", |it| format!("{}{}", mark(it), percent(it.best_share)).into())
        .shown("discs lost", |it| format!("{}{}", mark(it), figure(it.discs_lost, 2).text()).into())
        .shown("claims", |it| Cell::count(it.claims))
        .shown("wrong", |it| Cell::count(it.wrong_claims))
        .shown("failures", |it| Cell::count(it.failures))
        .shown("ms", |it| figure(it.ms, 2))
        .shown("depth", |it| figure(it.depth, 1))
        .shown("nodes/s", |it| figure(it.nodes_per_second, 0));
    let all = Summary::of(answers);
    let chosen = [
        ("empties", true),
        ("positions", true),
        ("best moves", true),
        ("discs lost", true),
        ("claims", all.claims > 0),
        ("wrong", all.claims > 0),
        ("failures", all.failures > 0),
        ("ms", true),
        ("depth", all.depth.is_some()),
        ("nodes/s", all.nodes_per_second.is_some()),
    ];
    let chosen = Vec::from_iter(
        chosen.into_iter().filter(|(_, is_shown)| *is_shown).map(|(key, _)| (key, key)),
    );
    columns.table(&chosen, Summary::by_empties(answers))
}

/// How far the bot is perfect, and how its claims stand.
pub fn sentence(name: &str, answers: &[Answer]) -> String {
    let rows = Summary::by_empties(answers);
    let is_perfect = |row: &&Summary| {
        row.exact && row.failures == 0 && row.discs_lost.is_none_or(|it| it == 0.0)
    };
    let reach = match rows.iter().take_while(is_perfect).last() {
        Some(row) => format!(
            "{name} made only perfect moves up to {}.",
            counted(row.most_empties, "empty square")
        ),
        None => format!("{name} was asked {}.", counted(answers.len(), "position")),
    };
    let Summary { claims, wrong_claims, unchecked_claims, .. } = Summary::of(answers);
    let checked = counted(claims - unchecked_claims, "claim");
    let verdict = match (claims - unchecked_claims, wrong_claims) {
        (0, _) => String::new(),
        (_, 0) => format!(" The solver confirms {checked}."),
        (_, wrong) => format!(" Of {checked}, the solver refutes {wrong}."),
    };
    let rest = match unchecked_claims {
        0 => String::new(),
        deep => format!(" {} with more empty squares went unchecked.", counted(deep, "claim")),
    };
    format!("{reach}{verdict}{rest}")
}

/// What the bot did in one position, and what is right.
pub fn account(name: &str, answer: &Answer) -> String {
    let (square, worth) = match (&answer.reply.square, answer.worth) {
        (Ok(square), Some(worth)) => (square, worth),
        (square, _) => {
            return format!(
                "{name} gave no legal move ({}).",
                square.clone().err().unwrap_or_default()
            );
        }
    };
    let claim =
        answer.reply.figures.solved.map(|it| format!(" and claims {it:+}")).unwrap_or_default();
    let nodes = answer
        .reply
        .figures
        .nodes
        .map(|it| format!(", after {}", counted(it, "node")))
        .unwrap_or_default();
    let how = if worth.is_exact { "With perfect play" } else { "By the engine's estimate" };
    let better = match worth.best == *square {
        true => "no move does better".to_owned(),
        false => format!("{} ends {:+}", worth.best, worth.best_margin),
    };
    format!(
        "{name} plays {square}{claim}{nodes}. {how} that ends {:+}, and {better}.",
        worth.margin
    )
}

pub fn diagram(problem: &Problem) -> String {
    let position = problem.position();
    indented(&format!(
        "{}\n\n{} is to move, with {}.",
        position.diagram(None),
        position.turn(),
        counted(position.empties(), "empty square")
    ))
}

pub fn compared([first, second]: [&str; 2], comparison: &HeadToHead) -> String {
    let positions = counted(comparison.positions, "position");
    let likeness = match (comparison.other_moves, comparison.other_nodes) {
        (0, Some(0)) => format!("have the same moves and node counts in all {positions}"),
        (0, None) => {
            format!("have the same moves in all {positions}. Node counts were not given by both")
        }
        (moves, None) => format!("differ in their move in {moves} of {positions}"),
        (moves, Some(nodes)) => format!(
            "differ in their move in {moves} of {positions}, and in their node count in {nodes}"
        ),
    };
    let speed = comparison.speed.map(|it| {
        let [ratio, low, high] = [it.ratio, it.low, it.high].map(|value| decimal(Some(value), 2));
        format!("\n{first} is {ratio} times as fast as {second} (95% interval: {low} to {high}).")
    });
    format!("{first} and {second} {likeness}.{}", speed.unwrap_or_default())
}

/// A row for each answer.
pub fn sheet<'a>(names: &'a [String], answers: &'a [Vec<Answer>]) -> Sheet<'a> {
    let number = |value: Option<f64>, places| Cell::decimal(value, places, Notation::Shortest);
    let text = |value: Option<String>| Cell::from(value.unwrap_or_default());
    let columns = Columns::<(&String, &Answer)>::new()
        .filed("number", |(_, it)| Cell::count(it.problem.number as u64))
        .filed("bot", |(name, _)| Cell::name(*name))
        .filed("position", |(_, it)| it.problem.position().marks().into())
        .filed("to_move", |(_, it)| it.problem.position().turn().lower_case().into())
        .filed("history", |(_, it)| it.problem.game.transcript().to_string().into())
        .filed("empties", |(_, it)| Cell::count(it.problem.position().empties().into()))
        .filed("move", move |(_, it)| text(it.reply.square.as_ref().ok().map(ToString::to_string)))
        .filed("best_move", move |(_, it)| text(it.worth.map(|it| it.best.to_string())))
        .filed("margin", move |(_, it)| number(it.worth.map(|it| it.margin.into()), 0))
        .filed("best_margin", move |(_, it)| number(it.worth.map(|it| it.best_margin.into()), 0))
        .filed("discs_lost", move |(_, it)| number(it.discs_lost().map(f64::from), 0))
        .filed("exact", move |(_, it)| number(it.worth.map(|it| it.is_exact.into()), 0))
        .filed("solved", move |(_, it)| number(it.reply.figures.solved, 0))
        .filed("claim_right", move |(_, it)| number(it.is_claim_right().map(f64::from), 0))
        .filed("ms", move |(_, it)| number(Some(1e3 * it.reply.time.as_secs_f64()), 3))
        .filed("eval", move |(_, it)| number(it.reply.figures.eval, 3))
        .filed("depth", move |(_, it)| number(it.reply.figures.depth.map(f64::from), 0))
        .filed("nodes", move |(_, it)| number(it.reply.figures.nodes.map(|it| it as f64), 0))
        .filed("failure", move |(_, it)| text(it.reply.square.clone().err()));
    columns.into_sheet("bench", move || {
        names.iter().zip(answers).flat_map(|(name, own)| own.iter().map(move |it| (name, it)))
    })
}

pub fn json(names: &[String], answers: &[Vec<Answer>], comparison: Option<&HeadToHead>) -> Value {
    let of_bot = |(name, own): (&String, &Vec<Answer>)| {
        let fault = own.iter().find(|it| it.is_fault());
        let fault = fault.map(
            |it| serde_json::json!({"position": it.problem.text(), "account": account(name, it)}),
        );
        (
            name.clone(),
            serde_json::json!({"all": Summary::of(own), "by_empties": Summary::by_empties(own), "smallest_fault": fault}),
        )
    };
    let comparison = comparison.map(|it| {
        serde_json::json!({
         "same": it.first_difference.is_none(),
         "other_moves": it.other_moves,
         "other_nodes": it.other_nodes,
         "first_difference": it.first_difference.map(|[answer, _]| answer.problem.text()),
         "speed": it.speed,
        })
    });
    serde_json::json!({"bots": Value::from_iter(names.iter().zip(answers).map(of_bot)), "comparison": comparison})
}
