//! Filmed games.

use std::time::Duration;

use image::RgbImage;
use kempelen_sight::{TranscribeError, Transcriber};
use kempelen_studio::{Rig, Studio, photos::in_words};
use shakmaty::{Board, Chess, Position, Square};

use crate::table::parse;

struct Film {
    studio: Studio,
    transcriber: Transcriber,
    position: Chess,
    now: Duration,
}

impl Film {
    fn of(board: &Board) -> Self {
        let studio = Studio::new(Rig::plain(), board, 3);
        let mut film =
            Self { studio, transcriber: Transcriber::new(None), position: Chess::default(), now: Duration::ZERO };
        film.roll(5);
        film
    }

    fn roll(&mut self, frames: usize) {
        for _ in 0..frames {
            self.transcriber.see(self.studio.picture(), self.now);
            self.now += Duration::from_millis(100);
        }
    }

    /// The board is not seen between moves that are joined by `+`.
    fn play(&mut self, moves: &str) {
        for unseen in moves.split(' ') {
            unseen.split('+').for_each(|san| self.position.play_unchecked(parse(&self.position, san)));
            self.studio.arrange(self.position.board());
            self.roll(3);
        }
    }

    fn show(&mut self, from: Square, to: Square) {
        self.studio.carry(from, to);
        self.roll(3);
    }

    fn finish(self) -> (String, Vec<String>) {
        let transcript = self.transcriber.finish().expect("a transcript");
        (in_words(&transcript), transcript.doubts)
    }
}

#[test]
fn infers_hidden_moves_and_revises_unfinished_ones() {
    let mut film = Film::of(&Board::new());
    film.show(Square::E2, Square::E3);
    film.play("e4 e5+Nf3 Nc6 Bc4 Bc5");
    film.show(Square::H1, Square::F1);
    film.play("O-O");
    assert_eq!(film.finish(), ("e4 e5 Nf3 Nc6 Bc4 Bc5 O-O".into(), vec![]));
}

#[test]
fn says_when_the_order_is_a_guess() {
    let mut film = Film::of(&Board::new());
    film.play("d4+d5+c4");
    let (moves, doubts) = film.finish();
    assert!(["d4 d5 c4", "c4 d5 d4"].contains(&moves.as_str()), "{moves}");
    assert!(doubts.len() == 2 && doubts[0].contains("is a guess"), "{doubts:?}");
}

#[test]
fn takes_a_promotion_as_a_queen_until_it_moves_like_a_knight() {
    for (ending, written, piece) in [("bxa8=R e6", "bxa8=Q e6", "queen"), ("bxa8=N e6 Nb6", "bxa8=N e6 Nb6", "knight")]
    {
        let mut film = Film::of(&Board::new());
        film.play(&format!("e4 d5 exd5 c6 dxc6 Nf6 cxb7 Nbd7 {ending}"));
        let (moves, doubts) = film.finish();
        assert!(moves.ends_with(written), "{moves}");
        assert!(doubts.len() == 1 && doubts[0].ends_with(&format!("taken to be to a {piece}.")), "{doubts:?}");
    }
}

#[test]
fn ends_at_the_kings_in_the_centre() {
    let mut film = Film::of(&Board::new());
    film.play("e3 e6 Ke2 Ke7 Kf3 Kd6");
    film.show(Square::F3, Square::E4);
    film.show(Square::D6, Square::D5);
    film.studio.arrange(&Board::new());
    film.roll(3);
    assert_eq!(film.finish(), ("e3 e6 Ke2 Ke7 Kf3 Kd6".into(), vec![]));
}

#[test]
fn says_where_it_lost_track() {
    let mut film = Film::of(&Board::new());
    film.play("e4");
    film.show(Square::A8, Square::A3);
    film.roll(32);
    assert_eq!(film.finish(), ("e4".into(), vec!["The game was lost track of at 0:00, after 1. e4.".into()]));
}

#[test]
fn says_what_was_missing() {
    let mut transcriber = Transcriber::new(None);
    transcriber.see(&RgbImage::new(64, 64), Duration::ZERO);
    assert_eq!(transcriber.finish(), Err(TranscribeError::NoBoard));
    assert_eq!(Film::of(&Board::empty()).transcriber.finish(), Err(TranscribeError::NoStartPosition));
}
