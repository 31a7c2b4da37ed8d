//! A CSV file with a column of moves, such as a run's `games.csv`.

use anyhow::Result;

use super::lines::is_ruler;
use super::reader::Reader;
use crate::base::saved_table::{DELIMITERS, ROWS_ABOVE_HEADER, Splitter};
use crate::othello::Game;

pub struct Header {
    /// The lines down to and including it.
    lines: usize,
    delimiter: u8,
    names: Vec<String>,
}

impl Header {
    pub fn find(text: &str) -> Option<Header> {
        let lines = (1..).zip(text.split_inclusive('\n')).take(ROWS_ABOVE_HEADER);
        let mut headers =
            lines.filter(|(_, line)| !line.trim().starts_with('#')).flat_map(|(lines, line)| {
                DELIMITERS.map(|delimiter| {
                    let names = Splitter::new(delimiter)
                        .texts(line.trim_end_matches('\n').to_lowercase().as_bytes());
                    Header { lines, delimiter, names }
                })
            });
        headers.find(|header| header.names.len() > 1 && header.moves().is_some())
    }

    fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    fn moves(&self) -> Option<usize> {
        self.column("moves").or(self.column("transcript"))
    }
}

pub fn read(text: &str, header: &Header, reader: &mut Reader) -> Result<()> {
    // In other tables than a run's, `opening` is a name.
    let game_column = header.column("game").filter(|_| header.column("round").is_some());
    let openings =
        header.column("opening").filter(|_| game_column.is_some() && reader.plies.is_none());
    let column = openings.or(header.moves()).unwrap_or_default();

    let start: usize = text.split_inclusive('\n').take(header.lines).map(str::len).sum();
    let mut table = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(header.delimiter)
        .from_reader(&text.as_bytes()[start..]);
    let mut games = Vec::new();
    for (row_number, row) in (header.lines + 1..).zip(table.records()) {
        let row = row?;
        if row.iter().all(is_ruler) || row[0].starts_with('#') {
            continue;
        }
        let mistake = |problem: String| {
            reader.mistake(format_args!("row {row_number}"), problem, "Mend or remove the row")
        };
        let moves =
            row.get(column).filter(|moves| game_column.is_some() || !moves.trim().is_empty());
        let moves =
            moves.ok_or_else(|| mistake(format!("it has no `{}`", header.names[column])))?;
        let game = Game::from_transcript(reader.size, moves)
            .map_err(|error| mistake(error.to_string()))?;
        let number =
            game_column.map(|column| row.get(column).unwrap_or_default().trim().parse::<u64>());
        let number = number.transpose().map_err(|_| mistake("its `game` is no number".into()))?;
        games.push((number, row_number, game));
        reader.check_count(games.len())?;
    }
    // A run writes its games as they end, which differs from one time to the next.
    games.sort_unstable_by_key(|&(number, row_number, _)| (number, row_number));
    games
        .into_iter()
        .try_for_each(|(_, row_number, game)| reader.add(game, format_args!("row {row_number}")))
}
