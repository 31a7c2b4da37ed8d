//! Implements `referee play --web`, in which a person plays in a browser, through the same game
//! loop as any bot.
//!
//! The server's threads and the thread that runs the games communicate only through `SharedGame`.

mod routes;
pub mod shared_game;

use std::sync::Arc;

use anyhow::Result;

use super::server;
use crate::base::error::{BadInput, Interrupted};
use crate::bots::setup_error::BotSetupError;
use crate::bots::{Entrant, GameConditions};
use crate::game::evidence::{self, ForfeitEvidence};
use crate::game::player::{BotPlayer, Player};
use crate::game::{self, GameSetup};
use crate::othello::{ByColor, Color, Game, Size};
use crate::process::signals::CancelToken;
use crate::report::replay::ForfeitEvidenceExcerpt;
use shared_game::{BrowserPlayer, NewGameSettings, OpponentMenuEntry, SharedGame};

/// A bot or a second person that the page offers to play against.
pub struct Opponent {
    /// The bot, or `None` if the opponent is a second person at the same page.
    pub entrant: Option<Entrant>,
    /// The board sizes that this opponent can play on.
    pub sizes: Vec<Size>,
}

impl Opponent {
    pub fn name(&self) -> Option<&str> {
        self.entrant.as_ref().map(|entrant| entrant.name.as_str())
    }
}

/// The server for `referee play --web`, which serves the page and runs the games that it asks for.
pub struct PlayServer<'a> {
    /// The opponents that the page can choose from; it cannot name any other program. The first
    /// game is against the first opponent in the list.
    pub opponents: Vec<Opponent>,
    pub conditions: &'a GameConditions,
    /// The person's colour in the first game.
    pub color: Color,
    pub seed: u64,
    /// A function that builds the first opponent again, so that edits to its files take effect.
    pub rebuild_first_opponent: &'a dyn Fn(&GameConditions) -> Result<Option<Entrant>>,
}

impl PlayServer<'_> {
    /// Starts the server, passes the page's address to `on_listening`, and plays games until
    /// interrupted. If `port` is 0, any free port is used.
    pub fn serve(&self, port: u16, on_listening: impl FnOnce(&str) -> Result<()>) -> Result<()> {
        let offers = self.opponents.iter().map(|opponent| OpponentMenuEntry {
            name: opponent.name().map(str::to_owned),
            sizes: opponent.sizes.clone(),
        });
        let first = NewGameSettings { size: self.conditions.size, color: self.color, opponent: 0 };
        let shared_game = Arc::new(SharedGame::new(offers.collect(), first));
        let served = shared_game.clone();
        let (address, port) =
            server::listen(port, move |request| routes::handle_request(request, &served))?;
        shared_game.set_port(port);
        on_listening(&address)?;
        loop {
            let (number, choice, cancel_token) = shared_game.await_new_game()?;
            match self.play_game(&shared_game, number, choice, &cancel_token) {
                // The game was abandoned, usually because the page has asked for a new game.
                Err(error) if error.is::<Interrupted>() => {}
                outcome => outcome?,
            }
        }
    }

    /// Plays the game that the page chose, and shows each move and the ending on the page.
    fn play_game(
        &self,
        shared_game: &SharedGame,
        number: u64,
        choice: NewGameSettings,
        cancel_token: &CancelToken,
    ) -> Result<()> {
        let conditions = GameConditions { size: choice.size, ..self.conditions.clone() };
        let opponent = &self.opponents[choice.opponent];
        let new_browser_player = || BrowserPlayer { shared_game, cancel_token };
        let is_stale = choice.opponent == 0 && number > 1;
        let entrant = match is_stale.then(|| {
            cancel_token.with_cancellable_builds(|| (self.rebuild_first_opponent)(&conditions))
        }) {
            None => opponent.entrant.clone(),
            // If an edit has broken the bot, the bot forfeits this game and the server keeps
            // running.
            Some(Err(error)) if error.is::<BadInput>() => opponent
                .entrant
                .clone()
                .map(|it| Entrant { launch: Err(BotSetupError(format!("{error:#}"))), ..it }),
            Some(renewed) => renewed?,
        };
        shared_game.show_game_started(number);
        let mut other: Box<dyn Player> = match &entrant {
            Some(entrant) => {
                Box::new(BotPlayer::new(entrant, &conditions, None, cancel_token.clone()))
            }
            None => Box::new(new_browser_player()),
        };
        let time = entrant.as_ref().map_or(conditions.time, |bot| bot.time);
        let start = Game::new(choice.size);
        let setup = GameSetup::outside_tournament(number, self.seed, &start, time);
        let mut person = new_browser_player();
        let players = ByColor::<&mut dyn Player>::from_own_and_opponent_values(
            choice.color,
            &mut person,
            other.as_mut(),
        );
        let played = game::play(&setup, players, |made| shared_game.show_move(number, &made.step))?;
        let record = evidence::game_record_with_forfeit_cause(&played);
        let names = ByColor::from_own_and_opponent_values(
            choice.color,
            "you",
            opponent.name().unwrap_or_default(),
        );
        let evidence = record.ending.is_forfeit().then(|| {
            ForfeitEvidenceExcerpt::new(&ForfeitEvidence::from_completed_game(&played, names))
        });
        shared_game.show_game_result(number, &record, evidence);
        Ok(())
    }
}
