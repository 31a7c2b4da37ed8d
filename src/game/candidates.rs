//! Where a folder's files leave doubt about which program is the bot, starts them and sees which answers.

use anyhow::Result;
use rayon::prelude::*;

use super::trial::start_failure;
use crate::bots::alternative::Alternative;
use crate::bots::roster::Roster;
use crate::bots::submission::Skipped;
use crate::bots::{Bot, Conditions, Program, freeze, get_ready};

enum Choice<'a> {
    Clear,
    /// With a note that says why.
    Plays(&'a Alternative, String),
    /// Two answer and neither is likelier, so either could be the wrong one to judge.
    Tie(String),
}

/// Settles every bot of `roster` on one program, and notes each choice in its submission.
/// Every command calls this between assembling a roster and using it.
pub fn choose_programs(roster: &mut Roster, conditions: &Conditions) -> Result<()> {
    // The usual run starts no threads for this.
    if roster.bots.iter().all(|bot| bot.alternatives.is_empty()) {
        return Ok(());
    }
    let bots = std::mem::take(&mut roster.bots);
    let choices: Vec<Choice> =
        bots.par_iter().map(|bot| choose(bot, conditions)).collect::<Result<_>>()?;
    for (bot, choice) in bots.iter().zip(choices) {
        match (choice, bot.submission.clone()) {
            (Choice::Clear, _) => roster.bots.push(bot.clone()),
            (Choice::Plays(alternative, note), _) => {
                let mut settled = bot.playing(alternative);
                settled.submission.iter_mut().for_each(|it| it.notes.push(note.clone()));
                roster.bots.push(settled);
            }
            (Choice::Tie(reason), Some(submission)) if submission.is_one_of_many() => {
                roster.skipped.push(Skipped { submission, reason });
            }
            (Choice::Tie(reason), _) => {
                roster.bots.push(Bot { program: Program::Unusable(reason), ..bot.clone() });
            }
        }
    }
    Ok(())
}

fn choose<'a>(bot: &'a Bot, conditions: &Conditions) -> Result<Choice<'a>> {
    if bot.alternatives.is_empty() {
        return Ok(Choice::Clear);
    }
    for equals in bot.alternatives.chunk_by(|_, next| next.is_tied) {
        let mut answering = Vec::new();
        for alternative in equals {
            if answers(bot.playing(alternative), conditions)? {
                answering.push(alternative);
            }
        }
        match answering[..] {
            [] => {}
            [chosen] => {
                let note = format!("{} answers, and plays", chosen.label);
                return Ok(Choice::Plays(chosen, note + &others(bot, chosen, " rather than")));
            }
            [one, other, ..] => {
                return Ok(Choice::Tie(format!(
                    "no main.*, bot.* or bot.toml settles whether {} or {} is the bot, and both answer. Remove or rename one",
                    one.label, other.label
                )));
            }
        }
    }
    // Its failure is the one that the author needs to hear of.
    let meant = bot.alternatives.iter().find(|alternative| alternative.speaks_protocol);
    let meant = meant.unwrap_or(&bot.alternatives[0]);
    let note = format!("{} is taken for the bot, though it does not answer", meant.label);
    Ok(Choice::Plays(meant, note + &others(bot, meant, "; nor does")))
}

/// `lead`, then the other programs' names; or nothing, if there are none.
fn others(bot: &Bot, chosen: &Alternative, lead: &str) -> String {
    let mut labels: Vec<&str> = bot.alternatives.iter().map(|other| other.label.as_str()).collect();
    labels.retain(|label| *label != chosen.label);
    labels.sort_unstable();
    labels.dedup();
    if labels.is_empty() { String::new() } else { format!("{lead} {}", labels.join(" or ")) }
}

/// It runs from a copy, so that trying it leaves its author's folder as it was.
fn answers(bot: Bot, conditions: &Conditions) -> Result<bool> {
    let mut bots = [bot];
    freeze(&mut bots, conditions, None)?;
    let entrant = get_ready(&mut bots, conditions, None, &|_| ())?.remove(0);
    Ok(start_failure(&entrant, conditions)?.is_none())
}
