//! Where games start.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use kempelen_engine::board::{Game, Position};
use kempelen_engine::search::{Control, Limits, Searcher};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::files;

/// One opening in this many starts from a Chess960 array, for pawn structures and king positions that chess lacks.
const CHESS960_EVERY: u32 = 8;

/// The position in the first four fields of an EPD or FEN line.
pub fn epd_position(line: &str) -> Result<Position> {
    let fields: Vec<&str> = line.split([' ', ';']).filter(|field| !field.is_empty()).take(4).collect();
    Ok(Position::from_fen(&fields.join(" "))?)
}

/// Reads a book with a position on each line, in an order that `random` decides.
pub fn read_book<T>(path: &Path, random: &mut impl Rng, parse: fn(&str) -> Result<T>) -> Result<Vec<T>> {
    let text = files::read_text(path)?;
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    let mut book = lines
        .map(|(index, line)| parse(line).with_context(|| format!("line {} of {}", index + 1, path.display())))
        .collect::<Result<Vec<_>>>()?;
    ensure!(!book.is_empty(), "{} holds no openings", path.display());
    book.shuffle(random);
    Ok(book)
}

#[derive(Clone, Copy)]
pub struct RandomOpenings {
    /// The number of random moves, or one more.
    pub plies: u32,
    /// Openings that a short search scores beyond this are thrown away.
    pub max_score: i32,
    pub vetting_nodes: u64,
    pub with_chess960: bool,
}

impl RandomOpenings {
    pub fn draw(self, searcher: &mut Searcher, random: &mut impl Rng) -> Position {
        self.draw_from(&[], searcher, random)
    }

    /// Plays the random moves from one of `starts`, or from the usual start if there are none.
    pub fn draw_from(self, starts: &[Position], searcher: &mut Searcher, random: &mut impl Rng) -> Position {
        let limits = Limits { soft_nodes: Some(self.vetting_nodes), ..Limits::default() };
        loop {
            let chess960 = self.with_chess960 && random.random_ratio(1, CHESS960_EVERY);
            let start = match starts.choose(random) {
                Some(start) => start.clone(),
                None if chess960 => chess960_start(random),
                None => Position::start(),
            };
            let plies = self.plies + random.random_range(0..2);
            let played = (0..plies).try_fold(start, |at, _| at.legal_moves().choose(random).map(|&mv| at.play(mv)));
            let Some(position) = played else { continue };
            let analysis = searcher.search(&Game::new(position.clone()), &limits, Control::untimed());
            if analysis.lines.first().is_some_and(|line| line.score.raw().abs() <= self.max_score) {
                return position;
            }
        }
    }
}

fn chess960_start(random: &mut impl Rng) -> Position {
    let mut pieces: Vec<char> = "rnbqkbnr".chars().collect();
    loop {
        pieces.shuffle(random);
        let rank: String = pieces.iter().collect();
        let bishop_files: usize = rank.match_indices('b').map(|(file, _)| file).sum();
        if bishop_files % 2 == 1 && rank.replace(['n', 'b', 'q'], "") == "rkr" {
            let fen = format!("{rank}/pppppppp/8/8/8/8/PPPPPPPP/{} w KQkq - 0 1", rank.to_uppercase());
            return Position::from_fen(&fen).expect("every Chess960 array is legal");
        }
    }
}
