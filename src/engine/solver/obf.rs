//! Parses OBF, the text format of published Othello problem sets. Each line has the contents of the
//! squares, the side to move, a `;`, and then any text.

use anyhow::Result;

use crate::base::error::{bad_input, refuse};
use crate::base::files::non_comment_lines;
use crate::othello::{Color, Position, Size};

/// The reason why a line of text is not a position in the OBF format.
#[derive(Debug, thiserror::Error)]
pub enum ObfError {
    #[error("the character {0:?} is not X (a black disc), O (a white disc) or - (an empty square)")]
    UnknownCharacter(char),
    #[error(
        "the position has {0} characters, but needs one for each square and one for the side to \
         move: 65 for 8x8, 37 for 6x6 or 17 for 4x4"
    )]
    WrongLength(usize),
    #[error("the side to move is missing: it must be X for Black or O for White")]
    NoSideToMove,
}

/// Parses the text of an OBF file, and returns each position with its line number. `file` is the
/// name to use in error messages.
pub fn parse(text: &str, file: &str) -> Result<Vec<(usize, Position)>> {
    let mut positions = Vec::new();
    for (number, line) in non_comment_lines(text).filter(|(_, line)| !line.starts_with('%')) {
        let position = parse_line(line).map_err(|problem| {
            bad_input!(
                "{file}, line {number}: {problem}. Write X, O or - for each square, row by row \
                 from a1, then a space, then X or O for the side to move."
            )
        })?;
        positions.push((number, position));
    }
    if positions.is_empty() {
        refuse!(
            "{file} holds no positions. Write one position on each line, in the OBF format: X, O \
             or - for each square, then a space, then X or O for the side to move."
        );
    }
    Ok(positions)
}

pub fn parse_line(line: &str) -> Result<Position, ObfError> {
    let marks = line.chars().take_while(|&c| c != ';').filter(|c| !c.is_whitespace());
    let cells = marks.map(|mark| match mark {
        'X' | 'x' | '*' => Ok(Some(Color::Black)),
        'O' | 'o' => Ok(Some(Color::White)),
        '-' | '.' => Ok(None),
        other => Err(ObfError::UnknownCharacter(other)),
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
    use crate::base::testing::seeded_proptest_config;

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
                .starts_with("x, line 1: the position has 16 characters")
        );
    }

    proptest! {
        #![proptest_config(seeded_proptest_config(500))]

        #[test]
        fn no_file_panics(text in "[-XO]{15,17}[ ;\n]?\\PC{0,2}") {
            if let Ok(positions) = parse(&text, "x") {
                prop_assert_eq!(positions[0].1.size(), Size::Four);
            }
        }
    }
}
