//! What `referee analyze` prints.

use std::collections::BTreeMap;

use super::grid::{grid, percent};
use crate::base::text::{counted, shell_path};
use crate::game::BotId;
use crate::game::record::Record;
use crate::results::analysis::{Accuracy, Analysis, Mistake, Review};
use crate::results::store::{Manifest, Run};

pub const WHOLE_NOTE: &str = "Figures after ~ are the engine's estimates; the endgame's are exact. \
                              Each move is held against the best, so a lead can be lost many times over.";
const WHOLE_TITLES: [&str; 4] = ["opening", "midgame", "endgame", "<worst habit"];

pub fn tables(manifest: &Manifest, analysis: &Analysis) -> String {
    let table = |titles: &[&str], cells: fn(&Accuracy) -> [String; 4]| {
        let bots = manifest.bots.iter().zip(&analysis.bots).filter(|(_, own)| own.games > 0);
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
            "\n\nDiscs lost a game. {WHOLE_NOTE}\n\n{}",
            table(&WHOLE_TITLES, whole_cells)
        );
    }
    text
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
            format!("referee replay {} {game} --ply {}", shell_path(&run.folder), mistake.ply - 1),
        ]
    });
    let titles = ["<bot", "played", "best", "discs lost", "<to see it"];
    format!("\n\nThe worst move in a lost game:\n\n{}", grid(&titles, rows))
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
