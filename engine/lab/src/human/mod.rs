//! Training and measuring the actor-critic engine.

pub mod curves;
mod games;
pub mod imitate;
pub mod ladder;
pub mod likeness;
pub mod reinforce;
