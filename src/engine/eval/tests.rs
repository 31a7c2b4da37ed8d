use super::patterns::{MARGIN, SHAPES, viewed};
use super::*;
use crate::base::testing::random_game;
use crate::engine::cpu::{Plain, with_cpu};
use crate::othello::bitboard::symmetries;
use crate::othello::{Position, Size};

fn positions(games: u64) -> impl Iterator<Item = (Position, Square)> {
    let steps = |seed| random_game(Size::Eight, seed, 0).steps().collect::<Vec<_>>();
    (0..games).flat_map(steps).map(|step| (step.before, step.square))
}

fn evaluate(board: Board) -> i32 {
    with_cpu!(|cpu| Weights::trained().evaluate(cpu, &Node::new(board)))
}

/// Reads each shape square by square, in every view that shows it other squares.
fn plain_sum(position: &Position) -> i32 {
    let board = Board::of(position);
    let empties = u32::from(position.empties());
    let weights = &TRAINED[phase(empties) * PHASE_LENGTH..];
    let digit = |square: u8| 1 + (board.own >> square & 1) - (board.other >> square & 1);
    let mut places = Vec::new();
    let mut start = MARGIN;
    for shape in &SHAPES {
        let mut seen = Vec::new();
        for view in 0..8 {
            let squares = shape.squares.iter().map(|&square| viewed(square, view));
            let covered: u64 = squares.clone().map(|square| 1 << square).sum();
            if !seen.contains(&covered) {
                seen.push(covered);
                let filling = squares.rev().fold(0, |filling, square| 3 * filling + digit(square));
                places.push(start + filling as usize);
            }
        }
        start += shape.fillings();
    }
    places.extend(mobility_places(empties, Plain.moves(board), Plain.moves(board.pass())));
    places.into_iter().map(|place| i32::from(weights[place] as i8)).sum()
}

#[test]
fn the_evaluation_agrees_with_reading_the_board_square_by_square() {
    for (position, _) in positions(20) {
        let expected = plain_sum(&position).clamp(-63 * DISC, 63 * DISC);
        assert_eq!(evaluate(Board::of(&position)), expected, "{position:?}");
    }
}

#[test]
fn updated_patterns_are_those_read_afresh() {
    for (position, square) in positions(20) {
        let next = Node::new(Board::of(&position)).play(Plain, square);
        assert_eq!(next.board, Board::of(&position.play(square).unwrap()));
        assert_eq!(next.patterns, Patterns::of(next.board));
    }
}

#[test]
fn turning_the_board_changes_no_estimate() {
    for (position, _) in positions(10) {
        let board = Board::of(&position);
        let views = symmetries(board.own, Size::Eight).into_iter();
        for (own, other) in views.zip(symmetries(board.other, Size::Eight)) {
            assert_eq!(evaluate(Board { own, other }), evaluate(board));
        }
    }
}

#[test]
fn the_weights_take_at_most_three_mebibytes() {
    assert!(Weights::trained().0.len() <= 3 << 20);
}
