//! Generates the test positions that `referee bench` uses by default. The positions cover every
//! phase of the game, and most are late enough for the solver to check.

use super::{TestPosition, distinct_test_positions};
use crate::base::seed::SeededRng;
use crate::engine::builtin::{Builtin, EngineCache};
use crate::engine::level::StrengthLevel;
use crate::othello::{Game, Position, Size};

/// The most empty squares that an endgame test position has. The default set has up to
/// `ENDGAME_POSITIONS_PER_PLY` positions for each number of empty squares up to this limit, and up
/// to `EARLY_POSITIONS_PER_PLY` for each higher number.
const MAX_ENDGAME_EMPTIES: u8 = 14;
const ENDGAME_POSITIONS_PER_PLY: usize = 32;
const EARLY_POSITIONS_PER_PLY: usize = 8;
const SAMPLED_GAME_COUNT: usize = 400;

/// Returns the default set of positions, ordered from the last empty square back to the opening.
pub fn seeded_test_positions(size: Size, seed: u64) -> Vec<TestPosition> {
    let mut rng = SeededRng::new(seed);
    let mut memory = EngineCache::default();
    // Half of the games are random, since such games are one-sided and have more passes. The other
    // half are played by the built-in bot `level:4`, whose games resemble those of a real bot.
    let players =
        [Builtin::Random, Builtin::Level(StrengthLevel::new(4).expect("there is a level 4"))];
    let mut by_empties = vec![Vec::new(); size.squares().len()];
    for player in players.into_iter().cycle().take(SAMPLED_GAME_COUNT) {
        let mut game = Game::new(size);
        while game.to_move().is_some() {
            by_empties[usize::from(game.position().empties())].push(game);
            let square =
                player.choose_move(game.position(), rng.random_below(1 << 31) as u32, &mut memory);
            game.play(square).expect("a built-in's move is legal");
        }
    }
    let chosen = by_empties.into_iter().flat_map(|mut games| {
        games.retain(|game| {
            game.position().legal_moves().len() > 1 || game.position().empties() < 3
        });
        let wanted =
            if games.first().is_some_and(|it| it.position().empties() <= MAX_ENDGAME_EMPTIES) {
                ENDGAME_POSITIONS_PER_PLY
            } else {
                EARLY_POSITIONS_PER_PLY
            };
        let (passing, others): (Vec<Game>, Vec<Game>) =
            games.into_iter().partition(|it| can_force_a_pass(it.position()));
        let spare = passing.clone().into_iter().skip(wanted / 4);
        passing.into_iter().take(wanted / 4).chain(others).chain(spare).take(wanted)
    });
    distinct_test_positions(chosen)
}

fn can_force_a_pass(position: &Position) -> bool {
    position.successors().any(|(_, next)| next.legal_moves().is_empty() && !next.is_over())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_board_has_every_phase_with_passes_and_last_squares() {
        for size in Size::ALL {
            let positions =
                Vec::from_iter(seeded_test_positions(size, 1).iter().map(|it| *it.position()));
            for empties in 1..=Position::start(size).empties() {
                assert!(positions.iter().any(|it| it.empties() == empties), "{size} {empties}");
            }
            assert!(positions.iter().filter(|it| can_force_a_pass(it)).count() > 20);
        }
    }
}
