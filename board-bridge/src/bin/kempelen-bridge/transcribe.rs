//! `transcribe`: a filmed game becomes PGN.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use kempelen_archive::Game;
use kempelen_bridge::{
    CameraSettings, Settings,
    camera::{self},
};
use kempelen_sight::{Corners, Transcriber};
use shakmaty::{Chess, Position};
use tokio_util::sync::CancellationToken;

use crate::terminal;

/// Enough to catch the moment between two quick moves.
const FRAMES_PER_SECOND: u16 = 10;

#[derive(clap::Args)]
pub struct Options {
    /// A film from a fixed camera that begins with the start position
    video: PathBuf,
    /// The outer corners of a1, h1, h8 and a8, in per cent of the picture's width and height from its top left
    #[arg(long, value_name = "X,Y,X,Y,X,Y,X,Y", value_parser = read_corners, allow_hyphen_values = true)]
    corners: Option<Corners>,
}

fn read_corners(text: &str) -> Result<Corners> {
    let numbers = text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<f32>, _>>()?;
    let ([a1, h1, h8, a8], []) = numbers.as_chunks::<2>() else { bail!("eight numbers are needed") };
    let corners = Corners([a1, h1, h8, a8].map(|corner| corner.map(|percent| percent / 100.0)));
    ensure!(corners.is_usable(), "the corners must go round a board of some size, in the order a1, h1, h8, a8");
    Ok(corners)
}

pub async fn main(options: Options, settings: Settings, stop: CancellationToken) -> Result<()> {
    let camera = CameraSettings { frames_per_second: FRAMES_PER_SECOND, input_options: Vec::new(), ..settings.camera };
    let (mut transcriber, mut at) = (Transcriber::new(options.corners), Duration::ZERO);
    let reading = camera::read_recording(&options.video, &camera, |frame| {
        transcriber.see(&frame.to_rgb(), at);
        at += Duration::from_secs(1) / u32::from(FRAMES_PER_SECOND);
    });
    let cannot = || format!("cannot transcribe {}", options.video.display());
    stop.run_until_cancelled(reading).await.context("interrupted")?.with_context(cannot)?;
    let transcript = transcriber.finish().with_context(cannot)?;

    let mut end = Chess::new();
    transcript.moves.iter().for_each(|&played| end.play_unchecked(played));
    let mut game = Game::new(Chess::new(), end.outcome());
    for played in transcript.moves {
        game.push(played)?;
    }
    transcript.doubts.iter().for_each(terminal::note);
    terminal::say(game.to_pgn().trim_end());
    Ok(())
}
