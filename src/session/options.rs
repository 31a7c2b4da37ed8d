//! Defines the options that can be given either as command-line flags or as keys of `referee.toml`.
//! Each struct of options is parsed from both.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use serde::{Deserialize, Deserializer};

use crate::base::as_text::serde_as_text;
use crate::base::error::{bad_input, path_access_error, refuse};
use crate::base::files::expand_home;
use crate::base::time_limit::{GameClockSetting, TimeControl, TimeSpan};
use crate::bots::form::BoardAndMoveFormat;
use crate::bots::function::{CourseHandoutFile, ImportOptions};
use crate::bots::{Driver, GameConditions};
use crate::othello::Size;
use crate::runner::ChangedFilesPolicy;
use crate::store::settings::ResourceLimits;

const DEFAULT_SANDBOX_MEMORY: ByteSize = ByteSize::gib(2);

/// Merges two structs of options, such as the command-line flags (`$first`) and the config file's
/// options (`$later`). Each field that is unset in `$first` is taken from `$later`, and a boolean
/// switch is on if it is on in either.
///
/// Options that are paths, or that depend on each other, need more than this. The structs'
/// `fill_unset_from` methods handle those options, and `tests/cli/config.rs` tests them.
macro_rules! fill_unset_from {
    ($first:ident from $later:ident: $($value:ident),*; $($switch:ident),*) => {
        $($first.$value = $first.$value.take().or($later.$value);)*
        $($first.$switch |= $later.$switch;)*
    };
}
pub(crate) use fill_unset_from;

/// The options that define a new run: its length, its folder, its seed and what it records.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Tournament")]
pub struct RunOptions {
    /// How many pairs of games, with colours swapped, to play for each pairing, match or grading
    /// goal [default: 100]; for league, rate and tune, the total
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub rounds: Option<u64>,
    /// An empty or new folder for the run [default: a new one in results/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The random seed for the openings and the bots, to repeat a run [default: a random one, which
    /// is printed]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<u64>,
    /// Resume the run in the --out folder if this same command began it; start it if it is not
    /// there
    #[arg(long = "continue")]
    #[serde(rename = "continue")]
    pub carry_on: bool,
    /// Write each move's time, evaluation, search depth and node count to moves.csv
    #[arg(long)]
    pub record_moves: bool,
    /// Show pseudonyms in place of names and paths, and write who is who to key.csv
    #[arg(long)]
    pub anonymize: bool,
}

/// The options that control how a run is executed, which may be changed each time it is resumed.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Running")]
pub struct ExecutionOptions {
    /// How many games to play at the same time [default: the number of CPU cores]
    #[arg(short = 'j', long, value_name = "N")]
    concurrency: Option<usize>,
    /// The most bot processes to keep running, idle ones included [default: 64, or fewer if the
    /// idle ones would take over a quarter of the memory]
    #[arg(long, value_name = "N")]
    max_processes: Option<usize>,
    /// The most positions to send in one request to a bot that accepts batches [default: 256]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// Continue the run when a bot cannot start; that bot loses its games
    #[arg(long)]
    pub keep_going: bool,
    /// Play on although a bot's files have changed
    #[arg(long)]
    pub allow_changed: bool,
    /// Stop, with exit status 5, once a bot has forfeited more than N games
    #[arg(long, value_name = "N")]
    pub max_forfeits: Option<u64>,
    /// Print the results as one JSON object, and nothing else, on stdout
    #[arg(long)]
    pub json: bool,
    /// Serve a web page that shows the run and its games live; only this machine can open it
    #[arg(long)]
    pub watch: bool,
    /// The port for the --watch page [default: any free port]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
}

/// The options that set the conditions of each game: the board, the limits, the sandbox, and how
/// Python functions are called.
#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Board and limits")]
pub struct GameOptions {
    /// The width of the board: 4, 6 or 8 [default: 8]
    #[arg(long, value_name = "N")]
    size: Option<Size>,
    /// The time limit for each move, such as 100ms [default: 1s]
    #[arg(long, value_name = "TIME", conflicts_with = "tc")]
    move_time: Option<TimeSpan>,
    /// A game clock in place of --move-time: seconds for the game + seconds added after each move,
    /// such as 10+0.1
    #[arg(long, value_name = "BASE+INC")]
    tc: Option<GameClockSetting>,
    /// How far past the time limit an answer may come before the bot loses the game [default: 50ms]
    #[arg(long, value_name = "TIME")]
    time_margin: Option<TimeSpan>,
    /// Extra time that a bot gets for loading, each time it is started [default: 10s]
    #[arg(long, value_name = "TIME")]
    startup_time: Option<TimeSpan>,
    /// The most resident memory for a bot's processes together, such as 512MiB [default: 2GiB in
    /// the sandbox]
    #[arg(long, value_name = "BYTES")]
    memory: Option<MemoryLimit>,
    /// Restart the bots for each game
    #[arg(long)]
    restart: bool,
    /// Tell engines that use the GTP protocol how much time they have
    #[arg(long)]
    send_clock: bool,
    /// Run every bot in a sandbox, away from the network, your files and the other bots (needs
    /// bubblewrap) [default: only the bots in a folder of bots]
    #[arg(long)]
    pub sandbox: bool,

