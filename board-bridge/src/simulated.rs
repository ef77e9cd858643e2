//! A whole bridge and a simulated robot in one future, for a site that has no real board.

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{
    Controller, Event, ORDER_BACKLOG, Order, Outbox, Port, Robot, Settings, Uplink, UplinkError, simulator::Simulator,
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
    let uplink = Uplink::new(server_url, token, settings.table.layout(), true)?;
    let simulator = Simulator::new(&settings);
    let robot = Robot::new(&settings, Port::Simulated { simulator: simulator.clone(), speed });
    let outbox = Outbox::default();
    let controller = Controller::new(settings.table, robot, None, {
        let outbox = outbox.clone();
        move |event| match event {
            Event::Message(message) => _ = outbox.send(message),
            Event::Handled(pieces) => simulator.set_up(&pieces),
        }
    });
    let (orders, mut received) = mpsc::channel(ORDER_BACKLOG);
    let (passed_on, inbox) = mpsc::channel(ORDER_BACKLOG);
    let pass_on = async {
        let mut is_first = true;
        while let Some(mut order) = received.recv().await {
            // After a server's restart this board is new, and no hand has been at it whatever the game says.
            if let Order::Show(request) = &mut order
                && std::mem::take(&mut is_first)
            {
                request.last_move = None;
            }
            if passed_on.send(order).await.is_err() {
                return;
            }
        }
    };
    tokio::select! {
            error = uplink.run(&outbox, orders, |notice| tracing::debug!("simulated board: {notice:?}")) => Err(error.into()),
            () = controller.run(inbox, stop.clone()) => Ok(()),
            () = pass_on => Ok(()),
    () = stop.cancelled() => Ok(()),
        }
}
