//! Defines a league's stored settings: the versions of its bots, and what the latest `referee
//! league` command asked for.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::error::refuse;
use crate::bots::Bot;
use crate::bots::training_steps::infer_training_steps;
use crate::game::BotId;
use crate::session::options::DEFAULT_ELO_MARGIN_OF_ERROR;

/// The most versions that a league can hold. The time to compute the ratings grows with the cube of
/// the number of versions.
pub const MAX_BOT_VERSIONS: usize = 1000;

/// The settings of a league, which are stored in `run.json` and updated by each `referee league`
/// command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeagueSettings {
    /// The precision to reach: half the width of each rating's 95% confidence interval, in Elo.
    pub within: f64,
    /// The versions of each bot in the league.
    pub lines: Vec<BotVersionHistory>,
    /// The versions that `--retire` has stopped from playing.
    pub retired: BTreeSet<BotId>,
    /// The older versions that one command added together with a newer version of the same bot,
    /// such as several checkpoints at once. Normally only a bot's newest version plays until its
    /// rating is precise enough, but these versions do too.
    #[serde(default)]
    pub to_place: BTreeSet<BotId>,
    pub anchor: Option<FixedRatingAnchor>,
    /// Which games belong to the latest `referee league` command, so that the command can be
    /// resumed after an interruption. It is `None` until the scheduler has read the stored games.
    pub call: Option<LeagueInvocation>,
}

/// All the versions of a bot that have been added to a league under one name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BotVersionHistory {
    pub name: String,
    /// The ids of the bot's versions, oldest first. Checkpoints are in the order in which they were
    /// trained.
    pub versions: Vec<BotId>,
}

impl BotVersionHistory {
    /// Returns each version's training step: the step that was given explicitly, or else the number
    /// in its checkpoint's label.
    pub fn training_steps(&self, bots: &[Bot]) -> Vec<Option<u64>> {
        let label = |&id: &BotId| bots[id.0].checkpoint.as_ref().map_or("", |it| it.label.as_str());
        let in_labels = infer_training_steps(&Vec::from_iter(self.versions.iter().map(label)));
        self.versions.iter().zip(in_labels).map(|(id, step)| bots[id.0].step.or(step)).collect()
    }

    /// Sorts the checkpoints by training step, and then by label. Versions that are not checkpoints
    /// keep their positions.
    pub fn sort_checkpoints(&mut self, bots: &[Bot]) {
        let is_checkpoint =
            |id: &BotId| bots[id.0].checkpoint.is_some() || bots[id.0].step.is_some();
        let label = |id: BotId| bots[id.0].checkpoint.as_ref().map_or("", |it| it.label.as_str());
        let versions = self.training_steps(bots).into_iter().zip(self.versions.iter().copied());
        let mut sorted = Vec::from_iter(versions.filter(|(_, id)| is_checkpoint(id)));
        sorted.sort_by(|one, other| {
            one.0.cmp(&other.0).then_with(|| natord::compare(label(one.1), label(other.1)))
        });
        let places = self.versions.iter_mut().filter(|id| is_checkpoint(id));
        places.zip(sorted).for_each(|(place, (_, id))| *place = id);
    }
}

/// A version whose rating the user has fixed with `--anchor`. All other ratings are shifted to
/// match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FixedRatingAnchor {
    pub bot: BotId,
    pub elo: f64,
}

/// A record of which games belong to one `referee league` command. If the command is interrupted,
/// resuming it plans these games again, in order to continue where it stopped. Games from earlier
/// commands are only added to the totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeagueInvocation {
    /// The number of the command's first game.
    pub first_game: u64,
    /// The `--rounds` limit under which the command's games were planned.
    pub rounds: Option<u64>,
    /// The number of games that the command played, or `None` until it has finished. When a league
    /// is reopened, only an unfinished command's games are planned again, to find where it stopped.
    pub games: Option<u64>,
    /// Whether the command uses the fixed ratings of any built-in `level:N` bots in the league when
    /// it decides which ratings need more games. It is true for every new command, and false for a
    /// command that was stored in the older format 3 of the run folder.
    #[serde(default)]
    pub aims_at_the_scale: bool,
}

impl Default for LeagueSettings {
    fn default() -> LeagueSettings {
        LeagueSettings {
            within: DEFAULT_ELO_MARGIN_OF_ERROR,
            lines: Vec::new(),
            retired: BTreeSet::new(),
            to_place: BTreeSet::new(),
            anchor: None,
            call: None,
        }
    }
}

impl LeagueSettings {
    /// Returns whether `bot` is the newest version under its name and has not been retired.
    pub fn is_latest_active_version(&self, bot: BotId) -> bool {
        !self.retired.contains(&bot)
            && self.lines.iter().any(|line| line.versions.last() == Some(&bot))
    }

    /// Checks that the league lists each of the run's `bots` bots exactly once, and refers to no
    /// other bot.
    pub fn check_bot_ids(&self, bots: usize) -> Result<()> {
        let mut listed: Vec<BotId> =
            self.lines.iter().flat_map(|line| &line.versions).copied().collect();
        listed.sort_unstable();
        let mut named = self.retired.iter().copied().chain(self.anchor.map(|anchor| anchor.bot));
        if !listed.into_iter().eq(BotId::all(bots)) || named.any(|bot| bot.0 >= bots) {
            refuse!(
                "run.json is damaged: the versions that it lists for the league do not match its \
                 list of bots. Restore the file from a backup, or start a new league."
            );
        }
        Ok(())
    }
}
