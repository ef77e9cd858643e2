//! The figures that the manual quotes, other than matches.

pub mod calibration;
pub mod ladder;
pub mod speed;
pub mod suite;
