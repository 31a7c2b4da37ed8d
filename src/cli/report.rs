//! `referee report`: rebuilds everything that is derived from `games.csv`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::kinds::KINDS;
use crate::report::terminal::console;
use crate::report::wording;
use crate::session::Status;
use crate::session::results::{JsonOption, show, with_latest};

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    #[command(flatten)]
    output: JsonOption,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    arguments.output.reserve_stdout();
    with_latest(&arguments.run, KINDS, |view| {
        console::say(wording::terms(&view.run.manifest))?;
        show(view, KINDS, arguments.output)
    })?;
    Ok(Status::Done)
}
