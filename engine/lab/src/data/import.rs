//! Training data from PGN files, with no engine's opinion in it: only moves, results and a count of material.

use std::collections::HashSet;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kempelen_engine::board::{Color, Position};
use pgn_reader::{RawTag, Reader, SanPlus, Visitor};
use shakmaty::{CastlingMode, Chess, Position as _};

use super::{GameRecord, Outcome, ScoredMove, Source, write_shard};
use crate::files;

/// Shorter games are mostly forfeits and draws agreed in advance.
const MIN_PLIES: usize = 30;
const MAX_PLIES: usize = 1_000;
/// Words in the names of events between engines, whose moves would carry those engines' knowledge.
const ENGINE_EVENTS: [&str; 5] = ["tcec", "computer", "ccc", "alphazero", "stockfish"];
/// No person has been rated this high.
const ENGINE_RATING: u32 = 2_900;

/// Turns games between people into training data. Comments and variations are never read.
#[derive(clap::Args)]
pub struct Args {
    /// PGN files, plain or packed as .zst
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The folder for the shards, one for each file
    #[arg(long)]
    out: PathBuf,
    /// Leave out games in which a player is rated below this
    #[arg(long, default_value_t = 0)]
    min_rating: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let mut seen = HashSet::new();
    for path in &args.files {
        let (games, skipped) = import_file(path, args.min_rating, &mut seen)?;
        let name = path.file_name().context("a PGN file needs a name")?.to_string_lossy();
        write_shard(&args.out, &name, Source::Pgn, &games)?;
        let positions: usize = games.iter().map(|game| game.moves.len()).sum();
        println!("{name}: {} games with {positions} positions; {skipped} games left out", games.len());
    }
    Ok(())
}

fn import_file(path: &Path, min_rating: u32, seen: &mut HashSet<u64>) -> Result<(Vec<GameRecord>, usize)> {
    files::read_packed(path, |text| import(text, min_rating, seen))
}

/// The usable games not yet in `seen`, and the number of others.
fn import(text: impl Read, min_rating: u32, seen: &mut HashSet<u64>) -> Result<(Vec<GameRecord>, usize)> {
    let (mut games, mut skipped) = (Vec::new(), 0);
    let mut reader = Reader::new(text);
    while let Some(game) = reader.read_game(&mut Importer { min_rating })? {
        match game {
            Some(game) if seen.insert(game.fingerprint) => games.push(game.record),
            _ => skipped += 1,
        }
    }
    Ok((games, skipped))
}

struct Importer {
    min_rating: u32,
}

struct Replay {
    /// Reads SAN, which the engine's board does not.
    referee: Chess,
    position: Position,
    record: GameRecord,
    fingerprint: u64,
}

type Flow<T> = ControlFlow<Option<Replay>, T>;

fn or_skip<T>(value: Option<T>) -> Flow<T> {
    value.map_or(ControlFlow::Break(None), ControlFlow::Continue)
}

impl Visitor for Importer {
    type Tags = Option<Outcome>;
    type Movetext = Replay;
    type Output = Option<Replay>;

    fn begin_tags(&mut self) -> Flow<Option<Outcome>> {
        ControlFlow::Continue(None)
    }

    fn tag(&mut self, outcome: &mut Option<Outcome>, name: &[u8], value: RawTag<'_>) -> Flow<()> {
        let value = value.decode_utf8_lossy().to_lowercase();
        let usable = match name {
            b"Result" => {
                let results = [("1-0", Outcome::WhiteWins), ("0-1", Outcome::BlackWins), ("1/2-1/2", Outcome::Draw)];
                *outcome = results.into_iter().find(|(text, _)| *text == value).map(|(_, outcome)| outcome);
                true
            }
            b"FEN" => false,
            b"Variant" => value == "standard",
            b"Termination" => value != "time forfeit",
            b"WhiteTitle" | b"BlackTitle" => value != "bot",
            b"Event" | b"White" | b"Black" => !ENGINE_EVENTS.iter().any(|word| value.contains(word)),
            b"WhiteElo" | b"BlackElo" => {
                value.parse().ok().is_none_or(|rating| (self.min_rating..ENGINE_RATING).contains(&rating))
            }
            _ => true,
        };
        or_skip(usable.then_some(()))
    }

    fn begin_movetext(&mut self, outcome: Option<Outcome>) -> Flow<Replay> {
        let record = GameRecord { start: Position::start(), moves: Vec::new(), outcome: or_skip(outcome)? };
        ControlFlow::Continue(Replay { referee: Chess::new(), position: record.start.clone(), record, fingerprint: 0 })
    }

    fn san(&mut self, replay: &mut Replay, san: SanPlus) -> Flow<()> {
        let played = or_skip(san.san.to_move(&replay.referee).ok())?;
        let mv = or_skip(replay.position.parse_move(&played.to_uci(CastlingMode::Chess960).to_string()))?;
        let material = replay.position.material(Color::White) - replay.position.material(Color::Black);
        replay.record.moves.push(ScoredMove { mv, score: material as i16 });
        replay.referee.play_unchecked(played);
        replay.position = replay.position.play(mv);
        replay.fingerprint = replay.fingerprint.rotate_left(1) ^ replay.position.hash();
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, replay: Replay) -> Option<Replay> {
        (MIN_PLIES..=MAX_PLIES).contains(&replay.record.moves.len()).then_some(replay)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPERA_GAME: &str = "1. e4 { [%eval 9.99] } e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 \
        7. Qb3 Qe7 8. Nc3 c6 9. Bg5 b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6 \
        15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8# 1-0";

    fn import_text(pgn: &str) -> (Vec<GameRecord>, usize) {
        import(pgn.as_bytes(), 0, &mut HashSet::new()).unwrap()
    }

    #[test]
    fn scores_are_material_alone_and_repeats_are_dropped() {
        let (games, skipped) = import_text(&format!("[Result \"1-0\"]\n\n{OPERA_GAME}\n\n").repeat(2));
        assert_eq!((games.len(), skipped, games[0].outcome), (1, 1, Outcome::WhiteWins));
        let scores: Vec<i16> = games[0].moves.iter().map(|scored| scored.score).take(10).collect();
        assert_eq!(scores, [0, 0, 0, 0, 0, 0, 0, 100, -200, 100]);
    }

    #[test]
    fn engine_unfinished_and_illegal_games_are_left_out() {
        for pgn in [
            format!("[Event \"TCEC Season 11\"]\n[Result \"1-0\"]\n\n{OPERA_GAME}"),
            format!("[WhiteElo \"3400\"]\n[Result \"1-0\"]\n\n{OPERA_GAME}"),
            format!("[Result \"*\"]\n\n{OPERA_GAME}"),
            format!("[Result \"1-0\"]\n\n{}", OPERA_GAME.replace("Rd8#", "Rh8#")),
        ] {
            assert_eq!(import_text(&pgn), (Vec::new(), 1), "{pgn}");
        }
    }
}
