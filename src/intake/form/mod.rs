//! Finds the form of a Python function by calling the function on test positions, or explains why
//! no form could be found.
//!
//! A [`BoardAndMoveFormat`] says how the function expects the board and how it writes a square.

pub mod advice;
mod candidates;
mod doubt;
mod driver_link;
mod positions;
mod search;
pub mod suggest_function;

use std::fs;

use anyhow::Result;

use super::snapshots::build_bot_for_startup_test;
use crate::base::digest::sha256_of_json;
use crate::base::files::{file_name_of, write_atomically};
use crate::base::text::{escape_control_characters, escape_multiline_text, indent_lines};
use crate::bots::form::{BoardAndMoveFormat, NUMPY_BOARD_TYPE};
use crate::bots::function::{PYTHON_FUNCTION_WRAPPER_FILES, PythonFunction};
use crate::bots::{Bot, GameConditions, cache};
use crate::game::clock::Clock;
use crate::othello::{Game, Size};
pub use doubt::{UnknownCallingConvention, UnknownCallingConventionReason};
use driver_link::{
    FunctionCallResult, FunctionSignature, PythonFunctionCaller, PythonImportOutcome,
    TestBoardVariant,
};
use positions::games_reaching_test_positions;
use search::{BoardFormatSearch, BoardFormatSearchResult};

/// The result of trying to find out which board and move format a Python function uses.
pub enum BoardFormatDetectionResult {
    /// The board and move format was found. The value is the function with that format filled in
    /// completely.
    Found(PythonFunction),
    /// The function cannot be imported or called. The text gives the reason.
    Unusable(String),
    /// The function's file asks for input, exits or never finishes while it is being imported. The
    /// text says where in the file this happens.
    RunsOnImport(String),
    /// The test calls did not reveal exactly one way to call the function.
    InDoubt(UnknownCallingConvention),
    /// No function was named. The list has the names of the functions in the file.
    NoFunctionNamed(Vec<String>),
}

/// Finds the form (the board and move format) of `function` in the file of `bot`. A form that is
/// found is usually cached on disk, so that the same code does not have to be tried again.
pub fn detect_board_and_move_format(
    bot: &Bot,
    function: &PythonFunction,
    conditions: &GameConditions,
) -> Result<BoardFormatDetectionResult> {
    let mut bot = bot.with_python_function(PythonFunction {
        form: BoardAndMoveFormat::default(),
        ..function.clone()
    });
    let entrant = build_bot_for_startup_test(&mut bot, conditions)?;
    let launch = match &entrant.launch {
        Ok(launch) => launch,
        Err(reason) => return Ok(BoardFormatDetectionResult::Unusable(reason.to_string())),
    };
    let question =
        (code_digest(&bot)?, &function.declared, &entrant.parameter_text, conditions.size);
    let memo =
        cache::touch_cache_folder(&format!("form {question:?} {PYTHON_FUNCTION_WRAPPER_FILES:?}"))?;
    if let Some((form, takes_batches)) =
        fs::read(&memo).ok().and_then(|it| serde_json::from_slice(&it).ok())
    {
        return Ok(board_format_found_result(function, form, takes_batches));
    }
    let mut driver_link =
        PythonFunctionCaller { entrant: &entrant, launch, conditions, link: None };
    let mut is_lasting = true;
    let detection = match driver_link.start_python_process()? {
        PythonImportOutcome::Signature(signature) => {
            // Decide whether the detected board format may be cached. A function with a
            // `legal_moves` parameter gives legal moves even in a wrong format, so the result is
            // less certain and may change after more training. For such a function it is cached
            // only if the bot is a student's submission, or if the parameter's type annotation
            // shows the format of the JSON protocol.
            is_lasting = !signature.takes_argument_for("legal_moves")
                || signature.declares_protocol
                || bot.submission.is_some();
            detect_format_by_test_calls(&mut driver_link, &signature, function)?
        }
        PythonImportOutcome::Functions(names) => BoardFormatDetectionResult::NoFunctionNamed(names),
        PythonImportOutcome::Ambiguous(methods) => {
            let summary = escape_control_characters(&format!(
                "several classes have a method named `{}`, so the referee cannot tell which to \
                 call: {}",
                function.name,
                methods.join(" and ")
            ));
            let kind = UnknownCallingConventionReason::SeveralMethods(methods);
            BoardFormatDetectionResult::InDoubt(UnknownCallingConvention {
                kind,
                summary,
                evidence: String::new(),
            })
        }
        PythonImportOutcome::Unfilled { function, parameters } => {
            BoardFormatDetectionResult::Unusable(advice::missing_parameters_advice(
                &bot,
                &function,
                &parameters,
            ))
        }
        PythonImportOutcome::RunsOnImport(place) if function.loading.definitions_only => {
            BoardFormatDetectionResult::RunsOnImport(place)
        }
        PythonImportOutcome::RunsOnImport(place) => {
            BoardFormatDetectionResult::RunsOnImport(place + ", or give --definitions-only")
        }
        PythonImportOutcome::Unusable(reason) => BoardFormatDetectionResult::Unusable(reason),
    };
    if let BoardFormatDetectionResult::Found(PythonFunction { form, takes_batches, .. }) =
        &detection
        && is_lasting
    {
        write_atomically(&memo, serde_json::to_string(&(form, takes_batches))?)?;
    }
    Ok(detection)
}

