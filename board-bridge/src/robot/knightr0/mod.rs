//! The driver for the Knightr0's Gambit board.
//!
//! The board cannot repeat a lost reply, but it answers an invalid frame with the count of the last valid one. That
//! tells a lost command from a lost reply, and shows a restart. A motion is never resent blindly.

mod frame;
mod interpretation;
pub mod reply;

use std::time::Duration;

use kempelen_game::bridge::Point;

use self::{
    frame::{BAD_ARGUMENT, COUNT_AFTER_BOOT, Command, MOVEMENT_FAILED, UNKNOWN_OPCODE},
    interpretation::Interpretation,
    reply::{Decoder, Reply},
};
use super::{Abilities, Aftermath, Damage, Motion, MotionFault, Port, RobotError, serial_line::SerialLine};
use crate::{Knightr0Settings, table};

/// A free board answers within 20 ms. The rest is for USB adapters and a busy computer.
const REPLY_LIMIT: Duration = Duration::from_secs(1);

/// Homing takes up to 9 s. A dead end stop makes it last for ever.
const HOMING_LIMIT: Duration = Duration::from_secs(25);

/// Tries of a second each: enough to outlast a homing that an earlier connection left running.
const TRIES_WHILE_BUSY: u32 = 12;

/// Tries of a second each: enough to outlast a restart.
const TRIES_WHILE_FREE: u32 = 4;

const TIME_PER_UNIT: Duration = Duration::from_millis(160);
const CIRCLES_TIME: Duration = Duration::from_millis(3700);

pub(super) struct Knightr0 {
    pub link: SerialLine,
    settings: Knightr0Settings,
    decoder: Decoder,
    /// The count of the latest valid frame. These are lower-case letters, which no coordinate or opcode can be
    /// mistaken for.
    count: u8,
    /// Invalid frames count in digits. They need a count only because the board ignores a repeated one.
    probe_count: u8,
}

pub(super) fn duration(motion: Motion) -> Duration {
    match motion {
        Motion::Straight { from, to } => TIME_PER_UNIT * table::distance(from, to),
        Motion::AlongEdges { from, to } => TIME_PER_UNIT * u32::from(from.x.abs_diff(to.x) + from.y.abs_diff(to.y)),
        Motion::Circles { .. } => CIRCLES_TIME,
    }
}

fn silent() -> RobotError {
    RobotError::Offline("the robot does not answer; check its power and the serial cable".into())
}

impl Knightr0 {
    pub fn new(settings: Knightr0Settings, port: Port) -> Self {
        let link = SerialLine::new(port, Command::MAGNET_OFF.frame(b'!').to_vec());
        Self { link, settings, decoder: Decoder::default(), count: b'z', probe_count: b'9' }
    }

    pub fn abilities(&self) -> Abilities {
        let repaired = self.settings.repaired_firmware;
        Abilities { travels_at_any_angle: repaired, follows_edges: repaired, draws_circles: repaired }
    }

    pub async fn connect(&mut self) -> Result<(), RobotError> {
        self.link.open()?;
        self.discard_input().await?;
        self.instruct(Command::MAGNET_OFF, &mut Vec::new()).await
    }

    pub async fn home(&mut self) -> Result<Point, RobotError> {
        if self.exchange(Command::HOME, HOMING_LIMIT, &mut Vec::new()).await? {
            Ok(table::HOME)
        } else {
            Err(RobotError::Glitch("homing did not finish; an end stop may be dead".into()))
        }
    }

    pub async fn check(&mut self) -> Result<(), RobotError> {
        self.discard_input().await?;
        let mut complaint = silent();
        for _ in 0..TRIES_WHILE_FREE {
            match self.ask_last_count(Command::PROBE, UNKNOWN_OPCODE, &mut Vec::new()).await? {
                Some(count) if count == self.count => return Ok(()),
                Some(COUNT_AFTER_BOOT) => return Err(RobotError::Glitch("the robot restarted".into())),
                Some(_) => complaint = RobotError::Glitch("the robot ran a command that was not sent".into()),
                None => {}
            }
        }
        Err(complaint)
    }

