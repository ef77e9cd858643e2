//! Checkers as the site plays it, and what pages are told about it.

mod line;
mod view;

use kempelen_checkers::Color;

pub use self::line::{CheckersLine, CheckersStart, Route, ending_of};
pub use self::view::*;
use crate::Side;

impl From<Color> for Side {
    fn from(color: Color) -> Side {
        if color == Color::White { Side::White } else { Side::Black }
    }
}

impl From<Side> for Color {
    fn from(side: Side) -> Color {
        if side == Side::White { Color::White } else { Color::Black }
    }
}