fn board_format_found_result(
    function: &PythonFunction,
    form: BoardAndMoveFormat,
    takes_batches: bool,
) -> BoardFormatDetectionResult {
    BoardFormatDetectionResult::Found(PythonFunction {
        form,
        takes_batches,
        has_other_names: true,
        ..function.clone()
    })
}

/// Returns a hash of the code and the command that determine a Python function's board and move
/// format. Training checkpoints (saved weights) are left out, so all checkpoints of the same bot
/// have the same hash.
fn code_digest(bot: &Bot) -> Result<String> {
    let Some((checkpoint, recipe)) = bot.checkpoint.as_ref().zip(bot.recipe()) else {
        return sha256_of_json(&bot.version);
    };
    let files = bot.files.in_place.iter().chain(&bot.files.used);
    let code = Vec::from_iter(files.filter(|(name, _)| !checkpoint.includes_file(name)));
    let words = recipe.command.iter().chain(recipe.env.values());
    let words =
        Vec::from_iter(words.filter(|word| !word.contains(&file_name_of(&checkpoint.path))));
    // If the training checkpoint is itself the Python file, no other code is left to hash, so the
    // hash of the whole bot (`version`) is included.
    sha256_of_json(&(
        &code,
        words,
        bot.function_call_settings(),
        bot.version.as_ref().filter(|_| code.is_empty()),
    ))
}

