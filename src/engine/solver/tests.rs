//! Tests the solver against plain minimax, plain alpha-beta and published endgame results.

use proptest::prelude::*;

use super::*;
use crate::base::testing::{random_game, read_external_test_data, seeded_proptest_config};
use crate::othello::{Color, Size};

fn minimax_margin(position: Position) -> i8 {
    match position.successors().map(|(_, next)| -minimax_margin(next)).max() {
        Some(best) => best,
        None if position.is_over() => position.final_margin(position.turn()),
        None => -minimax_margin(position.pass()),
    }
}

#[test]
fn perfect_play_on_4x4_ends_3_to_11() {
    let solution = Solver::new(12).solve(&Position::start(Size::Four));
    assert_eq!(
        (solution.margin, Color::BOTH.map(|color| solution.final_position.count(color))),
        (-10, [3, 11])
    );
}

#[test]
#[ignore = "needs fforum-1-19.obf in the folder named by REFEREE_TEST_DATA"]
fn published_endgames_have_their_published_scores() {
    let text = read_external_test_data("fforum-1-19.obf");
    let positions = obf::parse(&text, "fforum").unwrap();
    assert_eq!(positions.len(), 19);
    for ((_, position), line) in positions.iter().zip(text.lines()) {
        let solution = Solver::new(16).solve(position);
        let best: i8 = line.split([':', ';']).nth(2).unwrap().parse().unwrap();
        assert_eq!(
            [solution.margin, solution.final_position.final_margin(position.turn())],
            [best; 2],
            "{line}"
        );
        assert!(
            line.contains(&format!("{}:{best:+};", solution.best_line[0]).to_uppercase()),
            "{line}"
        );
    }
}

/// Returns the final lead by plain alpha-beta with no table. It can check larger positions than
/// plain minimax can.
fn alpha_beta_margin(position: Position, mut alpha: i8, beta: i8) -> i8 {
    if position.is_over() {
        return position.final_margin(position.turn());
    } else if position.legal_moves().is_empty() {
        return -alpha_beta_margin(position.pass(), -beta, -alpha);
    }
    let mut nexts: Vec<Position> = position.successors().map(|(_, next)| next).collect();
    nexts.sort_by_cached_key(|next| next.legal_moves().len());
    for next in nexts {
        alpha = alpha.max(-alpha_beta_margin(next, -beta, -alpha));
        if alpha >= beta {
            break;
        }
    }
    alpha
}

#[test]
fn tables_ordering_and_threads_agree_with_bare_alpha_beta() {
    // All positions share one small transposition table, so that entries get overwritten and boards
    // of both sizes are mixed in the table.
    let mut solver = Solver::on_all_cores(0);
    for (seed, empties) in (0..).zip([11, 12, 13, 13, 14, 15, 16]) {
        for size in [Size::Six, Size::Eight] {
            let start = *random_game(size, seed, empties).position();
            let margin = solver.solve_margin(&start);
            assert_eq!(alpha_beta_margin(start, margin - 1, margin + 1), margin, "{start:?}");
        }
    }
}

#[test]
fn symmetric_positions_lose_nothing_with_their_mirror_images() {
    let half_turn = ["--X---", "-OXOO-", "-OXXOX", "XOXXO-", "-OOXO-", "---X--"];
    let diagonals = ["---O--", "-OXXO-", "-XXXXO", "OXXXX-", "-OXXO-", "--O---"];
    let mirrored = ["--OO--", "-OXXO-", "-XOOX-", "-XOOX-", "-OXXO-", "--OO--"];
    for (rows, mover) in
        [half_turn, diagonals, mirrored].into_iter().flat_map(|it| [(it, 'X'), (it, 'O')])
    {
        let (_, start) = obf::parse(&format!("{} {mover}", rows.concat()), "").unwrap()[0];
        let margin = Solver::on_all_cores(0).solve_margin(&start);
        assert_eq!(alpha_beta_margin(start, margin - 1, margin + 1), margin, "{start:?}");
    }
}

#[test]
fn a_solution_is_the_same_on_one_thread_and_on_several() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let mut shared = Solver::on_all_cores(17);
    for (seed, size) in (0..6).zip([Size::Eight, Size::Six].into_iter().cycle()) {
        let start = *random_game(size, seed, 17).position();
        let alone = Solver::new(17).solve(&start);
        assert_eq!(pool.install(|| shared.solve(&start)), alone);
        assert_eq!(alone.final_position.final_margin(start.turn()), alone.margin);
    }
}

proptest! {
    #![proptest_config(seeded_proptest_config(200))]

    #[test]
    fn the_search_agrees_with_plain_minimax(size in prop::sample::select(&Size::ALL[..]), seed: u64, empties in 0..10u8) {
        let start = *random_game(size, seed, empties).position();
        let solution = Solver::new(empties).solve(&start);
        prop_assert_eq!(solution.margin, minimax_margin(start));
        prop_assert_eq!(solution.final_position.final_margin(start.turn()), solution.margin);
        prop_assert!(solution.final_position.is_over());
    }
}
