//! Starts a bot before any game is played, to check that the bot answers requests.

use anyhow::Result;

use crate::base::error::bad_input;
use crate::bots::{BotChangedError, Entrant, GameConditions};
use crate::game::player::{BotPlayer, Forfeit};
use crate::game::random_game::{half_played_random_game, random_game_with_n_empty_squares};
use crate::process::signals::CancelToken;

/// Starts a bot and warms it up. Returns the reason why the bot did not answer, or `None` if it
/// answered.
pub fn try_starting_bot(
    entrant: &Entrant,
    conditions: &GameConditions,
) -> Result<Option<Box<Forfeit>>> {
    let entrant = entrant.with_parameter_values(&conditions.trial_values);
    let mut player = BotPlayer::new(&entrant, conditions, None, CancelToken::default());
    player.try_starting_bot()
}

/// Starts a bot and returns why it did not answer, as [`try_starting_bot`] does. If the bot's files
/// turn out to differ from the version that was entered, the error is reported as bad input.
pub fn try_starting_bot_rejecting_changes(
    entrant: &Entrant,
    conditions: &GameConditions,
) -> Result<Option<Box<Forfeit>>> {
    try_starting_bot(entrant, conditions).map_err(treat_changed_bot_as_bad_input)
}

/// Converts a [`BotChangedError`] into a bad-input error, and returns any other error unchanged.
/// Use this function before the first game, when a changed bot is a problem with the user's input.
pub fn treat_changed_bot_as_bad_input(error: anyhow::Error) -> anyhow::Error {
    error.downcast::<BotChangedError>().map_or_else(|other| other, |other| bad_input!("{other}"))
}

/// Starts a bot and asks it for a move in the middle game and in the endgame, so that the bot also
/// opens the files that it needs only late in a game. Returns whether the bot started.
pub fn play_a_few_moves(entrant: &Entrant, conditions: &GameConditions) -> Result<bool> {
    let entrant = entrant.with_parameter_values(&conditions.trial_values);
    let mut player = BotPlayer::new(&entrant, conditions, None, CancelToken::default());
    if player.try_starting_bot()?.is_some() {
        return Ok(false);
    }
    let games = [
        half_played_random_game(conditions.size),
        random_game_with_n_empty_squares(conditions.size, 4),
    ];
    for (number, game) in (1..).zip(games) {
        player.ask_for_move_outside_game(number, &game, 1)?;
    }
    Ok(true)
}
