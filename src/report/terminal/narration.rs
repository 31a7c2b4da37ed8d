//! Describes a game in text for the terminal, move by move.

use crate::base::text::count_with_noun;
use crate::game::evidence;
use crate::game::record::{GameEnding, GameRecord, Outcome};
use crate::othello::{ByColor, Color, Game, PlayedMove, Position, Square};

/// Returns a drawing of the board, with each side's number of discs under it.
pub fn draw_board(position: &Position, last_move: Option<Square>) -> String {
    format!("{}\n{}", position.diagram(last_move), describe_disc_counts(position))
}

/// Returns a line with each side's number of discs.
pub fn describe_disc_counts(position: &Position) -> String {
    Color::BOTH
        .map(|color| format!("{color} ({}) {}", color.disc_letter(), position.count(color)))
        .join(", ")
}

/// Describes one move and how many discs it flips, and says if the opponent must then pass.
pub fn describe_move(step: &PlayedMove) -> String {
    let pass = if step.forces_pass() {
        format!("\n{} has no legal move and passes.", !step.mover())
    } else {
        String::new()
    };
    format!(
        "{} plays {}, flipping {}.{pass}",
        step.mover(),
        step.square,
        count_with_noun(step.flipped_squares().len(), "disc")
    )
}

/// Describes how the game ended: any forfeit or resignation, the disc counts, and last the result,
/// such as "Black wins".
pub fn describe_ending(record: &GameRecord) -> String {
    let lines = describe_early_ending(record)
        .into_iter()
        .chain([describe_disc_counts(record.game.position()), describe_outcome(record.outcome)]);
    lines.collect::<Vec<_>>().join("\n")
}

/// Returns a drawing of the final board, with a description of how the game ended under it.
pub fn draw_final_board_with_ending(record: &GameRecord) -> String {
    let board = record.game.position().diagram(record.game.moves().last().copied());
    format!("{board}\n{}", describe_ending(record))
}

/// Describes the resignation or forfeit that ended the game early, or returns `None` if there was
/// none.
fn describe_early_ending(record: &GameRecord) -> Option<String> {
    let loser = !record.outcome.winner()?;
    match record.ending {
        GameEnding::Finished => None,
        GameEnding::Resigned => Some(format!("{loser} resigns.")),
        GameEnding::IllegalMove => Some(format!("{loser} made an illegal move: {}", record.detail)),
        ending => Some(format!("{loser} forfeits ({ending}): {}", record.detail)),
    }
}

/// Returns the result of a game in words, such as "Black wins".
pub fn describe_outcome(outcome: Outcome) -> String {
    match outcome {
        Outcome::Win(winner) => format!("{winner} wins"),
        Outcome::Draw => "Draw".into(),
        Outcome::Void => "No result: neither bot could start".into(),
    }
}

/// Returns the heading of a game: its number, its players and any opening moves.
pub fn game_heading_with_opening_moves(
    number: u64,
    names: ByColor<&str>,
    opening: &Game,
) -> String {
    let opening = if opening.moves().is_empty() {
        String::new()
    } else {
        format!("\nOpening: {}", opening.transcript())
    };
    evidence::game_heading(number, names) + &opening
}

/// Describes a whole game, with a drawing of the board after each move.
pub fn describe_game(record: &GameRecord, names: ByColor<&str>) -> String {
    let opening = record.game.truncated(record.opening_plies);
    let mut parts = vec![
        game_heading_with_opening_moves(record.fixture.number, names, &opening),
        draw_board(opening.position(), opening.moves().last().copied()),
    ];
    for (ply, made) in (1..).zip(record.game.steps()).skip(record.opening_plies) {
        parts.push(format!(
            "{ply}. {}\n{}",
            describe_move(&made),
            draw_board(&made.after, Some(made.square))
        ));
    }
    parts.push(describe_ending(record));
    parts.join("\n\n")
}

/// Describes the position after `plies` moves of a game, and the next move or the game's ending.
pub fn describe_position(record: &GameRecord, names: ByColor<&str>, plies: usize) -> String {
    let game = record.game.truncated(plies);
    let next = match record.game.steps().nth(plies) {
        Some(made) => {
            let how = if plies < record.opening_plies { " (in the opening)" } else { "" };
            format!(
                "Legal moves (*): {}\nMove {}{how}: {}",
                made.before.legal_moves(),
                plies + 1,
                describe_move(&made)
            )
        }
        None => describe_ending(record),
    };
    format!(
        "{}\nAfter {}: {}\n\n{}\n{next}",
        evidence::game_heading(record.fixture.number, names),
        count_with_noun(plies, "move"),
        game.transcript(),
        draw_board(game.position(), game.moves().last().copied())
    )
}
