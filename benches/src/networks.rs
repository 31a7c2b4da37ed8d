//! Measures the referee with a bot that is a small PyTorch network: in batches, in a tuning and in
//! a league. `python3` must have PyTorch installed.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::harness::{HERE, Harness, at_least, at_most, medians};
use crate::release::LAST_RELEASE;

const FORM: [&str; 4] = ["--size", "6", "--form", "numpy 0,1,-1 scores"];
/// The source of a Python function that returns the network's best legal move. The last release
/// does not accept a list of scores as an answer, so both versions of the referee call this
/// function when they are compared.
const PICK: &str = "
import numpy
import network
def pick(board, legal_moves: list[str], weights, corner=0):
    scores = network.one(numpy.array(board), weights, corner).tolist()
    return max(legal_moves, key=lambda it: scores[6 * int(it[1]) + ord(it[0]) - 103])
";

fn python(harness: &Harness, arguments: &[&str]) -> Result<String> {
    let output = Command::new(&harness.python)
        .arg(format!("{HERE}/bots/network.py"))
        .args(arguments)
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Creates a folder with the network's code and `checkpoints` files of saved weights, and returns
/// the folder's path.
fn project(harness: &Harness, checkpoints: usize) -> Result<String> {
    let folder = harness.new_folder();
    std::fs::create_dir_all(format!("{folder}/saved"))?;
    std::fs::copy(format!("{HERE}/bots/network.py"), format!("{folder}/network.py"))?;
    std::fs::write(format!("{folder}/pick.py"), PICK)?;
    python(harness, &["save", &format!("{folder}/saved"), &checkpoints.to_string()])?;
    Ok(folder)
}

/// Measures the network's games a second on one core: without batches, with batches, and in a
/// Python script that needs no referee. Start-up is timed for the referee, but not for the script.
pub fn batches(harness: &Harness) -> Result<()> {
    let folder = project(harness, 1)?;
    let weights = format!("{folder}/saved/step_00.pt");
    let referee = |function: &str, rounds: u64| {
        let bot = format!("{folder}/network.py:{function} weights={weights}");
        let cost = harness.play(&[&bot, "random"], rounds, &[&FORM[..], &["-j", "1"]].concat())?.1;
        Ok(2.0 * rounds as f64 / cost.seconds)
    };
    let alone = || Ok(python(harness, &["alone", &weights, "20000", "256"])?.trim().parse()?);
    let [single, batched, in_process] = medians(
        "games/s",
        3,
        [
            ("one board a call", &|| referee("one", 2000)),
            ("boards in batches", &|| referee("many", 15_000)),
            ("the same inside one Python", &alone),
        ],
    )?;
    at_least("batched / unbatched", batched / single, 5.0);
    at_least("batched / inside one Python", batched / in_process, 0.5);
    Ok(())
}

/// Measures the CPU time of a tuning and a league, which start the network many times, and compares
/// it with the last release's.
pub fn starts(harness: &Harness) -> Result<()> {
    let last = harness.at_commit(LAST_RELEASE)?;
    let folder = project(harness, 8)?;
    let tuning = |harness: &Harness| {
        let bot = format!("{folder}/pick.py:pick weights={folder}/saved/step_00.pt corner={{c}}");
        let terms = ["--param", "c=0.0,-1,1", "--rounds", "18", "--size", "6", "--seed", "1"];
        Ok(harness
            .time(&[&["tune", &bot, "--out", &harness.new_folder()], &terms[..]].concat())?
            .cpu_seconds)
    };
    let one_more = |harness: &Harness| {
        let (league, bot) =
            (harness.new_folder(), format!("net={folder}/pick.py:pick weights={{}}"));
        let call = |last: char| {
            let each = format!("{folder}/saved/step_0[0-{last}].pt");
            harness.time(&[
                "league", &league, &bot, "random", "--each", &each, "--size", "6", "--seed", "1",
            ])
        };
        call('6')?;
        Ok(call('7')?.cpu_seconds)
    };
    let [tuned_then, tuned_now, added_then, added_now] = medians(
        "CPU s",
        1,
        [
            ("a tuning, 1.2.0", &|| tuning(&last)),
            ("a tuning, now", &|| tuning(harness)),
            ("an eighth checkpoint, 1.2.0", &|| one_more(&last)),
            ("an eighth checkpoint, now", &|| one_more(harness)),
        ],
    )?;
    at_most("a tuning / 1.2.0", tuned_now / tuned_then, 0.2);
    at_most("an eighth checkpoint / 1.2.0", added_now / added_then, 0.25);
    Ok(())
}

/// Measures the peak memory of a league of 60 checkpoints. A page that processes share is counted
/// once.
pub fn memory(harness: &Harness) -> Result<()> {
    let folder = project(harness, 60)?;
    let (bot, each) =
        (format!("net={folder}/network.py:one weights={{}}"), format!("{folder}/saved/*"));
    let league = ["league", &harness.new_folder(), &bot, "--each", &each, "--within", "100"];
    let mut referee = harness.command(&[&league[..], &FORM].concat()).spawn()?;
    let mut most = 0.0_f64;
    while referee.try_wait()?.is_none() {
        most = most.max(kibibytes_under(&referee.id().to_string()));
        std::thread::sleep(Duration::from_millis(500));
    }
    ensure!(referee.wait()?.success(), "the league failed");
    at_most("60 checkpoints, GB", most * 1024.0 / 1e9, 2.0);
    Ok(())
}

/// Returns the total proportional set size (PSS) of a process and its descendants, in KiB. A
/// process that exits during the measurement counts as 0.
fn kibibytes_under(pid: &str) -> f64 {
    let read = |file| std::fs::read_to_string(file).unwrap_or_default();
    let figures = read(format!("/proc/{pid}/smaps_rollup").into());
    let own =
        figures.split("Pss:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse().ok());
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children = String::from_iter(threads.map(|thread| read(thread.path().join("children"))));
    own.unwrap_or(0.0) + children.split_whitespace().map(kibibytes_under).sum::<f64>()
}
