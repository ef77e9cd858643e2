//! The move detector as a task.

use std::time::Duration;

use kempelen_game::bridge::BridgeMessage;
use tokio::{
    sync::mpsc,
    task::block_in_place,
    time::{Instant, MissedTickBehavior, interval},
};

use super::{
    MoveDetector, Observation,
    move_detector::{Input, Output},
};
use crate::{ControllerCommand, Event, camera::Frames};

/// Often enough to catch a hand, and it leaves a small computer time for the video.
const LOOK_INTERVAL: Duration = Duration::from_millis(200);

/// What a move detector hears and whom it tells.
pub struct Wiring<F> {
    pub commands: mpsc::Receiver<ControllerCommand>,
    pub robot_commands: mpsc::Sender<ControllerCommand>,
    pub robot_events: mpsc::UnboundedReceiver<Event>,
    pub keys: mpsc::Receiver<(char, Instant)>,
    pub frames: Frames,
    pub forward: F,
}

impl MoveDetector {
    /// Works until the robot's controller ends. It needs a runtime with several threads.
    pub async fn run(mut self, mut wiring: Wiring<impl FnMut(BridgeMessage)>) {
        let (began, mut looks) = (Instant::now(), interval(LOOK_INTERVAL));
        looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // A key carries its own time, since the gaps between keys tell the kinds of sensor board apart.
            let (input, pressed_at) = tokio::select! {
                biased;
                event = wiring.robot_events.recv() => match event {
                    Some(event) => (Some(Input::Event(event)), None),
                    None => return,
                },
                Some(command) = wiring.commands.recv() => (Some(Input::Command(command)), None),
                Some((key, at)) = wiring.keys.recv() => (Some(Input::Observed(Observation::Key(key))), Some(at)),
                _ = looks.tick() => {
                    let picture = || Input::Observed(Observation::Picture(wiring.frames.borrow().clone()));
                    (self.equipment.sight.then(picture), None)
                }
            };
            let now = pressed_at.unwrap_or_else(Instant::now) - began;
            for output in block_in_place(|| self.handle(input, now)) {
                match output {
                    Output::Message(message) => (wiring.forward)(message),
                    // If the controller has ended, so have its events.
                    Output::Command(command) => _ = wiring.robot_commands.send(command).await,
                }
            }
        }
    }
}
