//! Makes a large file from a real one. Copies would add no positions, so each new game leaves its model at some move.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use kempelen_archive::{Game, Reader};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use shakmaty::Position;

use crate::Result;

/// Writes the real games, and then `times - 1` rounds of branches from them.
pub fn branch(real: &Path, large: &Path, times: u32) -> Result<()> {
    let (mut out, mut rng) = (BufWriter::new(File::create(large)?), SmallRng::seed_from_u64(1));
    for round in 0..times {
        for model in Reader::new(File::open(real)?).flatten() {
            let game = if round == 0 { model } else { branch_of(&model, &mut rng)? };
            out.write_all(game.to_pgn().as_bytes())?;
        }
    }
    // Otherwise the import's syncs would pay for writing this file.
    Ok(out.into_inner()?.sync_all()?)
}

/// As long as its model, unless it ends first.
fn branch_of(model: &Game, rng: &mut SmallRng) -> Result<Game> {
    let mut game = Game::new(model.start().clone(), model.result);
    game.tags = model.tags.clone();
    let moves = model.moves().unwrap_or_default();
    let mut shared = moves.iter().copied().take(rng.random_range(0..=moves.len() / 2));
    for _ in &moves {
        let Some(next) = shared.next().or_else(|| game.end().legal_moves().choose(rng).copied()) else { break };
        game.push(next)?;
    }
    Ok(game)
}
