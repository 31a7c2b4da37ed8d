//! Parses the French Othello Federation's WTHOR files, which have a header and then a record of
//! fixed length for each game.

use anyhow::Result;

use super::collector::OpeningCollector;
use crate::base::error::{bad_input, refuse};
use crate::othello::{Game, IllegalMove, Size, Square};

const HEADER_BYTES: usize = 16;
const RECORD_BYTES: usize = 68;
/// The byte offset of the first move in a WTHOR game record. The players, the tournament and the
/// scores come before the moves.
const FIRST_MOVE_OFFSET: usize = 8;

pub fn read(bytes: &[u8], reader: &mut OpeningCollector) -> Result<()> {
    let file = reader.file.clone();
    let Some((header, body)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
        refuse!("{file} is cut off within its WTHOR header. Fetch the file again.");
    };
    let [_, _, _, _, a, b, c, d, _, _, _, _, width, kind, ..] = *header;
    let count = u32::from_le_bytes([a, b, c, d]) as usize;
    match (width, kind) {
        (0 | 8, 0) if reader.size == Size::Eight => {}
        (0 | 8, 0) => refuse!(
            "{file} holds games on an 8x8 board, but --size sets another size. Remove --size from \
             the command."
        ),
        (10, 0) => refuse!(
            "{file} holds games on 10x10, which is not played here. Use a file of 8x8 games."
        ),
        _ => refuse!(
            "{file} is not a WTHOR file of games. If it is text, give it a name that does not end in .wtb."
        ),
    }
    let (records, remainder) = body.as_chunks::<RECORD_BYTES>();
    if records.len() < count {
        refuse!(
            "{file} is cut off at record {} of {count}. Fetch the file again.",
            records.len() + 1
        );
    } else if records.len() > count || !remainder.is_empty() {
        refuse!(
            "{file} seems to be damaged: it goes on after record {count}, which should be its \
             last game. Fetch the file again."
        );
    }
    for (number, record) in (1..).zip(records) {
        let game = decode_game(&record[FIRST_MOVE_OFFSET..]).map_err(|problem| {
            bad_input!("{file}, record {number}: {problem}. Fetch the file again.")
        })?;
        reader.add(game, format_args!("record {number}"))?;
    }
    Ok(())
}

/// The reason why a WTHOR record is not a valid game. Moves are numbered from 1.
#[derive(Debug, thiserror::Error)]
enum BadMove {
    #[error("move {0} is stored as the number {1}, which is not a square")]
    NotASquare(usize, u8),
    #[error("move {0} is illegal: {1}")]
    Illegal(usize, IllegalMove),
}

/// Decodes the moves of a WTHOR game record. Each move is one byte: 10 times its row plus its
/// column, both counted from 1. Zeros pad the end of the record.
fn decode_game(codes: &[u8]) -> Result<Game, BadMove> {
    let length = codes.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1);
    let mut game = Game::new(Size::Eight);
    for (number, &code) in (1..).zip(&codes[..length]) {
        let square = Square::new((code / 10).wrapping_sub(1), (code % 10).wrapping_sub(1))
            .ok_or(BadMove::NotASquare(number, code))?;
        game.play(square).map_err(|why| BadMove::Illegal(number, why))?;
    }
    Ok(game)
}
