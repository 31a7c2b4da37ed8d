//! Provides the helper functions that the unit tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

use crate::base::seed::SeededRng;
use crate::othello::{Game, Size};

/// Returns a proptest configuration with a fixed seed, so that a property test tries the same cases
/// on every run.
pub fn seeded_proptest_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Reads a file of published test data from the folder named by `REFEREE_TEST_DATA`. Such data is
/// not kept in this repository.
pub fn read_external_test_data(name: &str) -> String {
    let folder =
        std::env::var("REFEREE_TEST_DATA").expect("REFEREE_TEST_DATA names the data folder");
    std::fs::read_to_string(std::path::Path::new(&folder).join(name))
        .expect("the data file is there")
}

/// Returns a game of random moves, played until `empties` squares are left or the game ends.
pub fn random_game(size: Size, seed: u64, empties: u8) -> Game {
    let mut game = Game::new(size);
    let mut rng = SeededRng::new(seed);
    while let Some(square) =
        rng.pick(game.position().legal_moves()).filter(|_| game.position().empties() > empties)
    {
        game.play(square).unwrap();
    }
    game
}
