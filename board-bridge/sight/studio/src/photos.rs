//! Runs the reader on the real photographs in a data folder, for the tests and the benchmark.

use std::{
    io::Read,
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use kempelen_sight::{Corners, SquareClassifier, Transcriber, Transcript, find_corners};
use shakmaty::{Board, Chess, Position, san::San};

/// The moves of the one real video.
pub const FILMED: &str = "e4 e5 Qh5 Nc6 Bc4 Nf6 Qxf7";

fn truth(folder: &Path) -> Result<Vec<Vec<String>>> {
    let path = folder.join("truth.tsv");
    let table = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(table.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect())
}

pub fn in_words(transcript: &Transcript) -> String {
    let mut position = Chess::default();
    let names = transcript.moves.iter().map(|&m| {
        let name = San::from_move(&position, m).to_string();
        position.play_unchecked(m);
        name
    });
    names.collect::<Vec<_>>().join(" ")
}

/// Gives each frame of the real video, at ten a second, with its time.
pub fn play_video(data: &Path, width: u32, height: u32, mut see: impl FnMut(&RgbImage, Duration)) -> Result<()> {
    let mut ffmpeg = Command::new("ffmpeg")
        .args(["-v", "error", "-threads", "1", "-i"])
        .arg(data.join("photos/pcwawc-scholars-mate/scholarsmate.avi"))
        .args(["-vf", &format!("fps=10,scale={width}:{height}"), "-pix_fmt", "rgb24", "-f", "rawvideo", "-"])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start ffmpeg")?;
    let mut frames = ffmpeg.stdout.take().context("ffmpeg has no output")?;
    let (mut picture, mut at) = (RgbImage::new(width, height), Duration::ZERO);
    while frames.read_exact(&mut picture).is_ok() {
        see(&picture, at);
        at += Duration::from_millis(100);
    }
    ensure!(ffmpeg.wait()?.success(), "ffmpeg could not decode the video");
    Ok(())
}

pub fn transcribe_video(data: &Path, width: u32, height: u32) -> Result<Transcript> {
    let mut transcriber = Transcriber::new(None);
    play_video(data, width, height, |picture, at| transcriber.see(picture, at))?;
    Ok(transcriber.finish()?)
}

pub struct Still {
    pub name: String,
    /// The worst corner's distance from the truth, as a share of the board's width; `None` if no board was found.
    pub error: Option<f32>,
    /// For a start position, whether White's side was found.
    pub is_oriented: Option<bool>,
}

pub fn find_stills(data: &Path) -> Result<Vec<Still>> {
    let folder = data.join("photos/pcwawc-stills");
    let distance = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let still = |row: Vec<String>| {
        let picture = image::open(folder.join(&row[0]))?.into_rgb8();
        let numbers = row[2].split([' ', ',']).map(str::parse).collect::<Result<Vec<f32>, _>>()?;
        let truth: [[f32; 2]; 4] = numbers.as_chunks().0.try_into()?;
        let width = (distance(truth[0], truth[1]) + distance(truth[2], truth[3])) / 2.0;
        // The truth runs clockwise from the top left, and ours the other way. `a1` is its place in the truth.
        let best = find_corners(&picture).and_then(|Corners(found)| {
            let found = found.map(|[x, y]| [x * picture.width() as f32, y * picture.height() as f32]);
            let error =
                |a1: usize| (0..4).map(|i| distance(found[i], truth[(a1 + 4 - i) % 4])).fold(0.0, f32::max) / width;
            (0..4).map(|a1| (a1, error(a1))).min_by(|a, b| a.1.total_cmp(&b.1))
        });
        let a1 = ["left", "top", "right", "bottom"].iter().position(|side| *side == row[3]);
        let is_oriented = a1.map(|a1| best.is_some_and(|best| best.0 == a1));
        Ok(Still { name: row[0].clone(), error: best.map(|best| best.1), is_oriented })
    };
    truth(&folder)?.into_iter().map(still).collect()
}

/// Goes through the Raspberry Turk pictures in the order taken, and learns from the even-numbered arrangements only.
/// The odd-numbered ones are classified; when `tuning`, the even ones are instead, each before it is learnt from.
/// Gives each classified picture's name and its number of wrong squares.
pub fn classify_turk(data: &Path, tuning: bool) -> Result<Vec<(String, usize)>> {
    const WHOLE_PICTURE: Corners = Corners([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    let folder = data.join("photos/raspberry-turk");
    let rows = truth(&folder)?;
    let mut classifier = SquareClassifier::default();
    let mut results = Vec::new();
    for arrangement in rows.chunk_by(|a, b| a[0][..2] == b[0][..2]) {
        let is_even = arrangement[0][0][..2].parse::<u32>()? % 2 == 0;
        if tuning && !is_even {
            continue;
        }
        let board: Board = arrangement[0][1].parse()?;
        let pictures = arrangement.iter().map(|row| Ok(image::open(folder.join(&row[0]))?.into_rgb8()));
        let pictures = pictures.collect::<Result<Vec<_>>>()?;
        for (row, picture) in arrangement.iter().zip(&pictures).filter(|_| is_even == tuning) {
            if let Some(seen) = classifier.classify(picture, WHOLE_PICTURE) {
                results.push((row[0].clone(), ((seen.white ^ board.white()) | (seen.black ^ board.black())).count()));
            }
        }
        pictures.iter().filter(|_| is_even).for_each(|picture| classifier.learn(picture, WHOLE_PICTURE, &board));
    }
    Ok(results)
}
