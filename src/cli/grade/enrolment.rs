//! Adds goals and work to a grading. What it has seen before keeps its bot, and so its games.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;

use super::trial::{self, Finding};
use crate::base::error::refuse;
use crate::base::files::name_of;
use crate::bots::downloads::{Submission, System};
use crate::bots::roster::{Bot, Roster, Skipped, freeze};
use crate::bots::toolchain::{Layout, Program};
use crate::game::BotId;
use crate::results::kinds::grade::{Entry, Goal, Grade, Target, Work};
use crate::results::store::Manifest;
use crate::ui::terminal::console;

pub struct Enrolment<'a> {
    pub grade: Grade,
    pub manifest: &'a mut Manifest,
    pub folder: &'a Path,
}

impl Enrolment<'_> {
    pub fn set_goals(&mut self, goals: Vec<(Bot, Option<Target>)>) -> Result<()> {
        let (mut bots, targets): (Vec<Bot>, Vec<_>) = goals.into_iter().unzip();
        freeze(&mut bots, &self.manifest.settings.conditions, self.folder)?;
        self.grade.goals.clear();
        for (bot, target) in bots.into_iter().zip(targets) {
            let mut earlier = self.grade.opponents.iter().copied();
            let same = earlier.find(|&other| self.manifest.bots[other].version == bot.version);
            let opponent = match same {
                Some(same) => same,
                None => self.add_opponent(bot)?,
            };
            self.grade.goals.push(Goal { opponent, target });
        }
        Ok(())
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
    pub fn enter(&mut self, roster: Roster) -> Result<()> {
        let Roster { mut bots, skipped, .. } = roster;
        freeze(&mut bots, &self.manifest.settings.conditions, self.folder)?;
        bots.iter_mut().try_for_each(|bot| self.forget_file_name(bot))?;
        let earlier =
            BotId::all(self.manifest.bots.len()).filter(|it| !self.grade.opponents.contains(it));
        let mut by_version: HashMap<Option<String>, Work> = earlier
            .map(|bot| (self.manifest.bots[bot].version.clone(), Work::Plays(bot)))
            .collect();

        let mut seen: HashSet<_> = by_version.keys().cloned().collect();
        let new = bots.iter().filter(|bot| {
            !matches!(bot.program, Program::Unusable(_)) && seen.insert(bot.version.clone())
        });
        let mut new: Vec<Bot> = new.cloned().collect();
        let findings = trial::try_all(&mut new, self.manifest, self.folder)?;
        for (bot, finding) in new.into_iter().zip(findings) {
            let version = bot.version.clone();
            let work = match finding {
                Finding::Fails(account) => Work::Fails(account),
                Finding::LacksTool(reason) => Work::LacksTool(reason),
                Finding::Plays { is_reproducible } => {
                    let bot = self.add(bot);
                    self.grade.unreproducible.extend((!is_reproducible).then_some(bot));
                    Work::Plays(bot)
                }
            };
            by_version.insert(version, work);
        }

        let mut entries = Vec::new();
        for bot in bots {
            let work = match bot.program {
                Program::Unusable(reason) => Work::Fails(reason),
                _ => by_version[&bot.version].clone(),
            };
            let submission =
                bot.submission.unwrap_or_else(|| Submission::by(&bot.name, "", System::Folder));
            entries.extend(entries_of(submission, work));
        }
        // `ann.pdf` beside `ann.py` is her report, and no second submission.
        let playing: HashSet<String> =
            entries.iter().map(|entry| entry.student.identity()).collect();
        for Skipped { submission, reason } in skipped {
            let failed = entries_of(submission, Work::Fails(reason));
            for entry in failed.filter(|entry| !playing.contains(&entry.student.identity())) {
                entries.push(self.earlier_work_for(&entry).unwrap_or(entry));
            }
        }
        self.replace_entries(entries);
        Ok(())
    }

    /// An upload with no program in it, such as a late report, leaves the student's bot as it was.
    fn earlier_work_for(&self, upload: &Entry) -> Option<Entry> {
        let is_theirs = |entry: &&Entry| entry.student.identity() == upload.student.identity();
        let mut earlier = self.grade.entries.iter().find(is_theirs)?.clone();
        let (Work::Plays(_), Work::Fails(reason)) = (&earlier.work, &upload.work) else {
            return None;
        };
        let note =
            format!("the earlier work is marked, since the later upload cannot play: {reason}");
        console::note(format!("{}: {note}", earlier.student.name));
        if !earlier.notes.contains(&note) {
            earlier.notes.push(note);
        }
        Some(earlier)
    }

    /// Lone files share their games whatever they are called, and one's name may be its author's.
    /// A loose file plays under a name that is nobody's.
    fn forget_file_name(&self, bot: &mut Bot) -> Result<()> {
        let mut loose = [bot.clone()];
        let Program::Files(recipe) = &mut loose[0].program else { return Ok(()) };
        let is_in_its_folder =
            matches!(&recipe.command[..], [only] if name_of(only.as_ref()) == *only);
        if recipe.layout == Layout::Loose || recipe.build.is_some() || !is_in_its_folder {
            return Ok(());
        }
        recipe.layout = Layout::Loose;
        recipe.snapshot = None;
        freeze(&mut loose, &self.manifest.settings.conditions, self.folder)?;
        if loose[0].version == bot.version {
            [*bot] = loose;
        }
        Ok(())
    }

    /// Students who are not in this download keep their entries, so late work can come by itself.
    fn replace_entries(&mut self, new: Vec<Entry>) {
        let replaced: HashSet<String> = new.iter().map(|entry| entry.student.identity()).collect();
        let entries = &mut self.grade.entries;
        entries.retain(|entry| !replaced.contains(&entry.student.identity()));
        // Namesakes may be two people, but a gradebook takes one mark for each id.
        let mut seen = HashSet::new();
        for entry in new.into_iter().rev() {
            let is_known = !(entry.student.id.is_empty() && entry.student.email.is_empty());
            if !is_known || seen.insert(entry.student.identity()) {
                entries.push(entry);
            } else {
                let name = entry.student.name;
                console::note(format!("{name} is in several downloads, and the last one counts."));
            }
        }
        entries.sort_by_cached_key(|it| {
            (it.student.name.to_lowercase(), it.student.clone(), it.bot())
        });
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

fn entries_of(submission: Submission, work: Work) -> impl Iterator<Item = Entry> {
    let Submission { system, students, is_late, notes, .. } = submission;
    students.into_iter().map(move |student| Entry {
        student,
        system,
        is_late,
        notes: notes.clone(),
        work: work.clone(),
    })
}
