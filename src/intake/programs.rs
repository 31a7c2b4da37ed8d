//! Finds out which of the programs in a folder is the bot, by starting them. If several programs
//! could equally be the bot, the choice is left to the user.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::form::advice::how_to_declare;
use super::form::{FormDetection, FormDoubt, detect_form, unnamed};
use super::snapshots::ready_for_trial;
use super::trial::start_failure;
use crate::base::error::refuse;
use crate::bots::alternative::{Alternative, Traits};
use crate::bots::function::Function;
use crate::bots::roster::Roster;
use crate::bots::submission::{Skipped, Submission};
use crate::bots::{Bot, Conditions, Program};
use crate::game::evidence;
use crate::othello::Game;

const MOST_TRIED: usize = 16;

/// The result of looking for the program that plays for a bot.
pub enum ProgramChoice {
    /// The program is chosen, and this bot is set up to run it. If programs had to be compared, a
    /// note on the bot's submission explains the choice. The bot may still be unusable.
    Plays(Box<Bot>),
    /// Neither the files nor the trial starts show which program is the bot. `doubt` says why, and
    /// `programs` has the labels of the candidates.
    InDoubt { doubt: String, programs: Vec<String> },
    /// The program is known, but the trial did not show how to call its function.
    FormInDoubt(FormDoubt),
    /// The program is known, but the requested function cannot be called. `reason` says why.
    CannotCall { bot: Box<Bot>, reason: String },
}

/// Chooses the program of every bot in `roster`, and the form of every Python function.
///
/// If a choice cannot be made, a submission from a folder of submissions is skipped, and any other
/// bot is marked as unusable. An unclear form is an error, unless the bot is from such a folder.
pub fn choose_programs(roster: &mut Roster, conditions: &Conditions) -> Result<()> {
    // Most runs have nothing to choose, and returning early avoids starting the thread pool.
    let is_settled = |bot: &Bot| {
        bot.alternatives.is_empty()
            && bot.function().is_none()
            && unnamed::file_of_functions(bot).is_none()
    };
    if roster.bots.iter().all(is_settled) {
        return Ok(());
    }
    let bots = std::mem::take(&mut roster.bots);
    let shared = functions_of_checkpoints(&bots, conditions)?;
    let choose_one = |bot: &Bot| match shared.get(&bot.name).filter(|_| shares_its_code(bot)) {
        Some(function) => Ok(ProgramChoice::Plays(bot.calling(function.clone()).into())),
        None => choose(bot, conditions),
    };
    let choices: Vec<ProgramChoice> = bots.par_iter().map(choose_one).collect::<Result<_>>()?;
    for (bot, choice) in bots.into_iter().zip(choices) {
        let reason = match choice {
            ProgramChoice::Plays(settled) => {
                roster.bots.push(*settled);
                continue;
            }
            ProgramChoice::CannotCall { bot, reason } => {
                roster.bots.push(Bot { program: Program::Unusable(reason), ..*bot });
                continue;
            }
            ProgramChoice::InDoubt { doubt, .. } => {
                format!(
                    "{doubt}. Name the bot's program in a bot.toml file, or rename the program \
                     to main.* or bot.*"
                )
            }
            ProgramChoice::FormInDoubt(doubt) if bot.is_from_a_folder() => {
                format!(
                    "{}. Declare the function's form with --form, or name its class with \
                     --function CLASS.METHOD",
                    doubt.summary
                )
            }
            ProgramChoice::FormInDoubt(doubt) => refuse!("{}", how_to_declare(&bot, &doubt)),
        };
        match bot.submission.clone().filter(Submission::is_one_of_many) {
            Some(submission) => roster.skipped.push(Skipped { submission, reason }),
            None => roster.bots.push(Bot { program: Program::Unusable(reason), ..bot }),
        }
    }
    Ok(())
}

/// Returns whether the bot is a Python function whose versions share their code and differ only in
/// the checkpoint that they load.
fn shares_its_code(bot: &Bot) -> bool {
    let (Some(checkpoint), Some(recipe)) = (&bot.checkpoint, bot.recipe()) else { return false };
    bot.function().is_some() && bot.alternatives.is_empty() && !checkpoint.owns(&recipe.command[0])
}

