//! Finds the form of a Python function by calling the function on test positions, or explains why
//! no form could be found.
//!
//! A [`Form`] says how the function expects the board and how it writes a square.

pub mod advice;
mod candidates;
mod doubt;
mod driver_link;
mod positions;
mod search;
pub mod suggest_function;

use std::fs;

use anyhow::Result;

use super::snapshots::build_for_trial;
use crate::base::digest::digest_of;
use crate::base::files::{file_name_of, write_atomically};
use crate::base::text::{indented, printable, printable_lines};
use crate::bots::form::{Form, NUMPY_CONTAINER};
use crate::bots::function::{FUNCTION_DRIVER_FILES, PythonFunction};
use crate::bots::{Bot, Conditions, cache};
use crate::game::clock::Clock;
use crate::othello::{Game, Size};
pub use doubt::{FormDoubt, FormDoubtKind};
use driver_link::{BoardVariant, FunctionAnswer, ImportReport, Signature, TrialDriverLink};
use positions::trial_games;
use search::{FormSearch, FormSearchResult};

const ANNOTATION_HINT: &str = "If the function uses square names such as \"d3\", and a board of 0, 1 \
                        and 2, write";

/// The result of trying to find out which board and move format a Python function uses.
pub enum FormDetection {
    /// The board and move format was found. The value is the function with that format filled in
    /// completely.
    Found(PythonFunction),
    /// The function cannot be imported or called. The text gives the reason.
    Unusable(String),
    /// The function's file asks for input, exits or never finishes while it is being imported. The
    /// text says where in the file this happens.
    RunsOnImport(String),
    /// The test calls did not reveal exactly one way to call the function.
    InDoubt(FormDoubt),
    /// No function was named. The list has the names of the functions in the file.
    NoFunctionNamed(Vec<String>),
}

/// Finds the form (the board and move format) of `function` in the file of `bot`. A form that is
/// found is usually cached on disk, so that the same code does not have to be tried again.
pub fn detect_form(
    bot: &Bot,
    function: &PythonFunction,
    conditions: &Conditions,
) -> Result<FormDetection> {
    let mut bot = bot.with_function(PythonFunction { form: Form::default(), ..function.clone() });
    let entrant = build_for_trial(&mut bot, conditions)?;
    let launch = match &entrant.launch {
        Ok(launch) => launch,
        Err(reason) => return Ok(FormDetection::Unusable(reason.to_string())),
    };
    let question =
        (code_digest(&bot)?, &function.declared, &entrant.parameter_text, conditions.size);
    let memo = cache::touch_entry_path(&format!("form {question:?} {FUNCTION_DRIVER_FILES:?}"))?;
    if let Some((form, takes_batches)) =
        fs::read(&memo).ok().and_then(|it| serde_json::from_slice(&it).ok())
    {
        return Ok(detection_with_form(function, form, takes_batches));
    }
    let mut driver_link = TrialDriverLink { entrant: &entrant, launch, conditions, link: None };
    let mut is_lasting = true;
    let detection = match driver_link.start_driver()? {
        ImportReport::Signature(signature) => {
            // A function that is given the legal moves may play alike with several board formats
            // today, and differently after more training. Its detected format is therefore cached
            // only if it is a student's submission, or if the type annotation of `legal_moves`
            // shows that it uses the format of the JSON protocol.
            is_lasting = !signature.takes_role("legal_moves")
                || signature.declares_protocol
                || bot.submission.is_some();
            detect_form_by_trial(&mut driver_link, &signature, function)?
        }
        ImportReport::Functions(names) => FormDetection::NoFunctionNamed(names),
        ImportReport::Ambiguous(methods) => {
            let summary =
                printable(&format!("the name matches several methods: {}", methods.join(" and ")));
            let kind = FormDoubtKind::SeveralMethods(methods);
            FormDetection::InDoubt(FormDoubt { kind, summary, evidence: String::new() })
        }
        ImportReport::Unfilled { function, parameters } => {
            FormDetection::Unusable(advice::missing_parameters_advice(&bot, &function, &parameters))
        }
        ImportReport::RunsOnImport(place) if function.loading.definitions_only => {
            FormDetection::RunsOnImport(place)
        }
        ImportReport::RunsOnImport(place) => {
            FormDetection::RunsOnImport(place + ", or give --definitions-only")
        }
        ImportReport::Unusable(reason) => FormDetection::Unusable(reason),
    };
    if let FormDetection::Found(PythonFunction { form, takes_batches, .. }) = &detection
        && is_lasting
    {
        write_atomically(&memo, serde_json::to_string(&(form, takes_batches))?)?;
    }
    Ok(detection)
}

