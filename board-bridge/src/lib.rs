//! The program beside a physical board.
//!
//! An [`Uplink`] brings the position that the board should show. The [`Controller`] asks the planner for drags and has
//! a [`Robot`] make them over a [`Port`], noting each in the [`Journal`]. The [`simulator`] can stand in for the robot.
//! The [`camera`] films the table for the site, and the [`senses`] read the moves that people make.

mod backoff;
pub mod camera;
mod controller;
pub mod hand_board;
mod journal;
mod planner;
pub mod robot;
#[cfg(feature = "program")]
pub mod senses;
mod settings;
mod simulated;
pub mod simulator;
mod table;
mod uplink;

pub use self::{
    controller::{COMMAND_BACKLOG, Controller, ControllerCommand, Event},
    journal::{Journal, JournalError},
    robot::{Port, Robot, RobotError},
    settings::{
        CameraSettings, GrblSettings, KeySource, Knightr0Settings, RobotKind, SenseSettings, Settings, SettingsError,
    },
    simulated::{SimulatedBoardError, run_simulated},
    table::{Spares, Table},
    uplink::{Http, Notice, Outbox, Uplink, UplinkError},
};
