//! Exchanges messages with `bots/drivers/function_trial.py`, the helper script that calls a bot's
//! Python function to find out which board and move format the function uses.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::seed;
use crate::base::text::{escape_bytes_for_display, format_short_duration};
use crate::bots::form::{BoardAndMoveFormat, SQUARE_NOTATIONS};
use crate::bots::{Entrant, GameConditions};
use crate::game::clock::{self, Clock};
use crate::othello::{ByColor, Game, Square};
use crate::process::signals::CancelToken;
use crate::process::{LaunchSpec, LinkError, ProcessLink, RequestTimer};
use crate::protocol::wire::write_request;

/// How long the Python driver is given, after importing the bot's file has timed out, to report
/// where the import is stuck.
const IMPORT_DIAGNOSIS_TIMEOUT: Duration = Duration::from_secs(2);

/// The first message from the Python helper script, which reports the result of importing the bot's
/// file.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PythonImportOutcome {
    Signature(FunctionSignature),
    /// No function was named. The list has the names of the functions in the file.
    Functions(Vec<String>),
    /// Several classes have a method with the requested name. Each is listed with its class.
    Ambiguous(Vec<String>),
    /// The function has required parameters whose names do not show what to pass to them.
    Unfilled {
        function: String,
        parameters: Vec<String>,
    },
    /// Importing the file asks for input, exits or never finishes. The text says where.
    RunsOnImport(String),
    /// The function cannot be imported or called. The text gives the reason.
    Unusable(String),
}

/// A description of a Python function's parameters, with the hints that its source code gives about
/// the board and move format that it expects.
#[derive(Clone, Default, Deserialize)]
pub struct FunctionSignature {
    /// The call as it is shown to the user, such as `place(board, stone=player)`.
    pub call: String,
    /// The kinds of value that are passed to the function's parameters, such as `board` and
    /// `player`.
    pub roles: Vec<String>,
    pub declares_protocol: bool,
    pub takes_batches: bool,
    pub uses_numpy: bool,
    /// The values for empty, black and white squares, such as `0,-1,1`, that are suggested by
    /// constants in the bot's source code, such as `EMPTY` and `BLACK`.
    pub own_cells: Vec<String>,
    /// The values of the bot's constants with names such as `BORDER` or `WALL`. Some bots expect
    /// the board to be surrounded by padding cells that hold such a value.
    pub own_borders: Vec<String>,
    /// Whether the function's code compares a colour with a number, and so may treat one colour
    /// specially.
    pub tests_colour: bool,
}

/// Whether a bot's Python function is passed the real board, or a board that is altered to test how
/// the function reads it. The function's other arguments always describe the real position.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestBoardVariant {
    Real,
    /// The black and white discs are swapped.
    Exchanged,
    /// Each cell is replaced by an object that records whether the function reads it.
    Unreadable,
}

impl FunctionSignature {
    pub fn takes_argument_for(&self, role: &str) -> bool {
        self.roles.iter().any(|own| own == role)
    }
}

/// What a function did when it was asked for one move.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct FunctionCallResult {
    /// A description of what happened, to be shown to the user.
    pub account: String,
    /// The square that the answer stands for in each square notation, by the notation's keyword.
    pub squares: HashMap<String, String>,
    pub changed_board: bool,
    /// Whether the function read any cell of the board. Reads are detected only on a
    /// [`TestBoardVariant::Unreadable`] board, whose cells record them.
    pub read_cells: bool,
    /// Whether the function raised an exception, or the Python process ended.
    pub has_crashed: bool,
    #[serde(skip)]
    pub time: Duration,
    #[serde(skip)]
    pub is_late: bool,
}

impl FunctionCallResult {
    pub fn returned_square(&self, form: &BoardAndMoveFormat) -> Option<Square> {
        self.squares.get(form.square_notation?)?.parse().ok()
    }
}

/// A connection to the Python helper process that calls a bot's function, through which the
/// function is asked for moves in different board and move formats.
pub struct PythonFunctionCaller<'a> {
    pub entrant: &'a Entrant,
    pub launch: &'a LaunchSpec,
    pub conditions: &'a GameConditions,
    /// The link to the running driver. After a failure the link is dropped, and the next question
    /// starts a new driver.
    pub link: Option<ProcessLink>,
}

