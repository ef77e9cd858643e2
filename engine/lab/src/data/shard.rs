//! The data file: a header, then games at four bytes a move.
//!
//! Header: `KEMPDATA`, the format version (u16) and the source (u8). Game: the FEN's length (u8), the FEN, White's
//! half-points (u8), the number of moves (u16), then each move (u16) and its score (i16). All little-endian.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kempelen_engine::board::{Color, Move, Position};

use crate::files;

const MAGIC: &[u8; 8] = b"KEMPDATA";
const FORMAT_VERSION: u16 = 1;
const EXTENSION: &str = "games";

/// Where a shard's scores came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The engine's own search.
    SelfPlay,
    /// A count of material in games from a PGN file.
    Pgn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    BlackWins,
    Draw,
    WhiteWins,
}

impl Outcome {
    pub fn win_for(color: Color) -> Outcome {
        if color == Color::White { Outcome::WhiteWins } else { Outcome::BlackWins }
    }

    pub fn half_points(self, color: Color) -> u8 {
        if color == Color::White { self as u8 } else { 2 - self as u8 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoredMove {
    pub mv: Move,
    /// Of the position before the move, for White.
    pub score: i16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    pub start: Position,
    pub moves: Vec<ScoredMove>,
    pub outcome: Outcome,
}

impl GameRecord {
    /// Every position from the first to the last, and the moves between them.
    pub fn replay(&self) -> Result<(Vec<Position>, Vec<Move>)> {
        let moves: Vec<Move> = self.moves.iter().map(|scored| scored.mv).collect();
        let mut positions = Vec::with_capacity(moves.len() + 1);
        positions.push(self.start.clone());
        for (ply, &mv) in moves.iter().enumerate() {
            ensure!(positions[ply].is_legal(mv), "a move is illegal in {}", positions[ply].to_fen());
            positions.push(positions[ply].play(mv));
        }
        Ok((positions, moves))
    }
}

pub fn shard_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.{EXTENSION}"))
}

/// Writes the shard `name` into `folder`. It appears whole or not at all.
pub fn write_shard(folder: &Path, name: &str, source: Source, games: &[GameRecord]) -> Result<()> {
    let mut bytes = [MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes(), &[source as u8]].concat();
    for game in games {
        let fen = game.start.to_fen();
        bytes.push(u8::try_from(fen.len())?);
        bytes.extend(fen.bytes());
        bytes.push(game.outcome as u8);
        bytes.extend(u16::try_from(game.moves.len())?.to_le_bytes());
        for scored in &game.moves {
            bytes.extend(scored.mv.bits().to_le_bytes());
            bytes.extend(scored.score.to_le_bytes());
        }
    }
    files::write_whole(&shard_path(folder, name), &bytes)
}

/// The moves are checked for legality only when a game is replayed.
pub fn read_shard(path: &Path) -> Result<(Source, Vec<GameRecord>)> {
    parse(&files::read(path)?).with_context(|| format!("{} is not usable training data", path.display()))
}

fn parse(bytes: &[u8]) -> Result<(Source, Vec<GameRecord>)> {
    let mut rest = bytes.strip_prefix(MAGIC).context("it does not start with KEMPDATA")?;
    let version = u16::from_le_bytes(take(&mut rest)?);
    ensure!(version == FORMAT_VERSION, "it has format version {version}, and this program reads {FORMAT_VERSION}");
    let source = match take(&mut rest)? {
        [0] => Source::SelfPlay,
        [1] => Source::Pgn,
        [other] => bail!("its source {other} is unknown"),
    };
    let mut games = Vec::new();
    while !rest.is_empty() {
        games.push(parse_game(&mut rest)?);
    }
    Ok((source, games))
}

fn parse_game(rest: &mut &[u8]) -> Result<GameRecord> {
    let [fen_length] = take(rest)?;
    let fen = rest.split_off(..usize::from(fen_length)).context("it is cut short")?;
    let start = Position::from_fen(str::from_utf8(fen)?)?;
    let [half_points] = take(rest)?;
    let outcomes = [Outcome::BlackWins, Outcome::Draw, Outcome::WhiteWins];
    let outcome = *outcomes.get(usize::from(half_points)).context("a game has an unknown result")?;
    let moves = (0..u16::from_le_bytes(take(rest)?))
        .map(|_| {
            let mv = Move::from_bits(u16::from_le_bytes(take(rest)?)).context("a move is blank")?;
            Ok(ScoredMove { mv, score: i16::from_le_bytes(take(rest)?) })
        })
        .collect::<Result<_>>()?;
    Ok(GameRecord { start, moves, outcome })
}

pub fn take<const N: usize>(rest: &mut &[u8]) -> Result<[u8; N]> {
    let (taken, after) = rest.split_first_chunk().context("it is cut short")?;
    *rest = after;
    Ok(*taken)
}

/// The shards that `paths` name or hold at any depth, in a fixed order.
pub fn find_shards(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut shards = Vec::new();
    for path in paths {
        if path.is_file() {
            shards.push(path.clone());
            continue;
        }
        let listing = fs::read_dir(path).with_context(|| format!("cannot list {}", path.display()))?;
        let mut entries = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        entries.retain(|entry| entry.is_dir() || entry.extension().is_some_and(|extension| extension == EXTENSION));
        entries.sort();
        shards.extend(find_shards(&entries)?);
    }
    Ok(shards)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shard_reads_back_and_damage_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let start = Position::start();
        let moves = vec![ScoredMove { mv: start.parse_move("g1f3").unwrap(), score: -17 }];
        let games = vec![GameRecord { start, moves, outcome: Outcome::WhiteWins }];
        write_shard(folder.path(), "one", Source::Pgn, &games).unwrap();
        let path = find_shards(&[folder.path().to_owned()]).unwrap().remove(0);
        assert_eq!(read_shard(&path).unwrap(), (Source::Pgn, games));

        let mut bytes = fs::read(path).unwrap();
        assert!(parse(&bytes[..bytes.len() - 1]).unwrap_err().to_string().contains("cut short"));
        bytes[MAGIC.len()] = 9;
        assert!(parse(&bytes).unwrap_err().to_string().contains("format version 9"));
    }
}
