//! Measures the referee's moves a second with bots that answer instantly. The result is compared
//! with the "floor" (see `floor.rs`), and with the "peer", which is another Othello game runner,
//! `LocalArena`.

use std::time::Instant;

use anyhow::{Result, anyhow};
use rust_reversi_core::arena::LocalArena;

use crate::floor;
use crate::harness::{HERE, Harness, at_least, command_line, medians, native_bot, sum_over_games};

pub fn against_floor_and_peer(harness: &Harness) -> Result<()> {
    let (native, native_peer, python) =
        (native_bot("instant")?, native_bot("peer")?, python_bot(harness));
    let python_peer = [harness.python.clone(), format!("{HERE}/bots/peer_bot.py")];
    let batched = format!("batch:{}", command_line(&native_bot("batch")?));
    let referee = |bot: &str, rounds| {
        let (run, cost) = harness.play(&[bot; 2], rounds, &[])?;
        Ok(sum_over_games(&run, |game| {
            Ok(game["black_moves"].parse::<f64>()? + game["white_moves"].parse::<f64>()?)
        })? / cost.seconds)
    };
    let [floor, ours, in_batches, built_in, greedy, peer, python_floor, ours_python, peer_python] =
        medians(
            "moves/s",
            15,
            [
                ("floor, native bots", &|| Ok(floor::round_trips(&native, 200_000)?)),
                ("referee, native bots", &|| referee(&command_line(&native), 5000)),
                ("referee, native bots in batches", &|| referee(&batched, 20_000)),
                ("referee, built-in random", &|| referee("random", 5000)),
                ("referee, built-in greedy", &|| referee("greedy", 5000)),
                ("peer, native bots", &|| peer(&native_peer, 300)),
                ("floor, Python bots", &|| Ok(floor::round_trips(&python, 30_000)?)),
                ("referee, Python bots", &|| referee(&command_line(&python), 1000)),
                ("peer, Python bots", &|| peer(&python_peer, 300)),
            ],
        )?;
    at_least("native: referee / floor", ours / floor, 0.85);
    at_least("native: referee / peer", ours / peer, 8.0);
    at_least("native in batches / floor", in_batches / floor, 2.0);
    at_least("slower built-in / native", built_in.min(greedy) / ours, 0.85);
    at_least("Python: referee / peer", ours_python / peer_python, 1.8);
    println!("{:<36}{:>9.2}", "Python: referee / floor", ours_python / python_floor);
    Ok(())
}

pub fn with_a_crowd(harness: &Harness) -> Result<()> {
    let bot = command_line(&python_bot(harness));
    let games_a_second = |bots: usize, rounds| {
        let (run, cost) = harness.play(&vec![bot.as_str(); bots], rounds, &[])?;
        Ok(sum_over_games(&run, |_| Ok(1.0))? / cost.seconds)
    };
    let [two, thirty] = medians(
        "games/s",
        5,
        [
            ("2 Python bots", &|| games_a_second(2, 8700)),
            ("30 Python bots", &|| games_a_second(30, 20)),
        ],
    )?;
    at_least("30 bots / 2 bots", thirty / two, 0.5);
    Ok(())
}

fn python_bot(harness: &Harness) -> [String; 2] {
    [harness.python.clone(), format!("{HERE}/../bots/starter.py")]
}

/// Returns the moves a second of `LocalArena` when `bot` plays itself. `LocalArena` plays two games
/// at once and reports the final discs, from which the moves are counted.
fn peer(bot: &[String], games: usize) -> Result<f64> {
    let (began, mut arena) = (Instant::now(), LocalArena::new(bot.to_vec(), bot.to_vec(), false));
    arena.play_n(games).map_err(|error| anyhow!("the peer failed: {error:?}"))?;
    let (first, second) = arena.get_pieces();
    Ok((first + second - 4 * games) as f64 / began.elapsed().as_secs_f64())
}
