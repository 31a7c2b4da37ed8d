use std::cmp::Ordering;

use super::bitboard;
use super::color::{ByColor, Color};
use super::size::Size;
use super::square::{Square, Squares};

/// The discs on a board and whose turn it is. That side may have to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    own: u64,
    other: u64,
    turn: Color,
    size: Size,
}

/// Why a square cannot be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The square lies outside a board of this size.
    #[error("{0} is off the {1} board")]
    OffBoard(Square, Size),
    /// A disc is already there.
    #[error("{0} is already taken")]
    Occupied(Square),
    /// The move would turn no disc.
    #[error("{0} flips no disc")]
    FlipsNothing(Square),
}

impl Position {
    /// The four centre discs, with Black to move.
    pub fn start(size: Size) -> Position {
        let top_left = 9 * (size.width() / 2 - 1);
        Position { own: 0x0102 << top_left, other: 0x0201 << top_left, turn: Color::Black, size }
    }

    /// `cells` lists the board's squares in reading order.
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

    /// The size of the board.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The side whose turn it is.
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The disc on `square`, if any.
    pub fn at(&self, square: Square) -> Option<Color> {
        Color::BOTH.into_iter().find(|&color| self.discs(color).contains(square))
    }

    /// The squares that `color` holds.
    pub fn discs(&self, color: Color) -> Squares {
        Squares::from_bits(if color == self.turn { self.own } else { self.other })
    }

    /// How many discs `color` has.
    pub fn count(&self, color: Color) -> u8 {
        self.discs(color).len() as u8
    }

    /// How many squares are empty.
    pub fn empties(&self) -> u8 {
        (self.size.bits() & !(self.own | self.other)).count_ones() as u8
    }

    /// Where the side to move can play. It must pass if there is nowhere.
    #[inline]
    pub fn legal_moves(&self) -> Squares {
        Squares::from_bits(bitboard::moves(self.own, self.other, self.size.bits()))
    }

    /// The discs that playing `square` would turn.
    #[inline(always)]
    pub fn flips(&self, square: Square) -> Result<Squares, IllegalMove> {
        if !self.size.contains(square) {
            return Err(IllegalMove::OffBoard(square, self.size));
        }
        if (self.own | self.other) & square.bit() != 0 {
            return Err(IllegalMove::Occupied(square));
        }
        match bitboard::flips(self.own, self.other, square) {
            0 => Err(IllegalMove::FlipsNothing(square)),
            flipped => Ok(Squares::from_bits(flipped)),
        }
    }

    /// The position after a move, with the turn handed over.
    #[inline(always)]
    pub fn play(&self, square: Square) -> Result<Position, IllegalMove> {
        let flipped = self.flips(square)?.bits();
        Ok(Position {
            own: self.other ^ flipped,
            other: self.own | flipped | square.bit(),
            turn: !self.turn,
            size: self.size,
        })
    }

    /// The same discs with the turn handed over.
    #[must_use]
    pub fn pass(&self) -> Position {
        Position { own: self.other, other: self.own, turn: !self.turn, size: self.size }
    }

    /// The side with more discs, or `None` if they are level.
    pub fn leader(&self) -> Option<Color> {
        match self.count(Color::Black).cmp(&self.count(Color::White)) {
            Ordering::Greater => Some(Color::Black),
            Ordering::Less => Some(Color::White),
            Ordering::Equal => None,
        }
    }

    /// Whether neither side can move.
    pub fn is_over(&self) -> bool {
        self.legal_moves().is_empty() && self.pass().legal_moves().is_empty()
    }

    /// Each legal move with the position that it leads to.
    pub(crate) fn successors(self) -> impl Iterator<Item = (Square, Position)> {
        self.legal_moves().filter_map(move |square| Some((square, self.play(square).ok()?)))
    }

    /// The squares in reading order. A spreadsheet would take OBF's leading dashes for a formula.
    pub(crate) fn marks(&self) -> String {
        self.size.squares().map(|square| self.at(square).map_or('.', Color::mark)).collect()
    }

    pub(crate) fn counts(&self) -> ByColor<u8> {
        ByColor::from_fn(|color| self.count(color))
    }

    /// The discs of the side to move, then its opponent's.
    pub(crate) fn bits(&self) -> (u64, u64) {
        (self.own, self.other)
    }

    /// The lead of `color` with the empty squares going to the leader, as tournaments count.
    pub(crate) fn final_margin(&self, color: Color) -> i8 {
        let lead = self.count(color) as i8 - self.count(!color) as i8;
        lead + lead.signum() * self.empties() as i8
    }

    /// The same value for all rotations and reflections of a position.
    pub(crate) fn canonical(&self) -> Position {
        let views = bitboard::symmetries(self.own, self.size)
            .into_iter()
            .zip(bitboard::symmetries(self.other, self.size));
        let (own, other) = views.fold((self.own, self.other), Ord::min);
        Position { own, other, ..*self }
    }
}
