//! Perfect play: all of 4x4, and endgames on the larger boards.

mod geometry;
pub mod obf;

mod search;
mod table;

use crate::othello::{Position, Square};
use search::Search;
use table::Table;

/// The widest positions take minutes here, and each further empty square about triples that.
pub const MOST_EMPTIES: u8 = 22;

/// Perfect play by both sides from some position.
#[derive(Clone, Debug)]
pub struct Solution {
    /// For the side to move, with empty squares going to the winner.
    pub margin: i8,
    /// Passes omitted.
    pub line: Vec<Square>,
    pub end: Position,
}

/// Remembers positions from one call to the next, so related positions are cheap.
pub struct Solver {
    table: Table,
}

impl Solver {
    /// A solver whose memory suits positions of up to this many empty squares.
    pub fn new(empties: u8) -> Solver {
        Solver { table: Table::new(u32::from(empties).clamp(12, 21)) }
    }

    /// The final margin of the side to move, with empty squares going to the winner.
    pub fn margin(&mut self, position: &Position) -> i8 {
        Search::new(&mut self.table, position).exact(position)
    }

    /// The first move in reading order that achieves `margin`, the position's exact margin.
    pub fn move_achieving(&mut self, position: &Position, margin: i8) -> Option<Square> {
        let mut search = Search::new(&mut self.table, position);
        position
            .successors()
            .find(|(_, next)| search.is_at_most(next, -margin))
            .map(|(square, _)| square)
    }

    pub fn solve(&mut self, start: &Position) -> Solution {
        let margin = self.margin(start);
        let (mut line, mut position) = (Vec::new(), *start);
        loop {
            if position.legal_moves().is_empty() {
                position = position.pass();
            }
            let target = if position.turn() == start.turn() { margin } else { -margin };
            // The move that the search found needs no second proof.
            let (own, other) = position.bits();
            let known = self.table.get((own, other, position.empties()));
            let best = known
                .best
                .filter(|_| known.lower >= target)
                .or_else(|| self.move_achieving(&position, target));
            let Some((square, next)) =
                position.successors().find(|&(square, _)| Some(square) == best)
            else {
                return Solution { margin, line, end: position };
            };
            line.push(square);
            position = next;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::{outside_data, random_game, seeded};
    use crate::othello::{Color, Size};

    fn plain_margin(position: Position) -> i8 {
        match position.successors().map(|(_, next)| -plain_margin(next)).max() {
            Some(best) => best,
            None if position.is_over() => position.final_margin(position.turn()),
            None => -plain_margin(position.pass()),
        }
    }

    #[test]
    fn perfect_play_on_4x4_ends_3_to_11() {
        let solution = Solver::new(12).solve(&Position::start(Size::Four));
        assert_eq!(
            (solution.margin, Color::BOTH.map(|color| solution.end.count(color))),
            (-10, [3, 11])
        );
    }

    #[test]
    #[ignore = "needs fforum-1-19.obf in the folder named by REFEREE_TEST_DATA"]
    fn published_endgames_have_their_published_scores() {
        let text = outside_data("fforum-1-19.obf");
        let positions = obf::parse(&text, "fforum").unwrap();
        assert_eq!(positions.len(), 19);
        for ((_, position), line) in positions.iter().zip(text.lines()) {
            let solution = Solver::new(16).solve(position);
            let best: i8 = line.split([':', ';']).nth(2).unwrap().parse().unwrap();
            assert_eq!(
                [solution.margin, solution.end.final_margin(position.turn())],
                [best; 2],
                "{line}"
            );
            assert!(
                line.contains(&format!("{}:{best:+};", solution.line[0]).to_uppercase()),
                "{line}"
            );
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_search_agrees_with_plain_minimax(size in prop::sample::select(&Size::ALL[..]), seed: u64, empties in 0..10u8) {
            let start = *random_game(size, seed, empties).position();
            let solution = Solver::new(empties).solve(&start);
            prop_assert_eq!(solution.margin, plain_margin(start));
            prop_assert_eq!(solution.end.final_margin(start.turn()), solution.margin);
            prop_assert!(solution.end.is_over());
        }
    }
}
