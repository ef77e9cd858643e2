//! A simulated person at a board, seen by a camera.
//!
//! Writes an endless YUV4MPEG2 stream of the board in real time, and obeys lines on stdin: `move e2e4`, `move e7e8q`,
//! `remove e7`, `put P e7`, `cover` and `uncover`. It prints `done` after each, and ends at the end of stdin.

use std::{
    f32::consts::PI,
    fs::File,
    io::{self, Write},
    path::PathBuf,
    sync::mpsc::{self, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use clap::Parser;
use image::RgbImage;
use kempelen_studio::{HEIGHT, Hand, Rig, Studio, WIDTH, middle};
use shakmaty::{Board, Color, Piece, Square, uci::UciMove};

const FRAMES_PER_SECOND: u32 = 10;
/// Frames that the hand takes to reach a square or to leave.
const GLIDE: usize = 3;
/// A board at rest is this many frames, each with its own noise, shown in turn.
const RESTING_FRAMES: usize = 4;

#[derive(Parser)]
struct Arguments {
    /// The file or named pipe that takes the video
    pipe: PathBuf,
    /// Seat Black at the bottom of the picture
    #[arg(long)]
    turned: bool,
}

struct Person {
    studio: Studio,
    video: File,
    next_frame: Instant,
    resting: Vec<Vec<u8>>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let rig = Rig { turn: Rig::plain().turn + if arguments.turned { PI } else { 0.0 }, ..Rig::plain() };
    let studio = Studio::new(rig, &Board::new(), 1);
    let mut video =
        File::create(&arguments.pipe).with_context(|| format!("cannot open {}", arguments.pipe.display()))?;
    writeln!(video, "YUV4MPEG2 W{WIDTH} H{HEIGHT} F{FRAMES_PER_SECOND}:1 Ip A1:1 C420jpeg")?;
    let mut person = Person { studio, video, next_frame: Instant::now(), resting: Vec::new() };

    let (sender, orders) = mpsc::sync_channel(1);
    thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    loop {
        match orders.try_recv() {
            Ok(order) if order.trim().is_empty() => {}
            Ok(order) => {
                person.obey(&order).with_context(|| format!("cannot {order}"))?;
                println!("done");
            }
            Err(TryRecvError::Empty) => person.rest()?,
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
    }
}

impl Person {
    fn obey(&mut self, order: &str) -> Result<()> {
        match order.split_whitespace().collect::<Vec<_>>()[..] {
            ["move", text] => {
                let Ok(UciMove::Normal { from, to, promotion }) = text.parse() else { bail!("that is no move") };
                let piece = self.lift(from)?;
                if let Some(victim) = self.studio.take(to) {
                    self.studio.stand_aside(victim);
                }
                self.set_down(Piece { role: promotion.unwrap_or(piece.role), ..piece }, to)?;
            }
            ["remove", square] => {
                let piece = self.lift(square.parse()?)?;
                self.glide(piece.color, None, Some(piece))?;
            }
            ["put", letter, square] => {
                self.set_down(Piece::from_char(letter.parse()?).context("that is no piece")?, square.parse()?)?
            }
            ["cover"] => self.studio.is_covered = true,
            ["uncover"] => self.studio.is_covered = false,
            _ => bail!("the orders are move, remove, put, cover and uncover"),
        }
        self.studio.hand = None;
        self.resting.clear();
        self.rest()
    }

    fn lift(&mut self, square: Square) -> Result<Piece> {
        let piece = self.studio.piece_at(square).context("the square is empty")?;
        self.glide(piece.color, Some(square), None)?;
        self.studio.take(square);
        Ok(piece)
    }

    fn set_down(&mut self, piece: Piece, square: Square) -> Result<()> {
        self.glide(piece.color, Some(square), Some(piece))?;
        self.studio.put(square, piece);
        self.glide(piece.color, None, None)
    }

    /// Takes the hand to a square, or with `None` off the board.
    fn glide(&mut self, side: Color, to: Option<Square>, holds: Option<Piece>) -> Result<()> {
        let lap = [4.0, side.fold_wb(-2.0, 10.0)];
        let (from, to) = (self.studio.hand.map_or(lap, |hand| hand.over), to.map_or(lap, middle));
        for step in 1..=GLIDE {
            let over = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * step as f32 / GLIDE as f32);
            self.studio.hand = Some(Hand { over, side, holds });
            let frame = encode(self.studio.picture());
            self.send(&frame)?;
        }
        Ok(())
    }

    fn rest(&mut self) -> Result<()> {
        let frame =
            if self.resting.len() < RESTING_FRAMES { encode(self.studio.picture()) } else { self.resting.remove(0) };
        self.send(&frame)?;
        self.resting.push(frame);
        Ok(())
    }

    fn send(&mut self, frame: &[u8]) -> Result<()> {
        thread::sleep(self.next_frame.saturating_duration_since(Instant::now()));
        // Like a camera, it does not make up for frames that it was kept from sending.
        self.next_frame = (self.next_frame + Duration::from_secs(1) / FRAMES_PER_SECOND).max(Instant::now());
        self.video.write_all(frame).context("cannot write the video")
    }
}

/// One frame in 4:2:0, by the studio-range formulas of BT.601.
fn encode(picture: &RgbImage) -> Vec<u8> {
    let pixels = picture.as_raw().as_chunks::<3>().0;
    let mix = |pixel: &[u8; 3], weights: [f32; 3]| {
        (0..3).map(|channel| f32::from(pixel[channel]) * weights[channel]).sum::<f32>()
    };
    let mut frame = b"FRAME\n".to_vec();
    frame.extend(pixels.iter().map(|pixel| (16.5 + mix(pixel, [0.257, 0.504, 0.098])) as u8));
    for weights in [[-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]] {
        let blocks = (0..HEIGHT).step_by(2).flat_map(|y| (0..WIDTH).step_by(2).map(move |x| y * WIDTH + x));
        let mean = |first: usize| {
            [0, 1, WIDTH, WIDTH + 1].iter().map(|step| mix(&pixels[first + step], weights)).sum::<f32>() / 4.0
        };
        frame.extend(blocks.map(|first| (128.5 + mean(first)) as u8));
    }
    frame
}
