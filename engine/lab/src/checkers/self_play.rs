//! Self-play, and its shards.
//!
//! A shard is `KEMPCKDT` and the format version (u16), then games. A game is White's half-points (u8) and the number of
//! its quiet positions (u16). Each of those is the mover's squares, the other side's and the kings (u32 each), 1 if White
//! is to move (u8), and the score for the mover (i16). All are little-endian.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use kempelen_checkers::{Color, Game, Position, Squares, ballots};
use kempelen_checkers_engine::network::{HIDDEN, SHAPE, Weights};
use kempelen_checkers_engine::tables::Tables;
use kempelen_checkers_engine::{Searcher, Setup};
use kempelen_engine::search::{Control, Limits};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::Endgames;
use crate::arena::Playable;
use crate::data::{self, Outcome, shard_path, take};
use crate::files;
use crate::train::Model;

const MAGIC: &[u8; 8] = b"KEMPCKDT";
const FORMAT_VERSION: u16 = 1;
const MAX_RANDOM_PLIES: u32 = 9;
const MAX_OPENING_SCORE: i32 = 800;
const MAX_NODE_OVERRUN: u64 = 8;
const MAX_PLIES: usize = 200;
/// One game in this many is played to its end with no tables, so that the network learns the endings too.
const PLAYED_OUT_EVERY: u32 = 12;
const WIN_SCORE: i32 = 1_900;
const DRAW_SCORE: i32 = 30;
const DRAW_PLIES: usize = 10;
const FIRST_DRAW_PLY: usize = 44;
/// After so many plies of kings' steps, the positions say little that is new.
const MAX_QUIET_PLIES: usize = 30;

/// Plays the engine against itself for training data. Run again, it makes only the shards that are missing.
#[derive(clap::Args)]
#[group(id = "checkers_self_play")]
pub struct Args {
    #[command(flatten)]
    run: data::self_play::Args,
    /// Play with random weights, to start from nothing
    #[arg(long, conflicts_with = "network")]
    untrained: bool,
    #[command(flatten)]
    endgames: Endgames,
}

#[derive(Debug, PartialEq)]
pub struct ScoredGame {
    pub half_points_of_white: u8,
    /// Those with no capture to make, each with its score for the mover.
    pub positions: Vec<(Position, i16)>,
}

pub fn run(args: &Args) -> Result<()> {
    let weights = match &args.run.network {
        Some(path) => super::read_weights(path)?,
        None if args.untrained => {
            let model = Model::random(SHAPE, HIDDEN, &mut StdRng::seed_from_u64(args.run.seed.into()));
            Arc::new(Weights::from_bytes(&model.quantise()?.to_bytes())?)
        }
        None => Weights::embedded(),
    };
    let (endgames, soft_nodes) = (args.endgames.open()?, args.run.settings.soft_nodes);
    let starts: Vec<Position> = ballots::eleven_man().iter().map(|ballot| ballot.start).collect();
    args.run.fill_shards(|name, positions, random| {
        let mut searcher = Searcher::new(Setup { weights: weights.clone(), ..Setup::new(1) });
        let (mut bytes, mut played) = ([MAGIC.as_slice(), &FORMAT_VERSION.to_le_bytes()].concat(), 0);
        while played < positions {
            let endgames = endgames.clone().filter(|_| !random.random_ratio(1, PLAYED_OUT_EVERY));
            searcher.use_endgames(endgames.clone());
            let start =
                if random.random() { Position::START } else { *starts.choose(random).expect("there are ballots") };
            let plies = random.random_range(4..=MAX_RANDOM_PLIES);
            let opening = (0..plies).try_fold(start, |at, _| at.legal_moves().choose(random).map(|&mv| at.play(mv)));
            if let Some(game) =
                opening.and_then(|opening| play(&mut searcher, endgames.as_deref(), opening, soft_nodes))
            {
                played += game.positions.len() as u64;
                game.write(&mut bytes);
            }
        }
        files::write_whole(&shard_path(&args.run.out, name), &bytes)
    })
}

