//! Builds each new program and tries it out, before the program plays any game that counts.

use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use super::work_state::{SubmissionFailure, SubmissionFailureStage};
use crate::base::sync::lock_ignoring_poison;
use crate::base::text::count_with_noun;
use crate::bots::{Bot, Entrant, GameConditions};
use crate::game::check::RandomOpponent;
use crate::game::player::{BotPlayer, ForfeitReason, Player};
use crate::game::record::GameEnding;
use crate::game::{self, GameSetup, ScheduledGame, evidence};
use crate::intake::snapshot_and_build;
use crate::intake::trial::try_starting_bot_rejecting_changes;
use crate::othello::{ByColor, Color, Game};
use crate::process::signals::CancelToken;
use crate::report::terminal::console;
use crate::report::terminal::progress::Progress;
use crate::store::Manifest;

/// The result of building a new program, starting it, and giving it a few games that do not count.
pub enum BotSmokeTestResult {
    Starts {
        /// Whether two processes played the same games from the same seeds.
        is_reproducible: bool,
        /// Whether the program finished none of the games, and crashed in at least one game.
        has_only_crashed: bool,
    },
    Fails(SubmissionFailure),
}

/// Tries each of `bots`, several at a time, and returns the results in the same order.
pub fn build_and_smoke_test_bots(
    bots: &mut [Bot],
    manifest: &Manifest,
    folder: &Path,
) -> Result<Vec<BotSmokeTestResult>> {
    let total = bots.len();
    if total > 0 {
        console::print_note(format!(
            "Building and trying out {}",
            count_with_noun(total, "new program")
        ));
    }
    parallel_map_with_progress(bots.par_iter_mut(), "programs", |bot| {
        match build_and_start_bot(bot, manifest, folder)? {
            Ok(entrant) => play_smoke_test_games(&entrant, &manifest.settings.conditions),
            Err(failure) => Ok(BotSmokeTestResult::Fails(failure)),
        }
    })
}

/// Calls `try_one` for several `items` at a time, and shows how many of them have been tried.
/// `noun` is what the progress line calls the items.
pub fn parallel_map_with_progress<Item: Send, Found: Send>(
    items: impl IndexedParallelIterator<Item = Item>,
    noun: &str,
    try_one: impl Fn(Item) -> Result<Found> + Sync,
) -> Result<Vec<Found>> {
    let total = items.len() as u64;
    let progress = Mutex::new((Progress::new(0, Some(total)), 0));
    let try_and_count = |item| {
        let found = try_one(item);
        let (progress, tried) = &mut *lock_ignoring_poison(&progress);
        *tried += 1;
        progress.show_steps_done(*tried, || format!("Tried {tried} of {total} {noun}"));
        found
    };
    items.with_max_len(1).map(try_and_count).collect()
}

/// Builds and starts one bot. Returns the bot ready to play, or in the inner error the reason why
/// the bot did not build or did not answer.
pub fn build_and_start_bot(
    bot: &mut Bot,
    manifest: &Manifest,
    folder: &Path,
) -> Result<Result<Entrant, SubmissionFailure>> {
    let conditions = &manifest.settings.conditions;
    let entrant =
        snapshot_and_build(std::slice::from_mut(bot), conditions, Some(folder), &|_| ())?.remove(0);
    let Some(forfeit) = try_starting_bot_rejecting_changes(&entrant, conditions)? else {
        return Ok(Ok(entrant));
    };
    let has_process = !matches!(forfeit.reason, ForfeitReason::NotRunnable(_));
    let stage = if has_process {
        SubmissionFailureStage::Starting
    } else {
        SubmissionFailureStage::Building
    };
    Ok(Err(SubmissionFailure::new(
        stage,
        &evidence::describe_start_failure(&forfeit, &Game::new(conditions.size)),
    )))
}

/// Checks whether a bot is reproducible, by having two of its processes play the same two games.
/// The second process plays the games in the opposite order, which reveals a bot whose moves depend
/// on its earlier games.
fn play_smoke_test_games(
    entrant: &Entrant,
    conditions: &GameConditions,
) -> Result<BotSmokeTestResult> {
    let opening = Game::new(conditions.size);
    let mut seen = ByColor::<Option<Game>>::default();
    let (mut is_reproducible, mut endings) = (true, Vec::new());
    for colors in [[Color::Black, Color::White], [Color::White, Color::Black]] {
        let mut player = BotPlayer::new(entrant, conditions, None, CancelToken::default());
        for color in colors {
            let setup = GameSetup {
                fixture: ScheduledGame::outside_tournament(1 + color as u64),
                run_seed: 1,
                opening: &opening,
                time: ByColor::from_fn(|_| entrant.time),
            };
            let mut sparring = RandomOpponent;
            let players = ByColor::<&mut dyn Player>::from_own_and_opponent_values(
                color,
                &mut player,
                &mut sparring,
            );
            let record = game::play(&setup, players, |_| ())?.record;
            player.end_game();
            is_reproducible &= *seen[color].get_or_insert(record.game) == record.game;
            endings.push(record.ending);
        }
        player.shut_down();
    }
    let has_only_crashed =
        endings.contains(&GameEnding::Crash) && endings.iter().all(|it| it.is_forfeit());
    Ok(BotSmokeTestResult::Starts { is_reproducible, has_only_crashed })
}
