//! Homing, single motions, and what follows when they fail.

use std::{pin::pin, time::Duration};

use kempelen_game::bridge::{BoardState, BridgeMessage, Leg, Point};
use tokio::time::Instant;

use super::{Controller, Event, pause, task::Task};
use crate::{
    planner::{self, Placement},
    robot::{Damage, Motion, MotionFault, RobotError},
    table,
};

/// After this many failures with no success between them, homing yet again will not help.
const MOST_SETBACKS: u32 = 5;

/// Where the pieces stand once the operator has finished the task's errand by hand.
fn with_errand_done(belief: &Placement, task: &Task) -> Placement {
    let mut placement = belief.clone();
    if let Some(errand) = task.errand {
        placement.shift(task.piece_at(), errand.to);
    }
    placement
}

impl Controller {
    pub(super) async fn home(&mut self) {
        // Finding out that a robot is silent takes many seconds, in which it must not pass for ready.
        if !matches!(self.reported, BoardState::RobotOffline { .. }) {
            self.report(BoardState::Homing);
        }
        self.home_ordered = false;
        let mut result = self.robot.connect().await;
        if result.is_ok() {
            self.report(BoardState::Homing);
            result = self.robot.home().await;
        }
        match result {
            Ok(()) => self.report_view(),
            Err(error) => self.setback(error),
        }
    }

    /// Finds out whether the robot has been unplugged or has restarted while it was at rest.
    pub(super) async fn check_robot(&mut self) {
        if self.pause.is_none() && self.robot.head().is_some() {
            match self.robot.check().await {
                Ok(()) => (self.setbacks, self.answered_at) = (0, Instant::now()),
                Err(error) => self.setback(error),
            }
        }
    }

    /// Returns whether there is a press to wait for.
    pub(super) async fn arm_button(&mut self) -> bool {
        let is_wanted = self.listens_for_button && self.request.as_ref().is_some_and(|request| request.hand_to_move);
        if !is_wanted || self.pause.is_some() {
            return false;
        }
        let is_armed = self.robot.arm_button().await.map_err(|error| self.setback(error)).unwrap_or(false);
        if is_armed {
            self.answered_at = Instant::now();
        }
        is_armed
    }

    /// Makes the task's motion, or one that steers the head towards it. Returns whether the task is done.
    pub(super) async fn work_on(&mut self, task: Task, head: Point) -> bool {
        self.report(BoardState::Moving);
        let start = task.motion.ends().0;
        if self.robot.abilities().travels_at_any_angle || table::is_plain(head, start) {
            return self.perform(task, head).await;
        }
        match planner::steering_drag(&self.belief, head, start) {
            Some((from, to)) => {
                self.perform(Task { motion: Motion::Straight { from, to }, errand: None }, head).await;
            }
            None => self.give_up("the head has no free way between the pieces"),
        }
        false
    }

    async fn perform(&mut self, task: Task, head: Point) -> bool {
        // A robot that restarted unnoticed would make the motion in the wrong place.
        if let Err(error) = self.robot.check().await {
            self.setback(error);
            return false;
        }
        if let (Some(journal), Some(_)) = (&mut self.journal, task.errand) {
            let doubt = pause::doubt(&self.table, &task, Damage::CutShort, "the bridge stopped during a motion");
            if let Err(error) = journal.record(&with_errand_done(&self.belief, &task), Some(doubt)) {
                self.pause(pause::stuck(format_args!("the bridge cannot write its journal: {error}")));
                return false;
            }
        }
        if let Err(fault) = self.move_and_report(task, head).await {
            self.fault(task, fault);
            return false;
        }
        self.setbacks = 0;
        if task.errand.is_some() {
            self.belief.shift(task.piece_at(), task.motion.ends().1);
            self.record();
        }
        true
    }

    async fn move_and_report(&mut self, task: Task, head: Point) -> Result<(), MotionFault> {
        let (start, end) = task.motion.ends();
        let travel_time = self.robot.travel_time(head, start).div_f64(self.robot.speed());
        let magnet_time = self.robot.magnet_time(task.motion).div_f64(self.robot.speed());
        let mut report = |from, to, magnet, piece, time: Duration| {
            let leg = Leg { from, to, magnet, piece, millis: time.as_millis().try_into().unwrap_or(u32::MAX) };
            (self.listener)(Event::Message(BridgeMessage::Leg(leg)));
        };
        let mut motion = pin!(self.robot.perform(task.motion));
        let mut result = None;
        if head != start {
            report(head, start, false, None, travel_time);
            // Robots do not say when the travel ends and the drag begins.
            if !travel_time.is_zero() {
                result = tokio::time::timeout(travel_time, &mut motion).await.ok();
            }
        }
        report(start, end, true, task.carried(), magnet_time);
        match result {
            Some(result) => result,
            None => motion.await,
        }
    }

    fn fault(&mut self, task: Task, MotionFault { cause, damage }: MotionFault) {
        let harmless = damage == Damage::None || (damage == Damage::CutShort && task.errand.is_none());
        if harmless {
            self.record();
            self.report_view();
            self.setback(cause);
        } else {
            self.belief = with_errand_done(&self.belief, &task);
            self.pause(pause::doubt(&self.table, &task, damage, cause));
        }
    }

    /// A failure that left every piece in place. The next step homes, unless this pauses.
    pub(super) fn setback(&mut self, error: RobotError) {
        if self.reported == BoardState::Ready {
            (self.listener)(Event::Message(BridgeMessage::Outage { lasted: self.answered_at.elapsed().into() }));
        }
        if let (RobotError::Offline(reason), None) = (&error, &self.pause) {
            return self.report(BoardState::RobotOffline { reason: reason.clone() });
        }
        tracing::warn!("{error}");
        self.setbacks += 1;
        // A pause that is already there may say which piece is in doubt, and must not be lost.
        if self.pause.is_none() && (matches!(error, RobotError::Broken(_)) || self.setbacks >= MOST_SETBACKS) {
            self.pause(pause::stuck(error));
        }
    }
}
