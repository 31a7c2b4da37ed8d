//! Proves the form of a Python function by trial, or says why it cannot.

pub mod advice;
mod interview;
mod positions;
mod search;
pub mod unnamed;

use std::fs;

use anyhow::Result;

use super::trial::ready_for_trial;
use crate::base::files::replace;
use crate::base::text::{indented, printable_lines};
use crate::bots::form::Form;
use crate::bots::function::{FUNCTION_DRIVER, Function};
use crate::bots::{Bot, Conditions, cache};
use crate::game::clock::Clock;
use crate::othello::{Game, Size};
use interview::{FunctionAnswer, Interview, Introduction, Signature};
use positions::trial_games;
use search::{FormFit, Search};

const ANNOTATION: &str =
    "If it takes squares such as \"d3\", and a board of 0, 1 and 2, write `legal_moves: list[str]`";

pub enum Proof {
    Known(Form),
    /// It cannot be imported or called, for this reason.
    Unusable(String),
    /// Its file asks for input, exits or never ends as it is imported. This says where.
    RunsOnImport(String),
    InDoubt(FormDoubt),
    /// The file's functions, where none was named.
    Functions(Vec<String>),
}

/// What only a person can settle.
#[derive(Default)]
pub struct FormDoubt {
    /// One line.
    pub summary: String,
    /// A position, and what the function did in it.
    pub evidence: String,
    /// The forms that could be declared. None where the doubt is about something else.
    pub forms: Vec<Form>,
    /// Whether it gave legal answers under some form.
    pub can_play: bool,
}

/// The form of `bot` when it is called through `function`. One that has been proved is remembered.
pub fn prove(bot: &Bot, function: &Function, conditions: &Conditions) -> Result<Proof> {
    let mut bot = bot.calling(Function { form: Form::default(), ..function.clone() });
    let entrant = ready_for_trial(&mut bot, conditions)?;
    let launch = match &entrant.launch {
        Ok(launch) => launch,
        Err(reason) => return Ok(Proof::Unusable(reason.clone())),
    };
    let question = (&bot.version, &function.declared, &entrant.values, conditions.size);
    let memo = cache::place(&format!("form {question:?} {FUNCTION_DRIVER:?}"))?;
    if let Some(form) =
        fs::read_to_string(&memo).ok().and_then(|it| it.parse().ok()).filter(Form::is_whole)
    {
        return Ok(Proof::Known(form));
    }
    let mut interview = Interview { entrant: &entrant, launch, conditions, link: None };
    let proof = match interview.start()? {
        Introduction::Signature(signature) => {
            examine(&mut interview, &signature, &function.declared)?
        }
        Introduction::Functions(names) => Proof::Functions(names),
        Introduction::Ambiguous(summary) => {
            Proof::InDoubt(FormDoubt { summary, can_play: true, ..FormDoubt::default() })
        }
        Introduction::RunsOnImport(place) => Proof::RunsOnImport(place),
        Introduction::Unusable(reason) => Proof::Unusable(reason),
    };
    if let Proof::Known(form) = &proof {
        replace(&memo, form.to_string())?;
    }
    Ok(proof)
}

fn examine(interview: &mut Interview, signature: &Signature, declared: &Form) -> Result<Proof> {
    if declared.is_whole() || signature.declares_protocol {
        return Ok(Proof::Known(declared.or(Form::of_the_protocol())));
    }
    let Interview { conditions, entrant, .. } = *interview;
    let mut search_on = |size| {
        let move_time = Clock::new(entrant.time).left + conditions.time_margin.0;
        let spare_time = conditions.startup_time.0 * u32::from(size == conditions.size);
        let mut ask = |form: &Form, game: &Game, limit| interview.ask(form, game, limit);
        Search::new(signature, &trial_games(size), &mut ask, move_time, spare_time).find(declared)
    };
    let call = &signature.call;
    let hint =
        if signature.takes("legal_moves") { format!(". {ANNOTATION}") } else { String::new() };
    Ok(Proof::InDoubt(match search_on(conditions.size)? {
        FormFit::Fits(form) => return Ok(Proof::Known(form)),
        FormFit::Differ(answers, game) => {
            let [(one, _), (other, _)] = &answers;
            let summary = format!(
                "{call} gives legal moves as `{one}` and as `{other}`, but not the same ones{hint}"
            );
            doubt(summary, &answers, &game, true)
        }
        FormFit::NoneFits(nearest, game) => {
            let other_sizes = [Size::Six, Size::Eight, Size::Four].into_iter();
            for size in other_sizes.filter(|&size| size != conditions.size && !nearest.1.is_late) {
                if !matches!(search_on(size)?, FormFit::NoneFits(..)) {
                    let summary = format!(
                        "{call} plays on {size}, and not on {}. Give --size {}",
                        conditions.size,
                        size.width()
                    );
                    return Ok(Proof::InDoubt(FormDoubt {
                        summary,
                        can_play: true,
                        ..FormDoubt::default()
                    }));
                }
            }
            let last = nearest.1.account.lines().last().unwrap_or_default();
            doubt(
                format!(
                    "{call} does not give legal moves in any form that was tried ({last}){hint}"
                ),
                &[nearest],
                &game,
                false,
            )
        }
    }))
}

fn doubt(
    summary: String,
    answers: &[(Form, FunctionAnswer)],
    game: &Game,
    can_play: bool,
) -> FormDoubt {
    let position = game.position();
    let mut evidence =
        format!("{}\n\n{} is to move (* is legal).", position.diagram(None), position.turn());
    for (form, answer) in answers {
        let square = answer.square(form).map(|it| format!(", which is {it}")).unwrap_or_default();
        evidence += &format!("\nAs `{form}`: {}{square}", answer.account.trim_end());
    }
    let forms = answers.iter().map(|(form, _)| form.clone()).collect();
    FormDoubt { summary, evidence: indented(&printable_lines(&evidence)), forms, can_play }
}
