//! Gives every bot a name of its own.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;

use super::{Bot, Candidate};
use crate::base::error::refuse;
use crate::base::files::{extension_of, stem_of};
use crate::base::text::{printable, shortened};
use crate::bots::toolchain::Program;

const LONGEST_NAME: usize = 100;

pub(super) fn settle(candidates: Vec<Candidate>) -> Result<Vec<Bot>> {
    let mut taken = HashSet::new();
    for Candidate { bot, .. } in candidates.iter().filter(|candidate| candidate.is_named) {
        if bot.name.trim().is_empty() || bot.name.chars().count() > LONGEST_NAME {
            refuse!(
                "a bot's name must have from 1 to {LONGEST_NAME} characters, unlike `{}`.",
                shortened(&bot.name, 30)
            );
        }
        if !taken.insert(printable(&bot.name)) {
            refuse!("two bots are named `{}`. Give each its own name.", bot.name);
        }
    }
    let name = |candidate: &Candidate| {
        if candidate.is_named {
            return printable(&candidate.bot.name);
        }
        let namesakes = candidates
            .iter()
            .filter(|other| !other.is_named && other.bot.name == candidate.bot.name);
        let commands: Vec<&[String]> = namesakes.map(|other| command(&other.bot)).collect();
        let parts = [candidate.bot.name.clone()]
            .into_iter()
            .chain(marks(command(&candidate.bot), &commands));
        let wanted = shortened(&printable(&parts.collect::<Vec<_>>().join("-")), LONGEST_NAME);
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        [wanted.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default()
    };
    let names: Vec<String> = candidates.iter().map(name).collect();
    Ok(candidates
        .into_iter()
        .zip(names)
        .map(|(candidate, name)| Bot { name, ..candidate.bot })
        .collect())
}

fn command(bot: &Bot) -> &[String] {
    match &bot.program {
        Program::Files(recipe) => &recipe.command,
        _ => &[],
    }
}

/// Short words for whatever `own` has that some namesake's command has not: `--step 100` gives `step100`.
fn marks(own: &[String], namesakes: &[&[String]]) -> Vec<String> {
    let mut marks: Vec<String> = Vec::new();
    for (index, word) in own.iter().enumerate() {
        let path = Path::new(word);
        let rivals: Vec<_> =
            namesakes.iter().map(|command| command.get(index).map(Path::new)).collect();
        if rivals
            .iter()
            .all(|rival| rival.is_some_and(|rival| rival.file_name() == path.file_name()))
        {
            continue;
        }
        let value = word.rsplit('=').next().unwrap_or(word);
        let is_number = value.parse::<f64>().is_ok();
        let same_stems = rivals.iter().flatten().all(|rival| rival.file_stem() == path.file_stem());
        let mark = match index.checked_sub(1).map(|before| &own[before]) {
            None => extension_of(path),
            Some(_) if is_number && value != word => word.clone(),
            Some(flag) if is_number && flag.starts_with('-') => {
                marks.pop_if(|last| *last == plain(flag));
                format!("{flag}{word}")
            }
            Some(_) if is_number => word.clone(),
            Some(_) if same_stems && path.extension().is_some() && !rivals.contains(&None) => {
                extension_of(path)
            }
            Some(_) => stem_of(Path::new(value)),
        };
        marks.extend(Some(plain(&mark)).filter(|mark| !mark.is_empty()));
    }
    marks
}

fn plain(word: &str) -> String {
    word.chars().filter(|&c| c.is_alphanumeric() || c == '.' || c == '_').collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bots::toolchain::{Layout, Recipe};

    fn names<const N: usize>(commands: [&str; N]) -> Vec<String> {
        let candidate = |command: &str| {
            let recipe = Recipe::new(
                command.split(' ').map(str::to_owned).collect(),
                Path::new("/"),
                Layout::Named,
            );
            Candidate::new("agent".into(), Program::Files(recipe))
        };
        settle(commands.map(candidate).into()).unwrap().into_iter().map(|bot| bot.name).collect()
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
