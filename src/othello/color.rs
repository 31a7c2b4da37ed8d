//! Defines the two sides of a game, and a pair of values with one for each side.

use std::fmt;
use std::ops::{Index, IndexMut, Not};

/// One of the two sides in a game: Black or White.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Color {
    /// The side that moves first.
    Black,
    /// The side that moves second.
    White,
}

impl Color {
    pub(crate) const BOTH: [Color; 2] = [Color::Black, Color::White];

    pub(crate) fn lowercase_name(self) -> &'static str {
        match self {
            Color::Black => "black",
            Color::White => "white",
        }
    }
}

impl Not for Color {
    type Output = Color;

    fn not(self) -> Color {
        match self {
            Color::Black => Color::White,
            Color::White => Color::Black,
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Color::Black => "Black",
            Color::White => "White",
        })
    }
}

/// A pair of values, one for Black and one for White, which can be indexed by [`Color`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ByColor<T> {
    pub black: T,
    pub white: T,
}

impl<T> ByColor<T> {
    pub fn from_fn(mut make: impl FnMut(Color) -> T) -> Self {
        ByColor { black: make(Color::Black), white: make(Color::White) }
    }

    /// Builds a pair in which `color` has the value `own` and its opponent has the value `other`.
    pub fn from_own_and_opponent_values(color: Color, own: T, other: T) -> Self {
        match color {
            Color::Black => ByColor { black: own, white: other },
            Color::White => ByColor { black: other, white: own },
        }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> ByColor<U> {
        ByColor { black: change(self.black), white: change(self.white) }
    }

    /// Returns mutable references to the value of `color` and to the value of its opponent, in that
    /// order.
    pub fn own_and_opponent_values_mut(&mut self, color: Color) -> (&mut T, &mut T) {
        match color {
            Color::Black => (&mut self.black, &mut self.white),
            Color::White => (&mut self.white, &mut self.black),
        }
    }
}

impl<T> Index<Color> for ByColor<T> {
    type Output = T;

    fn index(&self, color: Color) -> &T {
        match color {
            Color::Black => &self.black,
            Color::White => &self.white,
        }
    }
}

impl<T> IndexMut<Color> for ByColor<T> {
    fn index_mut(&mut self, color: Color) -> &mut T {
        self.own_and_opponent_values_mut(color).0
    }
}