    /// Run the bots in a folder or a zip without the sandbox, with full access to your files
    #[arg(long, conflicts_with_all = ["sandbox", "sandbox_read"])]
    pub no_sandbox: bool,
    /// An extra file or folder that sandboxed bots may read; can be repeated
    #[arg(long, value_name = "PATH")]
    #[serde(deserialize_with = "deserialize_one_or_more_paths")]
    sandbox_read: Vec<PathBuf>,
    /// A wrapper program to run in place of each bot's file or folder, beside its files; or the
    /// name of a built-in wrapper, tjhsst or sustech
    #[arg(long, value_name = "FILE")]
    driver: Option<PathBuf>,
    /// The Python function to call in each file or folder, such as place or MyAI.place
    #[arg(long, value_name = "NAME", conflicts_with = "driver")]
    function: Option<String>,
    /// The format in which Python functions take the board and return a move, such as "numpy 0,1,-1
    /// index" [default: found by trying formats]
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    form: Option<BoardAndMoveFormat>,
    /// When loading a function's Python file, skip its top-level calls and loops, such as those
    /// that start a game
    #[arg(long)]
    definitions_only: bool,
    /// A course's helper code, which is loaded before each function's file; .py or .ipynb
    #[arg(long, value_name = "FILE")]
    handout: Option<PathBuf>,
}

/// Resolves `path`, which was written in a config file in the folder `base`, so that it can be used
/// from the working folder. A leading `~` is expanded.
pub fn resolve_config_path(path: PathBuf, base: &Path) -> PathBuf {
    let path = expand_home(&path.to_string_lossy());
    if base == Path::new(".") { path } else { base.join(path) }
}

impl RunOptions {
    /// Fills in the options that no flag gave from `file`, the options of a config file in the
    /// folder `base`.
    pub fn fill_unset_from(&mut self, mut file: RunOptions, base: &Path) {
        file.out = file.out.map(|path| resolve_config_path(path, base));
        fill_unset_from!(self from file: rounds, out, seed; carry_on, record_moves, anonymize);
    }
}

impl ExecutionOptions {
    /// Fills in the options that no flag gave from `file`, the options of a config file.
    pub fn fill_unset_from(&mut self, file: &ExecutionOptions) {
        fill_unset_from!(self from file: concurrency, max_processes, batch, max_forfeits, port; keep_going, allow_changed, json, watch);
    }

    /// Returns what to do about changed bot files: allow them under `--allow-changed`, and
    /// otherwise follow `unless_allowed`.
    pub fn changed_files_policy(&self, unless_allowed: ChangedFilesPolicy) -> ChangedFilesPolicy {
        if self.allow_changed { ChangedFilesPolicy::Allow } else { unless_allowed }
    }

    pub fn resource_limits(&self) -> ResourceLimits {
        ResourceLimits {
            concurrency: self.concurrency,
            max_processes: self.max_processes,
            batch: self.batch,
        }
    }
}

impl GameOptions {
    /// Returns the options that would give the board, limits and sandbox of `conditions`.
    pub fn from_game_conditions(conditions: &GameConditions) -> GameOptions {
        let (move_time, tc) = match conditions.time {
            TimeControl::MoveTime(limit) => (Some(limit), None),
            TimeControl::Tc(clock) => (None, Some(clock)),
        };
        GameOptions {
            size: Some(conditions.size),
            move_time,
            tc,
            time_margin: Some(conditions.time_margin),
            startup_time: Some(conditions.startup_time),
            memory: conditions.memory_bytes.map(MemoryLimit),
            restart: conditions.restart,
            send_clock: conditions.send_clock,
            sandbox: conditions.sandbox,
            no_sandbox: false,
            sandbox_read: conditions.sandbox_read.clone(),
            driver: None,
            function: None,
            form: None,
            definitions_only: false,
            handout: None,
        }
    }

