//! Implements `referee export`, which prints a run's games in formats that other programs read.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::kinds::RUN_KINDS;
use crate::report::export;
use crate::report::terminal::console;
use crate::session::ExitStatus;
use crate::store::moves::MoveRowLookup;

/// The arguments of `referee export`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// The output format; the games are printed in the order of games.csv
    #[arg(long, default_value = "ggf")]
    format: Format,
}

/// An output format of `referee export`.
#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Generic Game Format, which other Othello programs read; one line for each game
    Ggf,
    /// One line for each game, with its moves, such as f5d6c3
    Transcripts,
    /// CSV for training, with a row for each move
    Positions,
    /// A line of JSON for each game
    Json,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    let run = RUN_KINDS.open_run(&arguments.run)?;
    let mut moves = MoveRowLookup::new(&run)?;
    console::write_to_stdout(|out| {
        if let Format::Positions = arguments.format {
            writeln!(out, "{}", export::POSITIONS_CSV_HEADER)?;
        }
        let reading = run.read_games(|record| match arguments.format {
            Format::Ggf => Ok(writeln!(
                out,
                "{}",
                export::game_to_ggf(&record, run.manifest.bot_names(&record.fixture))
            )?),
            Format::Json => Ok(writeln!(
                out,
                "{}",
                export::game_to_json(&record, run.manifest.bot_names(&record.fixture))
            )?),
            Format::Transcripts => Ok(writeln!(out, "{}", record.game.transcript())?),
            Format::Positions => export::write_position_csv_rows(out, &record, &mut moves),
        });
        reading.map(drop)
    })?;
    Ok(ExitStatus::Done)
}
