//! What `referee analyze` found.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::text::{counted, shell_path};
use crate::bots::Bot;
use crate::game::BotId;
use crate::game::record::Record;
use crate::report::cards::{Block, Card};
use crate::report::columns::Columns;
use crate::report::figure::{Notation, percent};
use crate::report::overview::Overview;
use crate::report::table::Cell;
use crate::report::terminal::grid::grid;
use crate::results::analysis::{Accuracy, Analysis, Loss, Mistake, Review};
use crate::store::{Manifest, Run};

const WHOLE_NOTE: &str = "Figures after ~ are the engine's estimates; the endgame's are exact. \
                              Each move is held against the best with hindsight, so a lead can be lost many times over.";

fn columns<'a>(manifest: &'a Manifest, analysis: &'a Analysis) -> Columns<'a, BotId> {
    let of = |bot: &BotId| &analysis.bots[*bot];
    let per_move = move |bot: &BotId, count: u64| {
        (of(bot).moves > 0).then(|| count as f64 / of(bot).moves as f64)
    };
    let a_game = move |bot: &BotId, mark: &str, moves: u64, discs: u64| match moves {
        0 => Cell::from("-"),
        _ => format!("{mark}{:.1}", discs as f64 / of(bot).games as f64).into(),
    };
    Columns::<BotId>::new()
        .shown("bot", |&bot| Cell::name(&manifest.bots[bot].name))
        .shown("moves", move |bot| Cell::count(of(bot).moves))
        .shown("perfect", move |bot| percent(of(bot).perfect_share()).into())
        .shown("lost", move |bot| {
            Cell::decimal(per_move(bot, of(bot).discs_lost), 2, Notation::Fixed(2))
        })
        .shown("thrown", move |bot| Cell::count(of(bot).games_thrown))
        .shown("opening", move |bot| a_game(bot, "~", of(bot).opening.moves, of(bot).opening.discs))
        .shown("midgame", move |bot| a_game(bot, "~", of(bot).midgame.moves, of(bot).midgame.discs))
        .shown("endgame", move |bot| a_game(bot, "", of(bot).moves, of(bot).discs_lost))
        .shown("whole", move |bot| {
            let mark = if analysis.has_estimates() { "~" } else { "" };
            a_game(bot, mark, of(bot).games, of(bot).all_discs_lost())
        })
        .shown("habit", move |bot| match of(bot).worst_habit() {
            Some((habit, share)) => {
                let mark = if analysis.has_estimates() { "~" } else { "" };
                format!("{habit} ({mark}{:.0}% of its losses)", 100.0 * share).into()
            }
            None => "none stands out".into(),
        })
}

fn scope(analysis: &Analysis) -> String {
    format!(
        "Moves with a choice and at most {} empty squares, in {}",
        analysis.empties,
        counted(analysis.games, "game")
    )
}

/// The phases in which some move was judged, under these titles.
fn phase_columns(
    analysis: &Analysis,
    titles: [&'static str; 6],
) -> Vec<(&'static str, &'static str)> {
    let [bot, opening, midgame, endgame, whole, habit] = titles;
    let has = |loss: fn(&Accuracy) -> Loss| analysis.bots.iter().any(|bot| loss(bot).moves > 0);
    let chosen = [
        Some(("bot", bot)),
        has(|bot| bot.opening).then_some(("opening", opening)),
        has(|bot| bot.midgame).then_some(("midgame", midgame)),
        analysis.has_estimates().then_some(("endgame", endgame)),
        Some(("whole", whole)),
        Some(("habit", habit)),
    ];
    chosen.into_iter().flatten().collect()
}

fn note_on_phases(analysis: &Analysis) -> &'static str {
    if analysis.has_estimates() { WHOLE_NOTE } else { "Every figure is exact." }
}

/// For `--json`. Discs lost are for a game on average.
pub fn json(manifest: &Manifest, analysis: &Analysis) -> Value {
    let of_bot = |(bot, own): (&Bot, &Accuracy)| {
        let a_game = |moves: u64, discs: u64| (moves > 0).then(|| discs as f64 / own.games as f64);
        let figures = serde_json::json!({
         "games": own.games,
         "exact_moves": own.moves,
         "perfect_share": own.perfect_share(),
         "games_thrown": own.games_thrown,
         "lost_in_opening": a_game(own.opening.moves, own.opening.discs),
         "lost_in_midgame": a_game(own.midgame.moves, own.midgame.discs),
         "lost_in_endgame": a_game(own.moves, own.discs_lost),
         "lost_in_all": a_game(own.games, own.all_discs_lost()),
         "worst_habit": own.worst_habit().map(|(habit, _)| habit.to_string()),
        });
        (bot.name.clone(), figures)
    };
    let bots = manifest.bots.iter().zip(&analysis.bots).filter(|(_, own)| own.games > 0);
    let bots = Value::from_iter(bots.map(of_bot));
    serde_json::json!({"games": analysis.games, "empties": analysis.empties, "whole": analysis.is_whole, "bots": bots})
}

