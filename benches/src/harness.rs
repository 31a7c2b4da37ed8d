//! Builds and runs the referee, and summarizes repeated measurements.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

pub const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// A release build of the referee to measure, with a temporary folder for its runs.
pub struct Harness {
    referee: PathBuf,
    scratch: tempfile::TempDir,
    folders: Cell<u32>,
    /// The path of the real Python interpreter. The `python3` command may be a version manager's
    /// wrapper, whose start-up would be timed too.
    pub python: String,
}

/// The wall-clock time, CPU time and peak memory of one `referee` command.
pub struct Cost {
    pub seconds: f64,
    /// The CPU time of the referee and all its bots.
    pub cpu_seconds: f64,
    pub peak_bytes: f64,
}

impl Harness {
    pub fn new() -> Result<Harness> {
        let (project, target) = (Path::new(HERE).join(".."), Path::new(HERE).join("../target"));
        let mut build = Command::new(env!("CARGO"));
        build
            .args(["build", "--release", "--quiet", "--target-dir"])
            .arg(&target)
            .current_dir(project);
        ensure!(build.status()?.success(), "the referee does not build");
        let python = Command::new("python3")
            .args(["-c", "import sys; print(sys.executable, end='')"])
            .output();
        Ok(Harness {
            referee: target.join("release/referee"),
            scratch: tempfile::tempdir()?,
            folders: Cell::new(0),
            python: String::from_utf8(python.context("the benchmarks need python3")?.stdout)?,
        })
    }

    /// Returns a harness for the referee as it was at the git commit `commit`. That version is
    /// built under `target/`, unless it is there already.
    pub fn at_commit(&self, commit: &str) -> Result<Harness> {
        let project = Path::new(HERE).join("..");
        let source = project.join("target").join(commit);
        let referee = source.join("target/release/referee");
        if !referee.exists() {
            let script = r#"mkdir -p "$1" && git archive "$2" | tar -x -C "$1" && cd "$1" &&
                "$3" build --release --quiet --locked --target-dir target"#;
            let mut build = Command::new("sh");
            build.args(["-c", script, "sh"]).arg(&source).args([commit, env!("CARGO")]);
            ensure!(build.current_dir(project).status()?.success(), "{commit} does not build");
        }
        let scratch = tempfile::tempdir()?;
        Ok(Harness { referee, scratch, folders: Cell::new(0), python: self.python.clone() })
    }

    pub fn program(&self) -> &Path {
        &self.referee
    }

    pub fn binary_bytes(&self) -> Result<u64> {
        Ok(self.referee.metadata()?.len())
    }

    /// Returns an unused path inside the temporary folder. Nothing is created at the path.
    pub fn new_folder(&self) -> String {
        self.scratch
            .path()
            .join(self.folders.replace(self.folders.get() + 1).to_string())
            .display()
            .to_string()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.referee);
        command
            .args(arguments)
            .current_dir(self.scratch.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    /// Runs the referee with `arguments`, and returns the time and memory that it used. Fails
    /// unless the referee exits with status 0.
    pub fn time(&self, arguments: &[&str]) -> Result<Cost> {
        let began = Instant::now();
        let pid = self.command(arguments).spawn()?.id() as i32;
        // SAFETY: all zeroes is a valid `rusage`, and both pointers outlive the call.
        let (status, usage) = unsafe {
            let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
            libc::wait4(pid, &mut status, 0, &mut usage);
            (status, usage)
        };
        ensure!(status == 0, "referee {} failed", arguments.join(" "));
        Ok(Cost {
            seconds: began.elapsed().as_secs_f64(),
            cpu_seconds: [usage.ru_utime, usage.ru_stime]
                .iter()
                .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
                .sum(),
            peak_bytes: usage.ru_maxrss as f64 * 1024.0,
        })
    }

    /// Plays a tournament of `bots` with the extra options `flags`, and returns the run's folder
    /// and the time and memory that the run used.
    pub fn play(&self, bots: &[&str], rounds: u64, flags: &[&str]) -> Result<(String, Cost)> {
        let (out, rounds) = (self.new_folder(), rounds.to_string());
        let cost = self.time(&[bots, &["--rounds", &rounds, "--out", &out], flags].concat())?;
        Ok((out, cost))
    }
}

/// Returns the command line that starts this benchmark program as the bot `mode` (see `bots.rs`).
pub fn native_bot(mode: &str) -> Result<Vec<String>> {
    Ok([std::env::current_exe()?.display().to_string(), "bot".into()]
        .into_iter()
        .chain(mode.split(' ').map(str::to_owned))
        .collect())
}

pub fn command_line(words: &[String]) -> String {
    words.iter().map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" ")
}

/// Returns the sum of `value` over the rows of a run's `games.csv`. Fails if a game was not played
/// to the end.
pub fn sum_over_games(
    run: &str,
    value: impl Fn(&HashMap<String, String>) -> Result<f64>,
) -> Result<f64> {
    let games = csv::Reader::from_path(format!("{run}/games.csv"))?
        .into_deserialize::<HashMap<String, String>>();
    games
        .map(|game| {
            let game = game?;
            ensure!(
                game["ending"] == "finished",
                "a game ended {}: {}",
                game["ending"],
                game["detail"]
            );
            value(&game)
        })
        .sum()
}

pub type Trial<'a> = &'a dyn Fn() -> Result<f64>;

/// Takes each measurement in `trials` `repeats` times, and prints and returns the median of each.
/// The measurements take turns, so that a busy period on the machine affects them all alike.
pub fn medians<const N: usize>(
    unit: &str,
    repeats: usize,
    trials: [(&str, Trial); N],
) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..repeats {
        for ((_, trial), samples) in trials.iter().zip(&mut samples) {
            samples.push(trial()?);
        }
    }
    for ((name, _), samples) in trials.iter().zip(&mut samples) {
        samples.sort_by(f64::total_cmp);
        let places = if samples[0] < 100.0 { 2 } else { 0 };
        let [least, median, most] =
            [0, repeats / 2, repeats - 1].map(|place| format!("{:.places$}", samples[place]));
        println!("{name:<36}{median:>9} {unit}  ({least} to {most})");
    }
    Ok(samples.map(|samples| samples[repeats / 2]))
}

pub fn at_least(name: &str, value: f64, target: f64) {
    println!("{name:<36}{value:>9.2}  target at least {target}: {}", verdict(value >= target));
}

pub fn at_most(name: &str, value: f64, target: f64) {
    println!("{name:<36}{value:>9.2}  target at most {target}: {}", verdict(value <= target));
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}
