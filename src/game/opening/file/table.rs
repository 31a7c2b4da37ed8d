//! Parses a CSV file that has a column of moves, such as a run's `games.csv`.

use anyhow::Result;

use super::collector::{MovesToKeep, OpeningCollector};
use super::lines::is_separator_line;
use crate::base::saved_table::CsvHeaderRow;
use crate::othello::Game;

pub fn find_header_row(text: &str) -> Option<CsvHeaderRow> {
    CsvHeaderRow::find(text.as_bytes(), |row| {
        row.titles.len() > 1 && !row.titles[0].starts_with('#') && moves_column(row).is_some()
    })
}

fn moves_column(header: &CsvHeaderRow) -> Option<usize> {
    header.column("moves").or(header.column("transcript"))
}

pub fn read(text: &str, header: &CsvHeaderRow, reader: &mut OpeningCollector) -> Result<()> {
    reader.ensure_no_moves_in_skipped_text(
        &text[..header.byte_offset],
        "above the titles of the columns",
    )?;
    // A table with both a `game` and a `round` column is taken for a run's `games.csv`. Only there
    // can moves be read from the `opening` column, because other tables use that column for the
    // opening's name.
    let game_column = header.column("game").filter(|_| header.column("round").is_some());
    let wants_openings = game_column.is_some() && reader.moves_to_keep == MovesToKeep::Opening;
    let openings = header.column("opening").filter(|_| wants_openings);
    let column = openings.or(moves_column(header)).unwrap_or_default();

    let mut table = csv::ReaderBuilder::new()
        .flexible(true)
        .delimiter(header.delimiter)
        .from_reader(&text.as_bytes()[header.byte_offset..]);
    let mut games = Vec::new();
    for (row_number, row) in (header.row + 1..).zip(table.records()) {
        let row = row?;
        if row.iter().all(is_separator_line) || row[0].starts_with('#') {
            continue;
        }
        let mistake = |problem: String| {
            reader.make_parse_error(
                format_args!("row {row_number}"),
                problem,
                "Fix or remove the row",
            )
        };
        let moves =
            row.get(column).filter(|moves| game_column.is_some() || !moves.trim().is_empty());
        let moves =
            moves.ok_or_else(|| mistake(format!("it has no `{}`", header.titles[column])))?;
        let game = Game::from_transcript(reader.size, moves)
            .map_err(|error| mistake(error.to_string()))?;
        let number =
            game_column.map(|column| row.get(column).unwrap_or_default().trim().parse::<u64>());
        let number = number.transpose().map_err(|_| mistake("its `game` is no number".into()))?;
        games.push((number, row_number, game));
        reader.check_opening_count_limit(games.len())?;
    }
    // A run writes its games in the order in which they end. That order varies, so the games are
    // sorted by number.
    games.sort_unstable_by_key(|&(number, row_number, _)| (number, row_number));
    games
        .into_iter()
        .try_for_each(|(_, row_number, game)| reader.add(game, format_args!("row {row_number}")))
}
