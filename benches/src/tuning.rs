//! Measures how well `referee tune` works. A bot that searches two moves ahead is tuned from poor
//! weights, and then plays against good reference weights.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::harness::{Harness, at_least, command_line, native_bot, sum_over_games};

/// Each weight's name, start, minimum, maximum and reference value.
const WEIGHTS: [(&str, i32, i32, i32, i32); 5] = [
    ("corner", 10, 0, 200, 80),
    ("mobility", 1, 0, 30, 6),
    ("x_square", 0, 0, 100, 30),
    ("frontier", 0, 0, 30, 4),
    ("disc", 10, -20, 20, 0),
];
/// The number of rounds of tuning. Together with the final match, they make 20,000 games.
const TUNING_ROUNDS: &str = "9500";
const MATCH_ROUNDS: &str = "500";
const ROUNDS_AGAINST_THE_REFERENCE: u64 = 2000;

pub fn against_reference_weights(harness: &Harness) -> Result<()> {
    let searcher = |weights: [String; 5]| -> Result<String> {
        Ok(command_line(&native_bot(&format!("searcher {}", weights.join(" ")))?))
    };
    let score = |weights: [String; 5]| -> Result<f64> {
        let reference = searcher(WEIGHTS.map(|weight| weight.4.to_string()))?;
        let bots = [format!("tried={}", searcher(weights)?), format!("reference={reference}")];
        let (run, _) =
            harness.play(&[&bots[0], &bots[1]], ROUNDS_AGAINST_THE_REFERENCE, &["--seed", "99"])?;
        let points = sum_over_games(&run, |game| {
            Ok(if game["result"] == "draw" { 0.5 } else { f64::from(game["winner"] == "tried") })
        })?;
        Ok(50.0 * points / ROUNDS_AGAINST_THE_REFERENCE as f64)
    };
    println!(
        "{:<36}{:>9.2} %",
        "starting weights",
        score(WEIGHTS.map(|weight| weight.1.to_string()))?
    );

    let template = searcher(WEIGHTS.map(|weight| format!("{{{}}}", weight.0)))?;
    let flags =
        WEIGHTS.map(|(name, start, min, max, _)| format!("--param={name}={start},{min},{max}"));
    for seed in ["1", "2", "3"] {
        let out = harness.new_folder();
        let lengths = ["--rounds", TUNING_ROUNDS, "--match-rounds", MATCH_ROUNDS];
        let run = ["tune", &template, "--seed", seed, "--out", &out];
        harness.time(&[&run[..], &lengths, &flags.each_ref().map(String::as_str)].concat())?;
        let tuned: serde_json::Value =
            serde_json::from_slice(&std::fs::read(format!("{out}/tuned.json"))?)?;
        let weights = WEIGHTS.map(|weight| tuned[weight.0].to_string());
        at_least(&format!("% after tuning to {}", weights.join(" ")), score(weights)?, 50.0);
    }
    Ok(())
}

/// Runs the bot that is tuned, which is an alpha-beta search two moves deep. `weights` must be in
/// the order of [`WEIGHTS`].
pub fn serve(weights: &[&str]) -> Result<()> {
    let weights: Vec<i32> =
        weights.iter().map(|weight| weight.parse()).collect::<Result<_, _>>()?;
    let mut output = io::stdout().lock();
    for line in io::stdin().lines() {
        let line = line?;
        let after = |key: &str| Some(line.split_once(key)?.1);
        let player =
            after("\"player\":").and_then(|rest| rest.chars().next()).context("no player")?;
        let squares = after("\"board\":").context("no board")?.chars().filter(char::is_ascii_digit);
        let mut discs = [0, 0];
        for (square, disc) in (0..64).zip(squares).filter(|&(_, disc)| disc != '0') {
            discs[usize::from(disc != player)] |= 1 << square;
        }
        let (_, best) = search(discs, 2, -i32::MAX, i32::MAX, &weights);
        let square = best.trailing_zeros() as u8;
        let reply =
            format!("{{\"move\":\"{}{}\"}}\n", char::from(b'a' + square % 8), square / 8 + 1);
        output.write_all(reply.as_bytes())?;
    }
    Ok(())
}

/// Searches to `depth` by alpha-beta. Returns the value for the side to move, whose discs are
/// `own`, and that side's best move as a bitboard.
fn search(
    [own, other]: [u64; 2],
    depth: u32,
    mut alpha: i32,
    beta: i32,
    weights: &[i32],
) -> (i32, u64) {
    if depth == 0 {
        return (merit(own, other, weights) - merit(other, own, weights), 0);
    }
    let mut moves = legal_moves(own, other);
    if moves == 0 && legal_moves(other, own) == 0 {
        return (10_000 * (own.count_ones() as i32 - other.count_ones() as i32), 0);
    } else if moves == 0 {
        return (-search([other, own], depth - 1, -beta, -alpha, weights).0, 0);
    }
    let mut best = 0;
    while moves != 0 && alpha < beta {
        let square = moves & moves.wrapping_neg();
        moves ^= square;
        let flipped = flips(square, own, other);
        let next = [other ^ flipped, own | flipped | square];
        let value = -search(next, depth - 1, -beta, -alpha, weights).0;
        if value > alpha {
            alpha = value;
            best = square;
        }
    }
    (alpha, best)
}

/// Returns the weighted sum of the features in [`WEIGHTS`], for the side whose discs are `own`.
fn merit(own: u64, other: u64, weights: &[i32]) -> i32 {
    const CORNERS: u64 = 0x8100_0000_0000_0081;
    const X_SQUARES: u64 = 0x0042_0000_0000_4200;
    let around = |squares: u64| (0..8).fold(0, |all, direction| all | step(squares, direction));
    let empty = !(own | other);
    let counted = [
        (1, own & CORNERS),
        (1, legal_moves(own, other)),
        (-1, own & X_SQUARES & around(empty & CORNERS)),
        (-1, own & around(empty)),
        (1, own),
    ];
    let terms = counted.iter().zip(weights);
    terms.map(|((sign, squares), weight)| sign * weight * squares.count_ones() as i32).sum()
}

/// Moves each square of the bitboard `squares` one step in `direction`, from 0 to 7. Squares that
/// leave the board are dropped.
fn step(squares: u64, direction: usize) -> u64 {
    const NOT_A: u64 = 0xfefe_fefe_fefe_fefe;
    const NOT_H: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let (shift, onward, back) =
        [(1, NOT_A, NOT_H), (7, NOT_H, NOT_A), (8, !0, !0), (9, NOT_A, NOT_H)][direction / 2];
    if direction.is_multiple_of(2) { squares << shift & onward } else { squares >> shift & back }
}

/// Returns the unbroken runs of `other` discs that begin next to a square of `from`, in one
/// direction.
fn lines(from: u64, other: u64, direction: usize) -> u64 {
    (0..6).fold(0, |line, _| step(from | line, direction) & other)
}

fn legal_moves(own: u64, other: u64) -> u64 {
    let ends = (0..8).map(|direction| step(lines(own, other, direction), direction));
    ends.fold(0, |all, end| all | end) & !(own | other)
}

fn flips(square: u64, own: u64, other: u64) -> u64 {
    let enclosed = |direction| {
        let line = lines(square, other, direction);
        if step(line, direction) & own == 0 { 0 } else { line }
    };
    (0..8).map(enclosed).fold(0, |all, line| all | line)
}
