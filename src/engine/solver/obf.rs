//! Reads OBF, the format of published problem sets: the squares, the side to move, `;`, then anything.

use anyhow::Result;

use crate::base::error::{bad_input, refuse};
use crate::base::files::content_lines;
use crate::othello::{Color, Position, Size};

/// Why a line is not a position.
#[derive(Debug, thiserror::Error)]
pub enum ObfError {
    #[error("{0:?} is not X, O or -")]
    UnknownMark(char),
    #[error("it has {0} marks where 65 are needed (37 for 6x6, 17 for 4x4)")]
    WrongLength(usize),
    #[error("the side to move is missing")]
    NoSideToMove,
}

/// Each position with the number of its line.
pub fn parse(text: &str, file: &str) -> Result<Vec<(usize, Position)>> {
    let mut positions = Vec::new();
    for (number, line) in content_lines(text).filter(|(_, line)| !line.starts_with('%')) {
        let position = parse_line(line).map_err(|problem| {
            bad_input!("{file}, line {number}: {problem}. A line is 64 of X, O and - from a1 to h8, a space, and X or O for the side to move.")
        })?;
        positions.push((number, position));
    }
    if positions.is_empty() {
        refuse!("{file} holds no positions. Write one on each line, in OBF.");
    }
    Ok(positions)
}

pub fn parse_line(line: &str) -> Result<Position, ObfError> {
    let marks = line.chars().take_while(|&c| c != ';').filter(|c| !c.is_whitespace());
    let cells = marks.map(|mark| match mark {
        'X' | 'x' | '*' => Ok(Some(Color::Black)),
        'O' | 'o' => Ok(Some(Color::White)),
        '-' | '.' => Ok(None),
        other => Err(ObfError::UnknownMark(other)),
    });
    let mut cells: Vec<Option<Color>> = cells.collect::<Result<_, _>>()?;
    let size = Size::ALL.into_iter().find(|size| size.squares().len() + 1 == cells.len());
    let size = size.ok_or(ObfError::WrongLength(cells.len()))?;
    let turn = cells.pop().flatten().ok_or(ObfError::NoSideToMove)?;
    Ok(Position::from_cells(size, turn, cells))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    #[test]
    fn a_position_is_read_with_or_without_scores() {
        let start = Position::start(Size::Four);
        let read =
            parse("% set\n-----OX--XO----- X; B1:-10;\r\n\n---- -ox- -xo- ---- o", "x").unwrap();
        assert_eq!(read, [(2, start), (4, start.pass())]);
        assert!(
            parse("-----OX--XO-----;", "x")
                .unwrap_err()
                .to_string()
                .starts_with("x, line 1: it has 16 marks")
        );
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_file_panics(text in "[-XO]{15,17}[ ;\n]?\\PC{0,2}") {
            if let Ok(positions) = parse(&text, "x") {
                prop_assert_eq!(positions[0].1.size(), Size::Four);
            }
        }
    }
}
