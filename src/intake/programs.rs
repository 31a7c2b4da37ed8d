//! Finds which of a folder's programs is the bot, by starting them. It never picks between rivals.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::form::advice::how_to_declare;
use super::form::{FormDoubt, Proof, prove, unnamed};
use super::trial::{ready_for_trial, start_failure};
use crate::base::error::refuse;
use crate::base::files::name_of;
use crate::bots::alternative::{Alternative, Traits};
use crate::bots::function::Function;
use crate::bots::roster::Roster;
use crate::bots::submission::{Skipped, Submission};
use crate::bots::{Bot, Conditions, Program};
use crate::game::evidence;
use crate::game::evidence::lacking::what_is_lacking;
use crate::othello::Game;

const MOST_TRIED: usize = 16;

pub enum ProgramChoice {
    /// Its submission has a note, if there was a choice to make.
    Plays(Box<Bot>),
    /// Why the files and the trials do not settle it.
    InDoubt(String),
    /// Its program is known, but not how to call its function.
    FormInDoubt(FormDoubt),
}

/// Settles every bot of `roster` on one program. Those in doubt do not play.
pub fn choose_programs(roster: &mut Roster, conditions: &Conditions) -> Result<()> {
    // The usual run starts no threads for this.
    let is_settled = |bot: &Bot| {
        bot.alternatives.is_empty()
            && bot.function().is_none()
            && unnamed::file_of_functions(bot).is_none()
    };
    if roster.bots.iter().all(is_settled) {
        return Ok(());
    }
    let bots = std::mem::take(&mut roster.bots);
    let choices: Vec<ProgramChoice> =
        bots.par_iter().map(|bot| choose(bot, conditions)).collect::<Result<_>>()?;
    for (bot, choice) in bots.into_iter().zip(choices) {
        let reason = match choice {
            ProgramChoice::Plays(settled) => {
                roster.bots.push(*settled);
                continue;
            }
            ProgramChoice::InDoubt(doubt) => {
                format!("{doubt}. Name the bot in a bot.toml, or call it main.* or bot.*")
            }
            ProgramChoice::FormInDoubt(doubt) if bot.is_from_a_folder() => {
                format!("{}. Give --form, or a --function with its class", doubt.summary)
            }
            ProgramChoice::FormInDoubt(doubt) => refuse!("{}", how_to_declare(&bot, &doubt)?),
        };
        match bot.submission.clone().filter(Submission::is_one_of_many) {
            Some(submission) => {
                roster.skipped.push(Skipped { submission, reason, may_hold_a_bot: true })
            }
            None => roster.bots.push(Bot { program: Program::Unusable(reason), ..bot }),
        }
    }
    Ok(())
}

/// Finds which of its programs plays, and how to call that if it is a function.
pub fn choose(bot: &Bot, conditions: &Conditions) -> Result<ProgramChoice> {
    with_form(choose_program(bot, conditions)?, conditions)
}

fn with_form(choice: ProgramChoice, conditions: &Conditions) -> Result<ProgramChoice> {
    let ProgramChoice::Plays(bot) = &choice else { return Ok(choice) };
    let unusable = |reason| {
        ProgramChoice::Plays(Bot { program: Program::Unusable(reason), ..*bot.clone() }.into())
    };
    let Some(function) = bot.function() else {
        if unnamed::file_of_functions(bot).is_some() && fails_to_start(bot, conditions)? {
            return Ok(unnamed::advice(bot, conditions)?.map(unusable).unwrap_or(choice));
        }
        return Ok(choice);
    };
    Ok(match prove(bot, function, conditions)? {
        Proof::Known(form) => {
            ProgramChoice::Plays(bot.calling(Function { form, ..function.clone() }).into())
        }
        Proof::InDoubt(doubt) => ProgramChoice::FormInDoubt(doubt),
        Proof::Unusable(reason) | Proof::RunsOnImport(reason) => unusable(reason),
        Proof::Functions(_) => unusable("no function is named".into()),
    })
}

fn fails_to_start(bot: &Bot, conditions: &Conditions) -> Result<bool> {
    Ok(start_failure(&ready_for_trial(&mut bot.clone(), conditions)?, conditions)?.is_some())
}

