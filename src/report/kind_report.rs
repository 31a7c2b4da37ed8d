//! Defines what each kind of run, such as a league or a knockout, contributes to its report.

use anyhow::Result;

use super::caveats::Caveat;
use super::document::DocumentBlock;
use super::matches::BracketMatch;
use super::overview::RunOverview;
use super::sections::standings;
use super::sheet::SheetBuilder;
use crate::bots::submission::Student;
use crate::game::BotId;
use crate::results::standings::{Rankings, RunTally, Standing};
use crate::runner::Scheduler;
use crate::store::Run;

/// A copy of a run's results, taken from the scheduler that chooses its games. It produces the
/// parts of the report that are specific to the kind of run, such as a knockout's bracket.
pub trait RunResultsForReport: Send {
    /// Ranks the bots. A kind of run overrides this method if it has its own order, as a knockout
    /// does.
    fn rankings<'a>(&self, tally: &'a RunTally) -> Result<Rankings<'a>> {
        Rankings::new(tally)
    }

    /// Returns the title, the conclusion and the blocks that are specific to this kind of run.
    fn build_report_parts<'a>(
        &'a self,
        overview: &'a RunOverview,
    ) -> Result<RunSpecificReportParts<'a>>;

    /// Returns the bot that played `student`'s submission in a grading run, where several students
    /// can share one bot. Other kinds of run return `None`.
    fn bot_of_student(&self, _student: &Student) -> Option<BotId> {
        None
    }

    /// Returns whether showing who played whom would reveal the order in which the bots were
    /// entered (their seeding). That order can identify the people behind pseudonyms, so the
    /// anonymous report then shows only the final ranks.
    fn pairings_reveal_seeding(&self) -> bool {
        false
    }

    /// Writes any files of this kind of run that are not part of the document, such as
    /// `tuned.json`.
    fn save_extra_files(&self, _: &Run) -> Result<()> {
        Ok(())
    }
}

/// A function that copies a run's current results out of its scheduler.
pub type ResultsForReportConstructor = fn(&dyn Scheduler) -> Box<dyn RunResultsForReport>;

/// The parts of a report that are specific to one kind of run, such as a league or a knockout. The
/// rest of the report is the same for every kind.
pub struct RunSpecificReportParts<'a> {
    pub title: String,
    /// The conclusion of the run, which is printed last and shown at the top of the page.
    pub conclusion: String,
    /// The warnings that only this kind of run gives.
    pub caveats: Vec<Caveat>,
    /// The page sections, tables and files that are specific to this kind of run, such as a league.
    /// They come before the parts that every run's report has.
    pub blocks: Vec<DocumentBlock<'a>>,
    /// Whether the terminal also prints the forfeits, the results by colour, the warnings and the
    /// list of files.
    pub prints_details: bool,
    /// Which head-to-head comparisons the page shows.
    pub head_to_head_display: HeadToHeadDisplay,
    /// The columns of `standings.csv`. A kind of run can add more.
    pub standings_columns: SheetBuilder<'a, Standing>,
    /// The matches of a Swiss or knockout tournament. The list is empty for other kinds of run.
    pub matches: Vec<BracketMatch>,
    /// The name to show for each bot on the page, indexed by bot id. With `None`, the bots' own
    /// names are shown.
    pub names_on_page: Option<Vec<String>>,
}

/// Which head-to-head comparisons between bots a page shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeadToHeadDisplay {
    /// The page shows no head-to-head results.
    None,
    /// The page shows each bot's results against the opponents that it played.
    PerBot,
    /// The page shows each bot's results, and also a heat map of every bot against every other.
    PerBotAndHeatMap,
}

impl<'a> RunSpecificReportParts<'a> {
    /// Creates a report with a title, a conclusion and the standard standings, but no blocks of its
    /// own.
    pub fn new(
        overview: &'a RunOverview,
        title: String,
        conclusion: String,
    ) -> RunSpecificReportParts<'a> {
        RunSpecificReportParts {
            title,
            conclusion,
            caveats: Vec::new(),
            blocks: Vec::new(),
            prints_details: true,
            head_to_head_display: HeadToHeadDisplay::PerBotAndHeatMap,
            standings_columns: standings::common_csv_columns(overview),
            matches: Vec::new(),
            names_on_page: None,
        }
    }
}
