//! Finds out which of the programs in a folder is the bot, by starting them. If several programs
//! could equally be the bot, the choice is left to the user.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::form::advice::advice_on_unknown_calling_convention;
use super::form::{
    BoardFormatDetectionResult, UnknownCallingConvention, UnknownCallingConventionReason,
    detect_board_and_move_format, suggest_function,
};
use super::snapshots::build_bot_for_startup_test;
use super::trial::try_starting_bot_rejecting_changes;
use crate::base::error::refuse;
use crate::bots::candidate_program::{CandidateProgram, ProgramSelectionHints};
use crate::bots::function::PythonFunction;
use crate::bots::roster::Roster;
use crate::bots::submission::{SkippedSubmission, Submission};
use crate::bots::{Bot, BotProgram, GameConditions};
use crate::game::evidence;
use crate::othello::Game;

const MAX_CANDIDATE_PROGRAMS: usize = 16;

/// The result of looking for the program that plays for a bot.
pub enum BotProgramChoice {
    /// The program is chosen, and this bot is set up to run it. If programs had to be compared, a
    /// note on the bot's submission explains the choice. The bot may still be unusable.
    Chosen(Box<Bot>),
    /// Neither the files nor the trial starts show which program is the bot. `doubt` says why, and
    /// `programs` has the labels of the candidates.
    InDoubt { doubt: String, programs: Vec<String> },
    /// The program is known, but test calls did not show how to call its Python function.
    FormInDoubt(UnknownCallingConvention),
    /// The program is known, but the requested function cannot be called. `reason` says why.
    CannotCall { bot: Box<Bot>, reason: String },
}

/// Chooses the program of every bot in `roster`, and detects the board and move format of every
/// Python function.
///
/// If a choice cannot be made, a submission from a folder of submissions is skipped, and any other
/// bot is marked as unusable. An unclear format is an error, unless the bot is from such a folder.
pub fn choose_program_for_each_bot(roster: &mut Roster, conditions: &GameConditions) -> Result<()> {
    // Return early if no bot needs its program chosen or its Python function examined. That is the
    // usual case, and it saves starting the thread pool.
    let is_settled = |bot: &Bot| {
        bot.alternatives.is_empty()
            && bot.python_function().is_none()
            && suggest_function::python_library_path(bot).is_none()
    };
    if roster.bots.iter().all(is_settled) {
        return Ok(());
    }
    let bots = std::mem::take(&mut roster.bots);
    let shared = detect_formats_of_checkpoint_bots(&bots, conditions)?;
    let choose_one = |bot: &Bot| match shared
        .get(&bot.name)
        .filter(|_| checkpoints_share_python_function(bot))
    {
        Some(function) => {
            Ok(BotProgramChoice::Chosen(bot.with_python_function(function.clone()).into()))
        }
        None => choose_program_and_board_format(bot, conditions),
    };
    let choices: Vec<BotProgramChoice> = bots.par_iter().map(choose_one).collect::<Result<_>>()?;
    for (bot, choice) in bots.into_iter().zip(choices) {
        let reason = match choice {
            BotProgramChoice::Chosen(settled) => {
                roster.bots.push(*settled);
                continue;
            }
            BotProgramChoice::CannotCall { bot, reason } => {
                roster.bots.push(Bot { program: BotProgram::Unusable(reason), ..*bot });
                continue;
            }
            BotProgramChoice::InDoubt { doubt, .. } => {
                format!(
                    "{doubt}. Name the bot's program in a bot.toml file, or rename the program \
                     to main.* or bot.*"
                )
            }
            BotProgramChoice::FormInDoubt(doubt) if bot.is_from_class_folder() => {
                let problem = doubt.summary;
                match doubt.kind {
                    UnknownCallingConventionReason::SeveralMethods(_) => format!(
                        "{problem}. Name the class that should play with --function CLASS.METHOD"
                    ),
                    UnknownCallingConventionReason::NeedsOtherBoardSize => problem,
                    UnknownCallingConventionReason::TwoFormsFit(_)
                    | UnknownCallingConventionReason::IgnoresDiscColours(_)
                    | UnknownCallingConventionReason::NoFormFits { .. } => format!(
                        "{problem}. Use --form to say how the function takes the board and \
                         returns its move"
                    ),
                }
            }
            BotProgramChoice::FormInDoubt(doubt) => {
                refuse!("{}", advice_on_unknown_calling_convention(&bot, &doubt))
            }
        };
        match bot.submission.clone().filter(Submission::is_from_class_folder) {
            Some(submission) => roster.skipped.push(SkippedSubmission { submission, reason }),
            None => roster.bots.push(Bot { program: BotProgram::Unusable(reason), ..bot }),
        }
    }
    Ok(())
}

