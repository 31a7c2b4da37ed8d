//! Changes a league's members: adds new versions of bots, retires versions, and sets the anchor of
//! the ratings.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::entries::report_skipped_checkpoint;
use super::settings::{BotVersionHistory, FixedRatingAnchor, LeagueSettings, MAX_BOT_VERSIONS};
use crate::base::error::refuse;
use crate::base::text::{
    closest_spelling, escape_control_characters, indent_lines, truncate_with_ellipsis,
};
use crate::bots::roster::Roster;
use crate::bots::{Bot, GameConditions};
use crate::game::{BotId, evidence};
use crate::intake::snapshot_and_build;
use crate::intake::take_snapshots;
use crate::intake::trial::try_starting_bot_rejecting_changes;
use crate::intake::versions::{
    VersionDifference, accept_writes_of_same_version, code_difference_between_checkpoints,
    version_difference,
};
use crate::report::terminal::console;
use crate::report::terminal::console::announce_build;
use crate::report::wording::default_sandboxing_note;

/// The largest rating, positive or negative, that `--anchor` accepts.
const MAX_ANCHOR_ELO: f64 = 100_000.0;

/// A league's settings and list of bots, while one command adds and retires versions.
pub struct LeagueEditor {
    pub league: LeagueSettings,
    pub bots: Vec<Bot>,
    /// The change that made each bot a new version during this command, keyed by the bot's name.
    pub changes: HashMap<String, VersionDifference>,
}

impl LeagueEditor {
    pub fn new(league: LeagueSettings, bots: Vec<Bot>) -> Result<LeagueEditor> {
        league.check_bot_ids(bots.len())?;
        Ok(LeagueEditor { league, bots, changes: HashMap::new() })
    }

