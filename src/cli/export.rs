//! `referee export`: prints a run's games for other Othello programs.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Status;
use crate::results::store::Run;
use crate::ui::tables::export;
use crate::ui::terminal::console;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// One game a line, in the order of games.csv
    #[arg(long, default_value = "ggf")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Ggf,
    Transcripts,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let run = Run::open(&arguments.run)?;
    console::to_stdout(|out| {
        let reading = run.read_games(|record| {
            Ok(match arguments.format {
                Format::Ggf => {
                    writeln!(out, "{}", export::ggf(&record, run.manifest.names(&record.fixture)))
                }
                Format::Transcripts => writeln!(out, "{}", record.game.transcript()),
            }?)
        });
        reading.map(drop)
    })?;
    Ok(Status::Done)
}
