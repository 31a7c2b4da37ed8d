//! The figures from which a run's document is made.

use super::table::Cell;
use crate::game::BotId;
use crate::othello::Size;
use crate::results::standings::{Rankings, Standing};
use crate::store::Run;

/// A run and its rankings, from which its document is made.
pub struct Overview<'a> {
    pub run: &'a Run,
    pub rankings: Rankings<'a>,
    pub planned_games: Option<u64>,
    pub is_complete: bool,
    /// Whether the document is for a page that follows a run which is still being played.
    pub is_live: bool,
    /// Whether the document is for `public/`, which is shown without the run's own files, and
    /// whose games may have other numbers than the run's.
    pub is_published: bool,
}

impl Overview<'_> {
    pub fn size(&self) -> Size {
        self.run.manifest.settings.conditions.size
    }

    pub fn name(&self, bot: BotId) -> String {
        self.run.manifest.bots[bot].name.clone()
    }

    /// Returns a table's cell with the bot's name.
    pub fn name_cell(&self, bot: BotId) -> Cell {
        Cell::Name(self.name(bot))
    }

    /// Every bot, the best first.
    pub fn standings(&self) -> impl Iterator<Item = Standing> {
        self.rankings.standings.iter().copied()
    }

    pub fn standings_with_games(&self) -> impl Iterator<Item = Standing> {
        self.standings().filter(|own| own.figures.games > 0)
    }
}
