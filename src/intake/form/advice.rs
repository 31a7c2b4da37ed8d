//! Writes advice for the author of a Python function that cannot be entered as it is.

use std::path::{Path, PathBuf};

use super::doubt::{UnknownCallingConvention, UnknownCallingConventionReason};
use crate::base::files::path_to_string;
use crate::base::text::{escape_control_characters, shell_quoted_path};
use crate::bots::{Bot, Driver};
use crate::process::command_line::quote;

/// Returns the path of the bot's file as the user would type it. For a bot from a folder of
/// submissions, the placeholder `FILE.py` is returned so that the real path is not shown.
pub fn bot_path_for_display(bot: &Bot) -> PathBuf {
    let recipe = bot.recipe().filter(|_| !bot.is_from_class_folder());
    let file = recipe.map_or("FILE.py".into(), |it| it.dir.join(&it.command[0]));
    let here = dunce::canonicalize(".").unwrap_or_default();
    file.strip_prefix(here).map(Path::to_owned).unwrap_or(file)
}

/// Returns advice to put a prefix such as `sustech:` before the bot's path, if the bot's file is
/// written for the interface of a course that the referee supports (SUSTech's or TJHSST's).
pub fn advice_to_use_course_interface(bot: &Bot) -> Option<String> {
    let file = bot.recipe().map(|recipe| recipe.dir.join(&recipe.command[0]))?;
    let name =
        [Driver::Sustech, Driver::Tjhsst].iter().find(|it| it.could_run_submission(&file))?.name();
    let typed = shell_quoted_path(&bot_path_for_display(bot));
    Some(format!(
        "The bot's file is written for the {name} interface (one course's way of calling a bot). \
         In your command, write the bot as {name}:{typed}"
    ))
}

/// Returns advice with the command that generates an adapter: a Python file that connects the
/// referee to a function which takes objects of its own, such as an instance of its board class.
pub fn advice_to_write_adapter(bot: &Bot) -> String {
    let file = shell_quoted_path(&bot_path_for_display(bot));
    format!(
        "If the function needs an object of your own class, such as a board or a game, write an \
         adapter: referee new adapter.py --for {file}"
    )
}

/// Returns advice on how to give values to the `parameters` of `function`.
pub fn missing_parameters_advice(bot: &Bot, function: &str, parameters: &[String]) -> String {
    let given = bot_function_keyword_arguments(bot).iter().cloned();
    let words = Vec::from_iter(given.chain(parameters.iter().map(|name| format!("{name}=VALUE"))));
    let fill = escape_control_characters(&format!(
        "{function} needs a value for `{}`. Write each value after the function's name, and put \
         the whole bot in quotes: \"{}:{function} {}\". A VALUE is a number, a string, or one of \
         the words player, opponent, legal_moves and action_mask.",
        parameters.join("`, `"),
        path_to_string(&bot_path_for_display(bot)),
        words.join(" ")
    ));
    format!(
        "{fill}\n{}",
        advice_to_use_course_interface(bot).unwrap_or_else(|| advice_to_write_adapter(bot))
    )
}

/// Returns a message that explains why the referee cannot tell how to call the bot's Python
/// function, and what the user can type to resolve that.
pub fn advice_on_unknown_calling_convention(bot: &Bot, doubt: &UnknownCallingConvention) -> String {
    let lead = format!("{}: {}.", bot.name, doubt.summary);
    let advice = match (&doubt.kind, advice_to_use_course_interface(bot)) {
        (UnknownCallingConventionReason::SeveralMethods(methods), _) => {
            let file = shell_quoted_path(&bot_path_for_display(bot));
            let method = escape_control_characters(methods.first().map_or("", String::as_str));
            return format!(
                "{lead} Put the name of the class that should play before the method's name, as \
                 in {file}:{method}"
            );
        }
        (UnknownCallingConventionReason::NeedsOtherBoardSize, _) => return lead,
        (UnknownCallingConventionReason::NoFormFits { .. }, Some(prefix)) => {
            return format!("{lead}\n{prefix}.");
        }
        (UnknownCallingConventionReason::NoFormFits { crash: Some(error), .. }, None)
            if error.starts_with("AttributeError") =>
        {
            advice_to_write_adapter(bot)
        }
        (UnknownCallingConventionReason::NoFormFits { nearest, .. }, None) => format!(
            "{}\nIf the function takes a plain board, such as a list of lists, use --form to say \
             how the board and the move are written, as in --form \"{nearest}\".\nIf the \
             function cannot find the legal moves yet, add a parameter named `legal_moves` to \
             receive them.",
            advice_to_write_adapter(bot)
        ),
        (UnknownCallingConventionReason::IgnoresDiscColours(form), _) => format!(
            "Use --form to tell the referee which values your function expects for an empty \
             square, a black disc and a white disc. Start from --form \"{form}\", and put your \
             own values in it."
        ),
        (UnknownCallingConventionReason::TwoFormsFit([form, other]), _) => {
            let name = bot.python_function().map_or("", |function| &function.name);
            let first = format!("{}:{name}", path_to_string(&bot_path_for_display(bot)));
            let words = [&first].into_iter().chain(bot_function_keyword_arguments(bot));
            let command = Vec::from_iter(words.map(|word| quote(word))).join(" ");
            format!(
                "Declare the form that the function was written for, as in --form \"{form}\". A \
                 form says how the board and the move are written, and the right one may be \
                 neither of the two above.\nYou can also declare the form from Python with \
                 referee.bot(..., form=\"{form}\"), or in referee.toml:\n\n    [[bot]]\n    \
                 command = {}\n    form = \"{form}\"    # or \"{other}\"",
                toml::Value::from(command)
            )
        }
    };
    let parts = [lead.as_str(), &doubt.evidence, &advice];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n")
}

fn bot_function_keyword_arguments(bot: &Bot) -> &[String] {
    bot.recipe().map_or(&[], |recipe| &recipe.command[1..])
}
