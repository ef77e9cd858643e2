//! Rated games between people, from PGN.

use std::io::Read;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use kempelen_engine::board::Position;
use kempelen_engine::human::learning::{HumanGame, Lesson};
use kempelen_engine::human::{Mover, Speed};
use pgn_reader::{RawTag, Reader, SanPlus, Visitor};
use shakmaty::{CastlingMode, Chess, Position as _};

use crate::files;

/// The ratings at which move matching is reported. Each stands for the hundred points from it.
pub const BANDS: [u16; 3] = [1100, 1500, 1900];
/// Published figures leave out these first plies, which are played from memory.
pub const OPENING_PLIES: usize = 10;
const MAX_PLIES: usize = 1_000;

/// The games from the usual start in which a player has a rating.
pub fn read(paths: &[PathBuf]) -> Result<Vec<HumanGame>> {
    let mut games = Vec::new();
    for path in paths {
        games.extend(files::read_packed(path, parse)?);
    }
    ensure!(!games.is_empty(), "the files hold no game with a WhiteElo or BlackElo tag");
    Ok(games)
}

pub fn parse(text: impl Read) -> Result<Vec<HumanGame>> {
    let (mut reader, mut games) = (Reader::new(text), Vec::new());
    while let Some(game) = reader.read_game(&mut Parser)? {
        games.extend(game);
    }
    Ok(games)
}

/// Up to `limit` positions, spread evenly over the games, as published figures choose them: past the opening and not
/// in bullet. The network is not told the speed.
pub fn test_positions(games: &[HumanGame], ratings: std::ops::Range<u16>, limit: usize) -> Vec<Lesson> {
    let is_in_band =
        |game: &HumanGame, ply| game.ratings[game.turn_at(ply).index()].is_some_and(|it| ratings.contains(&it));
    let games = games.iter().filter(|game| game.speed.is_some_and(|speed| speed != Speed::Bullet));
    let plies: Vec<(&HumanGame, usize)> = games
        .flat_map(|game| (OPENING_PLIES..game.moves.len()).map(move |ply| (game, ply)))
        .filter(|&(game, ply)| is_in_band(game, ply))
        .collect();
    let count = limit.min(plies.len());
    let lessons = (0..count).map(|index| plies[index * plies.len() / count]).filter_map(|(game, ply)| game.lesson(ply));
    lessons.map(|lesson| Lesson { mover: Mover::rated(lesson.mover.rating), ..lesson }).collect()
}

struct Parser;

struct Replay {
    /// Reads SAN, which the engine's board does not.
    referee: Chess,
    position: Position,
    game: HumanGame,
}

type Flow<T> = ControlFlow<Option<HumanGame>, T>;

impl Visitor for Parser {
    type Tags = HumanGame;
    type Movetext = Replay;
    type Output = Option<HumanGame>;

    fn begin_tags(&mut self) -> Flow<HumanGame> {
        Continue(HumanGame {
            start: Position::start(),
            moves: Vec::new(),
            ratings: [None; 2],
            speed: None,
            result: None,
        })
    }

    fn tag(&mut self, game: &mut HumanGame, name: &[u8], value: RawTag<'_>) -> Flow<()> {
        let value = value.decode_utf8_lossy();
        match (name, &*value) {
            (b"WhiteElo", _) => game.ratings[0] = value.parse().ok().filter(|&rating| rating > 0),
            (b"BlackElo", _) => game.ratings[1] = value.parse().ok().filter(|&rating| rating > 0),
            (b"Result", "1-0") => game.result = Some(1.0),
            (b"Result", "0-1") => game.result = Some(-1.0),
            (b"Result", "1/2-1/2") => game.result = Some(0.0),
            // The result of such a game says little about the position.
            (b"Termination", "Time forfeit") => game.result = None,
            (b"TimeControl", _) => {
                let (initial, increment) = value.split_once('+').unwrap_or((&value, "0"));
                game.speed = initial.parse().ok().zip(increment.parse().ok()).map(|(base, add)| Speed::of(base, add));
            }
            (b"Variant", variant) if variant.eq_ignore_ascii_case("standard") => {}
            (b"FEN" | b"Variant", _) | (b"WhiteTitle" | b"BlackTitle", "BOT") => return Break(None),
            _ => {}
        }
        Continue(())
    }

    fn begin_movetext(&mut self, game: HumanGame) -> Flow<Replay> {
        if game.ratings == [None; 2] {
            return Break(None);
        }
        Continue(Replay { referee: Chess::new(), position: game.start.clone(), game })
    }

    fn san(&mut self, replay: &mut Replay, san: SanPlus) -> Flow<()> {
        let Ok(played) = san.san.to_move(&replay.referee) else { return Break(None) };
        let parsed = replay.position.parse_move(&played.to_uci(CastlingMode::Chess960).to_string());
        let Some(mv) = parsed.filter(|_| replay.game.moves.len() < MAX_PLIES) else { return Break(None) };
        replay.game.moves.push(mv);
        replay.referee.play_unchecked(played);
        replay.position = replay.position.play(mv);
        Continue(())
    }

    fn end_game(&mut self, replay: Replay) -> Option<HumanGame> {
        Some(replay.game)
    }
}
