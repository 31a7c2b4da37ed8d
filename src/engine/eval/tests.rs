//! Tests the evaluation against a slow version that reads the board square by square.

use super::grid::{Eight, Six};
use super::patterns::{MARGIN, apply_symmetry};
use super::*;
use crate::base::testing::random_game;
use crate::engine::cpu::{Plain, with_cpu};
use crate::othello::Position;
use crate::othello::bitboard::symmetries;

fn positions<G: Grid>(games: u64) -> impl Iterator<Item = (Position, Square)> {
    let steps = |seed| random_game(G::SIZE, seed, 0).steps().collect::<Vec<_>>();
    (0..games).flat_map(steps).map(|step| (step.before, step.square))
}

fn evaluate<G: Grid>(board: Board) -> i32 {
    with_cpu!(|cpu| Weights::<G>::trained().evaluate(cpu, &Node::new(board)))
}

/// Evaluates `position` slowly, by reading each shape square by square in every symmetry that
/// covers a different set of squares.
fn plain_sum<G: Grid>(position: &Position) -> i32 {
    let board = Board::of(position);
    let phase = (usize::from(position.empties()) / 5).min(G::PHASES - 1);
    let weights = &G::trained()[phase * Weights::<G>::PHASE_LENGTH..];
    let digit = |square: u8| 1 + (board.own >> square & 1) - (board.other >> square & 1);
    let mut places = Vec::new();
    let mut start = MARGIN;
    for shape in G::SHAPES {
        let mut seen = Vec::new();
        for view in 0..8 {
            let squares =
                shape.squares.iter().map(|&square| apply_symmetry(square, view, G::SIZE.width()));
            let covered: u64 = squares.clone().map(|square| 1 << square).sum();
            if !seen.contains(&covered) {
                seen.push(covered);
                let filling = squares.rev().fold(0, |filling, square| 3 * filling + digit(square));
                places.push(start + filling as usize);
            }
        }
        start += shape.fillings();
    }
    let [own, other] = [*position, position.pass()].map(|it| it.legal_moves().bits());
    places.extend(Node::<G>::new(board).mobility_places(own, other));
    places.into_iter().map(|place| i32::from(weights[place] as i8)).sum()
}

#[test]
fn the_evaluation_agrees_with_reading_the_board_square_by_square() {
    fn check<G: Grid>(most: i32) {
        for (position, _) in positions::<G>(20) {
            let expected = plain_sum::<G>(&position).clamp(-most * DISC, most * DISC);
            assert_eq!(evaluate::<G>(Board::of(&position)), expected, "{position:?}");
        }
    }
    check::<Six>(35);
    check::<Eight>(63);
}

#[test]
fn updated_patterns_are_those_read_afresh() {
    fn check<G: Grid>() {
        for (position, square) in positions::<G>(20) {
            let next = Node::<G>::new(Board::of(&position)).play(Plain, square);
            assert_eq!(next.board, Board::of(&position.play(square).unwrap()));
            assert_eq!(next.patterns, Patterns::of(next.board, G::LAYOUT));
        }
    }
    check::<Six>();
    check::<Eight>();
}

#[test]
fn turning_the_board_changes_no_estimate() {
    fn check<G: Grid>() {
        for (position, _) in positions::<G>(10) {
            let board = Board::of(&position);
            for (own, other) in
                symmetries(board.own, G::SIZE).into_iter().zip(symmetries(board.other, G::SIZE))
            {
                assert_eq!(evaluate::<G>(Board { own, other }), evaluate::<G>(board));
            }
        }
    }
    check::<Six>();
    check::<Eight>();
}

#[test]
fn the_weights_are_whole_and_small() {
    fn check<G: Grid>(mebibytes: usize) {
        assert_eq!(G::trained().len(), G::PHASES * Weights::<G>::PHASE_LENGTH);
        assert!(G::trained().len() <= mebibytes << 20);
        assert_eq!(G::SQUARE_CLASSES.iter().fold(0, |all, class| all ^ class), G::BOARD);
    }
    check::<Six>(1);
    check::<Eight>(3);
}
