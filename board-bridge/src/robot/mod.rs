//! The drivers, which turn motions into a robot's bytes and find out what became of them.

pub mod grbl;
pub mod knightr0;
mod serial_line;

use std::time::Duration;

use kempelen_game::bridge::Point;
use shakmaty::Square;

pub use self::serial_line::Port;
use self::{grbl::Grbl, knightr0::Knightr0};
use crate::{RobotKind, Settings, Table, table::FAR};

/// Travel to a point with the magnet off, do something with it on, and let go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Straight {
        from: Point,
        to: Point,
    },
    /// From one cell to another, by the firmware's own route along the lines between squares.
    AlongEdges {
        from: Point,
        to: Point,
    },
    /// Shrinking circles that end on a cell's centre.
    Circles {
        around: Point,
    },
}

impl Motion {
    pub fn ends(self) -> (Point, Point) {
        match self {
            Self::Straight { from, to } | Self::AlongEdges { from, to } => (from, to),
            Self::Circles { around } => (around, around),
        }
    }
}

/// What a robot can do beyond plain, straight legs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Abilities {
    pub travels_at_any_angle: bool,
    pub follows_edges: bool,
    pub draws_circles: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RobotError {
    /// Worth trying again for ever: a cable or the power may come back.
    #[error("{0}")]
    Offline(String),
    /// Homing and trying again may well work.
    #[error("{0}")]
    Glitch(String),
    /// Trying again could do harm, so a person has to look.
    #[error("{0}")]
    Broken(String),
}

/// What a failed motion may have done to the pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Damage {
    /// The magnet never came on.
    None,
    /// The motion may have stopped anywhere on its way.
    CutShort,
    /// The robot may have made another motion altogether.
    Unknown,
}

#[derive(Debug)]
pub(crate) struct MotionFault {
    pub cause: RobotError,
    pub damage: Damage,
}

enum Driver {
    Knightr0(Knightr0),
    Grbl(Grbl),
}

/// A robot of any kind. Every wait has a time-out, and dropping it switches the magnet off.
pub struct Robot {
    driver: Driver,
    /// `None` until the robot is homed, and again after any doubt.
    head: Option<Point>,
}

impl Robot {
    pub fn new(settings: &Settings, port: Port) -> Self {
        let driver = match settings.robot {
            RobotKind::Knightr0 => Driver::Knightr0(Knightr0::new(settings.knightr0, port)),
            RobotKind::Grbl => Driver::Grbl(Grbl::new(settings.grbl.clone(), &settings.table, port)),
        };
        Self { driver, head: None }
    }

    /// Opens the port if need be and makes sure that the robot answers. Nothing moves.
    pub async fn connect(&mut self) -> Result<(), RobotError> {
        self.head = None;
        let result = match &mut self.driver {
            Driver::Knightr0(driver) => driver.connect().await,
            Driver::Grbl(driver) => driver.connect().await,
        };
        result.inspect_err(|error| self.note_failure(error))
    }

    /// What is wrong with the settings that a connected robot keeps itself.
    pub async fn audit(&mut self) -> Result<Vec<grbl::Finding>, RobotError> {
        match &mut self.driver {
            Driver::Knightr0(_) => Ok(Vec::new()),
            Driver::Grbl(driver) => driver.audit().await,
        }
    }

    pub async fn home(&mut self) -> Result<(), RobotError> {
        let result = match &mut self.driver {
            Driver::Knightr0(driver) => driver.home().await,
            Driver::Grbl(driver) => driver.home().await,
        };
        self.head = Some(result.inspect_err(|error| self.note_failure(error))?);
        Ok(())
    }

    /// Makes the end-turn button good for one press. Returns whether this robot has one.
    pub async fn arm_button(&mut self) -> Result<bool, RobotError> {
        let Driver::Knightr0(driver) = &mut self.driver else { return Ok(false) };
        driver.arm_button().await.inspect_err(|error| self.note_failure(error)).map(|()| true)
    }

