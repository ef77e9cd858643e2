//! How a board notices moves. Each [`Sense`] is told what the board should show and what has been observed, and
//! chooses among the legal moves or says that none fits. The [`MoveDetector`] puts them between the site and the robot.

#[cfg(target_os = "linux")]
pub mod input_device;
mod keys;
mod move_detector;
mod sight;
mod task;

use std::{sync::Arc, time::Duration};

use kempelen_game::senses::{Grid, Sensed};
use kempelen_sight::Expected;

pub use self::{move_detector::MoveDetector, task::Wiring};
use crate::camera::Frame;

#[derive(Clone)]
pub enum Observation {
    /// The camera's latest picture, or none while it gives none.
    Picture(Option<Arc<Frame>>),
    Key(char),
    EndTurn,
    /// A person vouches that the pieces stand as expected.
    Vouched,
    Marked(Option<Grid>),
}

/// Times count from any fixed moment.
trait Sense: Send {
    /// Called only when the expectation changes. A reading of another position is dropped.
    fn expect(&mut self, expected: &Expected);

    /// Observations that are meant for another sense are passed over.
    fn observe(&mut self, observation: &Observation, now: Duration);

    fn reading(&self, now: Duration) -> Sensed;

    fn grid(&self) -> Option<Grid> {
        None
    }
}
