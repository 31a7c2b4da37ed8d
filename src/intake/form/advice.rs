//! Tells the author of a function whose form is in doubt what to do.

use anyhow::Result;

use super::{DoubtKind, FormDoubt};
use crate::base::files::text_of;
use crate::bots::Bot;
use crate::process::words::quote;

/// Returns the doubt, its evidence, and what to type in order to settle it.
pub fn how_to_declare(bot: &Bot, doubt: &FormDoubt) -> Result<String> {
    let lead = format!("{}: {}.", bot.name, doubt.summary);
    let advice = match (&doubt.kind, bot.recipe().zip(bot.function())) {
        (DoubtKind::SeveralMethods(_) | DoubtKind::OtherSize, _) | (_, None) => return Ok(lead),
        (DoubtKind::NoForm { nearest, .. }, _) => format!(
            "Mend that in the function. To be given the legal moves, call a parameter `legal_moves`.\nIf it takes the board in a form that was not tried, declare that, as in --form \"{nearest}\"."
        ),
        (DoubtKind::TwoForms([form, other]), Some((recipe, function))) => {
            let file = recipe.dir.join(&recipe.command[0]);
            let file = text_of(file.strip_prefix(dunce::canonicalize(".")?).unwrap_or(&file));
            let words = [format!("{file}:{}", function.name)]
                .into_iter()
                .chain(recipe.command[1..].iter().cloned());
            let command = Vec::from_iter(words.map(|word| quote(&word))).join(" ");
            format!(
                "Declare its form with --form \"{form}\", or in referee.toml:\n\n    [[bot]]\n    command = {}\n    form = \"{form}\"    # or \"{other}\"",
                toml::Value::from(command)
            )
        }
    };
    Ok(format!("{lead}\n\n{}\n\n{advice}", doubt.evidence))
}
