//! An empty folder to run the referee in, with the fixture bots at hand.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

pub const REFEREE: &str = env!("CARGO_BIN_EXE_referee");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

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
        static BUILT: OnceLock<[PathBuf; 2]> = OnceLock::new();
        let (lab, names) = (Lab::new(), ["misfit", "foreigner"]);
        for (name, built) in names.iter().zip(BUILT.get_or_init(|| names.map(build_fixture))) {
            std::os::unix::fs::symlink(built, lab.path(name)).unwrap();
        }
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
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
        let path = format!(
            "{}:{}",
            Path::new(REFEREE).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        command
            .current_dir(self.folder.path())
            .env("XDG_CACHE_HOME", self.cache.path())
            .env("PATH", path);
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
        Running(Some(self.command(arguments).spawn().unwrap()))
    }

    /// Waits until a `misfit gate` is holding its game up, and gives its process id.
    pub fn await_gate(&self) -> i32 {
        wait_until("a bot waits at the gate", || !self.lines("waiting").is_empty());
        self.lines("waiting")[0].parse().unwrap()
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// A run's games in order, without their times.
    pub fn games(&self, run: &str) -> Vec<Row> {
        let mut games = without_times(self.table(&format!("{run}/games.csv")));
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

/// The fixtures are no targets of the package, so that installing it installs only the referee.
fn build_fixture(name: &str) -> PathBuf {
    let (source, built) = (
        Path::new(PROJECT).join(format!("tests/fixtures/{name}.rs")),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(name),
    );
    let modified = |file: &Path| file.metadata().and_then(|about| about.modified()).ok();
    if modified(&built) < modified(&source) {
        let draft = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let flags = ["--edition=2024", "-O", "-Cstrip=symbols", "--out-dir"];
        Outcome::of(Command::new("rustc").args(flags).arg(draft.path()).arg(source)).exits(0);
        fs::rename(draft.path().join(name), &built).unwrap();
    }
    built
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Outcome {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { code: output.status.code(), stdout, stderr }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Outcome {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Outcome {
        expect_in(&self.stdout, text);
        self
    }

    #[track_caller]
    pub fn notes(self, text: &str) -> Outcome {
        expect_in(&self.stderr, text);
        self
    }

    #[track_caller]
    pub fn refuses(self, reason: &str) -> Outcome {
        self.exits(2).notes(reason)
    }
}

#[track_caller]
pub fn expect_in(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// A process in the background. It is killed if the test fails first.
pub struct Running(pub Option<Child>);

impl Running {
    pub fn id(&self) -> i32 {
        self.0.as_ref().unwrap().id() as i32
    }

    pub fn finish(mut self) -> Outcome {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    pub fn stop_with(self, how: Signal) -> Outcome {
        signal(self.id(), how);
        self.finish()
    }

    /// Reads stdout up to the first line that holds `marker`, and gives what follows the marker.
    pub fn read_past(&mut self, marker: &str) -> String {
        let lines = std::io::BufRead::lines(std::io::BufReader::new(
            self.0.as_mut().unwrap().stdout.as_mut().unwrap(),
        ));
        lines
            .map(Result::unwrap)
            .find_map(|line| Some(line.split_once(marker)?.1.to_owned()))
            .expect(marker)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

pub fn signal(pid: i32, signal: Signal) {
    kill_process(Pid::from_raw(pid).unwrap(), signal).unwrap();
}

/// A zombie is dead: nobody may be left to reap it.
pub fn is_alive(pid: &str) -> bool {
    let is_zombie =
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    !is_zombie && test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()
}

#[track_caller]
pub fn wait_until(event: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting until {event}");
        std::thread::sleep(Duration::from_millis(1));
    }
}
