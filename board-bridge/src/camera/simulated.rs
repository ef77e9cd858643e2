//! A camera above the simulated board. It draws only while the site wants a picture.

use std::{sync::Arc, time::Duration};

use kempelen_game::bridge::{BridgeMessage, Demand, Layout, Leg, TopView};
use tokio::{
    sync::watch,
    task::spawn_blocking,
    time::{Instant, sleep_until, timeout_at},
};

use super::{Frames, painter::Painter};

/// Twenty-five frames a second, as a real camera gives.
const FRAME_TIME: Duration = Duration::from_millis(40);
/// While nothing moves, frames only show that the stream lives and bring a new viewer's key frame.
const RESTING_FRAME_TIME: Duration = Duration::from_millis(120);

#[derive(Clone, Default)]
struct Scene {
    /// As it will be when the leg has ended.
    view: TopView,
    leg: Option<(Leg, Instant)>,
}

/// Clones share the scene.
#[derive(Clone, Default)]
pub struct SimulatedCamera(watch::Sender<Scene>);

impl SimulatedCamera {
    /// Follows what the controller reports.
    pub fn observe(&self, message: &BridgeMessage) {
        match message {
            BridgeMessage::View(view) => drop(self.0.send_replace(Scene { view: view.clone(), leg: None })),
            BridgeMessage::Leg(leg) => self.0.send_modify(|scene| {
                scene.view.apply(leg);
                scene.leg = Some((*leg, Instant::now()));
            }),
            _ => {}
        }
    }

    pub async fn run(&self, layout: Layout, frames: &Frames, mut demand: watch::Receiver<Demand>) {
        let is_wanted = |demand: &Demand| demand.video || demand.stills;
        while demand.wait_for(is_wanted).await.is_ok() {
            tokio::select! {
                _ = self.film(layout.clone(), frames) => {}
                _ = demand.wait_for(|demand| !is_wanted(demand)) => {}
            }
            frames.send_replace(None);
        }
    }

    async fn film(&self, layout: Layout, frames: &Frames) -> Result<(), tokio::task::JoinError> {
        let painter = Arc::new(spawn_blocking(|| Painter::new(layout)).await?);
        let mut scenes = self.0.subscribe();
        loop {
            let (Scene { view, leg }, now, painter) =
                (scenes.borrow_and_update().clone(), Instant::now(), painter.clone());
            let progress =
                |(leg, began): (Leg, Instant)| (leg, (now - began).as_secs_f32() * 1000.0 / leg.millis as f32);
            let motion = leg.map(progress).filter(|(_, share)| *share < 1.0);
            frames.send_replace(Some(Arc::new(spawn_blocking(move || painter.paint(&view, motion)).await?)));
            sleep_until(now + FRAME_TIME).await;
            let mut repeat_at = now + RESTING_FRAME_TIME;
            while motion.is_none() && timeout_at(repeat_at, scenes.changed()).await.is_err() {
                frames.send_modify(|_| {});
                repeat_at = Instant::now() + RESTING_FRAME_TIME;
            }
        }
    }
}
