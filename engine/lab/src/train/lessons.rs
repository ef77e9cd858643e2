//! Games become labelled quiet positions.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kempelen_engine::InstructionSet;
use kempelen_engine::board::{Color, Move, Position};
use kempelen_engine::nnue::{Network, SCORE_SCALE};
use rand::Rng;

use super::choices::{Choice, Preference};
use super::loss::sigmoid;
use super::sample::Sample;
use crate::data::{GameRecord, Source, find_shards, read_shard};
use crate::{files, progress};

/// One game in this many is held out whole, since positions of one game share their result.
const HELD_OUT_EVERY: usize = 50;
/// Beyond this a score is a mate or a known win, and says nothing about the position's features.
const MAX_SCORE: i16 = 4_000;
/// The first moves of games between people repeat so often that they would crowd out the rest.
const PGN_OPENING_PLIES: usize = 10;

/// A label is the expected result. It blends the position's own score, the scores that followed, and the real result.
#[derive(Clone, Debug, clap::Args)]
pub struct Labels {
    /// The result's share in a self-play label
    #[arg(long, default_value_t = 0.0)]
    pub result_share: f32,
    /// The share of later scores in a self-play label
    #[arg(long, default_value_t = 0.6)]
    pub future_share: f32,
    /// The result's share in a label from PGN
    #[arg(long, default_value_t = 0.3)]
    pub pgn_result_share: f32,
    /// The share of later scores in a label from PGN
    #[arg(long, default_value_t = 0.5)]
    pub pgn_future_share: f32,
    /// The mean distance of those later scores, in quiet positions
    #[arg(long, default_value_t = 5.0)]
    pub horizon: f32,
    /// Centipawns of material for each unit of log-odds
    #[arg(long, default_value_t = 200.0)]
    pub material_scale: f32,
    /// A network of ours whose scores take the place of the material counts
    #[arg(long)]
    pub pgn_teacher: Option<PathBuf>,
    /// The share of the positions from PGN to use, drawn at random
    #[arg(long, default_value_t = 1.0)]
    pub pgn_fraction: f32,
    /// The share of the moves from PGN to use as choices
    #[arg(long, default_value_t = 1.0)]
    pub choice_fraction: f32,
    #[command(flatten)]
    pub preference: Preference,
}

pub struct Lessons<E> {
    pub samples: Vec<E>,
    pub choices: Vec<Choice>,
}

pub struct Samples<E> {
    pub training: Lessons<E>,
    pub held_out: Lessons<E>,
    /// How the choices count, if there are any.
    pub preference: Preference,
}

impl<E> Samples<E> {
    pub fn new(preference: Preference) -> Samples<E> {
        let none = || Lessons { samples: Vec::new(), choices: Vec::new() };
        Samples { training: none(), held_out: none(), preference }
    }

    /// Where the positions of a shard's game belong.
    pub fn for_game(&mut self, index: usize) -> &mut Lessons<E> {
        if index.is_multiple_of(HELD_OUT_EVERY) { &mut self.held_out } else { &mut self.training }
    }
}

/// Makes the labels of a game's positions, from the last to the first.
pub struct Blend {
    result: f32,
    future: f32,
    result_share: f32,
    future_share: f32,
    horizon: f32,
}

impl Blend {
    /// The result, and all that goes in and comes out, is for White.
    pub fn new(result: f32, result_share: f32, future_share: f32, horizon: f32) -> Blend {
        Blend { result, future: result, result_share, future_share, horizon }
    }

    pub fn label(&mut self, own: f32) -> f32 {
        let own_share = 1.0 - self.result_share - self.future_share;
        let label = self.result_share * self.result + self.future_share * self.future + own_share * own;
        self.future += (own - self.future) / self.horizon;
        label
    }
}

pub fn load(paths: &[PathBuf], labels: &Labels, random: &mut impl Rng) -> Result<Samples<Sample>> {
    let shards = find_shards(paths)?;
    let bar = progress::bar(shards.len() as u64, "shards");
    let teacher = labels.pgn_teacher.as_deref().map(files::read_network).transpose()?;
    let mut samples = Samples::new(labels.preference);
    for path in bar.wrap_iter(shards.iter()) {
        let (source, games) = read_shard(path)?;
        let fraction = if source == Source::Pgn { labels.pgn_fraction } else { 1.0 };
        for (index, game) in games.iter().enumerate() {
            let target = samples.for_game(index);
            let (positions, moves) = game.replay().with_context(|| format!("in {}", path.display()))?;
            let labelled = label_game(game, (&positions, &moves), source, labels, teacher.as_ref());
            target.samples.extend(labelled.into_iter().filter(|_| random.random::<f32>() < fraction));
            if source == Source::Pgn && labels.preference.weight > 0.0 {
                for (position, &played) in positions.iter().zip(&moves).skip(PGN_OPENING_PLIES) {
                    if random.random::<f32>() < labels.choice_fraction {
                        target.choices.extend(Choice::new(position, played, random));
                    }
                }
            }
        }
    }
    bar.finish_and_clear();
    Ok(samples)
}

fn label_game(
    game: &GameRecord,
    (positions, moves): (&[Position], &[Move]),
    source: Source,
    labels: &Labels,
    teacher: Option<&Network>,
) -> Vec<Sample> {
    let (result_share, future_share, first_ply) = match source {
        Source::SelfPlay => (labels.result_share, labels.future_share, 0),
        Source::Pgn => (labels.pgn_result_share, labels.pgn_future_share, PGN_OPENING_PLIES),
    };
    let log_odds: Vec<f32> = match (source, teacher) {
        (Source::SelfPlay, _) => game.moves.iter().map(|scored| f32::from(scored.score) / SCORE_SCALE as f32).collect(),
        (Source::Pgn, None) => {
            game.moves.iter().map(|scored| f32::from(scored.score) / labels.material_scale).collect()
        }
        (Source::Pgn, Some(teacher)) => {
            let scores = teacher.evaluate_line(InstructionSet::fastest(), positions, moves).into_iter().zip(positions);
            let for_white = scores.map(|(score, at)| if at.turn() == Color::White { score } else { -score });
            for_white.map(|score| score as f32 / SCORE_SCALE as f32).collect()
        }
    };
    let is_quiet = |&ply: &usize| {
        !positions[ply].in_check() && !positions[ply].is_noisy(moves[ply]) && game.moves[ply].score.abs() < MAX_SCORE
    };
    let quiet = (first_ply..moves.len())
        .filter(is_quiet)
        .map(|ply| (Sample::new(&positions[ply], sigmoid(log_odds[ply])), positions[ply].turn()));

    let result = f32::from(game.outcome.half_points(Color::White)) / 2.0;
    let mut blend = Blend::new(result, result_share, future_share, labels.horizon);
    let label = |(mut sample, turn): (Sample, Color)| {
        let for_white = blend.label(sample.label);
        sample.label = if turn == Color::White { for_white } else { 1.0 - for_white };
        sample
    };
    quiet.rev().map(label).collect()
}
