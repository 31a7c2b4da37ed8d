//! Talks to the driver of a function whose form is not known: see `bots/drivers/function_trial.py`.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::seed;
use crate::base::text::{printable_bytes, short_time};
use crate::bots::form::{Form, SQUARE_NOTATIONS};
use crate::bots::{Conditions, Entrant};
use crate::game::clock::{self, Clock};
use crate::othello::{ByColor, Game, Square};
use crate::process::signals::Halt;
use crate::process::{Launch, ProcessLink, Trouble, Wait};
use crate::protocol::wire::write_request;

/// How long the driver gets to say where an endless import is.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// What the driver says once it has imported the file.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Introduction {
    Signature(Signature),
    /// The file's functions, if none was named.
    Functions(Vec<String>),
    /// Several classes have a method of that name. These are the methods, each with its class.
    Ambiguous(Vec<String>),
    /// The names of these parameters do not say what they take, and they have no defaults.
    Unfilled {
        function: String,
        parameters: Vec<String>,
    },
    RunsOnImport(String),
    Unusable(String),
}

#[derive(Clone, Default, Deserialize)]
pub struct Signature {
    /// As in `place(board, stone=player)`.
    pub call: String,
    /// What its parameters are given, such as `board` and `player`.
    pub roles: Vec<String>,
    pub declares_protocol: bool,
    pub takes_batches: bool,
    pub uses_numpy: bool,
    /// The cells that the program's own constants declare, such as `0,-1,1`.
    pub own_cells: Vec<String>,
    /// The values that its constants declare for a border.
    pub own_borders: Vec<String>,
    /// Whether its code compares a colour with a number, and so may treat one colour specially.
    pub tests_colour: bool,
}

/// The board that a function is shown. Its other arguments are always those of the real position.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shown {
    Real,
    /// Black's discs are White's, and White's are Black's.
    Exchanged,
    /// Each cell is an object that notes whether it is read.
    Unreadable,
}

impl Signature {
    pub fn takes(&self, role: &str) -> bool {
        self.roles.iter().any(|own| own == role)
    }
}

/// What a function did when it was asked for one move.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct FunctionAnswer {
    /// What happened, for a person.
    pub account: String,
    /// For each spelling, the square that the answer would be.
    pub squares: HashMap<String, String>,
    pub changed_board: bool,
    /// Whether it read a cell of a board that was [`Shown::Unreadable`].
    pub read_cells: bool,
    /// Whether the function raised an error, or Python ended.
    pub has_crashed: bool,
    #[serde(skip)]
    pub time: Duration,
    #[serde(skip)]
    pub is_late: bool,
}

impl FunctionAnswer {
    pub fn square(&self, form: &Form) -> Option<Square> {
        self.squares.get(form.spelling?)?.parse().ok()
    }
}

pub struct Interview<'a> {
    pub entrant: &'a Entrant,
    pub launch: &'a Launch,
    pub conditions: &'a Conditions,
    /// Dropped after a failure, and started again for the next question.
    pub link: Option<ProcessLink>,
}

impl Interview<'_> {
    pub fn start(&mut self) -> Result<Introduction> {
        let memory = self.conditions.memory_for(self.launch);
        let link = self.link.insert(ProcessLink::open(self.launch, memory, None, Halt::default())?);
        let limit = self.conditions.startup_time.0 + Clock::new(self.entrant.time).left;
        let mut heard = receive(link, &mut Wait::new(limit));
        if matches!(heard, Err(Trouble::TimedOut)) {
            link.close_input();
            heard = receive(link, &mut Wait::new(LAST_WORDS));
        }
        heard.or_else(|trouble| {
            let account = self.give_up(trouble, limit)?;
            Ok(Introduction::Unusable(format!("its file cannot be imported. {account}")))
        })
    }

    pub fn ask(
        &mut self,
        form: &Form,
        game: &Game,
        shown: Shown,
        limit: Duration,
    ) -> Result<FunctionAnswer> {
        if self.link.is_none() {
            self.start()?;
        }
        let Some(link) = &mut self.link else {
            return Ok(FunctionAnswer {
                account: "It did not start again".into(),
                ..FunctionAnswer::default()
            });
        };
        let clocks = ByColor::from_fn(|_| Clock::new(self.entrant.time));
        let key = game.position().discs(game.position().turn()).bits();
        let turn = clock::turn(1, game, &clocks, seed::for_move(1, key, game.moves().len()));
        let spellings = SQUARE_NOTATIONS.map(|(word, _)| word);
        let question = serde_json::json!({ "form": form, "shown": shown, "spellings": spellings });
        let mut line = question.to_string().into_bytes();
        line.splice(line.len() - 1.., *br#","request":"#);
        write_request(&mut line, &turn);
        line.insert(line.len() - 1, b'}');
        let mut wait = Wait::new(limit);
        Ok(match link.send(&line, &mut wait).and_then(|()| receive(link, &mut wait)) {
            Ok(answer) => FunctionAnswer { time: link.time_taken(&mut wait), ..answer },
            Err(trouble) => {
                let is_late = matches!(trouble, Trouble::TimedOut);
                FunctionAnswer {
                    has_crashed: matches!(trouble, Trouble::Gone),
                    account: self.give_up(trouble, limit)?,
                    is_late,
                    time: wait.charged(),
                    ..FunctionAnswer::default()
                }
            }
        })
    }

    fn give_up(&mut self, trouble: Trouble, limit: Duration) -> Result<String> {
        let stderr = self.link.take().map(|link| link.stderr_tail().to_vec()).unwrap_or_default();
        Halt::default().check()?;
        Ok(match trouble {
            Trouble::Referee(error) => return Err(error),
            Trouble::TimedOut => format!("It did not answer within {}", short_time(limit)),
            Trouble::OverMemory { .. } => "It used more than its --memory".to_owned(),
            Trouble::Gone | Trouble::LineTooLong => {
                let last = stderr.trim_ascii().rsplit(|&byte| byte == b'\n').next();
                format!("Python ended: {}", printable_bytes(last.unwrap_or_default()))
            }
        })
    }
}

/// Passes over other lines, such as one that Python prints as it starts.
fn receive<T: DeserializeOwned>(link: &mut ProcessLink, wait: &mut Wait) -> Result<T, Trouble> {
    loop {
        if let Ok(message) = serde_json::from_slice(link.receive(wait)?) {
            return Ok(message);
        }
    }
}
