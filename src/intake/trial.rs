//! Starts a bot before any game is played, to check that the bot answers requests.

use anyhow::Result;

use crate::base::error::bad_input;
use crate::bots::{BotChangedError, Conditions, Entrant};
use crate::game::player::{BotPlayer, Forfeit};
use crate::game::random_game::{game_with_empties, half_played_random_game};
use crate::process::signals::CancelToken;

/// Starts a bot and warms it up. Returns the reason why the bot did not answer, or `None` if it
/// answered.
pub fn trial_start(entrant: &Entrant, conditions: &Conditions) -> Result<Option<Box<Forfeit>>> {
    let entrant = entrant.with_parameter_values(&conditions.trial_values);
    let mut player = BotPlayer::new(&entrant, conditions, None, CancelToken::default());
    player.trial_start()
}

/// Starts a bot and returns why it did not answer, as [`trial_start`] does. If the bot's files turn
/// out to differ from the version that was entered, the error is reported as bad input.
pub fn trial_start_or_bad_input(
    entrant: &Entrant,
    conditions: &Conditions,
) -> Result<Option<Box<Forfeit>>> {
    trial_start(entrant, conditions).map_err(bot_changed_to_bad_input)
}

/// Converts a [`BotChangedError`] into a bad-input error, and returns any other error unchanged.
/// Use this function before the first game, when a changed bot is a problem with the user's input.
pub fn bot_changed_to_bad_input(error: anyhow::Error) -> anyhow::Error {
    error.downcast::<BotChangedError>().map_or_else(|other| other, |other| bad_input!("{other}"))
}

/// Starts a bot and asks it for a move in the middle game and in the endgame, so that the bot also
/// opens the files that it needs only late in a game. Returns whether the bot started.
pub fn play_a_few_moves(entrant: &Entrant, conditions: &Conditions) -> Result<bool> {
    let entrant = entrant.with_parameter_values(&conditions.trial_values);
    let mut player = BotPlayer::new(&entrant, conditions, None, CancelToken::default());
    if player.trial_start()?.is_some() {
        return Ok(false);
    }
    let games = [half_played_random_game(conditions.size), game_with_empties(conditions.size, 4)];
    for (number, game) in (1..).zip(games) {
        player.ask_standalone_move(number, &game, 1)?;
    }
    Ok(true)
}
