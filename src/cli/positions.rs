//! `--positions`, which `bench` and `solve` share.

use std::path::Path;

use anyhow::Result;

use crate::game::problems::{Problem, distinct_problems, read_problems};
use crate::kinds::KINDS;
use crate::othello::Size;
use crate::store::Run;

/// A run gives those of its first games, in the order of their numbers.
const MOST_GAMES: u64 = 2000;

/// The positions in a file, or those in which a run's bots moved.
pub fn positions_in(path: &Path, size: Size) -> Result<Vec<Problem>> {
    if !path.is_dir() && !Run::exists_in(path) {
        return read_problems(path, size);
    }
    let mut games = std::collections::BTreeMap::new();
    KINDS.open(path)?.read_games(|record| {
        games.insert(record.fixture.number, (record.game, record.opening_plies));
        if games.len() as u64 > MOST_GAMES {
            games.pop_last();
        }
        Ok(())
    })?;
    let stages = games.into_values().flat_map(|(game, opening)| {
        (opening..=game.moves().len()).map(move |plies| game.truncated(plies))
    });
    Ok(distinct_problems(stages.filter(|game| game.to_move().is_some())))
}