/// Returns whether the bot is a Python function whose versions share their code and differ only in
/// the checkpoint that they load.
fn checkpoints_share_python_function(bot: &Bot) -> bool {
    let (Some(checkpoint), Some(recipe)) = (&bot.checkpoint, bot.recipe()) else { return false };
    bot.python_function().is_some()
        && bot.alternatives.is_empty()
        && !checkpoint.includes_file(&recipe.command[0])
}

/// Detects the board and move format of each Python function that has training checkpoints, and
/// returns the functions by bot name. The last checkpoint is tried first, because it is the best
/// trained. An earlier checkpoint is tried only if the later ones did not reveal the format.
fn detect_formats_of_checkpoint_bots(
    bots: &[Bot],
    conditions: &GameConditions,
) -> Result<HashMap<String, PythonFunction>> {
    let mut functions = HashMap::new();
    let mut doubted = HashSet::new();
    for bot in bots.iter().rev().filter(|bot| checkpoints_share_python_function(bot)) {
        let Some(function) = bot.python_function().filter(|_| !functions.contains_key(&bot.name))
        else {
            continue;
        };
        match detect_board_and_move_format(bot, function, conditions)? {
            BoardFormatDetectionResult::Found(function) => {
                _ = functions.insert(bot.name.clone(), function)
            }
            // The first checkpoint with which the function's board format is unclear may just be
            // damaged, so the next checkpoint is tried. If the format is unclear a second time, the
            // bot's code is at fault and the command fails.
            BoardFormatDetectionResult::InDoubt(doubt) if !doubted.insert(&bot.name) => {
                refuse!("{}", advice_on_unknown_calling_convention(bot, &doubt))
            }
            _ => {}
        }
    }
    Ok(functions)
}

/// Finds which of the bot's programs plays and, if the program is a Python function, how to call
/// it.
pub fn choose_program_and_board_format(
    bot: &Bot,
    conditions: &GameConditions,
) -> Result<BotProgramChoice> {
    if bot.is_from_grade_results() {
        return Ok(BotProgramChoice::Chosen(bot.clone().into()));
    }
    detect_format_of_chosen_program(choose_program_by_test_runs(bot, conditions)?, conditions)
}

fn detect_format_of_chosen_program(
    choice: BotProgramChoice,
    conditions: &GameConditions,
) -> Result<BotProgramChoice> {
    let BotProgramChoice::Chosen(bot) = &choice else { return Ok(choice) };
    let unusable = |reason| {
        BotProgramChoice::Chosen(
            Bot { program: BotProgram::Unusable(reason), ..*bot.clone() }.into(),
        )
    };
    let Some(function) = bot.python_function() else {
        if suggest_function::python_library_path(bot).is_some()
            && start_bot_and_explain_failure(*bot.clone(), conditions)?.is_some()
        {
            return Ok(suggest_function::advice_to_specify_move_function(bot, conditions)?
                .map(unusable)
                .unwrap_or(choice));
        }
        return Ok(choice);
    };
    Ok(match detect_board_and_move_format(bot, function, conditions)? {
        BoardFormatDetectionResult::Found(function) => {
            BotProgramChoice::Chosen(bot.with_python_function(function).into())
        }
        BoardFormatDetectionResult::InDoubt(doubt) => BotProgramChoice::FormInDoubt(doubt),
        BoardFormatDetectionResult::Unusable(reason) => {
            BotProgramChoice::CannotCall { bot: bot.clone(), reason }
        }
        BoardFormatDetectionResult::RunsOnImport(reason) => unusable(reason),
        BoardFormatDetectionResult::NoFunctionNamed(_) => {
            let reason = "the referee was not told which Python function chooses the bot's moves. \
                          Write the bot as FILE:FUNCTION, as in mine.py:choose_move";
            unusable(reason.into())
        }
    })
}

