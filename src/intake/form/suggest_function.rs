//! Suggests which function to name when a user enters a Python file of functions as if the file
//! were a complete program.

use anyhow::Result;

use super::advice::{
    advice_to_use_course_interface, advice_to_write_adapter, bot_path_for_display,
};
use super::{
    BoardFormatDetectionResult, UnknownCallingConvention, UnknownCallingConventionReason,
    detect_board_and_move_format,
};
use crate::base::files::read_source_code_or_empty;
use crate::base::text::shell_quoted_path;
use crate::bots::function::PythonFunction;
use crate::bots::language::Language;
use crate::bots::roster::bot_folder::mentions_protocol_keys;
use crate::bots::{Bot, GameConditions, Protocol};

const MAX_FUNCTIONS_TRIED: usize = 6;
/// Words that suggest that a function chooses a move. Functions whose names contain an earlier word
/// in this list are tried first.
const LIKELY_MOVE_FUNCTION_WORDS: [&str; 9] =
    ["choose", "select", "best", "place", "step", "strategy", "computer", "play", "move"];
const UNLIKELY_MOVE_FUNCTION_WORDS: [&str; 9] =
    ["can_", "is_", "valid", "legal", "moves", "make", "apply", "possible", "human"];

/// Returns the path of the bot's Python file if the file looks like a collection of functions
/// rather than a program: it defines functions and never mentions the JSON protocol's keys. Returns
/// `None` for a student's submission, and for a bot that already has a wrapper program (a driver),
/// a build command or another protocol.
pub fn python_library_path(bot: &Bot) -> Option<std::path::PathBuf> {
    let is_plain = bot.protocol == Protocol::Json && bot.submission.is_none();
    let recipe = bot.recipe().filter(|it| is_plain && it.driver.is_none() && it.build.is_none())?;
    let file = recipe.file_named_by_argument(recipe.command.first()?)?;
    let text = (Language::from_extension(&file) == Some(Language::Python))
        .then(|| read_source_code_or_empty(&file))?;
    (text.contains("def ") && !mentions_protocol_keys(&text)).then_some(file)
}

/// Returns advice on how to enter a Python file of functions that does not start as a
/// program.
pub fn advice_to_specify_move_function(
    bot: &Bot,
    conditions: &GameConditions,
) -> Result<Option<String>> {
    if let Some(prefix) = advice_to_use_course_interface(bot) {
        return Ok(Some(format!("the file does not answer the referee's requests. {prefix}")));
    }
    let file = shell_quoted_path(&bot_path_for_display(bot));
    let unnamed =
        PythonFunction { loading: conditions.loading.clone(), ..PythonFunction::default() };
    let mut names = match detect_board_and_move_format(bot, &unnamed, conditions)? {
        BoardFormatDetectionResult::NoFunctionNamed(names) => names,
        BoardFormatDetectionResult::RunsOnImport(reason) => {
            return Ok(Some(format!(
                "the file does not answer the referee's requests. To use one of its functions as \
                 the bot, write {file}:NAME. First fix this problem in the file: {reason}"
            )));
        }
        BoardFormatDetectionResult::Found(_)
        | BoardFormatDetectionResult::Unusable(_)
        | BoardFormatDetectionResult::InDoubt(_) => {
            return Ok(None);
        }
    };
    sort_likely_move_functions_first(&mut names);
    let size = match conditions.size.width() {
        8 => String::new(),
        width => format!(" --size {width}"),
    };
    let lead = "the file defines functions, but does not answer the referee's requests. Name the \
                function that chooses a move";
    let mut needs_more = None;
    for name in names.iter().take(MAX_FUNCTIONS_TRIED) {
        let command = format!("referee {file}:{name} greedy{size}");
        match detect_board_and_move_format(
            bot,
            &PythonFunction { name: name.clone(), ..unnamed.clone() },
            conditions,
        )? {
            BoardFormatDetectionResult::Found(_) => return Ok(Some(format!("{lead}: {command}"))),
            BoardFormatDetectionResult::InDoubt(doubt)
                if !matches!(doubt.kind, UnknownCallingConventionReason::NoFormFits { .. }) =>
            {
                return Ok(Some(format!("{lead}: {command}\n{}", doubt.summary)));
            }
            BoardFormatDetectionResult::Unusable(reason) => _ = needs_more.get_or_insert(reason),
            BoardFormatDetectionResult::InDoubt(_)
            | BoardFormatDetectionResult::RunsOnImport(_)
            | BoardFormatDetectionResult::NoFunctionNamed(_) => {}
        }
    }
    let more = needs_more.unwrap_or_else(|| advice_to_write_adapter(bot));
    Ok(names.first().map(|name| format!("{lead}, as in {file}:{name}\n{more}")))
}

/// Returns the names of the functions in the bot's file that give legal moves. Only the few
/// functions with the likeliest names are tried.
pub fn functions_giving_legal_moves(bot: &Bot, conditions: &GameConditions) -> Result<Vec<String>> {
    let asked = bot.python_function().cloned().unwrap_or_default();
    let named = |name: &str| PythonFunction { name: name.to_owned(), ..asked.clone() };
    let BoardFormatDetectionResult::NoFunctionNamed(mut names) =
        detect_board_and_move_format(bot, &named(""), conditions)?
    else {
        return Ok(Vec::new());
    };
    sort_likely_move_functions_first(&mut names);
    let mut playing = Vec::new();
    for name in names.into_iter().take(MAX_FUNCTIONS_TRIED) {
        match detect_board_and_move_format(bot, &named(&name), conditions)? {
            BoardFormatDetectionResult::Found(_)
            | BoardFormatDetectionResult::InDoubt(UnknownCallingConvention {
                kind: UnknownCallingConventionReason::TwoFormsFit(_),
                ..
            }) => playing.push(name),
            BoardFormatDetectionResult::InDoubt(_)
            | BoardFormatDetectionResult::Unusable(_)
            | BoardFormatDetectionResult::RunsOnImport(_)
            | BoardFormatDetectionResult::NoFunctionNamed(_) => {}
        }
    }
    Ok(playing)
}

fn sort_likely_move_functions_first(names: &mut [String]) {
    names.sort_by_key(|name| {
        let name = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let likeliness = LIKELY_MOVE_FUNCTION_WORDS.iter().position(|word| name.contains(word));
        (
            UNLIKELY_MOVE_FUNCTION_WORDS.iter().any(|word| name.contains(word)),
            likeliness.unwrap_or(usize::MAX),
        )
    });
}