    pub async fn perform(&mut self, motion: Motion, limit: Duration) -> Result<Aftermath, MotionFault> {
        let (command, previous) = (Command::motion(motion), self.count);
        let cut_short = |cause| MotionFault { cause, damage: Damage::CutShort };
        let mut replies = Vec::new();
        if self.exchange(command, limit, &mut replies).await.map_err(cut_short)? {
            return Ok(Aftermath::Sure);
        }
        let count = self.count;
        self.inquire(&mut replies).await.map_err(cut_short)?;
        let (damage, cause) = match interpretation::judge(command.opcode(), count, previous, &replies) {
            Interpretation::Arrived => return Ok(Aftermath::NeedsHoming),
            Interpretation::NotReceived => (Damage::None, "a command did not reach the robot"),
            Interpretation::Restarted => (Damage::CutShort, "the robot restarted"),
            Interpretation::Failed => (Damage::Unknown, "the robot reported that a movement failed"),
            Interpretation::Garbled => (Damage::Unknown, "the robot's replies were lost or garbled"),
        };
        Err(MotionFault { cause: RobotError::Glitch(cause.into()), damage })
    }

    /// It stays armed until it is pressed. A press at another time only repeats a reply, which does no harm.
    pub async fn arm_button(&mut self) -> Result<(), RobotError> {
        // Any valid command would hide that the board has restarted.
        self.check().await?;
        self.instruct(Command::ARM_BUTTON, &mut Vec::new()).await
    }

    pub async fn hear_button(&mut self, within: Duration) -> Result<bool, RobotError> {
        let repeat = Reply::Finished { opcode: Command::ARM_BUTTON.opcode(), count: self.count };
        Ok(self.wait_for(within, &mut Vec::new(), |reply| reply == repeat || reply == Reply::Button).await?.is_some())
    }

    /// Sends a valid frame once, and tells whether both of its replies came.
    async fn exchange(
        &mut self,
        command: Command,
        limit: Duration,
        heard: &mut Vec<Reply>,
    ) -> Result<bool, RobotError> {
        self.count = if self.count == b'z' { b'a' } else { self.count + 1 };
        let (opcode, count) = (command.opcode(), self.count);
        self.link.send(&command.frame(count)).await?;
        if self.wait_for(REPLY_LIMIT, heard, |reply| reply == Reply::Accepted { opcode, count }).await?.is_none() {
            return Ok(false);
        }
        let finished = Reply::Finished { opcode, count };
        let ends = |reply| reply == finished || matches!(reply, Reply::Error { code: MOVEMENT_FAILED, .. });
        Ok(self.wait_for(limit, heard, ends).await? == Some(finished))
    }

    /// Repeats a harmless instruction until it is answered. After that, no earlier reply is still on its way.
    async fn instruct(&mut self, command: Command, heard: &mut Vec<Reply>) -> Result<(), RobotError> {
        for _ in 0..TRIES_WHILE_BUSY {
            if self.exchange(command, REPLY_LIMIT, heard).await? {
                return Ok(());
            }
        }
        Err(silent())
    }

    /// Asks which command the board took last, then collects every reply that is still to come.
    async fn inquire(&mut self, heard: &mut Vec<Reply>) -> Result<(), RobotError> {
        for _ in 0..TRIES_WHILE_BUSY {
            if self.ask_last_count(Command::INQUIRY, BAD_ARGUMENT, heard).await?.is_some() {
                return self.instruct(Command::MAGNET_OFF, heard).await;
            }
        }
        Err(silent())
    }

    async fn ask_last_count(
        &mut self,
        invalid: Command,
        code: u8,
        heard: &mut Vec<Reply>,
    ) -> Result<Option<u8>, RobotError> {
        self.probe_count = if self.probe_count == b'9' { b'0' } else { self.probe_count + 1 };
        self.link.send(&invalid.frame(self.probe_count)).await?;
        let is_answer = |reply| matches!(reply, Reply::Error { code: answered, .. } if answered == code);
        match self.wait_for(REPLY_LIMIT, heard, is_answer).await? {
            Some(Reply::Error { count, .. }) => Ok(Some(count)),
            _ => Ok(None),
        }
    }

    /// The first reply within `limit` that is `wanted`. Every reply up to it is added to `heard`.
    async fn wait_for(
        &mut self,
        limit: Duration,
        heard: &mut Vec<Reply>,
        wanted: impl Fn(Reply) -> bool,
    ) -> Result<Option<Reply>, RobotError> {
        let deadline = self.link.deadline(limit);
        while let Some(byte) = self.link.byte(deadline).await? {
            if let Some(reply) = self.decoder.push(byte) {
                heard.push(reply);
                if wanted(reply) {
                    return Ok(Some(reply));
                }
            }
        }
        Ok(None)
    }

    async fn discard_input(&mut self) -> Result<(), RobotError> {
        self.wait_for(Duration::ZERO, &mut Vec::new(), |_| false).await.map(drop)
    }
}