/// Chooses the program called `name` as the bot, whether or not the program answers requests.
/// `name` may begin with more folders than the program's label has, as a path in a downloaded
/// archive does.
pub fn choose_program_by_name(
    bot: &Bot,
    name: &str,
    conditions: &GameConditions,
) -> Result<BotProgramChoice> {
    let path = |text: &str| PathBuf::from(text.replace('\\', "/").to_lowercase());
    if bot.alternatives.is_empty() {
        let command = bot.recipe().map_or(&[][..], |recipe| &recipe.command);
        let is_named = |word: &String| path(word).file_name() == path(name).file_name();
        if command.is_empty() || command.iter().any(is_named) {
            return choose_program_and_board_format(bot, conditions);
        }
        let doubt = format!("`{name}` was chosen to play, but is not the submission's program");
        return Ok(BotProgramChoice::InDoubt { doubt, programs: command[..1].to_vec() });
    }
    let fitting = bot.alternatives.iter().filter(|it| path(name).ends_with(path(&it.label)));
    let longest = fitting.clone().map(|it| it.label.len()).max();
    let meant = fitting.filter(|it| Some(it.label.len()) == longest);
    let choice = match start_each_program(bot, meant, conditions)?.first() {
        Some(trial) => choose_program_and_add_note(
            bot,
            trial.program,
            format!("{} plays, because the teacher chose that program", trial.program.label),
        ),
        None => ambiguous_program_choice(
            format!("`{name}` was chosen to play, but the submission has no such program"),
            bot.alternatives.iter().filter(|it| it.clues.is_worth_trying),
        ),
    };
    detect_format_of_chosen_program(choice, conditions)
}

