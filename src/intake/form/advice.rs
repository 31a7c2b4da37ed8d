//! Tells the author of a function whose form is in doubt what to do.

use anyhow::Result;

use super::FormDoubt;
use crate::base::files::text_of;
use crate::bots::Bot;
use crate::process::words::quote;

pub fn how_to_declare(bot: &Bot, doubt: &FormDoubt) -> Result<String> {
    let mut text = format!("{}: {}.", bot.name, doubt.summary);
    if let (Some(recipe), Some(function), [form, others @ ..]) =
        (bot.recipe(), bot.function(), &doubt.forms[..])
    {
        text += &format!("\n\n{}\n\n", doubt.evidence);
        if !doubt.can_play {
            let moves = "To be given the legal moves, call a parameter `legal_moves`.";
            return Ok(text
                + &format!(
                    "Mend that in the function. {moves}\nIf it takes the board in a form that was not tried, declare that, as in --form \"{form}\"."
                ));
        }
        let file = recipe.dir.join(&recipe.command[0]);
        let file = text_of(file.strip_prefix(dunce::canonicalize(".")?).unwrap_or(&file));
        let words = [format!("{file}:{}", function.name)]
            .into_iter()
            .chain(recipe.command[1..].iter().cloned());
        let command = Vec::from_iter(words.map(|word| quote(&word))).join(" ");
        let or_else = String::from_iter(others.iter().map(|other| format!("    # or \"{other}\"")));
        text += &format!(
            "Declare its form with --form \"{form}\", or in referee.toml:\n\n    [[bot]]\n    command = {}\n    form = \"{form}\"{or_else}",
            toml::Value::from(command)
        );
    }
    Ok(text)
}
