//! Implements `referee solve`, which finds perfect play for one position, given as a list of moves,
//! or for a file of positions.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use anyhow::Result;
use clap::Args;

use super::positions::load_positions_from_file_or_run;
use crate::base::error::refuse;
use crate::engine::solver::{Solver, SolverProgress, SolvingStep, max_solvable_empties};
use crate::game::test_positions::TestPosition;
use crate::othello::{Color, Position, Size};
use crate::report::terminal::console;
use crate::report::terminal::progress::{Progress, REDRAW_INTERVAL};
use crate::session::ExitStatus;

const CSV_HEADER: &str = "position,to_move,empties,move,margin,line,black_discs,white_discs,board";

/// The arguments of `referee solve`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The moves so far, such as f5d6c3 [default: none]
    #[arg(conflicts_with = "positions")]
    transcript: Vec<String>,
    /// The width of the board: 4, 6 or 8
    #[arg(long, value_name = "N", default_value = "8")]
    size: Size,
    /// Solve the positions in a run folder, a file of games or openings, an OBF file, or the output
    /// of `referee export`
    #[arg(long, value_name = "PATH")]
    positions: Option<PathBuf>,
    /// Take only the positions with at most this many empty squares
    #[arg(long, value_name = "N", requires = "positions")]
    empties: Option<u8>,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let problems = match &arguments.positions {
        Some(path) => load_positions_from_file_or_run(path, arguments.size)?,
        None => vec![TestPosition::parse(&arguments.transcript.join(" "), arguments.size)?],
    };
    let mut positions = Vec::from_iter(problems.iter().map(|it| (it.number, *it.position())));
    positions
        .retain(|(_, position)| arguments.empties.is_none_or(|most| position.empties() <= most));
    let place =
        if problems.first().is_some_and(|it| it.is_board_only) { "line" } else { "position" };
    let mut too_deep = positions.iter().filter(|(_, position)| has_too_many_empties(position));
    let mut status = ExitStatus::Done;
    if let Some((line, position)) = too_deep.next() {
        let which = arguments.positions.as_ref().map_or("this position".to_owned(), |file| {
            format!("{}, {place} {line},", file.display())
        });
        let problem = format!(
            "{which} has {} empty squares, but the referee can solve only positions with up to {}",
            position.empties(),
            max_solvable_empties(position.size())
        );
        match 1 + too_deep.count() {
            all if all == positions.len() => {
                refuse!("{problem}. Give a later position, or use --size 6 or 4.")
            }
            1 => console::warn(format!("{problem}. That position's result is left blank.")),
            count => console::warn(format!(
                "{problem}. The rows of the {count} positions over that limit are left blank. Use \
                 --empties to leave those positions out."
            )),
        }
        status = ExitStatus::BadInput;
    }
    print_solutions(positions.into_iter().map(|(_, position)| position).collect())?;
    Ok(status)
}

/// Returns whether the position has more empty squares than the solver accepts.
fn has_too_many_empties(position: &Position) -> bool {
    position.empties() > max_solvable_empties(position.size()) && !position.is_over()
}

fn print_solutions(positions: Vec<Position>) -> Result<()> {
    let count = positions.len();
    let empties = positions.iter().filter(|it| !has_too_many_empties(it)).map(Position::empties);
    let mut solver = Solver::on_all_cores(empties.max().unwrap_or(0));
    let solver_progress = solver.progress();
    let (sender, rows) = mpsc::channel();
    rayon::spawn(move || {
        let mut rows = (1..)
            .zip(&positions)
            .map(|(number, position)| solve_to_csv_row(number, position, &mut solver));
        // Sending fails only when nobody reads the output any more.
        _ = rows.try_for_each(|row| sender.send(row));
    });
    console::print_result(CSV_HEADER)?;
    for number in 1..=count {
        console::print_result(wait_for_next_csv_row(
            &rows,
            &solver_progress,
            &format!("position {number} of {count}"),
        )?)?;
    }
    Ok(())
}

/// Waits for the next solved position's CSV row, and shows the solver's progress meanwhile.
fn wait_for_next_csv_row(
    rows: &Receiver<String>,
    solver_progress: &SolverProgress,
    which: &str,
) -> Result<String> {
    let mut progress = None;
    loop {
        match rows.recv_timeout(REDRAW_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => {
                let percent = (100.0 * solver_progress.fraction_done()) as u64;
                let stage = match solver_progress.current_step() {
                    SolvingStep::TestingMargin { target } => {
                        format!(
                            "can the side to move end at least {target:+} discs ahead? This check is"
                        )
                    }
                    SolvingStep::FindingBestLine => "finding the best moves,".to_owned(),
                };
                let progress = progress.get_or_insert_with(|| Progress::new(0, Some(100)));
                progress.show_steps_done(percent, || format!("{which}: {stage} {percent}% done"));
            }
            row => return Ok(row?),
        }
    }
}

/// Solves `position` and returns its CSV row. The solution's cells are blank if the position has
/// too many empty squares.
fn solve_to_csv_row(number: usize, position: &Position, solver: &mut Solver) -> String {
    let which = format!("{number},{},{}", position.turn().lowercase_name(), position.empties());
    if has_too_many_empties(position) {
        return format!("{which},,,,,,{}", position.board_text());
    }
    let solution = solver.solve(position);
    let best = match solution.best_line.first() {
        Some(_) if position.legal_moves().is_empty() => "pass".to_owned(),
        first => first.map(ToString::to_string).unwrap_or_default(),
    };
    let line: String = solution.best_line.iter().map(ToString::to_string).collect();
    let [black, white] = Color::BOTH.map(|color| solution.final_position.count(color));
    format!("{which},{best},{},{line},{black},{white},{}", solution.margin, position.board_text())
}
