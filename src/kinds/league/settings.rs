//! A standing league: its bots' versions, and what the latest call asked of it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::error::refuse;
use crate::bots::Bot;
use crate::bots::steps::steps_of;
use crate::game::BotId;
use crate::results::precision::USUAL_WITHIN;

/// Fitting the ratings takes time as the cube of this.
pub const MOST_VERSIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct League {
    /// The target for half of a 95% interval, in Elo.
    pub within: f64,
    pub lines: Vec<Line>,
    pub retired: BTreeSet<BotId>,
    /// Versions that a later one of the same call has replaced. They play until they are placed too.
    #[serde(default)]
    pub to_place: BTreeSet<BotId>,
    pub anchor: Option<Anchor>,
    /// `None` until the runner has seen which games there are.
    pub call: Option<Invocation>,
}

/// All that has been entered under one name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub name: String,
    /// The oldest comes first. Checkpoints stand in the order of their training.
    pub versions: Vec<BotId>,
}

impl Line {
    /// Returns each version's training step: the one that it was given, or else the one in its label.
    pub fn steps(&self, bots: &[Bot]) -> Vec<Option<u64>> {
        let label = |&id: &BotId| bots[id.0].checkpoint.as_ref().map_or("", |it| it.label.as_str());
        let in_labels = steps_of(&Vec::from_iter(self.versions.iter().map(label)));
        self.versions.iter().zip(in_labels).map(|(id, step)| bots[id.0].step.or(step)).collect()
    }

    /// Sorts the checkpoints by their steps, or else by their labels. Other versions keep their places.
    pub fn sort_checkpoints(&mut self, bots: &[Bot]) {
        let is_checkpoint =
            |id: &BotId| bots[id.0].checkpoint.is_some() || bots[id.0].step.is_some();
        let label = |id: BotId| bots[id.0].checkpoint.as_ref().map_or("", |it| it.label.as_str());
        let versions = self.steps(bots).into_iter().zip(self.versions.iter().copied());
        let mut sorted = Vec::from_iter(versions.filter(|(_, id)| is_checkpoint(id)));
        sorted.sort_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| natord::compare(label(one.1), label(other.1)))
        });
        let places = self.versions.iter_mut().filter(|id| is_checkpoint(id));
        places.zip(sorted).for_each(|(place, (_, id))| *place = id);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub bot: BotId,
    pub elo: f64,
}

/// The games that were planned for one field and one target. Earlier games are taken as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invocation {
    pub first_game: u64,
    /// The cap that they were planned under.
    pub rounds: Option<u64>,
    /// How many it took, once it has ended. They need not be planned again to be read.
    pub games: Option<u64>,
    /// Whether the target is about the fixed scale, where a level plays. In format 3 it never was.
    #[serde(default)]
    pub aims_at_the_scale: bool,
}

impl Default for League {
    fn default() -> League {
        League {
            within: USUAL_WITHIN,
            lines: Vec::new(),
            retired: BTreeSet::new(),
            to_place: BTreeSet::new(),
            anchor: None,
            call: None,
        }
    }
}

impl League {
    /// Whether this version has been neither replaced nor retired.
    pub fn is_latest(&self, bot: BotId) -> bool {
        !self.retired.contains(&bot)
            && self.lines.iter().any(|line| line.versions.last() == Some(&bot))
    }

    /// It must speak of each of a roster's bots once, and of no other.
    pub fn check_against(&self, bots: usize) -> Result<()> {
        let mut listed: Vec<BotId> =
            self.lines.iter().flat_map(|line| &line.versions).copied().collect();
        listed.sort_unstable();
        let mut named = self.retired.iter().copied().chain(self.anchor.map(|anchor| anchor.bot));
        if !listed.into_iter().eq(BotId::all(bots)) || named.any(|bot| bot.0 >= bots) {
            refuse!(
                "run.json is damaged: its league does not fit its bots. Put back an earlier copy."
            );
        }
        Ok(())
    }
}