pub fn printed(manifest: &Manifest, analysis: &Analysis) -> String {
    let bots = || BotId::all(analysis.bots.len()).filter(|&bot| analysis.bots[bot].games > 0);
    let table = |chosen: &[(&str, &str)]| columns(manifest, analysis).table(chosen, bots());
    let endgame = table(&[
        ("bot", "<bot"),
        ("moves", "moves"),
        ("perfect", "perfect"),
        ("lost", "discs lost a move"),
        ("thrown", "won games thrown away"),
    ]);
    let mut text = format!("{}:\n\n{endgame}", scope(analysis));
    if analysis.is_whole {
        let phases = table(&phase_columns(
            analysis,
            ["<bot", "opening", "midgame", "endgame", "whole game", "<worst habit"],
        ));
        text += &format!("\n\nDiscs lost a game. {}\n\n{phases}", note_on_phases(analysis));
    }
    text
}

pub fn cards(overview: &Overview, analysis: &Analysis) -> Vec<Card> {
    let played = overview.rankings.tally.done.len();
    let filled = |card: Card, chosen: &[(&str, &str)]| {
        let bots = overview
            .standings_with_games()
            .map(|own| own.bot)
            .filter(|bot| bot.0 < analysis.bots.len());
        let staleness = (analysis.games != played).then(|| {
            Block::Warning(format!(
                "These figures are of the {} that the run had when it was analysed. It now has {played}: run `referee analyze` on it again.",
                counted(analysis.games, "game")
            ))
        });
        let table = columns(&overview.run.manifest, analysis).table(chosen, bots);
        staleness.into_iter().fold(card, Card::with).with(table.folding_after(1))
    };
    let endgame =
        Card::new("accuracy", "Endgame accuracy").note(scope(analysis) + ", against perfect play.");
    let mut cards = vec![filled(
        endgame,
        &[
            ("bot", "<Bot"),
            ("moves", "Moves"),
            ("perfect", "Perfect moves"),
            ("lost", "Discs lost a move"),
            ("thrown", "Won games thrown away"),
        ],
    )];
    if analysis.is_whole {
        let whole = Card::new("phases", "Discs lost a game").note(note_on_phases(analysis));
        cards.push(filled(
            whole,
            &phase_columns(
                analysis,
                ["<Bot", "Opening", "Midgame", "Endgame", "Whole game", "<Worst habit"],
            ),
        ));
    }
    cards
}

/// For each bot, the move that cost it most in a game that it lost. Empty if there is none.
pub fn worst_moves(run: &Run, records: &[Record], reviews: &[Review]) -> String {
    let mut worst = BTreeMap::<BotId, (u64, Mistake)>::new();
    for (record, review) in records.iter().zip(reviews) {
        let loser = record.outcome.winner().map(|winner| !winner);
        for &(color, mistake) in review.mistakes.iter().filter(|(mover, _)| Some(*mover) == loser) {
            let found = (record.fixture.number, mistake);
            let kept = worst.entry(record.fixture.bots[color]).or_insert(found);
            if mistake.discs_lost() > kept.1.discs_lost() {
                *kept = found;
            }
        }
    }
    if worst.is_empty() {
        return String::new();
    }
    let rows = worst.into_iter().map(|(bot, (game, mistake))| {
        vec![
            run.manifest.bots[bot].name.clone(),
            mistake.played.to_string(),
            mistake.best.to_string(),
            format!("{}{}", if mistake.exact { "" } else { "~" }, mistake.discs_lost()),
            format!("referee replay {} {game} --ply {}", shell_path(&run.folder), mistake.ply),
        ]
    });
    let titles = ["<bot", "played", "best", "discs lost", "<to see it"];
    format!("\n\nThe worst move in a lost game:\n\n{}", grid(&titles, rows))
}
