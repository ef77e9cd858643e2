use anyhow::bail;
use clap::Parser;
use kempelen_engine::board::Position;
use kempelen_engine::nnue::SCORE_SCALE;
use kempelen_engine::{InstructionSet, bench};
use rand::seq::IndexedRandom;

use super::choices::{Choice, Preference};
use super::loss::Purpose;
use super::sample::Sample;
use super::*;
use crate::data::{GameRecord, Outcome, ScoredMove, Source, write_shard};

fn arguments(options: &str) -> Args {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        args: Args,
    }
    Command::parse_from("train data --out out".split(' ').chain(options.split_whitespace())).args
}

/// Positions from random games, labelled by material.
fn material_samples(count: usize, random: &mut StdRng) -> Vec<Sample> {
    let mut position = Position::start();
    let mut next = || {
        let mv = position.legal_moves().choose(random).copied().filter(|_| position.move_number() < 60);
        position = mv.map_or_else(Position::start, |mv| position.play(mv));
        let lead = position.material(position.turn()) - position.material(!position.turn());
        Sample::new(&position, sigmoid(lead as f32 / 400.0))
    };
    (0..count).map(|_| next()).collect()
}

#[test]
fn the_gradient_equals_finite_differences_in_every_layer() {
    const STEP: f32 = 0.004;
    let mut random = StdRng::seed_from_u64(1);
    let (mut model, samples) = (Model::random(Shape::CHESS, 128, &mut random), material_samples(200, &mut random));
    let choose = |position: Position| Choice::new(&position, *position.legal_moves().choose(&mut random)?, &mut random);
    let choices: Vec<Choice> = std::iter::repeat_with(bench::positions).take(10).flatten().filter_map(choose).collect();
    assert!(choices.len() > 30);
    let preference = Preference { weight: 0.5, sharpness: 4.0 };
    let loss = |passes: &mut Passes, purpose| {
        let by_choice = passes.choice_loss(&choices, 0, preference, purpose);
        passes.label_loss(&samples, purpose) + f64::from(preference.weight) * by_choice
    };
    let (mut gradient, mut passes) = (model.zeroed_like(), Passes::new(&mut model));
    loss(&mut passes, Purpose::Learning);
    passes.take_gradient(&mut gradient);
    let layers = model.layers();
    for layer in [layers.relations, layers.inputs, layers.hidden_biases, layers.heads, layers.head_biases] {
        let used: Vec<usize> = layer.filter(|&index| gradient.values()[index].abs() > 0.05).collect();
        assert!(!used.is_empty());
        for &index in used.choose_multiple(&mut random, 20) {
            let mut loss_after = |shift: f32| {
                model.values_mut()[index] += shift;
                passes.load(&mut model);
                loss(&mut passes, Purpose::Measuring)
            };
            let (above, below, _) = (loss_after(STEP), loss_after(-2.0 * STEP), loss_after(STEP));
            let (measured, claimed) = ((above - below) as f32 / (2.0 * STEP), gradient.values()[index]);
            assert!((measured / claimed - 1.0).abs() < 0.05, "weight {index}: {measured} against {claimed}");
        }
    }
}

#[test]
fn training_learns_and_an_interrupted_run_ends_with_the_same_weights() {
    let settings = arguments("--hidden 64 --epochs 4 --batch-size 128").job.settings;
    let fresh = || {
        let mut random = StdRng::seed_from_u64(2);
        let mut lessons = |count| Lessons { samples: material_samples(count, &mut random), choices: Vec::new() };
        Samples { training: lessons(20_000), held_out: lessons(2_000), preference: Preference::default() }
    };
    let start = || Optimiser::new(starting_model(Shape::CHESS, None, &settings).unwrap());
    let held_out_loss = |state: &Optimiser| {
        Passes::new(&mut state.model.clone()).label_loss(&fresh().held_out.samples, Purpose::Measuring)
    };
    let mut whole = start();
    fit(&mut whole, &mut fresh(), &settings, |_| Ok(())).unwrap();
    assert!(held_out_loss(&whole) < held_out_loss(&start()) / 5.0);

    let mut checkpoint = Vec::new();
    let interrupted = fit(&mut start(), &mut fresh(), &settings, |state| {
        checkpoint = state.to_bytes();
        bail!("interrupted")
    });
    assert!(interrupted.is_err());
    let mut resumed = Optimiser::from_bytes(Shape::CHESS, &checkpoint).unwrap();
    fit(&mut resumed, &mut fresh(), &settings, |_| Ok(())).unwrap();
    assert!(resumed.model.values() == whole.model.values());
}

#[test]
fn the_shipped_floats_quantise_to_the_embedded_network_and_agree_with_it() {
    let mut model =
        Model::read(Shape::CHESS, &Path::new(env!("CARGO_MANIFEST_DIR")).join("../networks/kempelen.floats")).unwrap();
    let network = model.quantise().unwrap();
    assert!(network == *kempelen_engine::nnue::Network::embedded());
    let mut grown = Passes::new(&mut model.grown(model.hidden() + 64, &mut StdRng::seed_from_u64(3)));
    let mut passes = Passes::new(&mut model);
    for position in bench::positions() {
        let sample = Sample::new(&position, 0.0);
        assert_eq!(grown.forward(&[sample]), passes.forward(&[sample]));
        let float = passes.forward(&[sample])[0] * SCORE_SCALE as f32;
        let quantised = network.evaluate(InstructionSet::fastest(), &position) as f32;
        assert!((float - quantised).abs() < 25.0 + float.abs() / 20.0, "{float} against {quantised}");
    }
}

#[test]
fn floats_of_the_first_format_open_with_no_relations() {
    let model = Model::random(Shape::CHESS, 64, &mut StdRng::seed_from_u64(5));
    let mut bytes = model.to_bytes();
    bytes[8] = 1;
    bytes.drain(12..12 + 4 * model.layers().relations.end);
    assert!(Model::take(Shape::CHESS, &mut bytes.as_slice()).unwrap().values() == model.values());
}

#[test]
fn labels_blend_score_future_and_result_for_the_side_to_move() {
    let mut position = Position::start();
    let moves = [("e2e4", 0), ("d7d5", 400), ("e4d5", 9)].map(|(uci, score)| {
        let mv = position.parse_move(uci).unwrap();
        position = position.play(mv);
        ScoredMove { mv, score }
    });
    let game = GameRecord { start: Position::start(), moves: moves.into(), outcome: Outcome::WhiteWins };
    let folder = tempfile::tempdir().unwrap();
    write_shard(folder.path(), "two", Source::SelfPlay, &[game.clone(), game]).unwrap();
    let labels = arguments("--result-share 0.25 --future-share 0.5 --horizon 2").labels;
    let Samples { training, held_out, .. } =
        lessons::load(&[folder.path().to_owned()], &labels, &mut StdRng::seed_from_u64(4)).unwrap();

    // The capture is left out, and the rest come last first.
    let black = 1.0 - (0.25 + 0.5 + 0.25 * sigmoid(1.0));
    let white = 0.25 + 0.5 * (1.0 + sigmoid(1.0)) / 2.0 + 0.25 * 0.5;
    assert_eq!((training.samples.len(), held_out.samples.len()), (2, 2));
    assert!((training.samples[0].label - black).abs() < 1e-6 && (training.samples[1].label - white).abs() < 1e-6);
}
