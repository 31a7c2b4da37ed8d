//! Takes a snapshot of a run in progress, so that another thread can build its report.

use anyhow::Result;

use super::document::Document;
use super::kind_report::{ResultsForReportConstructor, RunResultsForReport};
use super::overview::RunOverview;
use super::run_document::build_run_document;
use super::sections::games::TimesAndEvalsByGame;
use crate::results::standings::RunTally;
use crate::runner::RunResultsView;
use crate::store::Run;

/// A snapshot of a run in progress, from which another thread can build a report while games go on.
pub struct RunSnapshot {
    run: Run,
    tally: RunTally,
    presentation: Box<dyn RunResultsForReport>,
    planned_games: Option<u64>,
    is_complete: bool,
}

impl RunSnapshot {
    /// Copies the run's current results and its scheduler's state.
    pub fn capture(view: RunResultsView, presenter: ResultsForReportConstructor) -> RunSnapshot {
        let presentation = presenter(&**view.scheduler.lock());
        RunSnapshot {
            run: view.run.clone(),
            tally: view.tally.copy_for_report(),
            presentation,
            planned_games: view.planned_games(),
            is_complete: view.is_complete(),
        }
    }

    /// Builds the document for this snapshot, passes it to `show`, and returns what `show` returns.
    pub fn build_and_use_document<T>(
        self,
        figures: &TimesAndEvalsByGame,
        is_live: bool,
        show: impl FnOnce(&Document) -> T,
    ) -> Result<T> {
        let RunSnapshot { run, tally, presentation, planned_games, is_complete } = self;
        let rankings = presentation.rankings(&tally)?;
        let overview = RunOverview {
            run: &run,
            rankings,
            planned_games,
            is_complete,
            is_live,
            is_published: false,
        };
        Ok(show(&build_run_document(&overview, &*presentation, Some(figures))?))
    }
}
