//! Reads the positions that `--positions` names, for `referee bench` and `referee solve`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::base::text::count_with_noun;
use crate::game::opening::ImportedOpenings;
use crate::game::test_positions::{
    PositionFileContents, TestPosition, distinct_test_positions, read_positions,
};
use crate::kinds::RUN_KINDS;
use crate::othello::{Game, Size};
use crate::report::terminal::console;
use crate::store::Run;

/// The most complete games from which positions are extracted.
const MAX_GAMES: usize = 2000;

/// Returns the positions in the file at `path`. If `path` is a run folder, returns the positions in
/// which that run's bots moved.
pub fn load_positions_from_file_or_run(path: &Path, size: Size) -> Result<Vec<TestPosition>> {
    if path.is_dir() || Run::exists_in(path) {
        return positions_from_run_folder(path);
    }
    match read_positions(path, size)? {
        PositionFileContents::Boards(test_positions) => Ok(test_positions),
        PositionFileContents::Moves(import) => Ok(positions_from_move_lists(path, import)),
    }
}

/// Returns the distinct positions of imported move lists. A finished game gives every position in
/// it, and an unfinished game gives only its last position.
fn positions_from_move_lists(path: &Path, import: ImportedOpenings) -> Vec<TestPosition> {
    let mut whole_games = 0;
    let stages = import.book.into_opening_games().into_iter().flat_map(|game| {
        let is_over = game.to_move().is_none();
        whole_games += usize::from(is_over);
        let is_taken_apart = is_over && whole_games <= MAX_GAMES;
        unfinished_game_prefixes(game, if is_taken_apart { 0 } else { game.moves().len() })
    });
    let test_positions = distinct_test_positions(stages);
    warn_of_dropped_games(
        path,
        import.games_with_custom_start,
        "the referee uses only games that begin at the start position",
    );
    warn_if_too_many_games(path, whole_games);
    test_positions
}

/// Returns the distinct positions after the opening in the first games of the run at `path`.
fn positions_from_run_folder(path: &Path) -> Result<Vec<TestPosition>> {
    let (mut first_games, mut count) = (BTreeMap::new(), 0);
    RUN_KINDS.open_run(path)?.read_games(|record| {
        count += 1;
        first_games.insert(record.fixture.number, (record.game, record.opening_plies));
        if first_games.len() > MAX_GAMES {
            first_games.pop_last();
        }
        Ok(())
    })?;
    warn_if_too_many_games(path, count);
    let stages =
        first_games.into_values().flat_map(|(game, plies)| unfinished_game_prefixes(game, plies));
    Ok(distinct_test_positions(stages))
}

/// Returns the state of `game` after `plies` moves and after each later move, except for a state in
/// which the game is over.
fn unfinished_game_prefixes(game: Game, plies: usize) -> impl Iterator<Item = Game> {
    let stages = (plies..=game.moves().len()).map(move |plies| game.truncated(plies));
    stages.filter(|stage| stage.to_move().is_some())
}

/// Tells the user how many of the `games` in `path` were left out for exceeding the limit.
fn warn_if_too_many_games(path: &Path, games: usize) {
    let reason = format!("the referee takes positions from at most {MAX_GAMES} whole games");
    warn_of_dropped_games(path, games.saturating_sub(MAX_GAMES), &reason);
}

fn warn_of_dropped_games(path: &Path, games: usize, reason: &str) {
    if games > 0 {
        let (games, file) = (count_with_noun(games, "game"), path.display());
        console::print_note(format!("Left out {games} in {file}, because {reason}."));
    }
}
