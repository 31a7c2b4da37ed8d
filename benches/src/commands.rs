//! Times the referee's commands at a usual size and at ten times that size, from the shell and from
//! Python.

use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};
use rust_reversi_core::board::Board;

use crate::harness::{HERE, Harness, at_most, medians};
use crate::inputs::fill_placeholders;

/// The command lines to time, each with its usual size. `{n}` stands for the size, and the other
/// placeholders for the inputs of that size that `inputs.rs` creates.
const COMMANDS: [(u64, &str); 22] = [
    (1000, "random greedy --rounds {n} --out {out}"),
    (100, "random greedy minimax:1 level:1 --swiss 3 --rounds {n} --out {out}"),
    (100, "random greedy minimax:1 level:1 --knockout --rounds {n} --out {out}"),
    (100, "rate greedy --within 1 --rounds {n} --out {out}"),
    (100, "rate random --size 4 --within 1 --rounds {n} --out {out}"),
    (100, "league {out} random greedy minimax:1 --within 1 --rounds {n}"),
    (100, "grade greedy --goal random,0.5,1 --no-sandbox --rounds {n} --out {out}"),
    (1000, "resume {run}"),
    (1000, "report {run}"),
    (1000, "replay {run} 1"),
    (1000, "export {run} --format positions"),
    (1000, "merge --out {out} {run}"),
    (100, "analyze {run}"),
    (100, "solve --positions {run} --empties 10"),
    (100, "bench greedy --positions {run} --count {n} --empties 14 --out {out}"),
    (100, "check greedy"),
    (1000, "{batched} greedy --rounds {n} --out {out}"),
    (30, "{notebook} greedy --rounds 10 --out {out}"),
    (
        20,
        "grade {notebooks} --function f --definitions-only --goal random,0,1 --rounds 5 --out {out}",
    ),
    (20, "{marks} --knockout --rounds 1 --out {out}"),
    (500, "league {out} {project} random --rounds 1"),
    (500, "{revision} random --rounds 1 --out {out}"),
];

/// The calls of the Python package to time, with the same placeholders as in `COMMANDS`.
const CALLS: [(u64, &str); 12] = [
    (1000, "play('random', 'greedy', rounds={n}, out={out})"),
    (100, "rate('greedy', within=1, rounds={n}, out={out})"),
    (100, "league({out}, 'random', 'greedy', 'minimax:1', within=1, rounds={n})"),
    (20, "tune({function} + ' shift={shift}', param={'shift': (2, 0, 20)}, rounds={n}, out={out})"),
    (1000, "resume({run})"),
    (1000, "load({run}).games"),
    (1000, "play({batched}, 'greedy', rounds={n}, out={out})"),
    (30, "play({notebook}, 'greedy', rounds=10, out={out})"),
    (20, "play({marks}, knockout=True, rounds=1, out={out})"),
    (500, "league({out}, {project}, 'random', rounds=1)"),
    (500, "play({revision}, 'random', rounds=1, out={out})"),
    (10, "play(network(megabytes={n}), 'greedy', rounds=10, out={out})"),
];

/// The Python code that runs before each of `CALLS`. `network` returns a callable bot that holds
/// weights of the given size.
const PYTHON_SETUP: &str = "import os, othello_referee as referee
def network(megabytes):
    weights = os.urandom(megabytes * 1_000_000)
    def choose(legal_moves: list[str]):
        return legal_moves[weights[0] % len(legal_moves)]
    return choose
";

pub fn small_and_large(harness: &Harness) -> Result<()> {
    at_two_sizes(harness, &COMMANDS, str::to_owned, |line| {
        Ok(harness.time(&Vec::from_iter(line.split(' ')))?.seconds)
    })?;
    many_parameters(harness)?;
    many_openings(harness)?;
    from_python(harness)
}

