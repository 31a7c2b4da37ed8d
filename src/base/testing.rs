//! What the unit tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

use crate::base::seed::Dice;
use crate::othello::{Game, Size};

/// Property tests draw the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A file of published data, which is not kept in this repository.
pub fn outside_data(name: &str) -> String {
    let folder =
        std::env::var("REFEREE_TEST_DATA").expect("REFEREE_TEST_DATA names the data folder");
    std::fs::read_to_string(std::path::Path::new(&folder).join(name))
        .expect("the data file is there")
}

/// Plays random moves until `empties` squares are left or the game ends.
pub fn random_game(size: Size, seed: u64, empties: u8) -> Game {
    let mut game = Game::new(size);
    let mut dice = Dice::new(seed);
    while let Some(square) =
        dice.pick(game.position().legal_moves()).filter(|_| game.position().empties() > empties)
    {
        game.play(square).unwrap();
    }
    game
}
