//! Gives every bot a unique name.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;

use super::candidate::BotAwaitingUniqueName;
use crate::base::error::refuse;
use crate::base::files::{extension_of, stem_of};
use crate::base::text::{escape_control_characters, truncate_with_ellipsis};
use crate::bots::bot::Bot;

const MAX_NAME_LENGTH: usize = 100;

/// Returns the bots with their final names. A name that the user chose is kept, and is an error if
/// it is repeated, except among a league's versions. Other bots that share a name get a suffix from
/// their commands, and then a number if necessary.
pub(super) fn assign_unique_names(candidates: Vec<BotAwaitingUniqueName>) -> Result<Vec<Bot>> {
    let mut taken = HashSet::new();
    let mut namesakes: HashMap<&str, SameNameGroup> = HashMap::new();
    for BotAwaitingUniqueName { bot, is_named_by_user, is_league_version } in &candidates {
        let name = escape_control_characters(&bot.name);
        if !is_named_by_user {
            namesakes.entry(&bot.name).or_default().add_bot(bot);
        } else if bot.name.trim().is_empty() || bot.name.chars().count() > MAX_NAME_LENGTH {
            refuse!(
                "a bot's name must have from 1 to {MAX_NAME_LENGTH} characters, and `{}` does not. \
                 Choose another name.",
                truncate_with_ellipsis(&name, 30)
            );
        } else if !taken.insert(name.clone()) && !is_league_version {
            refuse!("two bots are named `{name}`. Give each its own name.");
        }
    }
    let mut last_numbers: HashMap<String, u64> = HashMap::new();
    let name = |BotAwaitingUniqueName { bot, is_named_by_user, .. }: &BotAwaitingUniqueName| {
        if *is_named_by_user {
            return escape_control_characters(&bot.name);
        }
        let parts =
            [vec![bot.name.clone()], namesakes[bot.name.as_str()].distinguishing_suffixes(bot)]
                .concat();
        let wanted =
            truncate_with_ellipsis(&escape_control_characters(&parts.join("-")), MAX_NAME_LENGTH);
        let number = last_numbers.entry(wanted.clone()).or_insert(1);
        let mut name = wanted.clone();
        while !taken.insert(name.clone()) {
            *number += 1;
            name = format!("{wanted}-{number}");
        }
        name
    };
    let names: Vec<String> = candidates.iter().map(name).collect();
    Ok(candidates
        .into_iter()
        .zip(names)
        .map(|(candidate, name)| Bot { name, ..candidate.bot })
        .collect())
}

/// A summary of the commands of all the bots that would get the same name, used to tell them apart.
#[derive(Default)]
struct SameNameGroup<'a> {
    count: usize,
    /// The words that the commands have at each position, starting with the program.
    words: Vec<DistinctWordsAtPosition<'a>>,
}

/// The different words that several bots' commands have at one position.
#[derive(Default)]
struct DistinctWordsAtPosition<'a> {
    count: usize,
    file_names: HashSet<Option<&'a OsStr>>,
    stems: HashSet<Option<&'a OsStr>>,
}

impl<'a> SameNameGroup<'a> {
    fn add_bot(&mut self, bot: &'a Bot) {
        self.count += 1;
        self.words.resize_with(
            self.words.len().max(bot_command(bot).len()),
            DistinctWordsAtPosition::default,
        );
        for (words, word) in self.words.iter_mut().zip(bot_command(bot)) {
            words.count += 1;
            words.file_names.insert(Path::new(word).file_name());
            words.stems.insert(Path::new(word).file_stem());
        }
    }

    /// Returns short name suffixes for the parts of the command of `bot` that differ from other
    /// bots of the same name. For example, `--step 100` gives `step100`.
    fn distinguishing_suffixes(&self, bot: &Bot) -> Vec<String> {
        let own = bot_command(bot);
        let mut marks: Vec<String> = Vec::new();
        for (index, (word, rivals)) in own.iter().zip(&self.words).enumerate() {
            let is_in_all = rivals.count == self.count;
            if is_in_all && rivals.file_names.len() == 1 {
                continue;
            }
            let path = Path::new(word);
            let value = word.rsplit('=').next().unwrap_or(word);
            let is_number = value.parse::<f64>().is_ok();
            let mark = match index.checked_sub(1).map(|before| &own[before]) {
                None => extension_of(path),
                Some(_) if is_number && value != word => word.clone(),
                Some(flag) if is_number && flag.starts_with('-') => {
                    marks.pop_if(|last| *last == sanitize_for_bot_name(flag));
                    format!("{flag}{word}")
                }
                Some(_) if is_number => word.clone(),
                Some(_) if is_in_all && rivals.stems.len() == 1 && path.extension().is_some() => {
                    extension_of(path)
                }
                Some(_) => stem_of(Path::new(value)),
            };
            marks.extend(Some(sanitize_for_bot_name(&mark)).filter(|mark| !mark.is_empty()));
        }
        marks
    }
}

fn bot_command(bot: &Bot) -> &[String] {
    bot.recipe().map_or(&[], |recipe| &recipe.command)
}

fn sanitize_for_bot_name(word: &str) -> String {
    word.chars().filter(|&c| c.is_alphanumeric() || c == '.' || c == '_').collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::recipe::{BotFileScope, BotProgram, BotRecipe};

    fn names<const N: usize>(commands: [&str; N]) -> Vec<String> {
        let candidate = |command: &str| {
            let recipe = BotRecipe::new(
                command.split(' ').map(str::to_owned).collect(),
                Path::new("/"),
                BotFileScope::Named,
            );
            BotAwaitingUniqueName::new("agent".into(), BotProgram::Files(recipe))
        };
        assign_unique_names(commands.map(candidate).into())
            .unwrap()
            .into_iter()
            .map(|bot| bot.name)
            .collect()
    }

    #[test]
    fn namesakes_are_told_apart_by_their_arguments_or_else_numbered() {
        assert_eq!(
            names(["agent.py --step 100 -v", "agent.py --step 200 -v"]),
            ["agent-step100", "agent-step200"]
        );
        assert_eq!(
            names(["agent.py", "agent.py --c 1.4", "agent.py --c=2"]),
            ["agent", "agent-c1.4", "agent-c2"]
        );
        assert_eq!(
            names(["python3 agent.py runs/step100.pt", "python3 agent.py runs/best.pt"]),
            ["agent-step100", "agent-best"]
        );
        assert_eq!(names(["agent.py", "agent.js"]), ["agent-py", "agent-js"]);
        assert_eq!(
            names(["old/agent.py", "new/agent.py", "agent.py"]),
            ["agent", "agent-2", "agent-3"]
        );
    }
}
