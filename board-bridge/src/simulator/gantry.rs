//! The machine under the table: it works through a firmware's steps in time.

use std::{collections::VecDeque, time::Duration};

use super::world::{self, Millimetres, World};

pub enum Step {
    Move {
        to: Millimetres,
        takes: Duration,
    },
    Magnet(bool),
    Wait(Duration),
    /// Sends bytes to the host.
    Say(Vec<u8>),
}

pub struct Gantry {
    pub world: World,
    pub now: Duration,
    /// What the firmware has sent and the cable has yet to take.
    pub said: Vec<Vec<u8>>,
    steps: VecDeque<Step>,
    step_started: Duration,
}

impl Gantry {
    pub fn new(world: World) -> Self {
        Self { world, now: Duration::ZERO, said: Vec::new(), steps: VecDeque::new(), step_started: Duration::ZERO }
    }

    pub fn queue(&mut self, step: Step) {
        if self.steps.is_empty() {
            self.step_started = self.now;
        }
        self.steps.push_back(step);
    }

    pub fn is_idle(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.steps.front(), Some(Step::Move { .. }))
    }

    pub fn step_ends(&self) -> Option<Duration> {
        self.steps.front().map(|step| match step {
            Step::Move { takes, .. } | Step::Wait(takes) => self.step_started + *takes,
            Step::Magnet(_) | Step::Say(_) => self.step_started,
        })
    }

    pub fn finish_step(&mut self) {
        match self.steps.pop_front() {
            Some(Step::Move { to, .. }) => self.world.sweep(to),
            Some(Step::Magnet(on)) => self.world.switch_magnet(on),
            Some(Step::Say(bytes)) => self.said.push(bytes),
            Some(Step::Wait(_)) | None => {}
        }
        self.step_started = self.now;
    }

    /// Where the head is at this instant, which may be in the middle of a step.
    pub fn head(&self) -> Millimetres {
        match self.steps.front() {
            Some(Step::Move { to, takes }) if !takes.is_zero() => {
                world::between(self.world.head, *to, (self.now - self.step_started).div_duration_f32(*takes))
            }
            _ => self.world.head,
        }
    }

    /// Stops dead and drops whatever the magnet holds.
    pub fn halt(&mut self) {
        self.world.sweep(self.head());
        self.world.switch_magnet(false);
        self.steps.clear();
    }
}
