//! What `referee analyze` prints.

use super::grid::{grid, percent};
use crate::base::text::counted;
use crate::results::analysis::{Accuracy, Analysis};
use crate::results::store::Manifest;

const WHOLE_TITLES: [&str; 4] = ["opening", "midgame", "endgame", "<worst habit"];

pub fn tables(manifest: &Manifest, analysis: &Analysis) -> String {
    let table = |titles: &[&str], cells: fn(&Accuracy) -> [String; 4]| {
        let bots = manifest.bots.iter().zip(&analysis.bots);
        let rows = bots
            .map(|(bot, accuracy)| [bot.name.clone()].into_iter().chain(cells(accuracy)).collect());
        grid(&[&["<bot"], titles].concat(), rows)
    };
    let mut text = format!(
        "Moves with a choice and at most {} empty squares, in {}:\n\n{}",
        analysis.empties,
        counted(analysis.games, "game"),
        table(&["moves", "perfect", "discs lost a move", "won games thrown away"], endgame_cells)
    );
    if analysis.is_whole {
        text += &format!(
            "\n\nDiscs lost a game. Figures after ~ are the engine's estimates; the endgame's are exact:\n\n{}",
            table(&WHOLE_TITLES, whole_cells)
        );
    }
    text
}

pub fn endgame_cells(accuracy: &Accuracy) -> [String; 4] {
    let per_move = |count: u64| (accuracy.moves > 0).then(|| count as f64 / accuracy.moves as f64);
    [
        accuracy.moves.to_string(),
        percent(per_move(accuracy.perfect_moves)),
        per_move(accuracy.discs_lost).map_or("-".into(), |discs| format!("{discs:.2}")),
        accuracy.games_thrown.to_string(),
    ]
}

/// Under `WHOLE_TITLES`.
pub fn whole_cells(accuracy: &Accuracy) -> [String; 4] {
    let a_game = |mark: &str, moves: u64, discs: u64| match moves {
        0 => "-".to_owned(),
        _ => format!("{mark}{:.1}", discs as f64 / accuracy.games as f64),
    };
    let habit = accuracy
        .worst_habit()
        .map(|(habit, share)| format!("{habit} (~{:.0}% of its losses)", 100.0 * share));
    [
        a_game("~", accuracy.opening.moves, accuracy.opening.discs),
        a_game("~", accuracy.midgame.moves, accuracy.midgame.discs),
        a_game("", accuracy.moves, accuracy.discs_lost),
        habit.unwrap_or("none stands out".into()),
    ]
}