    /// Fills in the options that are still unset from `file`, whose paths are relative to the
    /// folder `base`.
    pub fn fill_unset_from(&mut self, file: GameOptions, base: &Path) {
        if self.move_time.is_none() && self.tc.is_none() {
            (self.move_time, self.tc) = (file.move_time, file.tc);
        }
        fill_unset_from!(self from file: size, time_margin, startup_time, memory, form; restart, send_clock, definitions_only);
        self.handout =
            self.handout.take().or(file.handout.map(|path| resolve_config_path(path, base)));
        if !self.sandbox && !self.no_sandbox {
            (self.sandbox, self.no_sandbox) = (file.sandbox, file.no_sandbox);
        }
        if self.driver.is_none() && self.function.is_none() {
            self.driver = file.driver.map(|path| Driver::resolve_config_path(&path, base));
            self.function = file.function;
        }
        if self.sandbox_read.is_empty() {
            self.sandbox_read =
                file.sandbox_read.into_iter().map(|path| resolve_config_path(path, base)).collect();
        }
    }

    /// Returns the conditions of play that these options give, with defaults for those that are
    /// unset.
    pub fn to_game_conditions(&self) -> Result<GameConditions> {
        let millis = |count| TimeSpan(std::time::Duration::from_millis(count));
        let real = |path: &PathBuf| {
            dunce::canonicalize(path)
                .map_err(|error| path_access_error("find", path, error, "Check --sandbox-read."))
        };
        let time = TimeControl::from_options(self.move_time, self.tc)
            .map_err(|problem| bad_input!("{problem}"))?;
        if self.sandbox && self.no_sandbox {
            refuse!(
                "the options `sandbox` and `no-sandbox` contradict each other. Keep one of them."
            );
        }
        let users_hash_seed = std::env::var("PYTHONHASHSEED").ok().filter(|it| !it.is_empty());
        Ok(GameConditions {
            size: self.size.unwrap_or_default(),
            time: time.unwrap_or(TimeControl::MoveTime(millis(1000))),
            time_margin: self.time_margin.unwrap_or(millis(50)),
            startup_time: self.startup_time.unwrap_or(millis(10_000)),
            memory_bytes: self.memory.map(|memory| memory.0),
            restart: self.restart,
            send_clock: self.send_clock,
            sandbox: self.sandbox,
            sandbox_folders: !self.no_sandbox,
            sandbox_memory_bytes: Some(DEFAULT_SANDBOX_MEMORY.as_u64()),
            python_hash_seed: Some(users_hash_seed.unwrap_or("0".into())),
            bot_user: None,
            sandbox_read: self.sandbox_read.iter().map(real).collect::<Result<_>>()?,
            driver: Driver::from_settings(
                self.driver.as_deref(),
                self.function.as_deref(),
                self.form.clone(),
            )?,
            form: self.form.clone(),
            loading: ImportOptions {
                definitions_only: self.definitions_only,
                handout: self.handout.as_deref().map(CourseHandoutFile::read).transpose()?,
            },
            trial_values: Default::default(),
        })
    }
}

/// A memory limit in bytes, parsed from text such as `512MiB`.
#[derive(Clone, Copy)]
struct MemoryLimit(u64);

serde_as_text!(read MemoryLimit);

impl FromStr for MemoryLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<MemoryLimit, &'static str> {
        let size = text.parse::<ByteSize>().ok().filter(|&size| size >= ByteSize::mib(1));
        size.map(|size| MemoryLimit(size.as_u64()))
            .ok_or("write a memory limit of at least 1MiB, with its unit, such as 512MiB or 2GiB")
    }
}

/// Deserializes either one path or an array of paths.
fn deserialize_one_or_more_paths<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<PathBuf>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path, or an array of paths")]
    enum PathOrPaths {
        One(PathBuf),
        More(Vec<PathBuf>),
    }
    Ok(match PathOrPaths::deserialize(deserializer)? {
        PathOrPaths::One(path) => vec![path],
        PathOrPaths::More(paths) => paths,
    })
}

/// The default for `--within`: a rating's target margin of error, in Elo.
pub const DEFAULT_ELO_MARGIN_OF_ERROR: f64 = 50.0;

/// Fails unless the value of `--within` is from 1 to 400 Elo.
pub fn check_elo_margin(within: f64) -> Result<()> {
    if !(1.0..=400.0).contains(&within) {
        refuse!("--within must be from 1 to 400 Elo, not {within}. Try --within 50.");
    }
    Ok(())
}