/// None if the opening is too one-sided to learn from.
fn play(searcher: &mut Searcher, endgames: Option<&Tables>, start: Position, soft_nodes: u64) -> Option<ScoredGame> {
    let limits =
        Limits { soft_nodes: Some(soft_nodes), nodes: Some(soft_nodes * MAX_NODE_OVERRUN), ..Limits::default() };
    let (mut game, mut positions, mut level_plies) = (Game::new(start), Vec::new(), 0);
    let mut outcome = Outcome::Draw;
    for ply in 0..MAX_PLIES {
        let (position, mover) = (*game.position(), game.turn());
        let win_if = |wins: bool| Outcome::win_for(if wins { mover } else { !mover });
        let known = endgames.and_then(|tables| tables.probe(&position));
        if let Some(ended) =
            game.outcome().or(known.map(|it| if it.is_eq() { Outcome::Draw } else { win_if(it.is_gt()) }))
        {
            outcome = ended;
            break;
        }
        if let [only] = position.legal_moves()[..] {
            game.play(only);
            continue;
        }
        let line = searcher.search(&game, &limits, Control::untimed()).lines.swap_remove(0);
        let score = line.score.raw();
        if positions.is_empty() && score.abs() > MAX_OPENING_SCORE {
            return None;
        }
        if position.jumpers().is_empty() {
            positions.push((position, score as i16));
        }
        level_plies = if score.abs() <= DRAW_SCORE { level_plies + 1 } else { 0 };
        if endgames.is_some() && score.abs() >= WIN_SCORE {
            outcome = win_if(score > 0);
            break;
        }
        if ply >= FIRST_DRAW_PLY && level_plies >= DRAW_PLIES || game.earlier().len() >= MAX_QUIET_PLIES {
            break;
        }
        game.play(line.moves[0]);
    }
    Some(ScoredGame { half_points_of_white: outcome as u8, positions })
}

impl ScoredGame {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(self.half_points_of_white);
        bytes.extend((self.positions.len() as u16).to_le_bytes());
        for (position, score) in &self.positions {
            bytes.extend(
                [position.ours(), position.theirs(), position.kings()].iter().flat_map(|set| set.dense().to_le_bytes()),
            );
            bytes.push(position.turn() as u8);
            bytes.extend(score.to_le_bytes());
        }
    }

    fn take(rest: &mut &[u8]) -> Result<ScoredGame> {
        let ([half_points_of_white], count) = (take(rest)?, u16::from_le_bytes(take(rest)?));
        let positions = (0..count).map(|_| {
            let mut squares = || anyhow::Ok(Squares::from_dense(u32::from_le_bytes(take(rest)?)));
            let (ours, theirs, kings) = (squares()?, squares()?, squares()?);
            ensure!((ours & theirs).is_empty(), "a square has two pieces");
            let turn = if take(rest)? == [1] { Color::White } else { Color::Black };
            Ok((Position::new(turn, ours, theirs, kings), i16::from_le_bytes(take(rest)?)))
        });
        Ok(ScoredGame { half_points_of_white, positions: positions.collect::<Result<_>>()? })
    }
}

pub fn read_shard(path: &Path) -> Result<Vec<ScoredGame>> {
    let parse = |bytes: &[u8]| {
        let mut rest = bytes.strip_prefix(MAGIC).context("it does not start with KEMPCKDT")?;
        let version = u16::from_le_bytes(take(&mut rest)?);
        ensure!(version == FORMAT_VERSION, "it has format version {version}, and this program reads {FORMAT_VERSION}");
        std::iter::from_fn(|| (!rest.is_empty()).then(|| ScoredGame::take(&mut rest))).collect::<Result<_>>()
    };
    parse(&files::read(path)?).with_context(|| format!("{} is not usable training data", path.display()))
}
