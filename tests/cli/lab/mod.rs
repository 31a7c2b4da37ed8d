//! An empty folder to run the referee in, with the fixture bots at hand.

mod outcome;
mod running;

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

pub use os::{Signal, is_alive, is_root, signal};
pub use outcome::{Outcome, expect_in};
pub use running::{Running, wait_until};

pub const REFEREE: &str = env!("CARGO_BIN_EXE_referee");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

const FIXTURES: [&str; 2] = ["misfit", "foreigner"];

pub type Row = BTreeMap<String, String>;

pub struct Lab {
    folder: tempfile::TempDir,
    cache: tempfile::TempDir,
}

impl Lab {
    pub fn new() -> Lab {
        Lab { folder: tempfile::tempdir().unwrap(), cache: tempfile::tempdir().unwrap() }
    }

    /// A lab with `./misfit` and `./foreigner` in it.
    pub fn with_fixtures() -> Lab {
        let lab = Lab::new();
        for name in FIXTURES {
            lab.link(fixture(name), &format!("{name}{EXE_SUFFIX}"));
        }
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.folder.path()).unwrap().join(name)
    }

    /// Makes `name` a symbolic link; on Windows, where links need a right, a copy of a file.
    pub fn link(&self, target: impl AsRef<Path>, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        os::link(target.as_ref(), &self.path(name));
    }

    #[cfg(unix)]
    pub fn make_executable(&self, name: &str) {
        os::make_executable(&self.path(name));
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies a file of the project's `bots` folder.
    pub fn copy_bot(&self, sample: &str, name: &str) {
        self.write(name, fs::read(Path::new(PROJECT).join("bots").join(sample)).unwrap());
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// None if the file is not there yet.
    pub fn lines(&self, name: &str) -> Vec<String> {
        fs::read_to_string(self.path(name)).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// Every file under `name`, with its contents.
    pub fn snapshot(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = walkdir::WalkDir::new(self.path(name))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let usual = std::env::var_os("PATH").unwrap();
        let referee = Path::new(REFEREE).parent().unwrap().to_owned();
        let path = [referee].into_iter().chain(std::env::split_paths(&usual));
        command
            .current_dir(self.folder.path())
            // A terminal has it and a build server may not, so no test may lean on it.
            .env_remove("SHELL")
            // Users' Pythons write bytecode beside their modules, which the referee has to allow for.
            .env_remove("PYTHONDONTWRITEBYTECODE")
            .env("XDG_CACHE_HOME", self.cache.path())
            .env("LOCALAPPDATA", self.cache.path())
            .env("PATH", std::env::join_paths(path).unwrap());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(REFEREE);
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Outcome {
        self.run(arguments).exits(0)
    }

    /// Makes `out` a run with no games and a seed for each game, as releases up to 1.1.0 began them.
    pub fn begin_under_the_old_seeds(&self, arguments: &str, out: &str) {
        self.run(&format!("{arguments} --rounds 1 --out {out}"));
        let [settings, games] = ["run.json", "games.csv"].map(|file| format!("{out}/{file}"));
        self.write(&settings, self.read(&settings).replace("seeds\": true", "seeds\": false"));
        self.write(&games, self.lines(&games).remove(0) + "\n");
    }

    pub fn run_typing(&self, arguments: &str, input: &str) -> Outcome {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs a shell script, with `referee` on its PATH.
    pub fn shell(&self, script: &str) -> Outcome {
        Outcome::of(self.program("/bin/sh").args(["-c", script]))
    }

    pub fn start(&self, arguments: &str) -> Running {
        let mut command = self.command(arguments);
        os::prepare_for_signals(&mut command);
        Running(Some(command.spawn().unwrap()))
    }

    /// Waits until a `misfit gate` is holding its game up, and gives its process id.
    pub fn await_gate(&self) -> i32 {
        wait_until("a bot waits at the gate", || !self.lines("waiting").is_empty());
        self.lines("waiting")[0].parse().unwrap()
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// A run's games in order, without their times and stamps.
    pub fn games(&self, run: &str) -> Vec<Row> {
        let mut games = without_times(self.table(&format!("{run}/games.csv")));
        // It stamps the run, and differs when the bots' files do.
        games.iter_mut().for_each(|game| _ = game.remove("run"));
        games.sort_by_key(|game| game["game"].parse::<u64>().unwrap());
        games
    }

    pub fn endings(&self, run: &str) -> Vec<String> {
        column(&self.games(run), "ending")
    }

    /// A run's standings and pairings, without their times.
    pub fn tables(&self, run: &str) -> [Vec<Row>; 2] {
        ["standings", "pairings"]
            .map(|name| without_times(self.table(&format!("{run}/{name}.csv"))))
    }

    /// The bots' names, in the roster's order.
    pub fn names(&self, run: &str) -> Vec<String> {
        let manifest: serde_json::Value =
            serde_json::from_str(&self.read(&format!("{run}/run.json"))).unwrap();
        manifest["bots"]
            .as_array()
            .unwrap()
            .iter()
            .map(|bot| bot["name"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn expect_no_forfeit(&self, run: &str, games: usize) {
        let played = self.games(run);
        assert_eq!(played.iter().find(|game| game["ending"] != "finished"), None);
        assert_eq!(played.len(), games);
    }
}

fn without_times(mut rows: Vec<Row>) -> Vec<Row> {
    rows.iter_mut().for_each(|row| row.retain(|name, _| !name.split('_').any(|word| word == "ms")));
    rows
}

/// The first fenced block on a page of the manual that is in `language` and begins with `start`.
pub fn code_block(page: &str, language: &str, start: &str) -> String {
    let text = fs::read_to_string(Path::new(PROJECT).join(page)).unwrap();
    let mut blocks = text.split("```").filter_map(|block| block.strip_prefix(language));
    blocks.find(|block| block.trim_start().starts_with(start)).expect(start).trim_start().to_owned()
}

pub fn column(rows: &[Row], name: &str) -> Vec<String> {
    rows.iter().map(|row| row[name].clone()).collect()
}

pub fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap_or_else(|_| panic!("{name} is no number in {row:?}"))
}

fn fixture(name: &str) -> &'static Path {
    static BUILT: OnceLock<BTreeMap<&str, PathBuf>> = OnceLock::new();
    &BUILT.get_or_init(|| FIXTURES.map(|name| (name, build_fixture(name))).into())[name]
}

/// The fixtures are no targets of the package, so that installing it installs only the referee.
/// Wine has no compiler, so `.ci/cross.sh` builds them beforehand.
fn build_fixture(name: &str) -> PathBuf {
    let program = format!("{name}{EXE_SUFFIX}");
    let source = Path::new(PROJECT).join(format!("tests/fixtures/{name}.rs"));
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&program);
    let modified = |file: &Path| file.metadata().and_then(|about| about.modified()).ok();
    let sources = walkdir::WalkDir::new(source.parent().unwrap()).into_iter().flatten();
    if modified(&built) < sources.filter_map(|file| modified(file.path())).max() {
        let draft = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let flags = ["--edition=2024", "-O", "-Cstrip=symbols", "--out-dir"];
        Outcome::of(Command::new("rustc").args(flags).arg(draft.path()).arg(source)).exits(0);
        fs::rename(draft.path().join(program), &built).unwrap();
    }
    built
}
