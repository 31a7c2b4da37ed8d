//! Tests the engine's search against plain minimax, and its vector code against the portable code.

use super::root::{RootMove, SearchDepth};
use super::*;
use crate::base::testing::random_game;
use crate::engine::board::Board;
use crate::engine::cpu::{PortableInstructions, with_cpu};
use crate::engine::eval::size_constants::{Board8x8, with_grid};
use crate::othello::{Position, Size};

fn minimax_value(position: Position, depth: u32) -> i32 {
    if depth == 0 || position.is_over() {
        let board = Board::from_position(&position);
        return with_grid!(
            position.size(),
            |G| EvaluationWeights::<G>::with_trained_values()
                .evaluate(PortableInstructions, &SearchNode::new(board)),
            unreachable!()
        );
    }
    let best = position.successors().map(|(_, next)| -minimax_value(next, depth - 1)).max();
    best.unwrap_or_else(|| -minimax_value(position.pass(), depth))
}

fn random_positions(empties: impl Iterator<Item = u8>) -> impl Iterator<Item = Position> {
    let on_six = |seed, empties| (empties <= 32).then(|| random_game(Size::Six, seed, empties));
    let games = (0..).zip(empties).flat_map(move |(seed, empties)| {
        [random_game(Size::Eight, seed, empties)].into_iter().chain(on_six(seed, empties))
    });
    games.map(|game| *game.position()).filter(|position| !position.legal_moves().is_empty())
}

fn search_best_move(
    cpu: impl InstructionSet,
    position: &Position,
    reach: SearchDepth,
) -> (root::RootSearchResult, u64) {
    let mut table = TranspositionTable::new(8);

    let mut candidates: Vec<RootMove> =
        position.legal_moves().map(|square| RootMove { square, bias: 0 }).collect();
    with_grid!(
        position.size(),
        |G| {
            let mut search =
                Search::new(cpu, EvaluationWeights::<G>::with_trained_values(), Some(&mut table));
            (
                search.choose_move(
                    &SearchNode::new(Board::from_position(position)),
                    &mut candidates,
                    reach,
                ),
                search.visited_node_count(),
            )
        },
        unreachable!()
    )
}

/// Searches of depth 1 and 2 must match minimax exactly, because ProbCut prunes nothing below depth
/// 3.
#[test]
fn shallow_and_exact_searches_agree_with_plain_minimax() {
    let shallow = random_positions((10..60).step_by(2))
        .flat_map(|position| [1, 2].map(|depth| (position, SearchDepth::Plies(depth), depth)));
    let exact = random_positions((1..9).cycle().take(32).chain([10]))
        .map(|position| (position, SearchDepth::Exact, 60));
    for (position, reach, depth) in shallow.chain(exact) {
        let (choice, _) = with_cpu!(|cpu| search_best_move(cpu, &position, reach));
        let next = position.play(choice.square).unwrap();
        assert_eq!(choice.value, minimax_value(position, depth), "{position:?}");
        assert_eq!(choice.value, -minimax_value(next, depth - 1), "{position:?}");
    }
}

#[test]
fn pruning_by_guess_costs_little_against_plain_minimax() {
    let losses: Vec<i32> = random_positions((15..55).step_by(4))
        .map(|position| {
            let (choice, _) =
                with_cpu!(|cpu| search_best_move(cpu, &position, SearchDepth::Plies(4)));
            minimax_value(position, 4) + minimax_value(position.play(choice.square).unwrap(), 3)
        })
        .collect();
    assert!(
        losses.iter().sum::<i32>() < losses.len() as i32 * EVALUATION_UNITS_PER_DISC / 2,
        "{losses:?}"
    );
}

#[test]
fn the_vector_and_plain_searches_visit_the_same_positions() {
    for position in random_positions((5..60).step_by(5)) {
        let reach =
            if position.empties() <= 12 { SearchDepth::Exact } else { SearchDepth::Plies(6) };
        assert_eq!(
            with_cpu!(|cpu| search_best_move(cpu, &position, reach)),
            search_best_move(PortableInstructions, &position, reach)
        );
    }
}

#[test]
fn a_search_stops_soon_after_it_is_told_to_and_has_a_move() {
    for position in random_positions((16..60).step_by(4)).filter(|it| it.size() == Size::Eight) {
        let mut table = TranspositionTable::new(8);
        let mut candidates: Vec<RootMove> =
            position.legal_moves().map(|square| RootMove { square, bias: 0 }).collect();
        let mut search = Search::new(
            PortableInstructions,
            EvaluationWeights::<Board8x8>::with_trained_values(),
            Some(&mut table),
        );
        let node = SearchNode::new(Board::from_position(&position));
        let choice = search.choose_move_until(&node, &mut candidates, &|nodes| nodes > 3000);
        assert!(position.legal_moves().contains(choice.square));
        assert!(
            choice.value.abs() <= 64 * EVALUATION_UNITS_PER_DISC
                && search.visited_node_count() < 5000,
            "{position:?}"
        );
    }
}
