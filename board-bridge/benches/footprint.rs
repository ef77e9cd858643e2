//! Measures the built program on Linux: its peak memory, and the time from a request on its socket to the first byte
//! on its serial port.

#![allow(clippy::unwrap_used, reason = "like a test, a benchmark just stops when its set-up fails")]

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use kempelen_bridge::{Settings, simulator::Simulator};
use kempelen_game::bridge::ShowRequest;
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use shakmaty::{Chess, EnPassantMode, Position, fen::Fen};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::Command,
    sync::mpsc,
};
use tokio_serial::{SerialPort, SerialStream};

const MOVES: usize = 1000;

/// Random games rarely end, and much longer ones would run out of spare pieces.
const PLIES_A_GAME: usize = 50;

/// Answers as a robot of infinite speed would, and tells when each frame came.
async fn serve(mut port: SerialStream, arrivals: mpsc::UnboundedSender<Instant>) {
    let (simulator, mut buffer) = (Simulator::new(&Settings::default()), [0; 256]);
    while let Ok(length) = port.read(&mut buffer).await {
        arrivals.send(Instant::now()).unwrap();
        simulator.write(&buffer[..length]).unwrap();
        simulator.pass(Duration::from_secs(60));
        port.write_all(&simulator.read().unwrap()).await.unwrap();
    }
}

fn request(position: &Chess) -> ShowRequest {
    let fen = Fen::from_position(position, EnPassantMode::Legal);
    ShowRequest { id: rand::random(), fen, chess960: false, last_move: None, hand_to_move: false }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (site, folder) = (kempelen_testing::mock_site::Site::new().await, tempfile::tempdir().unwrap());
    let (port, far_end) = SerialStream::pair().unwrap();
    let (sender, mut arrivals) = mpsc::unbounded_channel();
    tokio::spawn(serve(port, sender));
    let bridge = Command::new(env!("CARGO_BIN_EXE_kempelen-bridge"))
        .args([
            "run",
            "--server",
            &site.url,
            "--token",
            kempelen_testing::mock_site::TOKEN,
            "--port",
            &far_end.name().unwrap(),
        ])
        .current_dir(&folder)
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut connection = site.accept().await.unwrap();

    let (mut random, mut delays) = (StdRng::seed_from_u64(1), Vec::new());
    while delays.len() < MOVES {
        let mut position = Chess::new();
        connection.show(request(&position)).await;
        for _ in 0..PLIES_A_GAME.min(MOVES - delays.len()) {
            let Some(&played) = position.legal_moves().choose(&mut random) else { break };
            position.play_unchecked(played);
            while arrivals.try_recv().is_ok() {}
            let sent = Instant::now();
            connection.show(request(&position)).await;
            delays.push(arrivals.try_recv().unwrap() - sent);
        }
    }

    delays.sort();
    let [median, p99, most] = [MOVES / 2, MOVES * 99 / 100, MOVES - 1].map(|index| delays[index]);
    println!(
        "request to first serial byte, {MOVES} moves: median {median:.1?}, 99th percentile {p99:.1?}, most {most:.1?}"
    );
    let status = std::fs::read_to_string(format!("/proc/{}/status", bridge.id().unwrap())).unwrap();
    println!("peak resident memory: {}", status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim());
}
