//! Defines a position, with its legal moves and the result of playing a move.

use std::cmp::Ordering;

use super::bitboard;
use super::color::{ByColor, Color};
use super::size::Size;
use super::square::{Square, Squares};

/// An Othello position: the discs on the board, and the side whose turn it is. That side may have
/// no legal move, and must then pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The bitboard of the discs of the side to move.
    own: u64,
    /// The bitboard of the discs of the side that is not to move.
    other: u64,
    turn: Color,
    size: Size,
}

/// The reason why a square is not a legal move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The square lies outside a board of this size.
    #[error("{0} is off the {1} board")]
    OffBoard(Square, Size),
    /// The square already holds a disc.
    #[error("{0} is already taken")]
    Occupied(Square),
    /// The move would not flip any of the opponent's discs.
    #[error("{0} flips no disc")]
    FlipsNothing(Square),
}

impl Position {
    /// Returns the start position: four discs in the centre, with Black to move.
    pub fn start(size: Size) -> Position {
        let top_left = 9 * (size.width() / 2 - 1);
        Position { own: 0x0102 << top_left, other: 0x0201 << top_left, turn: Color::Black, size }
    }

    /// Builds a position from the contents of its squares. `cells` lists them row by row, starting
    /// at a1.
    pub(crate) fn from_cells(
        size: Size,
        turn: Color,
        cells: impl IntoIterator<Item = Option<Color>>,
    ) -> Position {
        let (mut own, mut other) = (0, 0);
        for (square, cell) in size.squares().zip(cells) {
            own |= u64::from(cell == Some(turn)) << square.index();
            other |= u64::from(cell == Some(!turn)) << square.index();
        }
        Position { own, other, turn, size }
    }

    /// Returns the size of the board.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns the side whose turn it is.
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// Returns the colour of the disc on `square`, or `None` if the square is empty.
    pub fn at(&self, square: Square) -> Option<Color> {
        Color::BOTH.into_iter().find(|&color| self.discs(color).contains(square))
    }

    /// Returns the squares that hold a disc of `color`.
    pub fn discs(&self, color: Color) -> Squares {
        Squares::from_bits(if color == self.turn { self.own } else { self.other })
    }

    /// Returns the number of discs that `color` has on the board.
    pub fn count(&self, color: Color) -> u8 {
        self.discs(color).len() as u8
    }

    /// Returns the number of empty squares.
    pub fn empties(&self) -> u8 {
        (self.size.board_mask() & !(self.own | self.other)).count_ones() as u8
    }

    /// Returns the squares where the side to move can play. If the set is empty, that side must
    /// pass.
    #[inline]
    pub fn legal_moves(&self) -> Squares {
        Squares::from_bits(bitboard::legal_moves(self.own, self.other, self.size.board_mask()))
    }

    /// Returns the discs that playing `square` would flip, or the reason why the move is illegal.
    #[inline(always)]
    pub fn flips(&self, square: Square) -> Result<Squares, IllegalMove> {
        if !self.size.contains(square) {
            return Err(IllegalMove::OffBoard(square, self.size));
        }
        if (self.own | self.other) & square.bitboard_mask() != 0 {
            return Err(IllegalMove::Occupied(square));
        }
        match bitboard::flipped_discs(self.own, self.other, square) {
            0 => Err(IllegalMove::FlipsNothing(square)),
            flipped => Ok(Squares::from_bits(flipped)),
        }
    }

    /// Returns the position after playing `square`. It is then the opponent's turn, even if the
    /// opponent has to pass.
    #[inline(always)]
    pub fn play(&self, square: Square) -> Result<Position, IllegalMove> {
        let flipped = self.flips(square)?.bits();
        Ok(Position {
            own: self.other ^ flipped,
            other: self.own | flipped | square.bitboard_mask(),
            turn: !self.turn,
            size: self.size,
        })
    }

    /// Returns the position after a pass: the same discs, with the other side to move.
    #[must_use]
    pub fn pass(&self) -> Position {
        Position { own: self.other, other: self.own, turn: !self.turn, size: self.size }
    }

    /// Returns the side with more discs, or `None` if both have the same number.
    pub fn leader(&self) -> Option<Color> {
        match self.count(Color::Black).cmp(&self.count(Color::White)) {
            Ordering::Greater => Some(Color::Black),
            Ordering::Less => Some(Color::White),
            Ordering::Equal => None,
        }
    }

    /// Returns whether the game is over, which is when neither side has a legal move.
    pub fn is_over(&self) -> bool {
        self.legal_moves().is_empty() && self.pass().legal_moves().is_empty()
    }

    /// Returns each legal move with the position that it leads to.
    pub(crate) fn successors(self) -> impl Iterator<Item = (Square, Position)> {
        self.legal_moves().filter_map(move |square| Some((square, self.play(square).ok()?)))
    }

    /// Returns the board as one line of text, row by row, with `X`, `O` or `.` for each square. The
    /// common OBF format for Othello positions writes an empty square as `-`. A dot is used here
    /// instead, because a spreadsheet would treat a cell that starts with `-` as a formula.
    pub(crate) fn board_text(&self) -> String {
        self.size.squares().map(|square| self.at(square).map_or('.', Color::disc_letter)).collect()
    }

    pub(crate) fn disc_counts(&self) -> ByColor<u8> {
        ByColor::from_fn(|color| self.count(color))
    }

    /// Returns the bitboard of the side to move, and then the bitboard of its opponent.
    pub(crate) fn bitboards(&self) -> (u64, u64) {
        (self.own, self.other)
    }

    /// Returns by how many discs `color` leads, with the empty squares counted for the leader, as
    /// in tournaments.
    pub(crate) fn final_margin(&self, color: Color) -> i8 {
        let lead = self.count(color) as i8 - self.count(!color) as i8;
        lead + lead.signum() * self.empties() as i8
    }

    /// Returns the canonical form of the position, which is the same for all of its rotations and
    /// reflections.
    pub(crate) fn canonical(&self) -> Position {
        let views = bitboard::symmetries(self.own, self.size)
            .into_iter()
            .zip(bitboard::symmetries(self.other, self.size));
        let (own, other) = views.fold((self.own, self.other), Ord::min);
        Position { own, other, ..*self }
    }
}
