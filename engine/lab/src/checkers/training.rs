//! Checkers positions as the trainer's examples.

use anyhow::Result;
use kempelen_checkers::{Color, Position};
use kempelen_checkers_engine::network::{self, SHAPE, STAGE_INPUTS, STAGES, for_white};
use kempelen_engine::nnue::{Listener, SCORE_SCALE, Shape};

use super::self_play::read_shard;
use crate::data::find_shards;
use crate::train::{Blend, Example, Job, Model, Samples, Sight, draw_together, sigmoid};

/// Trains the networks. Run again with the same arguments, it goes on after the last finished epoch.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    job: Job,
    /// Train one network for the whole game, and write it as that of every stage
    #[arg(long)]
    one_stage: bool,
    /// The result's share in a label
    #[arg(long, default_value_t = 0.05)]
    result_share: f32,
    /// The share of later scores in a label
    #[arg(long, default_value_t = 0.5)]
    future_share: f32,
    /// The mean distance of those later scores, in quiet positions
    #[arg(long, default_value_t = 5.0)]
    horizon: f32,
}

#[derive(Clone, Copy)]
struct Sample {
    /// As [`network::inputs`] gives them, in halves that need no padding.
    inputs: [u64; 2],
    label: f32,
    stage: u8,
    turn: Color,
}

impl Sample {
    fn new(position: &Position, stage: usize, label: f32) -> Sample {
        Sample { inputs: bytemuck::cast(network::inputs(position)), label, stage: stage as u8, turn: position.turn() }
    }
}

impl Example for Sample {
    const SHAPE: Shape = SHAPE;

    #[inline(always)]
    fn label(&self) -> f32 {
        self.label
    }

    #[inline(always)]
    fn show(&self, sight: &mut Sight) {
        sight.head = self.stage.into();
        let (mut bits, first) = (bytemuck::cast::<_, u128>(self.inputs), sight.head * STAGE_INPUTS);
        let [ours, theirs] = &mut sight.inputs;
        let (black, white) = if self.turn == Color::Black { (ours, theirs) } else { (theirs, ours) };
        while bits != 0 {
            let input = bits.trailing_zeros() as usize;
            black.note(first + input);
            white.note(first + for_white(input));
            bits &= bits - 1;
        }
    }

    /// Lets each stage borrow from the ones before and after it.
    #[inline(always)]
    fn smooth(model: &mut Model, share: f32) {
        let (hidden, layers) = (model.hidden(), model.layers());
        draw_together(&mut model.values_mut()[layers.inputs], STAGE_INPUTS * hidden, share);
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut samples = Samples::new(Default::default());
    for path in find_shards(&args.job.data)? {
        for (index, game) in read_shard(&path)?.iter().enumerate() {
            let result = f32::from(game.half_points_of_white) / 2.0;
            let mut blend = Blend::new(result, args.result_share, args.future_share, args.horizon);
            let label = |(position, score): &(Position, i16)| {
                let for_white = |share: f32| if position.turn() == Color::White { share } else { 1.0 - share };
                let label = blend.label(for_white(sigmoid(f32::from(*score) / SCORE_SCALE as f32)));
                Sample::new(position, if args.one_stage { 0 } else { network::stage(position) }, for_white(label))
            };
            samples.for_game(index).samples.extend(game.positions.iter().rev().map(label));
        }
    }
    args.job.run(samples, |model| {
        if args.one_stage {
            copy_first_stage(model);
        }
    })
}

fn copy_first_stage(model: &mut Model) {
    let layers = model.layers();
    for layer in [layers.inputs, layers.heads, layers.head_biases] {
        let length = layer.len() / STAGES;
        for start in layer.clone().step_by(length) {
            model.values_mut().copy_within(layer.start..layer.start + length, start);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use clap::Parser;
    use kempelen_checkers_engine::network::Weights;
    use kempelen_engine::InstructionSet;

    use super::*;
    use crate::checkers::read_weights;
    use crate::train::Passes;

    fn lab(folder: &Path, line: &str) {
        let words = line.split(' ').map(|word| word.replace("DIR", folder.to_str().unwrap()));
        let command = crate::Command::parse_from(["lab".to_owned(), "checkers".to_owned()].into_iter().chain(words));
        let crate::Command::Checkers(command) = command else { unreachable!() };
        command.run().unwrap();
    }

    #[test]
    fn self_play_and_training_teach_that_a_man_matters() {
        let folder = tempfile::tempdir().unwrap();
        lab(folder.path(), "generate --out DIR --positions 20000 --soft-nodes 50");
        lab(folder.path(), "train DIR --out DIR/new --one-stage --epochs 4 --batch-size 128");
        let weights = read_weights(&folder.path().join("new.nnue")).unwrap();
        let line = ["B:W25-30:B3-11", "W:W25-30:B3-11"].map(|fen| Position::from_fen(fen).unwrap());
        let scores = weights.evaluate(InstructionSet::fastest(), &line);
        assert!(scores[0] > 200 && scores[1] < -200, "{scores:?}");
        lab(folder.path(), "match self,network=DIR/new.nnue level=1 --games 4 --pace 100 --pdn DIR/games.pdn");
        let games = std::fs::read_to_string(folder.path().join("games.pdn")).unwrap();
        assert_eq!(kempelen_checkers::pdn::read(&games).map(Result::unwrap).count(), 4);
    }

    #[test]
    fn the_shipped_floats_agree_with_the_embedded_network() {
        let floats = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../checkers/engine/networks/checkers.floats");
        let mut passes = Passes::new(&mut Model::read(SHAPE, &floats).unwrap());
        let fens = ["B:W21-32:B1-12", "W:W18,21-25:B5-9,12", "B:WK10,21-25:B1-3,K30", "W:WK14,19:BK3,K27,9"];
        for position in fens.map(|fen| Position::from_fen(fen).unwrap()) {
            let float =
                passes.forward(&[Sample::new(&position, network::stage(&position), 0.0)])[0] * SCORE_SCALE as f32;
            let quantised = Weights::embedded().evaluate(InstructionSet::fastest(), &[position])[0] as f32;
            assert!((float - quantised).abs() < 30.0 + float.abs() / 20.0, "{position}: {float} against {quantised}");
        }
    }
}
