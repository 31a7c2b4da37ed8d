//! Defines the `referee grade` command, which marks a class's work against goals and updates the
//! marks when the work changes.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use super::goals::GoalOptions;
use super::gradebook::write_autograder_results;
use super::request::GradeRequest;
use super::schedule::read_marks;
use super::worksheet::MoodleWorksheet;
use crate::base::error::refuse;
use crate::base::files::parent_folder;
use crate::classes::ExpectedFolderContents;
use crate::session::{ExitStatus, RunArguments, RunKindRegistry, RunKindSubcommand};

const DEFAULT_MARKS_FOLDER: &str = "marks";
/// The default seed under `--gradescope`. The seed is fixed because the autograder runs separately
/// for each student, and all students must play the same openings.
const AUTOGRADER_SEED: u64 = 1;

/// Mark a class's work against goals, with feedback for each student
#[derive(Parser)]
#[group(skip)]
#[command(name = "grade")]
#[command(mut_arg("out", |out| out.help("The folder for the marks; if you use the same folder \
    again, only new and changed submissions play [default: marks]")))]
#[command(mut_arg("rounds", |rounds| rounds.help("Openings to play against each opponent, once with each colour [default: 100]")))]
#[command(mut_args(|flag| {
    let is_moot = ["sandbox", "carry_on", "keep_going", "allow_changed", "max_forfeits"].contains(&flag.get_id().as_str());
    if is_moot { flag.hide(true) } else { flag }
}))]
pub struct Arguments {
    /// A download from Canvas, Moodle, Blackboard, Brightspace or Gradescope, or any folder or zip
    /// with an entry for each student
    #[arg(value_name = "WORK", required = true, value_hint = clap::ValueHint::AnyPath)]
    work: Vec<String>,
    /// The Moodle assignment's grading worksheet, which is filled in as moodle.csv
    #[arg(long, value_name = "FILE")]
    worksheet: Option<PathBuf>,

    /// As root, where there is no sandbox: run the students' programs as this user
    #[arg(long, value_name = "UID", requires = "gradescope", conflicts_with = "no_sandbox", value_parser = clap::value_parser!(u32).range(1..))]
    bot_user: Option<u32>,
    /// Take WORK as one student's, and write a Gradescope autograder's results.json to FILE
    #[arg(long, value_name = "FILE", conflicts_with = "anonymize")]
    gradescope: Option<PathBuf>,
    #[command(flatten)]
    marks: GoalOptions,
    #[command(flatten)]
    shared: RunArguments,
}

impl RunKindSubcommand for Arguments {
    fn run(self, kinds: RunKindRegistry) -> Result<ExitStatus> {
        let Arguments {
            work: work_paths,
            worksheet,
            bot_user,
            gradescope,
            marks: mut options,
            shared,
        } = self;
        let typed_limit = shared.running.max_forfeits;
        let mut request = shared.load(kinds)?;
        // Only `--max-forfeits` on the command line can limit the forfeits in a grading. The
        // `max-forfeits` key of `referee.toml` is deliberately ignored, because the teacher sets it
        // for other runs, such as tournaments.
        request.execution.max_forfeits = typed_limit;
        let are_goals_from_file =
            options.fill_unset_from(&request.config.parse_run_kind_options()?);
        let worksheet = worksheet.as_deref().map(MoodleWorksheet::read).transpose()?;
        let mut grade_request = GradeRequest {
            work_paths,
            expected_input: ExpectedFolderContents::ClassSubmissions,
            options,
            are_goals_from_file,
            worksheet,
            bot_user,
        };
        let Some(results) = gradescope else {
            let out = request.run.out.clone().unwrap_or(DEFAULT_MARKS_FOLDER.into());
            return grade_request.run_grading(&request, &out);
        };
        if grade_request.work_paths.len() > 1 || !parent_folder(&results).is_dir() {
            refuse!(
                "--gradescope grades exactly one submission, and writes the result to the file \
                 that you name. Name only one submission, and check that the folder for that file \
                 exists."
            );
        }
        grade_request.expected_input = ExpectedFolderContents::OneSubmission;
        // Under `--gradescope`, a submission that cannot play gets 0 points instead of waiting for
        // the teacher's decision, because an autograder has no teacher to ask and the student can
        // submit again.
        grade_request.options.zero_unplayed = true;
        request.run.seed.get_or_insert(AUTOGRADER_SEED);
        let scratch = tempfile::tempdir()?;
        let out = request.run.out.clone().unwrap_or_else(|| scratch.path().to_owned());
        let status = grade_request.run_grading(&request, &out)?;
        if status == ExitStatus::Done {
            let run = kinds.open_run(&out)?;
            write_autograder_results(&run, &read_marks(&run)?, &results)?;
        }
        Ok(status)
    }
}