    /// Adds each bot in `named` that is new or has changed, provided that it starts. Returns a line
    /// for each entry that was skipped, with the reason.
    pub fn add_new_and_changed_bots(
        &mut self,
        named: Roster,
        conditions: &GameConditions,
        folder: &Path,
    ) -> Result<Vec<String>> {
        let Roster { mut bots, skipped, .. } = named;
        let mut skipped: Vec<String> = skipped.iter().map(ToString::to_string).collect();
        if !self.bots.is_empty() {
            skipped.iter().for_each(|skipped| console::print_note(format!("Skipped {skipped}")));
        }
        let remark = default_sandboxing_note(&bots, conditions);
        if !remark.is_empty() && !self.bots.is_empty() {
            console::print_result(format!("Looking for new and changed bots{remark}"))?;
        }
        take_snapshots(&mut bots, conditions, Some(folder), &announce_build)?;
        let mut new = Vec::new();
        let names = Vec::from_iter(bots.iter().map(|bot| bot.name.clone()));
        for bot in bots {
            if let Some(checkpoint) = &bot.checkpoint {
                if checkpoint.has_changed() {
                    report_skipped_checkpoint(checkpoint, bot.is_anonymous())
                } else if self.is_new_training_checkpoint(&bot, folder)? {
                    new.push(bot)
                }
                continue;
            } else if bot.step.is_some()
                || names.iter().filter(|name| **name == bot.name).count() > 1
            {
                // A bot is normally compared only with its latest version. A bot that has a
                // training step, or shares its name with another bot in this command, is instead
                // compared with all earlier versions at the same step, and is added only if it
                // differs from each.
                let stored = self
                    .versions_of(&bot.name)
                    .into_iter()
                    .flat_map(|line| &line.versions)
                    .map(|&id| &self.bots[id]);
                let earlier = stored.chain(new.iter().filter(|it: &&Bot| it.name == bot.name));
                let earlier = earlier.filter(|it| it.step == bot.step);
                let differences = earlier
                    .map(|it| version_difference(&bot, it, folder))
                    .collect::<Result<Vec<_>>>()?;
                new.extend(differences.iter().all(Option::is_some).then_some(bot));
                continue;
            }
            let change = self
                .latest_version(&bot.name)
                .map(|latest| version_difference(&bot, latest, folder))
                .transpose()?;
            if change != Some(None) {
                self.changes.extend(change.flatten().map(|change| (bot.name.clone(), change)));
                new.push(bot);
            } else if let Some(&latest) =
                self.versions_of(&bot.name).and_then(|line| line.versions.last())
            {
                accept_writes_of_same_version(&mut self.bots[latest], &bot)?;
            }
        }
        let mut bots = new;
        if self.bots.len() + bots.len() > MAX_BOT_VERSIONS {
            refuse!(
                "a league holds at most {MAX_BOT_VERSIONS} versions of bots, and this command \
                 would bring the number to {total}. Start a new league with the current bots.",
                total = self.bots.len() + bots.len()
            );
        }
        let entrants = snapshot_and_build(&mut bots, conditions, Some(folder), &announce_build)?;
        let failures = entrants
            .par_iter()
            .map(|entrant| try_starting_bot_rejecting_changes(entrant, conditions));
        let failures: Vec<_> = failures.collect::<Result<_>>()?;
        let starting = bots.iter().zip(&failures).filter(|(_, failure)| failure.is_none());
        let working = HashSet::<String>::from_iter(
            starting
                .map(|(bot, _)| &bot.name)
                .chain(self.league.lines.iter().map(|line| &line.name))
                .cloned(),
        );
        let first_new = BotId(self.bots.len());
        for (bot, failure) in bots.into_iter().zip(failures) {
            let name = bot
                .checkpoint
                .as_ref()
                .filter(|_| !bot.is_anonymous())
                .map_or(bot.name.clone(), |it| format!("{} with {}", bot.name, it.label));
            if let Some(failure) = failure {
                let explanation =
                    evidence::start_failure_text_for_terminal(&bot, &failure, conditions.size)
                        + evidence::sandbox_advice([&bot], conditions);
                // A bot that cannot start is merely skipped if it comes from a folder of
                // submissions, or is one bad training checkpoint of a bot that otherwise works. Any
                // other failure stops the command, because the bot itself is at fault.
                if !(bot.is_from_class_folder()
                    || (bot.checkpoint.is_some() && working.contains(&bot.name)))
                {
                    refuse!(
                        "{} could not start, so the league was not changed:\n{}\nFix the bot, or leave it out.",
                        bot.name,
                        indent_lines(&explanation)
                    );
                }
                console::warn(format!(
                    "{name} could not start, and is left out of the league:\n{cause}",
                    cause = indent_lines(&explanation)
                ));
                skipped.push(format!("{}, which could not start", name));
                continue;
            }
            self.add_version(bot)?;
        }
        let has_grown = |line: &&mut BotVersionHistory| line.versions.last() >= Some(&first_new);
        for line in self.league.lines.iter_mut().filter(has_grown) {
            line.sort_checkpoints(&self.bots);
            let formers = line.versions.iter().rev().skip(1);
            self.league.to_place.extend(formers.filter(|&&id| id >= first_new));
        }
        Ok(skipped)
    }

    /// Returns whether the bot's checkpoint, or the code that loads it, differs from that of the
    /// bot's latest version. Warns once for each bot whose code has changed.
    fn is_new_training_checkpoint(&mut self, bot: &Bot, folder: &Path) -> Result<bool> {
        let Some(latest) = self.latest_version(&bot.name) else { return Ok(true) };
        let is_same = bot
            .checkpoint
            .as_ref()
            .zip(latest.checkpoint.as_ref())
            .is_some_and(|(ours, theirs)| ours.is_same_as(theirs));
        if latest.checkpoint.is_some()
            && !self.changes.contains_key(&bot.name)
            && let Some(file) =
                code_difference_between_checkpoints(bot, latest, &self.bots, folder)?
        {
            let what = if bot.is_anonymous() { "A file".to_owned() } else { file.to_string() };
            console::warn(format!(
                "{what} has changed, so the earlier checkpoints of {} played with other code. \
                 Checkpoints are the files that --each matches. To rate them all with the new \
                 code, enter the bot under another name.",
                bot.name
            ));
            self.changes.insert(bot.name.clone(), file);
        }
        Ok(!is_same || self.changes.contains_key(&bot.name))
    }