/// Finds the form of each Python function that has checkpoints, and returns the functions by bot
/// name. The last checkpoint is tried first, because it is the best trained. An earlier checkpoint
/// is tried only if the later ones did not reveal the form.
fn functions_of_checkpoints(
    bots: &[Bot],
    conditions: &Conditions,
) -> Result<HashMap<String, Function>> {
    let mut functions = HashMap::new();
    let mut doubted = HashSet::new();
    for bot in bots.iter().rev().filter(|bot| shares_its_code(bot)) {
        let Some(function) = bot.function().filter(|_| !functions.contains_key(&bot.name)) else {
            continue;
        };
        match detect_form(bot, function, conditions)? {
            FormDetection::Known(function) => _ = functions.insert(bot.name.clone(), function),
            // An unclear form may be caused by a single damaged checkpoint. If a second checkpoint
            // is unclear too, the cause is in the code.
            FormDetection::InDoubt(doubt) if !doubted.insert(&bot.name) => {
                refuse!("{}", how_to_declare(bot, &doubt))
            }
            _ => {}
        }
    }
    Ok(functions)
}

/// Finds which of the bot's programs plays and, if the program is a Python function, how to call
/// it.
pub fn choose(bot: &Bot, conditions: &Conditions) -> Result<ProgramChoice> {
    if bot.is_graded() {
        return Ok(ProgramChoice::Plays(bot.clone().into()));
    }
    with_form(choose_program(bot, conditions)?, conditions)
}

fn with_form(choice: ProgramChoice, conditions: &Conditions) -> Result<ProgramChoice> {
    let ProgramChoice::Plays(bot) = &choice else { return Ok(choice) };
    let unusable = |reason| {
        ProgramChoice::Plays(Bot { program: Program::Unusable(reason), ..*bot.clone() }.into())
    };
    let Some(function) = bot.function() else {
        if unnamed::file_of_functions(bot).is_some()
            && why_it_does_not_answer(*bot.clone(), conditions)?.is_some()
        {
            return Ok(unnamed::advice(bot, conditions)?.map(unusable).unwrap_or(choice));
        }
        return Ok(choice);
    };
    Ok(match detect_form(bot, function, conditions)? {
        FormDetection::Known(function) => ProgramChoice::Plays(bot.calling(function).into()),
        FormDetection::InDoubt(doubt) => ProgramChoice::FormInDoubt(doubt),
        FormDetection::Unusable(reason) => ProgramChoice::CannotCall { bot: bot.clone(), reason },
        FormDetection::RunsOnImport(reason) => unusable(reason),
        FormDetection::Functions(_) => {
            unusable("no function was named. Write the bot as FILE:FUNCTION".into())
        }
    })
}

/// Chooses the program called `name` as the bot, whether or not the program answers requests.
/// `name` may begin with more folders than the program's label has, as a path in a downloaded
/// archive does.
pub fn choose_named(bot: &Bot, name: &str, conditions: &Conditions) -> Result<ProgramChoice> {
    let path = |text: &str| PathBuf::from(text.replace('\\', "/").to_lowercase());
    if bot.alternatives.is_empty() {
        let command = bot.recipe().map_or(&[][..], |recipe| &recipe.command);
        let is_named = |word: &String| path(word).file_name() == path(name).file_name();
        if command.is_empty() || command.iter().any(is_named) {
            return choose(bot, conditions);
        }
        let doubt = format!("`{name}` is not the submission's program");
        return Ok(ProgramChoice::InDoubt { doubt, programs: command[..1].to_vec() });
    }
    let fitting = bot.alternatives.iter().filter(|it| path(name).ends_with(path(&it.label)));
    let longest = fitting.clone().map(|it| it.label.len()).max();
    let meant = fitting.filter(|it| Some(it.label.len()) == longest);
    let choice = match try_out(bot, meant, conditions)?.first() {
        Some(trial) => playing(
            bot,
            trial.program,
            format!("{} plays, because the teacher chose that program", trial.program.label),
        ),
        None => in_doubt(
            format!("`{name}` is not one of the submission's programs"),
            bot.alternatives.iter().filter(|it| it.traits.is_worth_trying),
        ),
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
    let has_working_main = trials.iter().any(|trial| trial.answers);
    if !has_working_main {
        if others.len() > MOST_TRIED {
            let examples = labels(others.into_iter().take(3), ", ");
            return Ok(in_doubt(
                format!("the submission has too many programs to try, such as {examples}"),
                [],
            ));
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
        ([], Some(starter)) => in_doubt(
            format!(
                "{} is unedited starter code, and {} did not answer a request",
                starter.label,
                labels(all.iter().filter(is_own_work).take(3), " or ")
            ),
            worthy.iter().copied().chain([starter]),
        ),
        ([], None) => {
            // No program answered. The likeliest program is chosen anyway, so that the author or
            // the teacher sees its error.
            let programs = trials.iter().map(|trial| trial.program);
            let likeliest =
                programs.min_by_key(|it| (it.traits.is_test, !it.traits.speaks_protocol));
            let meant = likeliest.unwrap_or(&all[0]);
            let others = passed_over(meant, ", and not from");
            playing(
                bot,
                meant,
                format!("no program answered a request. The error is from {}{others}", meant.label),
            )
        }
        ([one, other, ..], _) if has_working_main || !is_settled => in_doubt(
            format!(
                "both {} and {} answer requests, so either could be the bot",
                one.label, other.label
            ),
            working,
        ),
        ([chosen, ..], _) => {
            match trials.iter().find(|it| !is_settled && it.may_be_the_real_work(chosen)) {
                Some(broken) => in_doubt(
                    format!(
                        "{} answers requests and {} does not, but the second program may be the \
                         student's real work",
                        chosen.label, broken.program.label
                    ),
                    [chosen, broken.program],
                ),
                None => playing(
                    bot,
                    chosen,
                    format!(
                        "{} answered a request, so it plays{}",
                        chosen.label,
                        passed_over(chosen, " rather than")
                    ),
                ),
            }
        }
    })
}

/// A program that was started, and whether it answered a request.
struct StartAttempt<'a> {
    program: &'a Alternative,
    answers: bool,
}