    /// Whether the armed button is pressed in time. It is safe to cancel.
    pub async fn hear_button(&mut self, within: Duration) -> Result<bool, RobotError> {
        let Driver::Knightr0(driver) = &mut self.driver else { return Ok(false) };
        driver.hear_button(within).await.inspect_err(|error| self.note_failure(error))
    }

    /// Drags the piece on a corner square to that square's outer corner and back, which shows a builder that the
    /// geometry and the magnet are right. The head must be at home or on a neighbouring corner square.
    pub async fn nudge_corner(&mut self, table: &Table, corner: Square) -> Result<(), RobotError> {
        let centre = table.centre(corner);
        let outwards = |coordinate| if coordinate < FAR / 2 { coordinate - 1 } else { coordinate + 1 };
        let outside = Point { x: outwards(centre.x), y: outwards(centre.y) };
        for (from, to) in [(centre, outside), (outside, centre)] {
            self.check().await?;
            self.perform(Motion::Straight { from, to }).await.map_err(|fault| fault.cause)?;
            self.head.ok_or(RobotError::Glitch("a reply was lost or damaged; the serial line is unreliable".into()))?;
        }
        Ok(())
    }

    pub(crate) fn head(&self) -> Option<Point> {
        self.head
    }

    /// Makes sure that the robot still answers and has not restarted.
    pub(crate) async fn check(&mut self) -> Result<(), RobotError> {
        let result = match &mut self.driver {
            Driver::Knightr0(driver) => driver.check().await,
            Driver::Grbl(driver) => driver.check().await,
        };
        result.inspect_err(|error| self.note_failure(error))
    }

    /// Returns when the motion has ended. It is never made twice.
    pub(crate) async fn perform(&mut self, motion: Motion) -> Result<(), MotionFault> {
        let head = self.head.take().unwrap_or_default();
        let limit = motion_limit(self.travel_time(head, motion.ends().0) + self.magnet_time(motion));
        let result = match &mut self.driver {
            Driver::Knightr0(driver) => driver.perform(motion, limit).await,
            Driver::Grbl(driver) => driver.perform(motion, limit).await.map(|()| Aftermath::Sure),
        };
        let aftermath = result.inspect_err(|fault| self.note_failure(&fault.cause))?;
        self.head = (aftermath == Aftermath::Sure).then_some(motion.ends().1);
        Ok(())
    }

    pub(crate) fn abilities(&self) -> Abilities {
        match &self.driver {
            Driver::Knightr0(driver) => driver.abilities(),
            Driver::Grbl(_) => Abilities { travels_at_any_angle: true, follows_edges: false, draws_circles: true },
        }
    }

    pub(crate) fn travel_time(&self, from: Point, to: Point) -> Duration {
        match &self.driver {
            Driver::Knightr0(_) => knightr0::duration(Motion::Straight { from, to }),
            Driver::Grbl(driver) => driver.duration(Motion::Straight { from, to }),
        }
    }

    /// How long the magnet is expected to be on.
    pub(crate) fn magnet_time(&self, motion: Motion) -> Duration {
        match &self.driver {
            Driver::Knightr0(_) => knightr0::duration(motion),
            Driver::Grbl(driver) => driver.duration(motion),
        }
    }

    /// Robot seconds per real second.
    pub(crate) fn speed(&self) -> f64 {
        match &self.driver {
            Driver::Knightr0(driver) => driver.link.speed(),
            Driver::Grbl(driver) => driver.link.speed(),
        }
    }

    fn note_failure(&mut self, error: &RobotError) {
        self.head = None;
        if let RobotError::Offline(_) = error {
            // A USB adapter that comes back is a new device, which only opening the path again will find.
            match &mut self.driver {
                Driver::Knightr0(driver) => driver.link.close(),
                Driver::Grbl(driver) => driver.link.close(),
            }
        }
    }
}

/// How a successful motion leaves the head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Aftermath {
    Sure,
    /// The piece arrived, but the exchange was irregular, so the robot is homed before it is trusted again.
    NeedsHoming,
}

/// Estimates leave out acceleration and a builder's slower motors, so a motion gets twice its time and a little more.
fn motion_limit(expected: Duration) -> Duration {
    2 * expected + Duration::from_secs(3)
}
