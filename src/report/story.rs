//! What a kind of run gives to its document.

use anyhow::Result;

use super::caveats::Caveat;
use super::document::Block;
use super::matches::ShownMatch;
use super::overview::Overview;
use super::sections::standings;
use super::sheet::SheetBuilder;
use crate::bots::submission::Student;
use crate::game::BotId;
use crate::results::standings::{Rankings, Standing, Tally};
use crate::runner::Scheduler;
use crate::store::Run;

/// What a run has found, copied from its scheduler.
pub trait Presentation: Send {
    fn rankings<'a>(&self, tally: &'a Tally) -> Result<Rankings<'a>> {
        Rankings::new(tally)
    }

    fn story<'a>(&'a self, overview: &'a Overview) -> Result<Story<'a>>;

    /// The bot that played for `student`, where several students can share one.
    fn bot_of(&self, _student: &Student) -> Option<BotId> {
        None
    }

    /// Whether who met whom gives away the order in which the bots were seeded.
    fn reveals_seeding(&self) -> bool {
        false
    }

    /// Writes the files that are no part of the document.
    fn save(&self, _: &Run) -> Result<()> {
        Ok(())
    }
}

/// A function that copies what a run has found out of its scheduler.
pub type Presenter = fn(&dyn Scheduler) -> Box<dyn Presentation>;

/// A run's own results. The rest of the document is the same for every kind.
pub struct Story<'a> {
    pub title: String,
    /// What the run ends in.
    pub sentence: String,
    pub caveats: Vec<Caveat>,
    /// The kind's own blocks, which come before those that every run has.
    pub blocks: Vec<Block<'a>>,
    /// Whether forfeits, colours, warnings and the usual files are printed too.
    pub prints_details: bool,
    pub comparison: Comparison,
    /// The columns of `standings.csv`, to which a kind can add its own.
    pub standings: SheetBuilder<'a, Standing>,
    pub matches: Vec<ShownMatch>,
    /// By bot: what the page calls it, if not by its name.
    pub names_on_page: Option<Vec<String>>,
}

/// How far the page compares the bots with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    None,
    /// Each with those that it met.
    BotByBot,
    AllWithAll,
}

impl<'a> Story<'a> {
    pub fn new(overview: &'a Overview, title: String, sentence: String) -> Story<'a> {
        Story {
            title,
            sentence,
            caveats: Vec::new(),
            blocks: Vec::new(),
            prints_details: true,
            comparison: Comparison::AllWithAll,
            standings: standings::usual_columns(overview),
            matches: Vec::new(),
            names_on_page: None,
        }
    }
}