/// Finds the parts of a Python function's board and move format that the user has not specified, by
/// asking the function for moves in each candidate format.
fn detect_format_by_test_calls(
    driver_link: &mut PythonFunctionCaller,
    signature: &FunctionSignature,
    function: &PythonFunction,
) -> Result<BoardFormatDetectionResult> {
    let declared = &function.declared;
    if declared.is_fully_specified() || signature.declares_protocol {
        return Ok(board_format_found_result(
            function,
            declared.with_defaults_from(BoardAndMoveFormat::for_json_protocol()),
            signature.takes_batches,
        ));
    }
    let PythonFunctionCaller { conditions, entrant, .. } = *driver_link;
    let tiers = candidates::board_formats_to_try(signature, declared);
    let mut search_on = |size| {
        // A board size other than the run's is tried only to find out whether to suggest `--size`
        // to the user. For that, it is enough to try the likeliest group of board formats.
        let first = usize::from(tiers[0].is_empty());
        let tiers = if size == conditions.size { &tiers } else { &tiers[first..=first] };
        let move_time = Clock::new(entrant.time).left + conditions.time_margin.0;
        let spare_time = conditions.startup_time.0 * u32::from(size == conditions.size);
        let mut ask = |form: &BoardAndMoveFormat, game: &Game, shown, limit| {
            driver_link.ask_for_move(form, game, shown, limit)
        };
        BoardFormatSearch::new(
            signature,
            &games_reaching_test_positions(size),
            &mut ask,
            move_time,
            spare_time,
        )
        .find_first_working_format(tiers, declared)
    };
    let call = &signature.call;
    let annotation = if signature.takes_batches { "list[list[str]]" } else { "list[str]" };
    let hint = match signature.takes_argument_for("legal_moves") {
        true => format!(
            ". If the function uses square names such as \"d3\", and a board of 0, 1 and 2, add \
             a type hint to its parameter, as in `legal_moves: {annotation}`"
        ),
        false => String::new(),
    };
    Ok(BoardFormatDetectionResult::InDoubt(match search_on(conditions.size)? {
        BoardFormatSearchResult::Fits(form) => {
            return Ok(board_format_found_result(function, form, signature.takes_batches));
        }
        BoardFormatSearchResult::FormsDisagree(answers, game) => {
            let [(one, _), (other, _)] = &answers;
            let summary = format!(
                "{call} gives legal moves in both the forms `{one}` and `{other}` (two ways of \
                 writing the board and the move), but chooses different moves in each{hint}"
            );
            let kind = UnknownCallingConventionReason::TwoFormsFit([one.clone(), other.clone()]);
            UnknownCallingConvention {
                kind,
                summary,
                evidence: describe_move_for_each_format(&answers, &game),
            }
        }
        BoardFormatSearchResult::IgnoresDiscColours(form) => UnknownCallingConvention {
            summary: format!(
                "{call} reads the board, but chooses the same moves when the colours are swapped. \
                 The function may expect other values for the discs than it was given in the \
                 board and move format `{form}`{hint}"
            ),
            kind: UnknownCallingConventionReason::IgnoresDiscColours(form),
            evidence: String::new(),
        },
        BoardFormatSearchResult::NoneFits(nearest, game) => {
            let other_sizes = [Size::Six, Size::Eight, Size::Four].into_iter();
            for size in other_sizes.filter(|&size| size != conditions.size && !nearest.1.is_late) {
                if !matches!(search_on(size)?, BoardFormatSearchResult::NoneFits(..)) {
                    let summary = format!(
                        "{call} plays on the {size} board, but not on {}. Add --size {}",
                        conditions.size,
                        size.width()
                    );
                    let (kind, evidence) =
                        (UnknownCallingConventionReason::NeedsOtherBoardSize, String::new());
                    return Ok(BoardFormatDetectionResult::InDoubt(UnknownCallingConvention {
                        kind,
                        summary,
                        evidence,
                    }));
                }
            }
            let (form, answer) = &nearest;
            let last = escape_control_characters(answer.account.lines().last().unwrap_or_default());
            // If a function that uses NumPy crashed, the cause may only be that it was given the
            // board as lists. It is called again with a NumPy array and that result is shown too,
            // since it may reveal the real bug.
            let mut answers = vec![nearest.clone()];
            let as_array = BoardAndMoveFormat { container: Some(NUMPY_BOARD_TYPE), ..form.clone() };
            let may_need_array =
                signature.uses_numpy && declared.container.is_none() && as_array != *form;
            if answer.has_crashed && may_need_array {
                let limit = conditions.startup_time.0;
                let other =
                    driver_link.ask_for_move(&as_array, &game, TestBoardVariant::Real, limit)?;
                answers.extend((other.account != answer.account).then_some((as_array, other)));
            }
            UnknownCallingConvention {
                summary: format!(
                    "{call} does not give legal moves in any form that was tried ({last}). A form \
                     is a way of writing the board and the move{hint}"
                ),
                kind: UnknownCallingConventionReason::NoFormFits {
                    nearest: form.clone(),
                    crash: answer.has_crashed.then_some(last),
                },
                evidence: describe_move_for_each_format(&answers, &game),
            }
        }
    }))
}

/// Returns a diagram of the position in `game`, followed by what the Python function did in that
/// position with each board and move format.
fn describe_move_for_each_format(
    answers: &[(BoardAndMoveFormat, FunctionCallResult)],
    game: &Game,
) -> String {
    let position = game.position();
    let mut evidence =
        format!("{}\n\n{} is to move (* is legal).", position.diagram(None), position.turn());
    for (form, answer) in answers {
        let square =
            answer.returned_square(form).map(|it| format!(", which is {it}")).unwrap_or_default();
        evidence += &format!("\nIn the form `{form}`: {}{square}", answer.account.trim_end());
    }
    indent_lines(&escape_multiline_text(&evidence))
}
