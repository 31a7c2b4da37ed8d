//! Defines [`RunOverview`], the run and rankings from which a report is built.

use super::table::Cell;
use crate::game::BotId;
use crate::othello::Size;
use crate::results::standings::{Rankings, Standing};
use crate::store::Run;

/// A run together with its rankings and progress, which is the input for building its report.
pub struct RunOverview<'a> {
    pub run: &'a Run,
    pub rankings: Rankings<'a>,
    /// How many games the run will have in total, if that is known in advance.
    pub planned_games: Option<u64>,
    pub is_complete: bool,
    /// Whether the document is for a page that follows a run which is still being played.
    pub is_live: bool,
    /// Whether the report is the anonymous copy in the run's `public/` folder. That copy is shared
    /// without the run's other files, and its games may be renumbered to hide who is who.
    pub is_published: bool,
}

impl RunOverview<'_> {
    pub fn board_size(&self) -> Size {
        self.run.manifest.settings.conditions.size
    }

    pub fn bot_name(&self, bot: BotId) -> String {
        self.run.manifest.bots[bot].name.clone()
    }

    /// Returns a table cell that holds the bot's name.
    pub fn bot_name_table_cell(&self, bot: BotId) -> Cell {
        Cell::Name(self.bot_name(bot))
    }

    /// Returns every bot's standing, from the best bot to the worst.
    pub fn standings(&self) -> impl Iterator<Item = Standing> {
        self.rankings.standings.iter().copied()
    }

    /// Returns the standings of the bots that have played at least one game, best first.
    pub fn standings_of_bots_that_played(&self) -> impl Iterator<Item = Standing> {
        self.standings().filter(|own| own.score_stats.games > 0)
    }
}