fn detection_with_form(
    function: &PythonFunction,
    form: Form,
    takes_batches: bool,
) -> FormDetection {
    FormDetection::Found(PythonFunction {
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
        return digest_of(&bot.version);
    };
    let files = bot.files.in_place.iter().chain(&bot.files.used);
    let code = Vec::from_iter(files.filter(|(name, _)| !checkpoint.includes_file(name)));
    let words = recipe.command.iter().chain(recipe.env.values());
    let words =
        Vec::from_iter(words.filter(|word| !word.contains(&file_name_of(&checkpoint.path))));
    // If the training checkpoint is itself the Python file, no other code is left to hash, so the
    // hash of the whole bot (`version`) is included.
    digest_of(&(
        &code,
        words,
        bot.function_call_settings(),
        bot.version.as_ref().filter(|_| code.is_empty()),
    ))
}

/// Finds the parts of a Python function's board and move format that the user has not specified, by
/// asking the function for moves in each candidate format.
fn detect_form_by_trial(
    driver_link: &mut TrialDriverLink,
    signature: &Signature,
    function: &PythonFunction,
) -> Result<FormDetection> {
    let declared = &function.declared;
    if declared.is_complete() || signature.declares_protocol {
        return Ok(detection_with_form(
            function,
            declared.with_defaults_from(Form::of_json_protocol()),
            signature.takes_batches,
        ));
    }
    let TrialDriverLink { conditions, entrant, .. } = *driver_link;
    let tiers = candidates::candidate_forms(signature, declared);
    let mut search_on = |size| {
        // Another board size is tried only to suggest `--size`, and the first non-empty list of
        // candidate board formats is enough for that purpose.
        let first = usize::from(tiers[0].is_empty());
        let tiers = if size == conditions.size { &tiers } else { &tiers[first..=first] };
        let move_time = Clock::new(entrant.time).left + conditions.time_margin.0;
        let spare_time = conditions.startup_time.0 * u32::from(size == conditions.size);
        let mut ask = |form: &Form, game: &Game, shown, limit| {
            driver_link.ask_for_move(form, game, shown, limit)
        };
        FormSearch::new(signature, &trial_games(size), &mut ask, move_time, spare_time)
            .find_form(tiers, declared)
    };
    let call = &signature.call;
    let annotation = if signature.takes_batches { "list[list[str]]" } else { "list[str]" };
    let hint = match signature.takes_role("legal_moves") {
        true => format!(". {ANNOTATION_HINT} `legal_moves: {annotation}`"),
        false => String::new(),
    };
    Ok(FormDetection::InDoubt(match search_on(conditions.size)? {
        FormSearchResult::Fits(form) => {
            return Ok(detection_with_form(function, form, signature.takes_batches));
        }
        FormSearchResult::FormsDisagree(answers, game) => {
            let [(one, _), (other, _)] = &answers;
            let summary = format!(
                "{call} gives legal moves in both the forms `{one}` and `{other}` (two ways of \
                 writing the board and the move), but chooses different moves in each{hint}"
            );
            let kind = FormDoubtKind::TwoFormsFit([one.clone(), other.clone()]);
            FormDoubt { kind, summary, evidence: describe_answers(&answers, &game) }
        }
        FormSearchResult::IgnoresDiscColours(form) => FormDoubt {
            summary: format!(
                "{call} reads the board, but chooses the same moves when the colours are \
                 swapped, so it may not recognise the discs in the form `{form}`{hint}"
            ),
            kind: FormDoubtKind::IgnoresDiscColours(form),
            evidence: String::new(),
        },
        FormSearchResult::NoneFits(nearest, game) => {
            let other_sizes = [Size::Six, Size::Eight, Size::Four].into_iter();
            for size in other_sizes.filter(|&size| size != conditions.size && !nearest.1.is_late) {
                if !matches!(search_on(size)?, FormSearchResult::NoneFits(..)) {
                    let summary = format!(
                        "{call} plays on the {size} board, but not on {}. Add --size {}",
                        conditions.size,
                        size.width()
                    );
                    let (kind, evidence) = (FormDoubtKind::NeedsOtherBoardSize, String::new());
                    return Ok(FormDetection::InDoubt(FormDoubt { kind, summary, evidence }));
                }
            }
            let (form, answer) = &nearest;
            let last = printable(answer.account.lines().last().unwrap_or_default());
            // A function that needs a NumPy array fails on lists before it reaches its real fault,
            // so its answer to an array is shown too.
            let mut answers = vec![nearest.clone()];
            let as_array = Form { container: Some(NUMPY_CONTAINER), ..form.clone() };
            if answer.has_crashed && signature.uses_numpy && declared.container.is_none() {
                let limit = conditions.startup_time.0;
                let other =
                    driver_link.ask_for_move(&as_array, &game, BoardVariant::Real, limit)?;
                answers.extend((other.account != answer.account).then_some((as_array, other)));
            }
            FormDoubt {
                summary: format!(
                    "{call} does not give legal moves in any form that was tried, that is, with \
                     any way of writing the board and the move ({last}){hint}"
                ),
                kind: FormDoubtKind::NoFormFits {
                    nearest: form.clone(),
                    crash: answer.has_crashed.then_some(last),
                },
                evidence: describe_answers(&answers, &game),
            }
        }
    }))
}

/// Returns a diagram of the position in `game`, followed by what the Python function did in that
/// position with each board and move format.
fn describe_answers(answers: &[(Form, FunctionAnswer)], game: &Game) -> String {
    let position = game.position();
    let mut evidence =
        format!("{}\n\n{} is to move (* is legal).", position.diagram(None), position.turn());
    for (form, answer) in answers {
        let square =
            answer.square_under_form(form).map(|it| format!(", which is {it}")).unwrap_or_default();
        evidence += &format!("\nIn the form `{form}`: {}{square}", answer.account.trim_end());
    }
    indented(&printable_lines(&evidence))
}
