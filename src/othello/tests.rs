//! Tests the rules against known move counts, tournament games, and a slow, simple implementation.

use proptest::prelude::*;

use super::{Color, Game, IllegalMove, Position, Size, Square, TranscriptError};
use crate::base::testing::{read_external_test_data, seeded_proptest_config};

/// Counts the move sequences of length `depth` from `position` (the usual "perft" test). A pass
/// counts as a move, and a finished game counts as one sequence at every greater depth.
fn perft(position: Position, depth: usize) -> u64 {
    let moves = position.legal_moves();
    match (depth, moves.is_empty()) {
        (0, _) | (1, true) => 1,
        (1, false) => moves.len() as u64,
        (_, true) => perft(position.pass(), depth - 1),
        (_, false) => position.successors().map(|(_, next)| perft(next, depth - 1)).sum(),
    }
}

#[test]
fn perft_matches_the_known_counts() {
    let known: [(Size, &[u64]); 3] = [
        (Size::Eight, &[4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571284]),
        (Size::Six, &[4, 12, 56, 244, 1364, 7604, 47740, 308716]),
        (
            Size::Four,
            &[
                4, 12, 44, 128, 424, 1256, 3624, 9116, 20044, 36540, 50704, 57436, 59564, 59980,
                60060,
            ],
        ),
    ];
    for (size, counts) in known {
        let found: Vec<u64> =
            (1..=counts.len()).map(|depth| perft(Position::start(size), depth)).collect();
        assert_eq!(found, counts, "{size}");
    }
}

#[test]
fn the_games_of_4x4_split_as_known() {
    let (mut open, mut results) = (vec![Game::new(Size::Four)], [0; 3]);
    while let Some(game) = open.pop() {
        if game.to_move().is_none() {
            results[game.position().leader().map_or(2, |color| color as usize)] += 1;
        }
        for square in game.position().legal_moves() {
            let mut next = game;
            next.play(square).unwrap();
            open.push(next);
        }
    }
    assert_eq!(results, [24_632, 30_116, 5_312]);
}

#[test]
fn the_shortest_game_leaves_its_empty_squares_to_nobody() {
    let game = Game::from_transcript(Size::Eight, "e6f4e3f6g5d6e7f5c5").unwrap();
    assert_eq!(game.to_move(), None);
    assert_eq!(Color::BOTH.map(|color| game.position().count(color)), [13, 0]);
    assert_eq!(game.position().final_margin(Color::White), -64);
}

#[test]
fn an_illegal_move_says_why() {
    let start = Position::start(Size::Four);
    let why = |name: &str| start.play(name.parse().unwrap()).unwrap_err().to_string();
    assert_eq!(why("e1"), "e1 is off the 4x4 board");
    assert_eq!(why("b2"), "b2 is already taken");
    assert_eq!(why("a1"), "a1 flips no disc");
}

#[test]
fn a_forced_pass_may_be_written_or_left_out() {
    let read = |text: &str| Game::from_transcript(Size::Eight, text);
    let plain = read("d3c3b3b2f5a3a1c1").unwrap();
    assert_eq!(plain.to_move(), Some(Color::White));
    assert!(plain.steps().last().unwrap().forces_pass());
    assert_eq!(read("D3 C3, b3 b2 f5a3a1c1 PA").unwrap(), plain);
    assert_eq!(read("d3c3b3b2f5a3a1c1passe3").unwrap(), read("d3c3b3b2f5a3a1c1e3").unwrap());
    assert_eq!(read("d3pa"), Err(TranscriptError::NeedlessPass(2, Color::White)));
    assert_eq!(read("d3z9"), Err(TranscriptError::NotASquare(2, "z9".into())));
    assert_eq!(
        read("d3d3"),
        Err(TranscriptError::Illegal(2, IllegalMove::Occupied("d3".parse().unwrap())))
    );
}

/// Returns the discs that playing `square` flips, found by walking the board square by square. The
/// bitboard code is checked against this slow version.
fn slow_flips(position: &Position, square: Square) -> Vec<Square> {
    let mut flipped = Vec::new();
    for (down, right) in [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)] {
        let line: Vec<Square> = (1..8)
            .map_while(|steps| {
                let row = square.row().checked_add_signed(down * steps)?;
                Square::new(row, square.column().checked_add_signed(right * steps)?)
            })
            .collect();
        let run =
            line.iter().take_while(|&&next| position.at(next) == Some(!position.turn())).count();
        let flanked = line.get(run).is_some_and(|&end| position.at(end) == Some(position.turn()));
        if flanked && position.at(square).is_none() {
            flipped.extend(&line[..run]);
        }
    }
    flipped.sort();
    flipped
}

fn any_position() -> impl Strategy<Value = Position> {
    let cell = prop::sample::select(vec![
        None,
        Some(Color::Black),
        Some(Color::White),
        Some(Color::White),
    ]);
    let parts = (
        prop::sample::select(&Size::ALL[..]),
        prop::sample::select(&Color::BOTH[..]),
        prop::collection::vec(cell, 64),
    );
    parts.prop_map(|(size, turn, cells)| Position::from_cells(size, turn, cells))
}

proptest! {
    #![proptest_config(seeded_proptest_config(2000))]

    #[test]
    fn bitboards_agree_with_a_plain_implementation(position in any_position()) {
        let mut legal = Vec::new();
        for square in position.size().squares() {
            let expected = slow_flips(&position, square);
            prop_assert_eq!(&position.flips(square).unwrap_or_default().collect::<Vec<_>>(), &expected);
            if !expected.is_empty() {
                legal.push(square);
            }
        }
        prop_assert_eq!(position.legal_moves().collect::<Vec<_>>(), legal);
    }

    #[test]
    fn a_turned_or_mirrored_board_has_the_same_canonical_form(position in any_position()) {
        let size = position.size();
        let seen = |from: &dyn Fn(Square) -> Square| {
            Position::from_cells(size, position.turn(), size.squares().map(|square| position.at(from(square))))
        };
        let mirrored = seen(&|square| Square::new(square.row(), size.width() - 1 - square.column()).unwrap());
        prop_assert_eq!(mirrored.canonical(), position.canonical());
        prop_assert_eq!(seen(&Square::transposed).canonical(), position.canonical());
    }

    #[test]
    fn no_transcript_panics(text in "(f5|d6|c3|pa|ss| |[a-i][0-9]|\\PC){0,20}") {
        if let Ok(game) = Game::from_transcript(Size::Eight, &text) {
            prop_assert_eq!(game.steps().count(), game.moves().len());
        }
    }
}

#[test]
#[ignore = "needs the WTHOR games in the folder named by REFEREE_TEST_DATA"]
fn tournament_games_replay_to_their_recorded_scores() {
    for (file, black_score, games) in
        [("wthor_2025.csv", 1, 2010), ("wthor_draws_with_empties.csv", 3, 8)]
    {
        let text = read_external_test_data(file);
        let rows: Vec<Vec<&str>> =
            text.lines().skip(1).map(|line| line.split(',').collect()).collect();
        assert_eq!(rows.len(), games);
        for row in rows {
            let game = Game::from_transcript(Size::Eight, row[0]).unwrap();
            assert_eq!(game.to_move(), None, "{row:?}");
            let scores =
                Color::BOTH.map(|color| (32 + game.position().final_margin(color) / 2).to_string());
            assert_eq!(scores, row[black_score..black_score + 2], "{row:?}");
        }
    }
}