/// Chooses which of the programs in the bot's folder is the bot, by starting the likely programs
/// and seeing which of them answer a request. Programs called `main.*` or `bot.*` are tried first.
/// Unedited starter code is passed over if the folder also has the author's own work.
fn choose_program_by_test_runs(bot: &Bot, conditions: &GameConditions) -> Result<BotProgramChoice> {
    let all = &bot.alternatives;
    let (starters, edited): (Vec<_>, Vec<_>) =
        all.iter().partition(|it| it.is_unedited_starter(conditions));
    let own_work = Vec::from_iter(edited.iter().copied().filter(|it| !it.clues.is_test));
    let starter = starters.first().copied().filter(|_| !own_work.is_empty());
    let mut worth_trying = if starter.is_some() { edited } else { all.iter().collect() };
    worth_trying.retain(|it| it.clues.is_worth_trying);
    match worth_trying[..] {
        _ if all.is_empty() => return Ok(BotProgramChoice::Chosen(bot.clone().into())),
        [only] if starter.is_none() => {
            return Ok(BotProgramChoice::Chosen(bot.with_program(only).into()));
        }
        _ => {}
    }

    let (mains, others): (Vec<_>, Vec<_>) =
        worth_trying.iter().partition(|it| it.clues.has_main_name);
    let mut trials = start_each_program(bot, mains, conditions)?;
    let has_working_main = trials.iter().any(|trial| trial.has_answered);
    if !has_working_main {
        if others.len() > MAX_CANDIDATE_PROGRAMS {
            let examples = join_program_labels(others.into_iter().take(3), ", ");
            return Ok(ambiguous_program_choice(
                format!(
                    "the submission has too many programs to try, such as {examples}. The referee \
                     tries at most {MAX_CANDIDATE_PROGRAMS}"
                ),
                [],
            ));
        }
        trials.extend(start_each_program(bot, others, conditions)?);
    }
    let working = distinct_programs_that_replied(&trials);
    let files = Vec::from_iter(working.iter().map(|it| it.clues.file.as_path()));
    let driver = bot.recipe().and_then(|it| it.driver.as_ref());
    let is_settled =
        has_working_main || driver.is_some_and(|it| it.combines_files_into_one_program(&files));
    let passed_over = |chosen: &CandidateProgram, lead: &str| {
        let others = join_program_labels(
            worth_trying.iter().copied().chain(starter).filter(|it| it.label != chosen.label),
            " or ",
        );
        if others.is_empty() { others } else { format!("{lead} {others}") }
    };
    Ok(match (&working[..], starter) {
        ([], Some(starter)) => ambiguous_program_choice(
            format!(
                "{} is unedited starter code, and {} did not answer a request",
                starter.label,
                join_program_labels(own_work.into_iter().take(3), " or ")
            ),
            worth_trying.iter().copied().chain([starter]),
        ),
        ([], None) => {
            // No program answered. The likeliest program is chosen anyway, so that the author or
            // the teacher sees its error.
            let programs = trials.iter().map(|trial| trial.program);
            let likeliest =
                programs.min_by_key(|it| (it.clues.is_test, !it.clues.mentions_protocol));
            let meant = likeliest.unwrap_or(&all[0]);
            let others = passed_over(meant, ", and not from");
            choose_program_and_add_note(
                bot,
                meant,
                format!(
                    "no program answered a request for a move, so the referee picked the one most \
                     likely to be the bot. The error is from {}{others}",
                    meant.label
                ),
            )
        }
        ([one, other, more @ ..], _) if has_working_main || !is_settled => {
            ambiguous_program_choice(
                match more.len() {
                    0 => format!("either {} or {} could be the bot", one.label, other.label),
                    count => format!(
                        "any of {} programs, such as {} and {}, could be the bot",
                        count + 2,
                        one.label,
                        other.label
                    ),
                },
                // The candidates that the user is shown also include programs that look like a bot
                // but did not answer, because the author may have meant one of those.
                working.iter().copied().chain(
                    trials.iter().filter(|it| it.may_be_intended_bot(one)).map(|it| it.program),
                ),
            )
        }
        ([chosen, ..], _) => {
            match trials.iter().find(|it| !is_settled && it.may_be_intended_bot(chosen)) {
                Some(broken) => ambiguous_program_choice(
                    format!(
                        "{working} answers requests and {failing} does not, but {failing} may be \
                         the program that the student meant to hand in",
                        working = chosen.label,
                        failing = broken.program.label
                    ),
                    [chosen, broken.program],
                ),
                None => choose_program_and_add_note(
                    bot,
                    chosen,
                    format!(
                        "{} answered a request for a move, so it is used as the bot{}",
                        chosen.label,
                        passed_over(chosen, " rather than")
                    ),
                ),
            }
        }
    })
}

/// A program that was started, and whether it answered a request.
struct ProgramStartAttempt<'a> {
    program: &'a CandidateProgram,
    has_answered: bool,
}

impl ProgramStartAttempt<'_> {
    /// Returns whether this program did not answer but may still be the one that its author meant
    /// as the bot, rather than `working`, which did answer. That is so if it mentions the JSON
    /// protocol's keys, unless it is a test, a file that `working` uses, or a script that only uses
    /// `working`.
    fn may_be_intended_bot(&self, working: &CandidateProgram) -> bool {
        let ProgramSelectionHints { mentions_protocol, has_protocol_keys_itself, is_test, .. } =
            self.program.clues;
        let only_uses_it =
            self.program.references_main_file_of(working) && !has_protocol_keys_itself;
        !self.has_answered
            && mentions_protocol
            && !is_test
            && !only_uses_it
            && !working.references_main_file_of(self.program)
    }
}