/// The program that somebody has named plays, whether or not it answers.
pub fn choose_named(bot: &Bot, label: &str, conditions: &Conditions) -> Result<ProgramChoice> {
    if bot.alternatives.is_empty() {
        let command = bot.recipe().map_or(&[][..], |recipe| &recipe.command);
        let file_name = |path: &str| name_of(Path::new(&path.replace('\\', "/"))).to_lowercase();
        return match command.is_empty()
            || command.iter().any(|word| file_name(word) == file_name(label))
        {
            true => choose(bot, conditions),
            false => Ok(ProgramChoice::InDoubt(format!(
                "`{label}` is not its program, which is {}",
                command.join(" ")
            ))),
        };
    }
    let wanted = label.replace('\\', "/");
    let is_meant = |it: &&Alternative| {
        it.label.replace('\\', "/").eq_ignore_ascii_case(wanted.trim_start_matches("./"))
    };
    let choice = match try_out(bot, bot.alternatives.iter().filter(is_meant), conditions)?.first() {
        Some(trial) => playing(
            bot,
            trial.program,
            format!("{} plays, as the teacher decided", trial.program.label),
        ),
        None => ProgramChoice::InDoubt(format!(
            "`{label}` is none of its programs, which are {}",
            labels(&bot.alternatives, ", ")
        )),
    };
    with_form(choice, conditions)
}

fn choose_program(bot: &Bot, conditions: &Conditions) -> Result<ProgramChoice> {
    let all = &bot.alternatives;
    let is_own_work = |it: &&Alternative| !it.traits.is_unedited_starter && !it.traits.is_test;
    let starter = all
        .iter()
        .find(|it| it.traits.is_unedited_starter)
        .filter(|_| all.iter().any(|it| is_own_work(&it)));
    let mut worthy: Vec<&Alternative> = all.iter().filter(|it| it.traits.is_worth_trying).collect();
    worthy.retain(|it| starter.is_none() || !it.traits.is_unedited_starter);
    match worthy[..] {
        _ if all.is_empty() => return Ok(ProgramChoice::Plays(bot.clone().into())),
        [only] if starter.is_none() => return Ok(ProgramChoice::Plays(bot.playing(only).into())),
        _ => {}
    }

    let (mains, others): (Vec<_>, Vec<_>) = worthy.iter().partition(|it| it.traits.is_main);
    let mut trials = try_out(bot, mains, conditions)?;
    let has_working_main = trials.iter().any(StartAttempt::answers);
    if !has_working_main {
        if others.len() > MOST_TRIED {
            return Ok(ProgramChoice::InDoubt(format!(
                "it has too many programs to try, such as {}",
                labels(others.into_iter().take(3), ", ")
            )));
        }
        trials.extend(try_out(bot, others, conditions)?);
    }
    let working = working_programs(&trials);
    let files = Vec::from_iter(working.iter().map(|it| it.traits.file.as_path()));
    let driver = bot.recipe().and_then(|it| it.driver.as_ref());
    let is_settled = has_working_main || driver.is_some_and(|it| it.loads_together(&files));
    let passed_over = |chosen: &Alternative, lead: &str| {
        let others = labels(
            worthy.iter().copied().chain(starter).filter(|it| it.label != chosen.label),
            " or ",
        );
        if others.is_empty() { others } else { format!("{lead} {others}") }
    };
    Ok(match (&working[..], starter) {
        ([], Some(starter)) => ProgramChoice::InDoubt(format!(
            "{} is an unedited starter, and {} beside it does not answer",
            starter.label,
            labels(all.iter().filter(is_own_work).take(3), " or ")
        )),
        ([], None) => {
            // Its failure is the one that the author, or the teacher, needs to hear of.
            let weight = |StartAttempt { program, failure }: &&StartAttempt| {
                let lacks_something = failure.as_deref().and_then(what_is_lacking).is_some();
                (program.traits.is_test, !lacks_something, !program.traits.speaks_protocol)
            };
            let meant = trials.iter().min_by_key(weight).map_or(&all[0], |trial| trial.program);
            playing(
                bot,
                meant,
                format!(
                    "{} is taken for the bot, though it does not answer{}",
                    meant.label,
                    passed_over(meant, "; nor does")
                ),
            )
        }
        ([one, other, ..], _) if has_working_main || !is_settled => {
            ProgramChoice::InDoubt(format!("both {} and {} answer", one.label, other.label))
        }
        ([chosen, ..], _) => {
            match trials.iter().find(|it| !is_settled && it.may_be_the_real_work(chosen)) {
                Some(broken) => ProgramChoice::InDoubt(format!(
                    "{} answers, but {}, which does not, may be the real work",
                    chosen.label, broken.program.label
                )),
                None => playing(
                    bot,
                    chosen,
                    format!(
                        "{} answers, and plays{}",
                        chosen.label,
                        passed_over(chosen, " rather than")
                    ),
                ),
            }
        }
    })
}