/// Fills in the placeholders of each job, and prints how long the job takes at its usual size and
/// at ten times that size. `quote` formats a folder's path for the job's text.
fn at_two_sizes(
    harness: &Harness,
    jobs: &[(u64, &str)],
    quote: fn(&str) -> String,
    time: impl Fn(&str) -> Result<f64>,
) -> Result<()> {
    for &(usual, job) in jobs {
        let seconds = |size: u64| time(&fill_placeholders(harness, job, size, quote)?);
        println!("{:>6.2} s {:>6.2} s  {job}, n = {usual}", seconds(usual)?, seconds(10 * usual)?);
    }
    Ok(())
}

fn many_parameters(harness: &Harness) -> Result<()> {
    let seconds = |count: usize| {
        let file = harness.new_folder();
        fs::write(
            &file,
            String::from_iter((0..count).map(|place| format!("p{place},10,0,200\n"))),
        )?;
        let values = String::from_iter((0..count).map(|place| format!(" {{p{place}}}")));
        let bot =
            format!("sh -c 'exec \"{}\" builtin greedy'{values}", harness.program().display());
        Ok(harness
            .time(&[
                "tune",
                &bot,
                "--params",
                &file,
                "--seed",
                "1",
                "--out",
                &harness.new_folder(),
            ])?
            .seconds)
    };
    let [few, many] = medians(
        "s",
        3,
        [("tune, 100 parameters", &|| seconds(100)), ("tune, 1,000", &|| seconds(1000))],
    )?;
    at_most("1,000 / 100", many / few, 10.0);
    Ok(())
}

/// Times `referee report` on a run that has a file of about 900,000 random openings.
fn many_openings(harness: &Harness) -> Result<()> {
    let mut rng = 1_u64;
    let mut opening = || {
        let mut board = Board::new();
        let mut line = String::new();
        for _ in 0..14 {
            rng = rng.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let moves = Vec::from_iter(board.get_legal_moves_vec().iter().copied());
            let square = *moves.get((rng >> 33) as usize % moves.len().max(1))?;
            board.do_move(square).ok()?;
            line += &format!("{}{}", char::from(b'a' + square as u8 % 8), square / 8 + 1);
        }
        (!board.is_game_over()).then_some(line + "\n")
    };
    let book = harness.new_folder();
    fs::write(&book, String::from_iter((0..900_000).filter_map(|_| opening())))?;
    let run = harness.play(&["random", "greedy"], 1, &["--openings", &book, "--seed", "1"])?.0;
    at_most("report, 900,000 openings, s", harness.time(&["report", &run])?.seconds, 0.5);
    Ok(())
}

fn from_python(harness: &Harness) -> Result<()> {
    // The Python package finds the referee's executable in the `RECORD` file that an installer
    // writes, so such a file is written here.
    let site = harness.new_folder();
    let record = format!("{site}/othello_referee-0.dist-info");
    fs::create_dir_all(&record)?;
    fs::write(format!("{record}/METADATA"), "Name: othello-referee\n")?;
    fs::write(format!("{record}/RECORD"), format!("{},,\n", harness.program().display()))?;
    let call = |code: &str| {
        let mut python = std::process::Command::new(&harness.python);
        python.args(["-B", "-c", &format!("{PYTHON_SETUP}{code}")]);
        python.env("PYTHONPATH", format!("{HERE}/../python:{site}"));
        let began = Instant::now();
        ensure!(python.output()?.status.success(), "{code} failed");
        Ok(began.elapsed().as_secs_f64())
    };
    at_two_sizes(
        harness,
        &CALLS,
        |path| format!("{path:?}"),
        |line| call(&format!("referee.{line}")),
    )?;
    let play = || {
        call(&format!(
            "referee.play('random', 'greedy', rounds=100, out={:?})",
            harness.new_folder()
        ))
    };
    let [shell, python] = medians(
        "s",
        5,
        [
            ("100 rounds, from the shell", &|| {
                Ok(harness.play(&["random", "greedy"], 100, &[])?.1.seconds)
            }),
            ("from a new Python", &play),
        ],
    )?;
    at_most("seconds that Python adds", python - shell, 0.5);
    Ok(())
}
