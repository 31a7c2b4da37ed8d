//! Implements `referee report`, which rebuilds the standings, the HTML report and the other files
//! that are derived from `games.csv`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::kinds::RUN_KINDS;
use crate::report::terminal::console;
use crate::report::wording;
use crate::session::ExitStatus;
use crate::session::anonymous_report::publish_anonymously;
use crate::session::results::{JsonOutputFlag, show_stored_results, with_locked_run_results};

/// The arguments of `referee report`.
#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The run's folder, such as results/latest
    run: PathBuf,
    /// Write the report and tables to public/ in the run's folder, with pseudonyms and without any
    /// text that a bot wrote
    #[arg(long)]
    anonymize: bool,

    #[command(flatten)]
    output: JsonOutputFlag,
}

pub fn run(arguments: &Arguments) -> Result<ExitStatus> {
    arguments.output.reserve_stdout_if_json();
    if arguments.anonymize {
        let public = publish_anonymously(&arguments.run, RUN_KINDS, true)?;
        console::print_result(format!(
            "Wrote {}. Share only that folder. Keep key.csv, which is beside it, private: it lists \
             the real name behind each pseudonym.",
            public.display()
        ))?;
        return Ok(ExitStatus::Done);
    }
    with_locked_run_results(&arguments.run, RUN_KINDS, |view| {
        console::print_result(wording::describe_run_settings(&view.run.manifest))?;
        show_stored_results(view, RUN_KINDS)
    })?;
    Ok(ExitStatus::Done)
}
