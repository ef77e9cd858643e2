//! Starts what the settings say that a board has: a robot or none, a camera, and senses.

use anyhow::{Context, Result};
use kempelen_bridge::{
    COMMAND_BACKLOG, CameraSettings, Controller, ControllerCommand, Event, Journal, KeySource, Settings,
    camera::{self, Frames},
    hand_board,
    senses::{MoveDetector, Wiring},
};
use kempelen_game::bridge::{BridgeMessage, CameraState};
use tokio::{
    sync::mpsc,
    task::{JoinHandle, JoinSet},
};
use tokio_util::sync::CancellationToken;

use crate::{keyboard, terminal};

/// More than a reed board types for any one move.
const KEY_BACKLOG: usize = 64;

pub struct Peripherals {
    pub commands: mpsc::Sender<ControllerCommand>,
    pub lines: mpsc::Receiver<String>,
    pub frames: Frames,
    /// Ends once `stop` is cancelled and the robot has let go.
    pub mover: JoinHandle<()>,
    _helpers: JoinSet<()>,
    #[cfg(unix)]
    _terminal: Option<keyboard::Unbuffered>,
}

impl Peripherals {
    /// `forward` hears all that they report.
    pub fn start(
        settings: &Settings,
        stop: CancellationToken,
        forward: impl Fn(BridgeMessage) + Clone + Send + 'static,
    ) -> Result<Self> {
        let (frames, mut helpers) = (Frames::default(), JoinSet::new());
        let (commands, inbox) = mpsc::channel(COMMAND_BACKLOG);
        let (keys, typed_keys) = mpsc::channel(KEY_BACKLOG);
        if settings.camera.source.is_some() {
            helpers.spawn(film(settings.camera.clone(), frames.clone(), forward.clone()));
        }
        let mover = if let Some(move_detector) = MoveDetector::new(settings) {
            let ((robot_commands, robot_inbox), (events, robot_events)) =
                (mpsc::channel(COMMAND_BACKLOG), mpsc::unbounded_channel());
            let frames = frames.clone();
            let wiring = Wiring { commands: inbox, robot_commands, robot_events, keys: typed_keys, frames, forward };
            helpers.spawn(move_detector.run(wiring));
            start_mover(settings, robot_inbox, stop, move |event| _ = events.send(event))?
        } else {
            start_mover(settings, inbox, stop, move |event| {
                if let Event::Message(message) = event {
                    forward(message);
                }
            })?
        };
        if let Some(KeySource::Device(path)) = &settings.senses.keys {
            helpers.spawn(read_device(path.clone(), keys.clone())?);
        }
        let on_terminal = settings.senses.keys == Some(KeySource::Terminal);
        Ok(Self {
            #[cfg(unix)]
            _terminal: on_terminal.then(keyboard::Unbuffered::new).flatten(),
            commands,
            lines: keyboard::typed_lines(on_terminal.then_some(keys)),
            frames,
            mover,
            _helpers: helpers,
        })
    }
}

fn start_mover(
    settings: &Settings,
    commands: mpsc::Receiver<ControllerCommand>,
    stop: CancellationToken,
    listener: impl FnMut(Event) + Send + 'static,
) -> Result<JoinHandle<()>> {
    if !settings.equipment().robot {
        terminal::note("No serial port is set, so this board has no robot and people move all the pieces.");
        return Ok(tokio::spawn(hand_board::run(settings.layout(), commands, stop, listener)));
    }
    let robot = crate::serial_robot(settings)?;
    let open = |path| Journal::open(path).with_context(|| format!("journal {}", path.display()));
    let journal = settings.journal.as_deref().map(open).transpose()?;
    terminal::note(
        match settings.journal.as_ref().filter(|_| journal.as_ref().is_some_and(|journal| !journal.is_empty())) {
            Some(path) => format!("The pieces are taken to stand as {} has them.", path.display()),
            None => {
                "No journal has the pieces, so they are taken to be in the start position, with the spares in place."
                    .into()
            }
        },
    );
    let mut controller = Controller::new(settings.table, robot, journal, listener);
    if settings.senses.camera {
        controller.listen_for_button();
    }
    Ok(tokio::spawn(controller.run(commands, stop)))
}

/// A game goes on without its picture, so this never gives up.
async fn film(settings: CameraSettings, frames: Frames, forward: impl Fn(BridgeMessage)) {
    let Some(source) = &settings.source else { return };
    camera::capture(source, &settings, &frames, move |outcome| {
        match outcome {
            Ok(()) => terminal::note("The camera works."),
            Err(error) => terminal::note(terminal::printable(&format!("No video, and trying again: {error}."))),
        }
        forward(BridgeMessage::Camera { state: outcome.map_or_else(|error| error.state(), |()| CameraState::Working) });
    })
    .await;
}

#[cfg(target_os = "linux")]
fn read_device(path: std::path::PathBuf, keys: keyboard::Keys) -> Result<impl Future<Output = ()>> {
    Ok(async move {
        kempelen_bridge::senses::input_device::read(&path, keys, |outcome| match outcome {
            Ok(()) => terminal::note("The sensor board is connected."),
            Err(error) => terminal::note(format_args!("No sensor board at {}: {error}. Trying again.", path.display())),
        })
        .await;
    })
}

#[cfg(not(target_os = "linux"))]
fn read_device(_: std::path::PathBuf, _: keyboard::Keys) -> Result<std::future::Ready<()>> {
    anyhow::bail!("input devices are read on Linux only; set senses.keys to \"terminal\"")
}
