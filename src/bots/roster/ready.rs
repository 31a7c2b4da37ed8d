//! Gets a whole roster ready to launch.

use std::path::Path;

use anyhow::Result;

use super::{Bot, Protocol};
use crate::base::error::refuse;
use crate::base::time_limit::TimeControl;
use crate::bots::Conditions;
use crate::bots::toolchain::{Confinement, Program, Recipe, Toolchain};
use crate::process::{CAN_INSPECT, Launch};

/// A bot as it is about to play.
#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    pub protocol: Protocol,
    pub time: TimeControl,
    pub send_clock: bool,
    /// Or why it cannot be run.
    pub launch: Result<Launch, String>,
}

/// Builds what needs building, and brings each bot's digests up to date.
pub fn get_ready(
    bots: &mut [Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<Vec<Entrant>> {
    if conditions.memory_bytes.is_some() && !CAN_INSPECT {
        refuse!("--memory works only on Linux. Leave it out.");
    }
    let confinement =
        conditions.sandbox.then(|| confine(bots, conditions, run_folder)).transpose()?;
    let prepare = |bot: &mut Bot| {
        let toolchain =
            Toolchain { confinement: confinement.as_ref(), on_build: &|| on_build(&bot.name) };
        let launch = toolchain.prepare(&mut bot.program)?;
        if let Program::Files(recipe) = &bot.program {
            bot.digests = recipe.digests(conditions.sandbox)?;
        }
        Ok(Entrant {
            name: bot.name.clone(),
            protocol: bot.protocol,
            time: bot.time.unwrap_or(conditions.time),
            send_clock: bot.send_clock || conditions.send_clock,
            launch,
        })
    };
    let entrants = bots.iter_mut().map(prepare).collect::<Result<_>>()?;
    refuse_shared_output(bots, conditions)?;
    Ok(entrants)
}

/// Two builds with one output file would have a program play itself under two names.
fn refuse_shared_output(bots: &[Bot], conditions: &Conditions) -> Result<()> {
    let mut built = bots.iter().filter_map(|bot| match &bot.program {
        Program::Files(recipe @ Recipe { build: Some(_), .. }) => Some((bot, recipe)),
        _ => None,
    });
    // No build ran after the last one, so its files need no second reading.
    built.next_back();
    for (bot, recipe) in built {
        let now = Bot { digests: recipe.digests(conditions.sandbox)?, ..bot.clone() };
        if let Some(file) = now.file_changed_since(bot) {
            refuse!(
                "another bot's build overwrote {file}, which belongs to {}. Give each build its own output file or `dir`.",
                bot.name
            );
        }
    }
    Ok(())
}

fn confine(
    bots: &[Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
) -> Result<Confinement> {
    let mut hidden: Vec<_> = run_folder.map(Path::canonicalize).transpose()?.into_iter().collect();
    for bot in bots {
        if let Program::Files(recipe) = &bot.program {
            hidden.extend(recipe.private_paths());
        }
    }
    Confinement::new(&conditions.sandbox_read, hidden)
}
