//! `referee solve`: perfect play from a transcript, or from a file of positions.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use crate::base::error::{bad_input, refuse};
use crate::engine::solver::{MOST_EMPTIES, Solver, obf};
use crate::othello::{Color, Game, Position, Size};
use crate::ui::terminal::console;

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
    let is_too_deep =
        |position: &Position| position.empties() > MOST_EMPTIES && !position.is_over();
    if let Some((line, position)) = positions.iter().find(|(_, position)| is_too_deep(position)) {
        let which = arguments
            .positions
            .as_ref()
            .map_or("this position".to_owned(), |file| format!("{}, line {line},", file.display()));
        refuse!(
            "{which} has {} empty squares, and the solver's limit is {MOST_EMPTIES}. Give a later position, or use --size 4.",
            position.empties()
        );
    }
    let mut solver =
        Solver::new(positions.iter().map(|(_, position)| position.empties()).max().unwrap_or(0));
    console::say(HEADER)?;
    for (number, (_, position)) in (1..).zip(&positions) {
        console::say(row(number, position, &mut solver))?;
    }
    Ok(Status::Done)
}

fn row(number: usize, position: &Position, solver: &mut Solver) -> String {
    let solution = solver.solve(position);
    let best = match solution.line.first() {
        Some(_) if position.legal_moves().is_empty() => "pass".to_owned(),
        first => first.map(ToString::to_string).unwrap_or_default(),
    };
    let line: String = solution.line.iter().map(ToString::to_string).collect();
    let [black, white] = Color::BOTH.map(|color| solution.end.count(color));
    format!(
        "{number},{},{},{best},{},{line},{black},{white}",
        position.turn().lower_case(),
        position.empties(),
        solution.margin
    )
}
