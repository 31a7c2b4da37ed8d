//! Adds goals and work to a grading. What it has seen before keeps its bot, and so its games.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::cases::Case;
use super::marks::question_of_lack;
use super::settings::{Goal, Grade, StudentWork, Target, Work, check_bot_count};
use super::trial::{self, TrialResult};
use crate::base::error::refuse;
use crate::bots::{Bot, Program};
use crate::game::BotId;
use crate::game::evidence::lacking::what_is_lacking;
use crate::intake::trial::{forget_file_name, take_snapshots};
use crate::store::Manifest;

const SHUT_PROGRAMS: &str = "its program does not start, and a zip beside that holds others. Name the one that counts as mailed work, or give `points`";

pub struct Enrolment<'a> {
    pub grade: Grade,
    pub manifest: &'a mut Manifest,
    pub folder: &'a Path,
}

impl Enrolment<'_> {
    pub fn set_goals(&mut self, goals: Vec<(Bot, Option<Target>)>) -> Result<()> {
        let (mut bots, targets): (Vec<Bot>, Vec<_>) = goals.into_iter().unzip();
        take_snapshots(&mut bots, &self.manifest.settings.conditions, self.folder, &|_| ())?;
        self.grade.goals.clear();
        for (bot, target) in bots.into_iter().zip(targets) {
            let opponent = match self.same_among(self.grade.opponents.iter().copied(), &bot)? {
                Some(same) => same,
                None => self.add_opponent(bot)?,
            };
            self.grade.goals.push(Goal { opponent, target });
        }
        Ok(())
    }

    /// The latest of `earlier` that is the same version as `bot`.
    fn same_among(
        &self,
        earlier: impl DoubleEndedIterator<Item = BotId>,
        bot: &Bot,
    ) -> Result<Option<BotId>> {
        for id in earlier.rev() {
            let stored = &self.manifest.bots[id];
            let is_namesake = stored.name.split('#').next() == Some(&bot.name);
            if (is_namesake || stored.version == bot.version)
                && bot.difference_from(stored, self.folder)?.is_none()
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    fn add_opponent(&mut self, mut bot: Bot) -> Result<BotId> {
        if let Some(failure) = trial::start_failure(&mut bot, self.manifest, self.folder)? {
            refuse!("the opponent {} cannot start, so nobody was graded: {failure}", bot.name);
        }
        let opponent = self.add(bot);
        self.grade.opponents.insert(opponent);
        Ok(opponent)
    }

    /// Work that does not start gets no bot, and so is tried again when the command is given again.
    pub fn enter(&mut self, cases: Vec<Case>) -> Result<()> {
        let mut bots: Vec<Bot> = cases.iter().filter_map(|case| case.bot.clone()).collect();
        take_snapshots(&mut bots, &self.manifest.settings.conditions, self.folder, &|_| ())?;
        let conditions = &self.manifest.settings.conditions;
        bots.iter_mut().try_for_each(|bot| forget_file_name(bot, conditions, self.folder))?;
        let mut by_version: HashMap<Option<String>, Work> = HashMap::new();
        for bot in &mut bots {
            let earlier = (0..self.manifest.bots.len())
                .map(BotId)
                .filter(|it| !self.grade.opponents.contains(it));
            if let Some(same) = self.same_among(earlier, bot)? {
                bot.version.clone_from(&self.manifest.bots[same].version);
                by_version.insert(bot.version.clone(), Work::Plays(same));
            }
        }
        let mut seen: HashSet<_> = by_version.keys().cloned().collect();
        let new = bots.iter().filter(|bot| {
            !matches!(bot.program, Program::Unusable(_)) && seen.insert(bot.version.clone())
        });
        let mut new: Vec<Bot> = new.cloned().collect();
        check_bot_count(self.manifest.bots.len() + new.len())?;
        let findings = trial::try_all(&mut new, self.manifest, self.folder)?;
        for (bot, finding) in new.into_iter().zip(findings) {
            let version = bot.version.clone();
            let work = match finding {
                TrialResult::Fails(account) => Work::Fails(account),
                TrialResult::Lacks(what) => Work::InDoubt(question_of_lack(&what)),
                TrialResult::Plays { is_reproducible } => {
                    let bot = self.add(bot);
                    self.grade.unreproducible.extend((!is_reproducible).then_some(bot));
                    Work::Plays(bot)
                }
            };
            by_version.insert(version, work);
        }

        let mut works = bots.iter().map(|bot| {
            let work = match bot.why_unusable().map(|reason| (reason, what_is_lacking(reason))) {
                Some((_, Some(what))) => Work::InDoubt(question_of_lack(what)),
                Some((reason, None)) => Work::Fails(reason.to_owned()),
                None => by_version[&bot.version].clone(),
            };
            let has_other_work = bot.submission.as_ref().is_some_and(|it| it.has_shut_programs);
            if has_other_work && matches!(work, Work::Fails(_)) {
                Work::InDoubt(SHUT_PROGRAMS.to_owned())
            } else {
                work
            }
        });
        let entry = |Case { entry, bot, .. }| StudentWork {
            work: bot.and_then(|_| works.next()).unwrap_or(entry.work),
            ..entry
        };
        self.grade.entries = cases.into_iter().map(entry).collect();
        Ok(())
    }

    /// A later version of `ann` is `ann#2`.
    fn add(&mut self, mut bot: Bot) -> BotId {
        let bots = &mut self.manifest.bots;
        let numbered = (2..).map(|number| format!("{}#{number}", bot.name));
        let mut names = [bot.name.clone()].into_iter().chain(numbered);
        let name = names.find(|name| bots.iter().all(|other| other.name != *name));
        bot.name = name.unwrap_or_default();
        bots.push(bot);
        BotId(bots.len() - 1)
    }
}
