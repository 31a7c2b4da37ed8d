//! Finds which of a folder's programs is the bot, by starting them. It never picks between rivals.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use rayon::prelude::*;

use super::evidence;
use super::evidence::lacking::what_is_lacking;
use super::trial::start_failure;
use crate::bots::alternative::{Alternative, Traits};
use crate::bots::roster::Roster;
use crate::bots::submission::{Skipped, Submission};
use crate::bots::{Bot, Conditions, Driver, Program, freeze, get_ready};
use crate::othello::Game;

const MOST_TRIED: usize = 16;

pub enum Choice {
    /// Its submission has a note, if there was a choice to make.
    Plays(Box<Bot>),
    /// Why the files and the trials do not settle it.
    InDoubt(String),
}

/// Settles every bot of `roster` on one program. Those in doubt do not play.
pub fn choose_programs(roster: &mut Roster, conditions: &Conditions) -> Result<()> {
    // The usual run starts no threads for this.
    if roster.bots.iter().all(|bot| bot.alternatives.is_empty()) {
        return Ok(());
    }
    let bots = std::mem::take(&mut roster.bots);
    let choices: Vec<Choice> =
        bots.par_iter().map(|bot| choose(bot, conditions)).collect::<Result<_>>()?;
    for (bot, choice) in bots.into_iter().zip(choices) {
        match choice {
            Choice::Plays(settled) => roster.bots.push(*settled),
            Choice::InDoubt(doubt) => {
                let reason =
                    format!("{doubt}. Name the bot in a bot.toml, or call it main.* or bot.*");
                match bot.submission.clone().filter(Submission::is_one_of_many) {
                    Some(submission) => roster.skipped.push(Skipped { submission, reason }),
                    None => roster.bots.push(Bot { program: Program::Unusable(reason), ..bot }),
                }
            }
        }
    }
    Ok(())
}

/// The program that somebody has named plays, whether or not it answers.
pub fn choose_named(bot: &Bot, label: &str, conditions: &Conditions) -> Result<Choice> {
    if bot.alternatives.is_empty() {
        return Ok(Choice::Plays(bot.clone().into()));
    }
    let wanted = label.replace('\\', "/");
    let is_meant = |it: &&Alternative| {
        it.label.replace('\\', "/").eq_ignore_ascii_case(wanted.trim_start_matches("./"))
    };
    Ok(match try_out(bot, bot.alternatives.iter().filter(is_meant), conditions)?.first() {
        Some(trial) => playing(
            bot,
            trial.program,
            format!("{} plays, as the teacher decided", trial.program.label),
        ),
        None => Choice::InDoubt(format!(
            "`{label}` is none of its programs, which are {}",
            labels(&bot.alternatives, ", ")
        )),
    })
}

pub fn choose(bot: &Bot, conditions: &Conditions) -> Result<Choice> {
    let all = &bot.alternatives;
    let is_own_work = |it: &&Alternative| !it.traits.is_unedited_starter && !it.traits.is_test;
    let starter = all
        .iter()
        .find(|it| it.traits.is_unedited_starter)
        .filter(|_| all.iter().any(|it| is_own_work(&it)));
    let mut worthy: Vec<&Alternative> = all.iter().filter(|it| it.traits.is_worth_trying).collect();
    worthy.retain(|it| starter.is_none() || !it.traits.is_unedited_starter);
    match worthy[..] {
        _ if all.is_empty() => return Ok(Choice::Plays(bot.clone().into())),
        [only] if starter.is_none() => return Ok(Choice::Plays(bot.playing(only).into())),
        _ => {}
    }

    let (mains, others): (Vec<_>, Vec<_>) = worthy.iter().partition(|it| it.traits.is_main);
    let mut trials = try_out(bot, mains, conditions)?;
    let has_working_main = trials.iter().any(Trial::answers);
    if !has_working_main {
        if others.len() > MOST_TRIED {
            return Ok(Choice::InDoubt(format!(
                "it has too many programs to try, such as {}",
                labels(others.into_iter().take(3), ", ")
            )));
        }
        trials.extend(try_out(bot, others, conditions)?);
    }
    let working = working_programs(&trials);
    // A teacher's driver may load the same file, whichever it is given.
    let is_settled = has_working_main
        || bot.recipe().is_some_and(|it| matches!(it.driver, Some(Driver::File(_))));
    let passed_over = |chosen: &Alternative, lead: &str| {
        let others = labels(
            worthy.iter().copied().chain(starter).filter(|it| it.label != chosen.label),
            " or ",
        );
        if others.is_empty() { others } else { format!("{lead} {others}") }
    };
    Ok(match (&working[..], starter) {
        ([], Some(starter)) => Choice::InDoubt(format!(
            "{} is an unedited starter, and {} beside it does not answer",
            starter.label,
            labels(all.iter().filter(is_own_work).take(3), " or ")
        )),
        ([], None) => {
            // Its failure is the one that the author, or the teacher, needs to hear of.
            let weight = |Trial { program, failure }: &&Trial| {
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
            Choice::InDoubt(format!("both {} and {} answer", one.label, other.label))
        }
        ([chosen, ..], _) => {
            match trials.iter().find(|it| !is_settled && it.may_be_the_real_work(chosen)) {
                Some(broken) => Choice::InDoubt(format!(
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

struct Trial<'a> {
    program: &'a Alternative,
    failure: Option<String>,
}

impl Trial<'_> {
    fn answers(&self) -> bool {
        self.failure.is_none()
    }

    /// A part of the working program is no rival to it, and nor is a test or a script that uses it.
    fn may_be_the_real_work(&self, working: &Alternative) -> bool {
        let Traits { speaks_protocol, is_test, .. } = self.program.traits;
        let is_related = self.program.uses(working) || working.uses(self.program);
        !self.answers() && speaks_protocol && !is_test && !is_related
    }
}

/// Those that answer, without copies, parts of another, and tests that answer through what they import.
fn working_programs<'a>(trials: &[Trial<'a>]) -> Vec<&'a Alternative> {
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
) -> Result<Vec<Trial<'a>>> {
    let mut trials: Vec<Trial> = Vec::new();
    for program in programs {
        match trials.iter_mut().find(|earlier| earlier.program.label == program.label) {
            Some(earlier)
                if earlier.answers() || failure(bot.playing(program), conditions)?.is_some() => {}
            Some(earlier) => *earlier = Trial { program, failure: None },
            None => {
                trials.push(Trial { program, failure: failure(bot.playing(program), conditions)? })
            }
        }
    }
    Ok(trials)
}

/// It runs from a copy, so that trying it leaves its author's folder as it was.
fn failure(bot: Bot, conditions: &Conditions) -> Result<Option<String>> {
    let mut bots = [bot];
    freeze(&mut bots, conditions, None)?;
    let entrant = get_ready(&mut bots, conditions, None, &|_| ())?.remove(0);
    let failure = start_failure(&entrant, conditions)?;
    Ok(failure.map(|forfeit| evidence::start_failure(&forfeit, &Game::new(conditions.size))))
}

fn playing(bot: &Bot, program: &Alternative, note: String) -> Choice {
    let mut settled = bot.playing(program);
    settled.submission.iter_mut().for_each(|it| it.notes.push(note.clone()));
    Choice::Plays(settled.into())
}

fn labels<'a>(programs: impl IntoIterator<Item = &'a Alternative>, between: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(programs.into_iter().map(|it| it.label.as_str())))
        .join(between)
}
