//! Builds and tries out new work before it is given any games.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayon::prelude::*;

use super::scores::with_short_paths;
use crate::base::text::counted;
use crate::bots::toolchain::installation::missing_tool;
use crate::bots::{Bot, Conditions, Entrant, get_ready};
use crate::game::check::Sparring;
use crate::game::evidence::lacking::what_is_lacking;
use crate::game::player::{BotPlayer, Player};
use crate::game::{self, Fixture, Setup, evidence};
use crate::othello::{ByColor, Color, Game};
use crate::process::signals::Halt;
use crate::report::terminal::console;
use crate::store::Manifest;

const PROGRESS_LINES: usize = 10;

pub enum TrialResult {
    Plays {
        is_reproducible: bool,
    },
    Fails(String),
    /// What the machine lacks for it.
    Lacks(String),
}

pub fn try_all(bots: &mut [Bot], manifest: &Manifest, folder: &Path) -> Result<Vec<TrialResult>> {
    let total = bots.len();
    if total > 0 {
        console::note(format!("Building and trying out {}", counted(total, "new program")));
    }
    let tried = AtomicUsize::new(0);
    let try_one = |bot: &mut Bot| {
        let entrant = ready(bot, manifest, folder)?;
        let finding = match why_it_does_not_start(&entrant, manifest)? {
            Some(account) => {
                let tool = bot.recipe().map(missing_tool).transpose()?.flatten();
                tool.or(what_is_lacking(&account).map(str::to_owned))
                    .map_or(TrialResult::Fails(account), TrialResult::Lacks)
            }
            None => TrialResult::Plays {
                is_reproducible: is_reproducible(&entrant, &manifest.settings.conditions)?,
            },
        };
        let tried = tried.fetch_add(1, Ordering::Relaxed) + 1;
        if tried < total && tried.is_multiple_of(total.div_ceil(PROGRESS_LINES).max(PROGRESS_LINES))
        {
            console::note(format!("{tried}/{total} programs"));
        }
        Ok(finding)
    };
    bots.par_iter_mut().with_max_len(1).map(try_one).collect()
}

pub fn start_failure(bot: &mut Bot, manifest: &Manifest, folder: &Path) -> Result<Option<String>> {
    let entrant = ready(bot, manifest, folder)?;
    why_it_does_not_start(&entrant, manifest)
}

fn ready(bot: &mut Bot, manifest: &Manifest, folder: &Path) -> Result<Entrant> {
    let conditions = &manifest.settings.conditions;
    Ok(get_ready(std::slice::from_mut(bot), conditions, Some(folder), &|_| ())?.remove(0))
}

fn why_it_does_not_start(entrant: &Entrant, manifest: &Manifest) -> Result<Option<String>> {
    let conditions = &manifest.settings.conditions;
    let failure = crate::intake::trial::start_failure(entrant, conditions)?;
    Ok(failure.map(|failure| {
        with_short_paths(&evidence::start_failure(&failure, &Game::new(conditions.size)))
    }))
}

/// Whether two processes play the same two games. The second takes them in the other order,
/// which shows up a bot whose moves depend on the games that it happened to play before.
fn is_reproducible(entrant: &Entrant, conditions: &Conditions) -> Result<bool> {
    let opening = Game::new(conditions.size);
    let mut seen = ByColor::<Option<Game>>::default();
    for colors in [[Color::Black, Color::White], [Color::White, Color::Black]] {
        let mut player = BotPlayer::new(entrant, conditions, None, Halt::default());
        for color in colors {
            let setup = Setup {
                fixture: Fixture::friendly(1 + color as u64),
                run_seed: 1,
                opening: &opening,
                time: ByColor::from_fn(|_| entrant.time),
            };
            let mut sparring = Sparring;
            let players = ByColor::<&mut dyn Player>::seen_from(color, &mut player, &mut sparring);
            let record = game::play(&setup, players, |_| ())?.record;
            player.end_game();
            if *seen[color].get_or_insert(record.game) != record.game {
                return Ok(false);
            }
        }
        player.retire();
    }
    Ok(true)
}
