//! The engine in the browser, and what it says of the position on a board.

pub mod bar;
pub mod evaluator;
pub mod note;
pub mod panel;
