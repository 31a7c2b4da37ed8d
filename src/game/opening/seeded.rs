//! Generates openings of random moves from a seed. The order of the openings must never change,
//! because stored runs depend on it.

use foldhash::{HashSet, HashSetExt};

use crate::base::seed::SeededRng;
use crate::othello::{Game, Size, Square};

/// The greatest opening length, in moves, at which all distinct openings are enumerated. Longer
/// openings are sampled at random. An 8x8 board has about 67,000 openings of this length.
const MAX_ENUMERATED_PLIES: u8 = 8;
/// The number of random openings that are sampled before the list repeats. The limit applies to
/// openings longer than `MAX_ENUMERATED_PLIES`.
const MAX_SAMPLED_OPENINGS: u64 = 100_000;

/// Returns how many different random openings of `plies` moves a run can use before they repeat.
pub fn distinct_random_opening_count(size: Size, plies: u8) -> u64 {
    let listed: [u64; MAX_ENUMERATED_PLIES as usize + 1] = match size {
        Size::Four => [1, 1, 3, 11, 30, 92, 251, 587, 1272],
        Size::Six => [1, 1, 3, 14, 60, 314, 1632, 9069, 51949],
        Size::Eight => [1, 1, 3, 14, 60, 322, 1773, 10649, 67239],
    };
    listed.get(usize::from(plies)).copied().unwrap_or(MAX_SAMPLED_OPENINGS)
}

/// Returns random openings of `plies` moves, in an order that `seed` determines. No two openings
/// are rotations or reflections of each other.
pub fn seeded_random_openings(
    size: Size,
    plies: u8,
    seed: u64,
) -> Box<dyn Iterator<Item = Game> + Send> {
    let mut rng = SeededRng::new(seed);
    if plies > MAX_ENUMERATED_PLIES {
        return Box::new(
            sample_distinct_openings(size, plies, rng).take(MAX_SAMPLED_OPENINGS as usize),
        );
    }
    let mut all = enumerate_openings(size, plies);
    rng.shuffle(&mut all);
    Box::new(all.into_iter().filter_map(move |game| apply_random_symmetry(&game, &mut rng)))
}

fn enumerate_openings(size: Size, plies: u8) -> Vec<Game> {
    let mut level = vec![Game::new(size)];
    for ply in 1..=plies {
        let room = distinct_random_opening_count(size, ply) as usize;
        let mut seen = HashSet::with_capacity(room);
        let mut next = Vec::with_capacity(room);
        let extended = level.iter().flat_map(|&game| {
            game.position()
                .legal_moves()
                .filter_map(move |square| play_unless_opponent_must_pass(game, square))
        });
        next.extend(extended.filter(|game| seen.insert(game.position().canonical().bitboards())));
        level = next;
    }
    level
}

/// Rotates or reflects `game` by a random one of the four symmetries that leave the start position
/// unchanged. Otherwise every enumerated opening would begin with the same move.
fn apply_random_symmetry(game: &Game, rng: &mut SeededRng) -> Option<Game> {
    let size = game.position().size();
    let symmetry = rng.random_below(4);
    let last = size.width() - 1;
    game.moves().iter().try_fold(Game::new(size), |turned, &square| {
        let square = if symmetry & 1 == 0 { square } else { square.transposed() };
        play_unless_opponent_must_pass(
            turned,
            if symmetry & 2 == 0 {
                square
            } else {
                Square::new(last - square.row(), last - square.column())?
            },
        )
    })
}

fn sample_distinct_openings(
    size: Size,
    plies: u8,
    mut rng: SeededRng,
) -> impl Iterator<Item = Game> {
    let draw = move || {
        (0..plies).try_fold(Game::new(size), |game, _| {
            play_unless_opponent_must_pass(game, rng.pick(game.position().legal_moves())?)
        })
    };
    let mut seen = HashSet::new();
    std::iter::repeat_with(draw)
        .flatten()
        .filter(move |game| seen.insert(game.position().canonical()))
}

/// Returns `game` with the move `square` added, or `None` if the move is illegal or leaves the
/// opponent without a move. A random opening never contains a pass.
fn play_unless_opponent_must_pass(mut game: Game, square: Square) -> Option<Game> {
    let mover = game.position().turn();
    game.play(square).ok()?;
    (game.to_move() == Some(!mover)).then_some(game)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::opening::{OpeningBook, default_opening_plies};

    fn distinct_in(book: &OpeningBook, rounds: u64) -> usize {
        (1..=rounds)
            .map(|round| book.opening_for_round(round).position().canonical())
            .collect::<HashSet<_>>()
            .len()
    }

    #[test]
    fn the_table_of_counts_is_right() {
        let table = |count: fn(Size, u8) -> u64| {
            Size::ALL.map(|size| {
                (0..=MAX_ENUMERATED_PLIES).map(|plies| count(size, plies)).collect::<Vec<_>>()
            })
        };
        assert_eq!(
            table(distinct_random_opening_count),
            table(|size, plies| enumerate_openings(size, plies).len() as u64)
        );
    }

    #[test]
    fn small_boards_use_every_opening_before_any_repeats() {
        for (size, count) in [(Size::Four, 30), (Size::Six, 1632)] {
            let book = OpeningBook::random_from_seed(size, default_opening_plies(size), 5, 10_000);
            assert_eq!((book.opening_count(), distinct_in(&book, count)), (count, count as usize));
            assert_eq!(book.opening_for_round(count + 1), book.opening_for_round(1));
        }
    }

    #[test]
    fn large_boards_have_enough_openings_at_every_depth() {
        for (size, plies, rounds) in [
            (Size::Eight, 8, 10_000),
            (Size::Eight, 32, 10_000),
            (Size::Six, 9, MAX_SAMPLED_OPENINGS),
        ] {
            assert_eq!(
                distinct_in(&OpeningBook::random_from_seed(size, plies, 5, rounds), rounds),
                rounds as usize
            );
        }
    }

    #[test]
    fn the_openings_of_stored_runs_do_not_change_when_a_run_is_extended() {
        for (plies, expected) in [
            (8, "c4e3f6c5c3c2f3f5\nd3e3f6c3e2d6c4f3\n"),
            (12, "f5f6f7c5b5g7h7b6d3f8a7g5\nc4e3f4c3f5e6d6g6b2b3b4d3\n"),
        ] {
            for rounds in [2, 500] {
                assert_eq!(
                    &OpeningBook::random_from_seed(Size::Eight, plies, 1, rounds).to_text()
                        [..expected.len()],
                    expected
                );
            }
        }
    }
}