impl PythonFunctionCaller<'_> {
    pub fn start_python_process(&mut self) -> Result<PythonImportOutcome> {
        let memory = self.conditions.memory_limit_for(self.launch);
        let link =
            self.link.insert(ProcessLink::open(self.launch, memory, None, CancelToken::default())?);
        let limit = self.conditions.startup_time.0 + Clock::new(self.entrant.time).left;
        let mut heard = receive_message(link, &mut RequestTimer::new(limit));
        if matches!(heard, Err(LinkError::TimedOut)) {
            link.close_input();
            heard = receive_message(link, &mut RequestTimer::new(IMPORT_DIAGNOSIS_TIMEOUT));
        }
        heard.or_else(|error| {
            let failure_text = self.close_and_describe_failure(error, limit)?;
            Ok(PythonImportOutcome::Unusable(format!(
                "the bot's file cannot be imported. {failure_text}"
            )))
        })
    }

    pub fn ask_for_move(
        &mut self,
        form: &BoardAndMoveFormat,
        game: &Game,
        shown: TestBoardVariant,
        limit: Duration,
    ) -> Result<FunctionCallResult> {
        if self.link.is_none() {
            self.start_python_process()?;
        }
        let Some(link) = &mut self.link else {
            return Ok(FunctionCallResult {
                account: "The bot could not be restarted".into(),
                ..FunctionCallResult::default()
            });
        };
        let clocks = ByColor::from_fn(|_| Clock::new(self.entrant.time));
        let key = game.position().discs(game.position().turn()).bits();
        let turn = clock::build_move_request(
            1,
            game,
            &clocks,
            seed::seed_for_move(1, key, game.moves().len()),
        );
        let spellings = SQUARE_NOTATIONS.map(|(word, _)| word);
        let question = serde_json::json!({ "form": form, "shown": shown, "spellings": spellings });
        let mut line = question.to_string().into_bytes();
        line.splice(line.len() - 1.., *br#","request":"#);
        write_request(&mut line, &turn);
        line.insert(line.len() - 1, b'}');
        let mut timer = RequestTimer::new(limit);
        Ok(match link.send(&line, &mut timer).and_then(|()| receive_message(link, &mut timer)) {
            Ok(answer) => {
                FunctionCallResult { time: link.measure_time_charged_to_bot(&mut timer), ..answer }
            }
            Err(error) => {
                let is_late = matches!(error, LinkError::TimedOut);
                FunctionCallResult {
                    has_crashed: matches!(error, LinkError::Disconnected),
                    account: self.close_and_describe_failure(error, limit)?,
                    is_late,
                    time: timer.time_charged_to_bot(),
                    ..FunctionCallResult::default()
                }
            }
        })
    }

    fn close_and_describe_failure(
        &mut self,
        trouble: LinkError,
        limit: Duration,
    ) -> Result<String> {
        let stderr = self.link.take().map(|link| link.stderr_tail().to_vec()).unwrap_or_default();
        CancelToken::default().ensure_not_cancelled()?;
        Ok(match trouble {
            LinkError::Referee(error) => return Err(error),
            LinkError::TimedOut => {
                format!("The bot did not answer within {}", format_short_duration(limit))
            }
            LinkError::OverMemory { .. } => {
                "The bot used more memory than --memory allows".to_owned()
            }
            LinkError::Disconnected | LinkError::LineTooLong => {
                let last = stderr.trim_ascii().rsplit(|&byte| byte == b'\n').next();
                format!("Python exited: {}", escape_bytes_for_display(last.unwrap_or_default()))
            }
        })
    }
}

/// Reads the next message from the driver. Lines that are not messages, such as a warning that
/// Python prints at startup, are skipped.
fn receive_message<T: DeserializeOwned>(
    link: &mut ProcessLink,
    timer: &mut RequestTimer,
) -> Result<T, LinkError> {
    loop {
        if let Ok(message) = serde_json::from_slice(link.receive(timer)?) {
            return Ok(message);
        }
    }
}
