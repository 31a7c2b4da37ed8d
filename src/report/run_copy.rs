//! Takes a snapshot of a run in progress, so that another thread can build its report.

use anyhow::Result;

use super::compose::compose;
use super::document::Document;
use super::overview::RunOverview;
use super::sections::games::FiguresByGame;
use super::story::{Presentation, Presenter};
use crate::results::standings::Tally;
use crate::runner::View;
use crate::store::Run;

/// A snapshot of a run in progress, from which another thread can build a report while games go on.
pub struct RunCopy {
    run: Run,
    tally: Tally,
    presentation: Box<dyn Presentation>,
    planned_games: Option<u64>,
    is_complete: bool,
}

impl RunCopy {
    /// Copies the run's current results and its scheduler's state.
    pub fn of(view: View, presenter: Presenter) -> RunCopy {
        let presentation = presenter(&**view.scheduler.lock());
        RunCopy {
            run: view.run.clone(),
            tally: view.tally.copy_of_figures(),
            presentation,
            planned_games: view.planned_games(),
            is_complete: view.is_complete(),
        }
    }

    /// Builds the document for this snapshot, passes it to `show`, and returns what `show` returns.
    pub fn with_document<T>(
        self,
        figures: &FiguresByGame,
        is_live: bool,
        show: impl FnOnce(&Document) -> T,
    ) -> Result<T> {
        let RunCopy { run, tally, presentation, planned_games, is_complete } = self;
        let rankings = presentation.rankings(&tally)?;
        let overview = RunOverview {
            run: &run,
            rankings,
            planned_games,
            is_complete,
            is_live,
            is_published: false,
        };
        Ok(show(&compose(&overview, &*presentation, Some(figures))?))
    }
}
