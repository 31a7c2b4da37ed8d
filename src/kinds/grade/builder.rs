//! Adds goals and students' work to a grading. An opponent or a submission that the grading already
//! has keeps its bot, and therefore keeps the games that it has played.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::resolve_programs::StudentWithChosenBot;
use super::settings::{Goal, GoalTarget, GradingSettings, StudentGradingRecord, check_bot_count};
use super::trial::{self, BotSmokeTestResult};
use super::work_state::{SubmissionFailure, SubmissionFailureStage, SubmissionState};
use crate::base::error::refuse;
use crate::bots::Bot;
use crate::game::BotId;
use crate::intake::snapshots::{anonymize_file_name, take_snapshots};
use crate::intake::versions::version_difference;
use crate::store::Manifest;

/// A builder that adds goals (opponents with target scores) and students' submissions to a
/// `referee grade` run. It holds the grading settings, and the run's folder and `run.json`
/// contents.
pub struct GradingRunEditor<'a> {
    pub grade: GradingSettings,
    pub manifest: &'a mut Manifest,
    pub folder: &'a Path,
}

impl GradingRunEditor<'_> {
    /// Replaces the grading's goals. Each opponent that the grading does not have yet is started
    /// once as a check, and is added to the run.
    pub fn set_goals(&mut self, goals: Vec<(Bot, Option<GoalTarget>)>) -> Result<()> {
        let (mut bots, targets): (Vec<Bot>, Vec<_>) = goals.into_iter().unzip();
        take_snapshots(&mut bots, &self.manifest.settings.conditions, Some(self.folder), &|_| ())?;
        self.grade.goals.clear();
        for (bot, target) in bots.into_iter().zip(targets) {
            let opponent =
                match self.find_same_bot_version(self.grade.opponents.iter().copied(), &bot)? {
                    Some(same) => same,
                    None => self.add_opponent(bot)?,
                };
            self.grade.goals.push(Goal { opponent, target });
        }
        Ok(())
    }

    /// Returns the last bot in `earlier` that is the same version as `bot`.
    fn find_same_bot_version(
        &self,
        earlier: impl DoubleEndedIterator<Item = BotId>,
        bot: &Bot,
    ) -> Result<Option<BotId>> {
        let identity = |bot: &Bot| Some(bot.recipe()?.snapshot.as_ref()?.identity.clone());
        for id in earlier.rev() {
            let stored = &self.manifest.bots[id];
            let is_namesake = stored.name == bot.name || stored.name_without_version() == bot.name;
            if (is_namesake || identity(stored) == identity(bot))
                && version_difference(bot, stored, self.folder)?.is_none()
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn add_opponent(&mut self, mut bot: Bot) -> Result<BotId> {
        if let Err(failure) = trial::build_and_start_bot(&mut bot, self.manifest, self.folder)? {
            let Bot { name, .. } = bot;
            refuse!("the opponent {name} cannot start, so nobody was graded: {}", failure.account);
        }
        let opponent = self.add_bot(bot);
        self.grade.opponents.insert(opponent);
        Ok(opponent)
    }

    /// Replaces the list of students to grade with `students`, and test-runs every submission that
    /// has not played before.
    ///
    /// A submission that does not start is not added as a bot, so every `referee grade` command
    /// tries it again. The stored bots in `crashed` are tried again too. If such a bot does not
    /// crash in its test games, or finishes at least one, it is added as a new version and plays
    /// new games.
    pub fn set_students(
        &mut self,
        students: Vec<StudentWithChosenBot>,
        crashed: &BTreeSet<BotId>,
    ) -> Result<()> {
        let mut bots: Vec<Bot> = students.iter().filter_map(|case| case.bot.clone()).collect();
        take_snapshots(&mut bots, &self.manifest.settings.conditions, Some(self.folder), &|_| ())?;
        let conditions = &self.manifest.settings.conditions;
        bots.iter_mut().try_for_each(|bot| anonymize_file_name(bot, conditions, self.folder))?;
        let mut by_version: HashMap<Option<String>, SubmissionState> = HashMap::new();
        for bot in &mut bots {
            let earlier = (0..self.manifest.bots.len())
                .map(BotId)
                .filter(|it| !self.grade.opponents.contains(it));
            if let Some(same) = self.find_same_bot_version(earlier, bot)? {
                bot.version.clone_from(&self.manifest.bots[same].version);
                by_version.insert(bot.version.clone(), SubmissionState::Plays(same));
            }
        }
        let has_crashed = |work: &SubmissionState| matches!(work, SubmissionState::Plays(bot) if crashed.contains(bot));
        let played = by_version.iter().filter(|(_, work)| !has_crashed(work));
        let mut seen: HashSet<_> = played.map(|(version, _)| version.clone()).collect();
        let new = bots
            .iter()
            .filter(|bot| bot.why_unusable().is_none() && seen.insert(bot.version.clone()));
        let mut new: Vec<Bot> = new.cloned().collect();
        check_bot_count(self.manifest.bots.len() + new.len())?;
        let findings = trial::build_and_smoke_test_bots(&mut new, self.manifest, self.folder)?;
        for (bot, finding) in new.into_iter().zip(findings) {
            let version = bot.version.clone();
            let work = match finding {
                BotSmokeTestResult::Fails(failure) => SubmissionState::Fails(failure),
                BotSmokeTestResult::Starts { has_only_crashed: true, .. }
                    if by_version.contains_key(&version) =>
                {
                    continue;
                }
                BotSmokeTestResult::Starts { is_reproducible, .. } => {
                    let bot = self.add_bot(bot);
                    self.grade.unreproducible.extend((!is_reproducible).then_some(bot));
                    SubmissionState::Plays(bot)
                }
            };
            by_version.insert(version, work);
        }

        let mut works = bots.iter().map(|bot| match bot.why_unusable() {
            Some(reason) => SubmissionState::Fails(SubmissionFailure::new(
                SubmissionFailureStage::Building,
                reason,
            )),
            None => by_version[&bot.version].clone(),
        });
        let entry = |StudentWithChosenBot { entry, bot }| StudentGradingRecord {
            work: bot.and_then(|_| works.next()).unwrap_or(entry.work),
            ..entry
        };
        self.grade.entries = students.into_iter().map(entry).collect();
        Ok(())
    }

    /// Adds `bot` to the run and returns its id. If the bot's name is taken, a number is appended,
    /// so the second version of `ann` is `ann#2`.
    fn add_bot(&mut self, mut bot: Bot) -> BotId {
        let bots = &mut self.manifest.bots;
        let mut names = (1..).map(|number| bot.name_of_version(number));
        let name = names.find(|name| bots.iter().all(|other| other.name != *name));
        bot.name = name.unwrap_or_default();
        bots.push(bot);
        BotId(bots.len() - 1)
    }
}
