//! Tells someone who has entered a file of functions as a program which function to name.

use anyhow::Result;

use super::{DoubtKind, FormDoubt, Proof, prove};
use crate::base::files::source_text;
use crate::base::text::shell_path;
use crate::bots::function::Function;
use crate::bots::language::Language;
use crate::bots::roster::bot_folder::names_the_keys;
use crate::bots::{Bot, Conditions, Protocol};

const MOST_TRIED: usize = 6;
/// Those whose names have the earlier words are tried first.
const LIKELY_WORDS: [&str; 9] =
    ["choose", "select", "best", "place", "step", "strategy", "computer", "play", "move"];
const UNLIKELY_WORDS: [&str; 9] =
    ["can_", "is_", "valid", "legal", "moves", "make", "apply", "possible", "human"];

/// The Python file of a bot that the user has named, if that has functions and never names the protocol's keys.
pub fn file_of_functions(bot: &Bot) -> Option<std::path::PathBuf> {
    let is_plain = bot.protocol == Protocol::Json && bot.submission.is_none();
    let recipe = bot.recipe().filter(|it| is_plain && it.driver.is_none() && it.build.is_none())?;
    let file = recipe.file_named_by(recipe.command.first()?)?;
    let text = (Language::of(&file) == Some(Language::Python)).then(|| source_text(&file))?;
    (text.contains("def ") && !names_the_keys(&text)).then_some(file)
}

/// How to enter a bot that does not start, if one of its functions plays.
pub fn advice(bot: &Bot, conditions: &Conditions) -> Result<Option<String>> {
    let Some(file) = file_of_functions(bot) else { return Ok(None) };
    let file = shell_path(file.strip_prefix(dunce::canonicalize(".")?).unwrap_or(&file));
    let mut names = match prove(bot, &Function::default(), conditions)? {
        Proof::Functions(names) => names,
        Proof::RunsOnImport(reason) => {
            return Ok(Some(format!(
                "it does not speak the protocol. To enter a function, write {file}:NAME. As it is, {reason}"
            )));
        }
        Proof::Known(_) | Proof::Unusable(_) | Proof::InDoubt(_) => return Ok(None),
    };
    put_likeliest_first(&mut names);
    let size = match conditions.size.width() {
        8 => String::new(),
        width => format!(" --size {width}"),
    };
    let lead = "it has functions, and does not speak the protocol. Name the function";
    let mut needs_more = None;
    for name in names.iter().take(MOST_TRIED) {
        let command = format!("referee {file}:{name} greedy{size}");
        match prove(bot, &Function::named(name, None)?, conditions)? {
            Proof::Known(_) => return Ok(Some(format!("{lead}: {command}"))),
            Proof::InDoubt(doubt) if !matches!(doubt.kind, DoubtKind::NoForm { .. }) => {
                return Ok(Some(format!("{lead}: {command}\n{}", doubt.summary)));
            }
            Proof::Unusable(reason) => {
                _ = needs_more.get_or_insert(reason.replace("FILE.py", &file))
            }
            Proof::InDoubt(_) | Proof::RunsOnImport(_) | Proof::Functions(_) => {}
        }
    }
    let example = names.first().map(|name| format!("{lead}, as in {file}:{name}"));
    Ok(example.map(|example| {
        [Some(example), needs_more].into_iter().flatten().collect::<Vec<_>>().join("\n")
    }))
}

/// Returns the functions in the bot's file that give legal moves. Only the likeliest few are tried.
pub fn playing_functions(bot: &Bot, conditions: &Conditions) -> Result<Vec<String>> {
    let Proof::Functions(mut names) = prove(bot, &Function::default(), conditions)? else {
        return Ok(Vec::new());
    };
    put_likeliest_first(&mut names);
    let declared = bot.function().map(|it| it.declared.clone());
    let mut playing = Vec::new();
    for name in names.into_iter().take(MOST_TRIED) {
        match prove(bot, &Function::named(&name, declared.clone())?, conditions)? {
            Proof::Known(_) | Proof::InDoubt(FormDoubt { kind: DoubtKind::TwoForms(_), .. }) => {
                playing.push(name)
            }
            Proof::InDoubt(_)
            | Proof::Unusable(_)
            | Proof::RunsOnImport(_)
            | Proof::Functions(_) => {}
        }
    }
    Ok(playing)
}

fn put_likeliest_first(names: &mut [String]) {
    names.sort_by_key(|name| {
        let name = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let likeliness = LIKELY_WORDS.iter().position(|word| name.contains(word));
        (UNLIKELY_WORDS.iter().any(|word| name.contains(word)), likeliness.unwrap_or(usize::MAX))
    });
}
