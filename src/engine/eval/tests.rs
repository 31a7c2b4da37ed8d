//! Tests the evaluation against a slow version that reads the board square by square.

use super::patterns::{WEIGHT_TABLE_PADDING, apply_symmetry};
use super::size_constants::{Board6x6, Board8x8};
use super::*;
use crate::base::testing::random_game;
use crate::engine::cpu::{PortableInstructions, with_cpu};
use crate::othello::Position;
use crate::othello::bitboard::symmetries;

fn random_game_positions<G: BoardSizeConstants>(
    games: u64,
) -> impl Iterator<Item = (Position, Square)> {
    let steps = |seed| random_game(G::SIZE, seed, 0).steps().collect::<Vec<_>>();
    (0..games).flat_map(steps).map(|step| (step.before, step.square))
}

fn evaluate<G: BoardSizeConstants>(board: Board) -> i32 {
    with_cpu!(
        |cpu| EvaluationWeights::<G>::with_trained_values().evaluate(cpu, &SearchNode::new(board))
    )
}

/// Evaluates `position` slowly, by reading each shape square by square in every symmetry that
/// covers a different set of squares.
fn slow_evaluate<G: BoardSizeConstants>(position: &Position) -> i32 {
    let board = Board::from_position(position);
    let phase = (usize::from(position.empties()) / 5).min(G::PHASE_COUNT - 1);
    let weights = &G::trained_weights()[phase * EvaluationWeights::<G>::WEIGHTS_PER_PHASE..];
    let digit = |square: u8| 1 + (board.own >> square & 1) - (board.other >> square & 1);
    let mut places = Vec::new();
    let mut start = WEIGHT_TABLE_PADDING;
    for shape in G::PATTERN_SHAPES {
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
        start += shape.configuration_count();
    }
    let [own, other] = [*position, position.pass()].map(|it| it.legal_moves().bits());
    places.extend(SearchNode::<G>::new(board).mobility_weight_indices(own, other));
    places.into_iter().map(|place| i32::from(weights[place] as i8)).sum()
}

#[test]
fn the_evaluation_agrees_with_reading_the_board_square_by_square() {
    fn check<G: BoardSizeConstants>(most: i32) {
        for (position, _) in random_game_positions::<G>(20) {
            let expected = slow_evaluate::<G>(&position)
                .clamp(-most * EVALUATION_UNITS_PER_DISC, most * EVALUATION_UNITS_PER_DISC);
            assert_eq!(evaluate::<G>(Board::from_position(&position)), expected, "{position:?}");
        }
    }
    check::<Board6x6>(35);
    check::<Board8x8>(63);
}

#[test]
fn updated_patterns_are_those_read_afresh() {
    fn check<G: BoardSizeConstants>() {
        for (position, square) in random_game_positions::<G>(20) {
            let next = SearchNode::<G>::new(Board::from_position(&position))
                .play(PortableInstructions, square);
            assert_eq!(next.board, Board::from_position(&position.play(square).unwrap()));
            assert_eq!(
                next.patterns,
                PatternConfigurations::from_board(next.board, G::PATTERN_LAYOUT)
            );
        }
    }
    check::<Board6x6>();
    check::<Board8x8>();
}

#[test]
fn turning_the_board_changes_no_estimate() {
    fn check<G: BoardSizeConstants>() {
        for (position, _) in random_game_positions::<G>(10) {
            let board = Board::from_position(&position);
            for (own, other) in
                symmetries(board.own, G::SIZE).into_iter().zip(symmetries(board.other, G::SIZE))
            {
                assert_eq!(evaluate::<G>(Board { own, other }), evaluate::<G>(board));
            }
        }
    }
    check::<Board6x6>();
    check::<Board8x8>();
}

#[test]
fn the_weights_are_whole_and_small() {
    fn check<G: BoardSizeConstants>(mebibytes: usize) {
        assert_eq!(
            G::trained_weights().len(),
            G::PHASE_COUNT * EvaluationWeights::<G>::WEIGHTS_PER_PHASE
        );
        assert!(G::trained_weights().len() <= mebibytes << 20);
        assert_eq!(
            G::SQUARE_MASKS_FOR_MOVE_ORDERING.iter().fold(0, |all, class| all ^ class),
            G::BOARD_MASK
        );
    }
    check::<Board6x6>(1);
    check::<Board8x8>(3);
}