    /// Adds `bot` as the newest version under its name. The second and later versions get a suffix
    /// such as `#2`.
    fn add_version(&mut self, mut bot: Bot) -> Result<()> {
        let lines = &mut self.league.lines;
        let place = lines.iter().position(|line| line.name == bot.name).unwrap_or_else(|| {
            lines.push(BotVersionHistory { name: bot.name.clone(), versions: Vec::new() });
            lines.len() - 1
        });
        let id = BotId(self.bots.len());
        lines[place].versions.push(id);
        bot.name = bot.name_of_version(lines[place].versions.len());
        if self.bots.iter().any(|earlier| earlier.name == bot.name) {
            refuse!(
                "the league already has a `{}`. Names such as NAME#2 and NAME#3 are used for a \
                 bot's later versions. Enter this bot under another name, as in other=mine.py.",
                bot.name
            );
        }
        self.bots.push(bot);
        Ok(())
    }

    /// Returns the message that announces a newly added version, with the change that made it new.
    pub fn describe_new_version(&self, id: BotId, folder: &Path) -> Result<String> {
        let bot = &self.bots[id];
        let line = self.league.lines.iter().find(|line| line.versions.contains(&id));
        let versions = line.iter().flat_map(|line| &line.versions);
        let earlier: Vec<&Bot> =
            versions.filter(|&&other| other < id).map(|&other| &self.bots[other]).collect();

        let change = line
            .and_then(|line| self.changes.get(&line.name))
            .filter(|_| !bot.is_anonymous() && bot.checkpoint.is_none());
        let mut twin = None;
        // Look for an earlier version that is identical to the new one, so that the message can
        // name it. Equal version hashes are not enough, because they leave out files that the bot
        // first reads in the middle of a game, so the files are compared too.
        for other in earlier.iter().filter(|other| other.version == bot.version) {
            if version_difference(bot, other, folder)?.is_none() {
                twin = Some(other);
                break;
            }
        }
        let name = bot.name_with_version_label();
        Ok(match (twin, change) {
            (Some(twin), _) => format!(
                "Entered {name}, which is the same as {} in its files and settings",
                twin.name
            ),
            (None, Some(change)) => format!(
                "Entered {name}, since {change} has changed. The league rates it as a new version \
                 of the bot."
            ),
            (None, None) => format!("Entered {name}"),
        })
    }

    /// Returns the versions of the bot with this name, if the league has such a bot.
    fn versions_of(&self, name: &str) -> Option<&BotVersionHistory> {
        self.league.lines.iter().find(|line| line.name == name)
    }

    fn latest_version(&self, name: &str) -> Option<&Bot> {
        Some(&self.bots[*self.versions_of(name)?.versions.last()?])
    }

    /// Retires all versions of the bot called `name`, or a single version if `name` is like
    /// `mine#2`.
    pub fn retire_bot_or_version(&mut self, name: &str) -> Result<()> {
        let versions = match self.versions_of(name) {
            Some(line) => line.versions.clone(),
            None => vec![self.find_version(name, "--retire")?],
        };
        self.league.retired.extend(versions);
        Ok(())
    }

    /// Sets the league's anchor from the `NAME=ELO` argument of `--anchor`.
    pub fn set_rating_anchor(&mut self, argument: &str) -> Result<()> {
        let parts = argument.rsplit_once('=').and_then(|(name, elo)| {
            Some((name, elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= MAX_ANCHOR_ELO)?))
        });
        let Some((name, elo)) = parts else {
            refuse!(
                "--anchor takes a bot's name and a rating from -{MAX_ANCHOR_ELO} to {MAX_ANCHOR_ELO}, such as greedy=1000."
            );
        };
        self.league.anchor =
            Some(FixedRatingAnchor { bot: self.find_version(name.trim(), "--anchor")?, elo });
        Ok(())
    }

    /// Returns the id of the version called `name`. A bot's first version can be named with or
    /// without `#1`. `option` is the flag to mention in an error.
    fn find_version(&self, name: &str, option: &str) -> Result<BotId> {
        let find = |name: &str| self.bots.iter().position(|bot| bot.name == name);
        if let Some(place) = find(name).or_else(|| find(name.strip_suffix("#1")?)) {
            return Ok(BotId(place));
        }
        let name = truncate_with_ellipsis(&escape_control_characters(name), 100);
        let advice = match closest_spelling(&name, self.bots.iter().map(|bot| bot.name.as_str())) {
            Some(similar) => format!("Did you mean `{similar}`?"),
            None => "The league's standings.csv lists the names.".to_owned(),
        };
        refuse!("{option}: the league has no bot named `{name}`. {advice}")
    }
}
