//! Gets a whole roster ready to launch.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Bot, Protocol};
use crate::base::error::refuse;
use crate::base::text::printable;
use crate::base::time_limit::TimeControl;
use crate::bots::Conditions;
use crate::bots::toolchain::{
    Confinement, Digests, Program, Recipe, Toolchain, WatchedSources, digest_of, or_reason,
};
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
    sources: Arc<WatchedSources>,
}

impl Entrant {
    /// A file that a new process of it would read, and that has been edited since it got ready.
    /// It costs one look at each file's date.
    pub fn edited_source(&self) -> Option<String> {
        self.sources.edited().map(printable)
    }
}

/// Keeps each bot's files in the run folder, to play from, and notes its version.
pub fn freeze(bots: &mut [Bot], conditions: &Conditions, run_folder: &Path) -> Result<()> {
    let confinement = confine(bots, conditions, Some(run_folder))?;
    for bot in bots {
        let toolchain = Toolchain {
            confinement: confinement.as_ref(),
            run_folder: Some(run_folder),
            protocol: bot.protocol,
            on_build: &|| {},
        };
        take_snapshot(&mut bot.program, &toolchain)?;
        bot.note_version()?;
    }
    Ok(())
}

/// Builds what needs building, and brings each bot's digests and version up to date.
pub fn get_ready(
    bots: &mut [Bot],
    conditions: &Conditions,
    run_folder: Option<&Path>,
    on_build: &dyn Fn(&str),
) -> Result<Vec<Entrant>> {
    if conditions.memory_bytes.is_some() && !CAN_INSPECT {
        refuse!("--memory works only on Linux. Leave it out.");
    }
    let confinement = confine(bots, conditions, run_folder)?;
    // A bot that is entered several times is built once.
    let mut built = HashMap::new();
    let prepare = |bot: &mut Bot| {
        let toolchain = Toolchain {
            confinement: confinement.as_ref(),
            run_folder,
            protocol: bot.protocol,
            on_build: &|| on_build(&bot.name),
        };
        if matches!(&bot.program, Program::Files(recipe) if recipe.needs_snapshot()) {
            take_snapshot(&mut bot.program, &toolchain)?;
        }
        let (program, mut launch) = match built.entry(digest_of(&(&bot.program, bot.protocol))?) {
            Slot::Occupied(earlier) => Clone::clone(earlier.get()),
            Slot::Vacant(slot) => {
                let launch = or_reason(toolchain.prepare(&mut bot.program))?;
                slot.insert((bot.program.clone(), launch)).clone()
            }
        };
        bot.program = program;
        let mut sources = WatchedSources::default();
        if let Program::Files(recipe) = &bot.program {
            match or_reason(toolchain.digests(recipe))? {
                Ok(digests) => bot.digests = digests,
                Err(reason) => launch = Err(reason),
            }
            if launch.is_ok() {
                sources = WatchedSources::of(recipe, &bot.digests, conditions.sandbox);
            }
        }
        bot.note_version()?;
        Ok(Entrant {
            name: bot.name.clone(),
            protocol: bot.protocol,
            time: bot.time.unwrap_or(conditions.time),
            send_clock: bot.send_clock || conditions.send_clock,
            launch,
            sources: Arc::new(sources),
        })
    };
    let entrants = bots.iter_mut().map(prepare).collect::<Result<_>>()?;
    if !conditions.sandbox {
        refuse_shared_output(bots)?;
    }
    Ok(entrants)
}

/// A program whose files cannot be copied becomes unusable.
fn take_snapshot(program: &mut Program, toolchain: &Toolchain) -> Result<()> {
    if let Program::Files(recipe @ Recipe { snapshot: None, .. }) = program {
        match or_reason(toolchain.take_snapshot(recipe))? {
            Ok(snapshot) => recipe.snapshot = Some(snapshot),
            Err(reason) => *program = Program::Unusable(reason),
        }
    }
    Ok(())
}

/// Two builds with one output file would have a program play itself under two names.
fn refuse_shared_output(bots: &[Bot]) -> Result<()> {
    let mut built = bots.iter().filter(|bot| {
        bot.recipe().is_some_and(|recipe| recipe.build.is_some() && recipe.snapshot.is_none())
    });
    // No build ran after the last one, so its files need no second reading.
    built.next_back();
    for bot in built {
        let unlisted = Bot { digests: Digests::new(), ..bot.clone() };
        if let Some(file) = unlisted.file_changed_since(bot) {
            refuse!(
                "another bot's build overwrote {}, which belongs to {}. Give each build its own output file or `dir`.",
                printable(file),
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
) -> Result<Option<Confinement>> {
    if !conditions.sandbox {
        return Ok(None);
    }
    let mut hidden: Vec<_> = run_folder.map(dunce::canonicalize).transpose()?.into_iter().collect();
    hidden.extend(bots.iter().filter_map(Bot::recipe).flat_map(Recipe::private_paths));
    Confinement::new(&conditions.sandbox_read, hidden).map(Some)
}
