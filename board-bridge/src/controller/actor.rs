//! The controller as a task: it takes commands between motions and watches the robot while it rests.

use std::time::Duration;

use kempelen_game::{
    bridge::{OperatorCommand, ShowRequest},
    senses::Grid,
};
use shakmaty::Bitboard;
use tokio::{sync::mpsc, time::sleep};
use tokio_util::sync::CancellationToken;

use super::{Controller, Event, Progress, pause};
use crate::backoff;

/// A robot has no heartbeat of its own, so this is how soon a pulled cable shows while nothing moves.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// Long enough for a leg across the table, so that stopping the bridge leaves no piece in doubt.
const STOP_GRACE: Duration = Duration::from_secs(10);

/// Orders wait only for the motion in progress, and few arrive in that time.
pub const COMMAND_BACKLOG: usize = 64;

#[derive(Clone, Debug)]
pub enum ControllerCommand {
    Show(Box<ShowRequest>),
    Operate(OperatorCommand),
    /// The board's corners in the picture. This one is for the senses.
    Mark(Option<Grid>),
    /// The camera has found these squares wrong after the robot's work.
    Misplaced(Bitboard),
}

impl Controller {
    /// Works until `stop` is cancelled or nobody can send commands any more.
    pub async fn run(mut self, mut commands: mpsc::Receiver<ControllerCommand>, stop: CancellationToken) {
        let mut waits = backoff::waits();
        while !stop.is_cancelled() {
            while let Ok(command) = commands.try_recv() {
                self.obey(command);
            }
            let grace = if self.needs_homing() { Duration::ZERO } else { STOP_GRACE };
            let progress = tokio::select! {
                progress = self.step() => progress,
                () = async { stop.cancelled().await; sleep(grace).await } => return,
            };
            let wait = match progress {
                Progress::Working => {
                    // A simulated robot may never make this task wait.
                    tokio::task::yield_now().await;
                    continue;
                }
                Progress::Offline => waits.next().unwrap_or_default(),
                Progress::AtRest => {
                    waits = backoff::waits();
                    CHECK_INTERVAL
                }
            };
            let is_armed = progress == Progress::AtRest && self.arm_button().await;
            tokio::select! {
                command = commands.recv() => match command {
                    Some(command) => self.obey(command),
                    None => return,
                },
                () = sleep(wait), if !is_armed => self.check_robot().await,
                pressed = self.robot.hear_button(wait), if is_armed => match pressed {
                    Ok(true) => (self.listener)(Event::Button),
                    Ok(false) => {}
                    Err(error) => self.setback(error),
                },
                () = stop.cancelled() => {}
            }
        }
    }

    fn obey(&mut self, command: ControllerCommand) {
        match command {
            ControllerCommand::Show(request) => self.show(*request),
            ControllerCommand::Operate(command) => self.operate(command),
            ControllerCommand::Misplaced(squares) if self.pause.is_none() => self.pause(pause::misplaced(squares)),
            ControllerCommand::Misplaced(_) | ControllerCommand::Mark(_) => {}
        }
    }
}
