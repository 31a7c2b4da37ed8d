//! Draws a position as a text diagram.

use super::color::Color;
use super::position::Position;
use super::square::Square;

impl Color {
    /// Returns the letter that stands for this side's discs in a text diagram: `X` or `O`.
    pub(crate) fn disc_letter(self) -> char {
        match self {
            Color::Black => 'X',
            Color::White => 'O',
        }
    }
}

impl Position {
    /// Draws the board as text, with `*` on the legal moves and brackets round `last_move`.
    pub(crate) fn diagram(&self, last_move: Option<Square>) -> String {
        let width = self.size().width();
        let legal = self.legal_moves();
        let mut text: String =
            (0..width).map(|column| format!("  {}", char::from(b'a' + column))).collect();
        text.insert(0, ' ');
        for row in 0..width {
            let mut line = format!("\n{} ", row + 1);
            for square in self.size().squares().filter(|square| square.row() == row) {
                let mark = self
                    .at(square)
                    .map_or(if legal.contains(square) { '*' } else { '.' }, Color::disc_letter);
                line.extend(if last_move == Some(square) {
                    ['[', mark, ']']
                } else {
                    [' ', mark, ' ']
                });
            }
            text += line.trim_end();
        }
        text
    }
}
