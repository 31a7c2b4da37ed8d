//! A copy of a run as it stands, from which another thread can make a document.

use anyhow::Result;

use super::compose::compose;
use super::document::Document;
use super::overview::Overview;
use super::sections::games::FiguresByGame;
use super::story::{Presentation, Presenter};
use crate::results::standings::Tally;
use crate::runner::View;
use crate::store::Run;

/// A copy of a run as it stands, from which another thread can make a document.
pub struct RunCopy {
    run: Run,
    tally: Tally,
    presentation: Box<dyn Presentation>,
    planned_games: Option<u64>,
    is_complete: bool,
}

impl RunCopy {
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

    pub fn with_document<T>(
        self,
        figures: &FiguresByGame,
        is_live: bool,
        show: impl FnOnce(&Document) -> T,
    ) -> Result<T> {
        let RunCopy { run, tally, presentation, planned_games, is_complete } = self;
        let rankings = presentation.rankings(&tally)?;
        let overview = Overview {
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
