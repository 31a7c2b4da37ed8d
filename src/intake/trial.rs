//! Starts a bot ahead of any game, to see that it answers.

use anyhow::Result;

use crate::base::error::bad_input;
use crate::bots::{BotChangedError, Conditions, Entrant};
use crate::game::player::{BotPlayer, Forfeit};
use crate::game::random_game::{game_with_empties, middle_game};
use crate::process::signals::Halt;

/// Starts a bot and warms it up. Returns why it did not answer, if it did not.
pub fn try_out(entrant: &Entrant, conditions: &Conditions) -> Result<Option<Box<Forfeit>>> {
    let entrant = entrant.with_values(&conditions.trial_values);
    let mut player = BotPlayer::new(&entrant, conditions, None, Halt::default());
    player.try_out()
}

/// Like [`try_out`], but a bot that turns out not to be the version entered is refused.
pub fn start_failure(entrant: &Entrant, conditions: &Conditions) -> Result<Option<Box<Forfeit>>> {
    try_out(entrant, conditions).map_err(refusal_of_other_version)
}

/// Before any game has been played, a bot that is another version is bad input.
pub fn refusal_of_other_version(error: anyhow::Error) -> anyhow::Error {
    error.downcast::<BotChangedError>().map_or_else(|other| other, |other| bad_input!("{other}"))
}

/// Asks a bot for a move from each phase of a game, so that it opens the files that it needs late.
/// Returns whether it started.
pub fn play_a_few_moves(entrant: &Entrant, conditions: &Conditions) -> Result<bool> {
    let entrant = entrant.with_values(&conditions.trial_values);
    let mut player = BotPlayer::new(&entrant, conditions, None, Halt::default());
    if player.try_out()?.is_some() {
        return Ok(false);
    }
    let games = [middle_game(conditions.size), game_with_empties(conditions.size, 4)];
    for (number, game) in (1..).zip(games) {
        player.answer_alone(number, &game, 1)?;
    }
    Ok(true)
}
