//! `referee solve`: perfect play from a transcript, or from a file of positions.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use anyhow::Result;
use clap::Args;

use crate::base::error::{bad_input, refuse};
use crate::engine::solver::{Headway, MOST_EMPTIES, Solver, Stage, obf};
use crate::othello::{Color, Game, Position, Size};
use crate::report::terminal::console;
use crate::report::terminal::progress::{Progress, REDRAW_INTERVAL};
use crate::session::Status;

const HEADER: &str = "position,to_move,empties,move,margin,line,black_discs,white_discs";

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The moves so far, such as f5d6c3 [default: none]
    #[arg(conflicts_with = "positions")]
    transcript: Vec<String>,
    /// The width of the board: 4, 6 or 8
    #[arg(long, value_name = "N", default_value = "8")]
    size: Size,
    /// A file of positions in OBF, one a line
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let positions = match &arguments.positions {
        Some(file) => obf::read(file)?,
        None => {
            let game = Game::from_transcript(arguments.size, &arguments.transcript.join(" "));
            let game = game.map_err(|error| {
                bad_input!(
                    "in the transcript, {error}. Mend it, or check --size (now {}).",
                    arguments.size
                )
            })?;
            vec![(1, *game.position())]
        }
    };
    let mut too_deep = positions.iter().filter(|(_, position)| is_too_deep(position));
    let mut status = Status::Done;
    if let Some((line, position)) = too_deep.next() {
        let which = arguments
            .positions
            .as_ref()
            .map_or("this position".to_owned(), |file| format!("{}, line {line},", file.display()));
        let problem = format!(
            "{which} has {} empty squares, and the solver's limit is {MOST_EMPTIES}",
            position.empties()
        );
        match 1 + too_deep.count() {
            all if all == positions.len() => {
                refuse!("{problem}. Give a later position, or use --size 4.")
            }
            1 => console::warn(format!("{problem}. Its row is left blank.")),
            count => console::warn(format!("{problem}. The {count} such rows are left blank.")),
        }
        status = Status::BadInput;
    }
    print_solutions(positions.into_iter().map(|(_, position)| position).collect())?;
    Ok(status)
}

fn is_too_deep(position: &Position) -> bool {
    position.empties() > MOST_EMPTIES && !position.is_over()
}

fn print_solutions(positions: Vec<Position>) -> Result<()> {
    let count = positions.len();
    let empties = positions.iter().map(Position::empties).filter(|&left| left <= MOST_EMPTIES);
    let mut solver = Solver::on_all_cores(empties.max().unwrap_or(0));
    let headway = solver.headway();
    let (sender, rows) = mpsc::channel();
    rayon::spawn(move || {
        let mut rows =
            (1..).zip(&positions).map(|(number, position)| row(number, position, &mut solver));
        // Sending fails only when nobody reads the output any more.
        _ = rows.try_for_each(|row| sender.send(row));
    });
    console::say(HEADER)?;
    for number in 1..=count {
        console::say(await_row(&rows, &headway, &format!("position {number} of {count}"))?)?;
    }
    Ok(())
}

/// Shows the solver's progress until the next row is ready.
fn await_row(rows: &Receiver<String>, headway: &Headway, which: &str) -> Result<String> {
    let mut progress = None;
    loop {
        match rows.recv_timeout(REDRAW_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => {
                let percent = (100.0 * headway.share_done()) as u64;
                let stage = match headway.stage() {
                    Stage::Margin { target } => format!("is the margin at least {target:+}?"),
                    Stage::Line => "finding the line,".to_owned(),
                };
                let progress = progress.get_or_insert_with(|| Progress::new(0, Some(100)));
                progress.show(percent, || format!("{which}: {stage} {percent}%"));
            }
            row => return Ok(row?),
        }
    }
}

fn row(number: usize, position: &Position, solver: &mut Solver) -> String {
    let which = format!("{number},{},{}", position.turn().lower_case(), position.empties());
    if is_too_deep(position) {
        return format!("{which},,,,,");
    }
    let solution = solver.solve(position);
    let best = match solution.line.first() {
        Some(_) if position.legal_moves().is_empty() => "pass".to_owned(),
        first => first.map(ToString::to_string).unwrap_or_default(),
    };
    let line: String = solution.line.iter().map(ToString::to_string).collect();
    let [black, white] = Color::BOTH.map(|color| solution.end.count(color));
    format!("{which},{best},{},{line},{black},{white}", solution.margin)
}
