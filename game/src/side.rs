use std::fmt;
use std::ops::{Index, IndexMut, Not};

use serde::{Deserialize, Serialize};
use shakmaty::Color;

/// One of a game's two players. Unlike [`Color`], it can travel in messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    White,
    Black,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::White, Side::Black];

    /// The lower-case name, as stored and as sent.
    pub fn key(self) -> &'static str {
        Color::from(self).fold_wb("white", "black")
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Color::from(*self).fold_wb("White", "Black"))
    }
}

impl Not for Side {
    type Output = Side;
    fn not(self) -> Side {
        Color::from(self).other().into()
    }
}

impl From<Color> for Side {
    fn from(color: Color) -> Side {
        color.fold_wb(Side::White, Side::Black)
    }
}

impl From<Side> for Color {
    fn from(side: Side) -> Color {
        Color::from_white(side == Side::White)
    }
}

/// A value for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BySide<T> {
    pub white: T,
    pub black: T,
}

impl<T> BySide<T> {
    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> BySide<T> {
        BySide { white: value(Side::White), black: value(Side::Black) }
    }

    /// Gives `own` to `side` and `other` to its opponent.
    pub fn seated(side: Side, own: T, other: T) -> BySide<T> {
        match side {
            Side::White => BySide { white: own, black: other },
            Side::Black => BySide { white: other, black: own },
        }
    }

    /// The first side whose value passes the test.
    pub fn find(&self, mut test: impl FnMut(&T) -> bool) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| test(&self[side]))
    }
}

impl<T> Index<Side> for BySide<T> {
    type Output = T;
    fn index(&self, side: Side) -> &T {
        match side {
            Side::White => &self.white,
            Side::Black => &self.black,
        }
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::White => &mut self.white,
            Side::Black => &mut self.black,
        }
    }
}