impl StartAttempt<'_> {
    /// Returns whether this program failed to answer but may be the intended bot, rather than
    /// `working`, which did answer. A test, a file that `working` uses, and a script that only uses
    /// `working` are never taken for the intended bot.
    fn may_be_the_real_work(&self, working: &Alternative) -> bool {
        let Traits { speaks_protocol, names_keys_itself, is_test, .. } = self.program.traits;
        let only_uses_it = self.program.uses(working) && !names_keys_itself;
        !self.answers && speaks_protocol && !is_test && !only_uses_it && !working.uses(self.program)
    }
}

/// Returns the distinct programs that answered. The list leaves out a duplicate of another program,
/// a program that another answering program uses, and a test that answers only through a program
/// that it imports.
fn working_programs<'a>(trials: &[StartAttempt<'a>]) -> Vec<&'a Alternative> {
    let mut working: Vec<&Alternative> =
        trials.iter().filter(|it| it.answers).map(|it| it.program).collect();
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

/// Starts each of `programs`, and returns one attempt for each label. Programs share a label when
/// the same file can run from several working folders. The first attempt that answered is kept, or
/// the very first attempt if none answered.
fn try_out<'a>(
    bot: &Bot,
    programs: impl IntoIterator<Item = &'a Alternative>,
    conditions: &Conditions,
) -> Result<Vec<StartAttempt<'a>>> {
    let mut trials: Vec<StartAttempt> = Vec::new();
    for program in programs {
        let earlier = trials.iter().position(|earlier| earlier.program.label == program.label);
        if earlier.is_some_and(|place| trials[place].answers) {
            continue;
        }
        let answers = why_it_does_not_answer(bot.playing(program), conditions)?.is_none();
        match earlier {
            Some(place) if answers => trials[place] = StartAttempt { program, answers },
            Some(_) => {}
            None => trials.push(StartAttempt { program, answers }),
        }
    }
    Ok(trials)
}

/// Starts the bot, and returns the reason why it did not answer, or `None` if it answered. A Python
/// function whose form is unclear counts as having answered.
pub fn why_it_does_not_answer(mut bot: Bot, conditions: &Conditions) -> Result<Option<String>> {
    if let Some(function) = bot.function() {
        return Ok(match detect_form(&bot, function, conditions)? {
            FormDetection::Unusable(reason) | FormDetection::RunsOnImport(reason) => Some(reason),
            FormDetection::Known(_) | FormDetection::InDoubt(_) | FormDetection::Functions(_) => {
                None
            }
        });
    }
    let failure = start_failure(&ready_for_trial(&mut bot, conditions)?, conditions)?;
    Ok(failure.map(|forfeit| evidence::start_failure(&forfeit, &Game::new(conditions.size))))
}

fn in_doubt<'a>(
    doubt: String,
    programs: impl IntoIterator<Item = &'a Alternative>,
) -> ProgramChoice {
    let programs = BTreeSet::from_iter(programs.into_iter().map(|it| it.label.clone()));
    ProgramChoice::InDoubt { doubt, programs: programs.into_iter().take(MOST_TRIED).collect() }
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
