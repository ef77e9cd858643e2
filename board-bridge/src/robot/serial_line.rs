//! The byte stream to a robot, with its own clock so that a simulated robot can run in simulated time.

use std::{collections::VecDeque, io, path::Path, time::Duration};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{Instant, timeout, timeout_at},
};
use tokio_serial::{SerialPortBuilderExt, SerialStream};

use super::RobotError;
use crate::simulator::Simulator;

/// A line takes milliseconds to send, so a port that accepts nothing for this long is stuck.
const WRITE_LIMIT: Duration = Duration::from_secs(2);

/// The timer cannot measure less, so shorter simulated waits are skipped.
const SHORTEST_SLEEP: Duration = Duration::from_millis(1);

/// Where a robot is attached.
pub enum Port {
    Serial {
        path: String,
        baud: u32,
    },
    /// `speed` is simulated seconds per real second; at infinity nothing ever sleeps. Time-outs count simulated
    /// time, so a busy computer cannot trip them.
    Simulated {
        simulator: Simulator,
        speed: f64,
    },
}

pub(super) struct SerialLine {
    port: Port,
    stream: Option<SerialStream>,
    received: VecDeque<u8>,
    epoch: Instant,
    /// Switches the magnet off. It is sent on closing, and so also on dropping, which covers errors and panics.
    farewell: Vec<u8>,
}

impl SerialLine {
    pub fn new(port: Port, farewell: Vec<u8>) -> Self {
        Self { port, stream: None, received: VecDeque::new(), epoch: Instant::now(), farewell }
    }

    pub fn speed(&self) -> f64 {
        match self.port {
            Port::Serial { .. } => 1.0,
            Port::Simulated { speed, .. } => speed,
        }
    }

    /// Does nothing if the link is open.
    pub fn open(&mut self) -> Result<(), RobotError> {
        if let Port::Serial { path, baud } = &self.port
            && self.stream.is_none()
        {
            // A pseudo-terminal would stay marked as taken after a crash.
            let exclusive = !Path::new(path).canonicalize().is_ok_and(|path| path.starts_with("/dev/pts"));
            let opened = tokio_serial::new(path, *baud).exclusive(exclusive).open_native_async();
            self.stream = Some(opened.map_err(|error| RobotError::Offline(format!("cannot open {path}: {error}")))?);
        }
        Ok(())
    }

    pub fn close(&mut self) {
        // The port is often closed because it has failed, and then nothing more can be done for the magnet.
        let _ = match (&self.port, self.stream.take()) {
            (Port::Simulated { simulator, .. }, _) => simulator.write(&self.farewell),
            (Port::Serial { .. }, Some(mut stream)) => stream.try_write(&self.farewell).map(drop),
            (Port::Serial { .. }, None) => Ok(()),
        };
        self.received.clear();
    }

    /// The time on this link's clock, `wait` from now.
    pub fn deadline(&self, wait: Duration) -> Duration {
        match &self.port {
            Port::Serial { .. } => self.epoch.elapsed() + wait,
            Port::Simulated { simulator, .. } => simulator.now() + wait,
        }
    }

    pub async fn send(&mut self, bytes: &[u8]) -> Result<(), RobotError> {
        tracing::trace!("sending {}", bytes.escape_ascii());
        match (&self.port, &mut self.stream) {
            (Port::Simulated { simulator, .. }, _) => simulator.write(bytes),
            (Port::Serial { .. }, Some(stream)) => {
                timeout(WRITE_LIMIT, stream.write_all(bytes)).await.unwrap_or_else(|elapsed| Err(elapsed.into()))
            }
            (Port::Serial { .. }, None) => Err(io::ErrorKind::NotConnected.into()),
        }
        .map_err(lost)
    }

    /// The next byte, or `None` if there is none by `deadline`.
    pub async fn byte(&mut self, deadline: Duration) -> Result<Option<u8>, RobotError> {
        if self.received.is_empty() {
            let bytes = match (&self.port, &mut self.stream) {
                (Port::Simulated { simulator, speed }, _) => read_simulated(simulator, *speed, deadline).await,
                (Port::Serial { .. }, Some(stream)) => read_serial(stream, self.epoch + deadline).await,
                (Port::Serial { .. }, None) => Err(io::ErrorKind::NotConnected.into()),
            };
            self.received = bytes.map_err(lost)?.into();
            tracing::trace!("received {}", self.received.make_contiguous().escape_ascii());
        }
        Ok(self.received.pop_front())
    }
}

impl Drop for SerialLine {
    fn drop(&mut self) {
        self.close();
    }
}

fn lost(error: io::Error) -> RobotError {
    RobotError::Offline(format!("the serial port failed: {error}"))
}

async fn read_serial(stream: &mut SerialStream, deadline: Instant) -> io::Result<Vec<u8>> {
    let mut buffer = [0; 256];
    let read = if Instant::now() < deadline { timeout_at(deadline, stream.read(&mut buffer)).await.ok() } else { None };
    // One last look, for bytes that arrived in time while this process was not running.
    match read.unwrap_or_else(|| stream.try_read(&mut buffer)) {
        Ok(0) => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the device is gone")),
        Ok(length) => Ok(buffer[..length].to_vec()),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

async fn read_simulated(simulator: &Simulator, speed: f64, deadline: Duration) -> io::Result<Vec<u8>> {
    loop {
        let (bytes, now) = (simulator.read()?, simulator.now());
        if !bytes.is_empty() || now >= deadline {
            return Ok(bytes);
        }
        let wait = simulator.next_event().map_or(deadline, |event| event.min(deadline)).saturating_sub(now);
        let real_wait = wait.div_f64(speed);
        if real_wait >= SHORTEST_SLEEP {
            tokio::time::sleep(real_wait).await;
        }
        simulator.pass(wait);
    }
}
