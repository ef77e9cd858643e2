//! A whole bridge and a simulated robot in one future, for a site that has no real board.

use kempelen_game::bridge::{BridgeMessage, CameraState};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    COMMAND_BACKLOG, Controller, ControllerCommand, Event, Outbox, Port, Robot, Settings, Uplink, UplinkError,
    camera::{Frames, SimulatedCamera, broadcast},
    simulator::Simulator,
};

/// Slower than this, a move would take hours.
const SLOWEST: f64 = 0.01;

#[derive(Debug, thiserror::Error)]
pub enum SimulatedBoardError {
    #[error("the simulated board's speed is {0}, but must be at least {SLOWEST}")]
    Speed(f64),
    #[error(transparent)]
    Uplink(#[from] UplinkError),
}

/// Connects a simulated board to the server at `server_url` until `stop` is cancelled or the server refuses it.
///
/// `speed` is 1.0 for real time. The board begins in the start position. Nobody can reach its pieces, so a move made
/// by hand, or whatever an operator confirms, is carried out for them.
pub async fn run_simulated(
    server_url: &str,
    token: &str,
    speed: f64,
    stop: CancellationToken,
) -> Result<(), SimulatedBoardError> {
    if !(SLOWEST..).contains(&speed) {
        return Err(SimulatedBoardError::Speed(speed));
    }
    let settings = Settings::default();
    let layout = settings.table.layout();
    let uplink = Uplink::new(server_url, token, &settings, true)?;
    let simulator = Simulator::new(&settings);
    let robot = Robot::new(&settings, Port::Simulated { simulator: simulator.clone(), speed });
    let (outbox, camera) = (Outbox::default(), SimulatedCamera::default());
    outbox.send(BridgeMessage::Camera { state: CameraState::Working });
    let controller = Controller::new(settings.table, robot, None, {
        let (outbox, camera) = (outbox.clone(), camera.clone());
        move |event| match event {
            Event::Message(message) => {
                camera.observe(&message);
                outbox.send(message);
            }
            Event::Handled(pieces) => simulator.set_up(&pieces),
            Event::Button => {}
        }
    });
    let (commands, mut received) = mpsc::channel(COMMAND_BACKLOG);
    let (passed_on, inbox) = mpsc::channel(COMMAND_BACKLOG);
    let pass_on = async {
        let mut is_first = true;
        while let Some(mut command) = received.recv().await {
            // After a server's restart this board is new, and no hand has been at it whatever the game says.
            if let ControllerCommand::Show(request) = &mut command
                && std::mem::take(&mut is_first)
            {
                request.last_move = None;
            }
            if passed_on.send(command).await.is_err() {
                return;
            }
        }
    };
    let frames = Frames::default();
    let notify = |notice| tracing::debug!("simulated board: {notice:?}");
    tokio::select! {
        error = uplink.run(&outbox, commands, notify) => Err(error.into()),
        () = controller.run(inbox, stop.clone()) => Ok(()),
        () = pass_on => Ok(()),
        () = camera.run(layout, &frames, uplink.demand()) => Ok(()),
        () = broadcast(&frames, &settings.camera, &uplink) => Ok(()),
        () = stop.cancelled() => Ok(()),
    }
}