struct StartAttempt<'a> {
    program: &'a Alternative,
    failure: Option<String>,
}

impl StartAttempt<'_> {
    fn answers(&self) -> bool {
        self.failure.is_none()
    }

    /// A part of the working program is no rival to it, and nor is a test or a script that only uses it.
    fn may_be_the_real_work(&self, working: &Alternative) -> bool {
        let Traits { speaks_protocol, names_keys_itself, is_main, is_test, .. } =
            self.program.traits;
        let lacks_something = self.failure.as_deref().and_then(what_is_lacking).is_some();
        let only_uses_it =
            self.program.uses(working) && !(names_keys_itself && (is_main || lacks_something));
        !self.answers()
            && speaks_protocol
            && !is_test
            && !only_uses_it
            && !working.uses(self.program)
    }
}

/// Those that answer, without copies, parts of another, and tests that answer through what they import.
fn working_programs<'a>(trials: &[StartAttempt<'a>]) -> Vec<&'a Alternative> {
    let mut working: Vec<&Alternative> =
        trials.iter().filter(|it| it.answers()).map(|it| it.program).collect();
    let answering = working.clone();
    working.retain(|it| {
        !(it.traits.is_test
            && answering.iter().any(|other| it.uses(other) && !other.traits.is_test))
    });
    let answering = working.clone();
    working.retain(|it| !answering.iter().any(|other| other.uses(it) && !it.uses(other)));
    let mut seen = HashSet::new();
    working.retain(|it| {
        it.traits.digest.as_ref().is_none_or(|digest| seen.insert((digest, &it.recipe.dir)))
    });
    working
}

/// One trial for each label: of the first place from which it answers, or else of the first.
fn try_out<'a>(
    bot: &Bot,
    programs: impl IntoIterator<Item = &'a Alternative>,
    conditions: &Conditions,
) -> Result<Vec<StartAttempt<'a>>> {
    let mut trials: Vec<StartAttempt> = Vec::new();
    for program in programs {
        match trials.iter_mut().find(|earlier| earlier.program.label == program.label) {
            Some(earlier)
                if earlier.answers() || failure(bot.playing(program), conditions)?.is_some() => {}
            Some(earlier) => *earlier = StartAttempt { program, failure: None },
            None => trials.push(StartAttempt {
                program,
                failure: failure(bot.playing(program), conditions)?,
            }),
        }
    }
    Ok(trials)
}

/// Starts the bot, and returns why it did not answer.
fn failure(mut bot: Bot, conditions: &Conditions) -> Result<Option<String>> {
    if let Some(function) = bot.function() {
        return Ok(match prove(&bot, function, conditions)? {
            Proof::Unusable(reason) | Proof::RunsOnImport(reason) => Some(reason),
            Proof::Known(_) | Proof::InDoubt(_) | Proof::Functions(_) => None,
        });
    }
    let failure = start_failure(&ready_for_trial(&mut bot, conditions)?, conditions)?;
    Ok(failure.map(|forfeit| evidence::start_failure(&forfeit, &Game::new(conditions.size))))
}

fn playing(bot: &Bot, program: &Alternative, note: String) -> ProgramChoice {
    let mut settled = bot.playing(program);
    settled.submission.iter_mut().for_each(|it| it.notes.push(note.clone()));
    ProgramChoice::Plays(settled.into())
}

fn labels<'a>(programs: impl IntoIterator<Item = &'a Alternative>, between: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(programs.into_iter().map(|it| it.label.as_str())))
        .join(between)
}