/// Returns the distinct programs that answered. The list leaves out a duplicate of another program,
/// a program that another answering program uses, and a test that answers only through a program
/// that it imports.
fn distinct_programs_that_replied<'a>(
    trials: &[ProgramStartAttempt<'a>],
) -> Vec<&'a CandidateProgram> {
    let mut working: Vec<&CandidateProgram> =
        trials.iter().filter(|it| it.has_answered).map(|it| it.program).collect();
    let answering = working.clone();
    working.retain(|it| {
        !(it.clues.is_test
            && answering
                .iter()
                .any(|other| it.references_main_file_of(other) && !other.clues.is_test))
    });
    let answering = working.clone();
    working.retain(|it| {
        !answering
            .iter()
            .any(|other| other.references_main_file_of(it) && !it.references_main_file_of(other))
    });
    let mut seen = HashSet::new();
    working.retain(|it| {
        it.clues.digest.as_ref().is_none_or(|digest| seen.insert((digest, &it.recipe.dir)))
    });
    working
}

/// Starts each of `programs`, and returns one attempt for each label. Programs share a label when
/// the same file can run from several working folders. The first attempt that answered is kept, or
/// the very first attempt if none answered.
fn start_each_program<'a>(
    bot: &Bot,
    programs: impl IntoIterator<Item = &'a CandidateProgram>,
    conditions: &GameConditions,
) -> Result<Vec<ProgramStartAttempt<'a>>> {
    let mut trials: Vec<ProgramStartAttempt> = Vec::new();
    for program in programs {
        let earlier = trials.iter().position(|earlier| earlier.program.label == program.label);
        if earlier.is_some_and(|place| trials[place].has_answered) {
            continue;
        }
        let has_answered =
            start_bot_and_explain_failure(bot.with_program(program), conditions)?.is_none();
        match earlier {
            Some(place) if has_answered => {
                trials[place] = ProgramStartAttempt { program, has_answered }
            }
            Some(_) => {}
            None => trials.push(ProgramStartAttempt { program, has_answered }),
        }
    }
    Ok(trials)
}

/// Starts the bot, and returns the reason why it did not answer, or `None` if it answered. A Python
/// function counts as having answered even if its board and move format is unclear.
pub fn start_bot_and_explain_failure(
    mut bot: Bot,
    conditions: &GameConditions,
) -> Result<Option<String>> {
    if let Some(function) = bot.python_function() {
        return Ok(match detect_board_and_move_format(&bot, function, conditions)? {
            BoardFormatDetectionResult::Unusable(reason)
            | BoardFormatDetectionResult::RunsOnImport(reason) => Some(reason),
            BoardFormatDetectionResult::Found(_)
            | BoardFormatDetectionResult::InDoubt(_)
            | BoardFormatDetectionResult::NoFunctionNamed(_) => None,
        });
    }
    let failure = try_starting_bot_rejecting_changes(
        &build_bot_for_startup_test(&mut bot, conditions)?,
        conditions,
    )?;
    Ok(failure
        .map(|forfeit| evidence::describe_start_failure(&forfeit, &Game::new(conditions.size))))
}

fn ambiguous_program_choice<'a>(
    doubt: String,
    programs: impl IntoIterator<Item = &'a CandidateProgram>,
) -> BotProgramChoice {
    let programs = BTreeSet::from_iter(programs.into_iter().map(|it| it.label.clone()));
    BotProgramChoice::InDoubt {
        doubt,
        programs: programs.into_iter().take(MAX_CANDIDATE_PROGRAMS).collect(),
    }
}

fn choose_program_and_add_note(
    bot: &Bot,
    program: &CandidateProgram,
    note: String,
) -> BotProgramChoice {
    let mut settled = bot.with_program(program);
    settled.submission.iter_mut().for_each(|it| it.notes.push(note.clone()));
    BotProgramChoice::Chosen(settled.into())
}

fn join_program_labels<'a>(
    programs: impl IntoIterator<Item = &'a CandidateProgram>,
    between: &str,
) -> String {
    Vec::from_iter(BTreeSet::from_iter(programs.into_iter().map(|it| it.label.as_str())))
        .join(between)
}
