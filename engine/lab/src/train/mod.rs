//! The trainer.

mod choices;
mod lessons;
mod loss;
mod model;
mod optimiser;
mod passes;
mod sample;
#[cfg(test)]
mod tests;

use std::f32::consts::PI;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use kempelen_engine::InstructionSet;
use kempelen_engine::nnue::Shape;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use self::lessons::Lessons;
pub use self::lessons::{Blend, Labels, Samples};
use self::loss::Purpose;
pub use self::loss::sigmoid;
pub use self::model::Model;
pub use self::optimiser::draw_together;
use self::optimiser::{Optimiser, Step};
pub use self::passes::{Passes, Sight};
use crate::{files, progress};

const DEFAULT_HIDDEN: usize = 128;
/// The rate ends at this share of its peak.
const FINAL_RATE_SHARE: f32 = 0.01;
/// The rate climbs over these first steps, while Adam's moments are still guesses.
const WARM_UP_STEPS: f32 = 100.0;

/// A labelled position of some game.
pub trait Example {
    const SHAPE: Shape;

    /// The expected result for the side to move.
    fn label(&self) -> f32;

    /// Fills an empty sight.
    fn show(&self, sight: &mut Sight);

    /// Draws weights that should be alike towards each other.
    fn smooth(model: &mut Model, share: f32);
}

/// Trains a network. Run again with the same arguments, it goes on after the last finished epoch.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub job: Job,
    #[command(flatten)]
    pub labels: Labels,
}

#[derive(clap::Args)]
pub struct Job {
    /// Shards, or folders of them
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// Writes OUT.nnue and OUT.floats
    #[arg(long)]
    pub out: PathBuf,
    /// Float weights to continue from
    #[arg(long)]
    pub from: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Clone, Debug, clap::Args)]
#[group(id = "training")]
pub struct Settings {
    /// Neurons for each side; more than the starting weights have grows the network [default: theirs, or 128]
    #[arg(long)]
    hidden: Option<usize>,
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u64).range(1..))]
    epochs: u64,
    /// The peak learning rate
    #[arg(long, default_value_t = 0.002)]
    rate: f32,
    #[arg(long, default_value_t = 0.02)]
    weight_decay: f32,
    /// How hard weights are drawn towards those of neighbouring squares, or in checkers of the next stage
    #[arg(long, default_value_t = 0.05)]
    smoothing: f32,
    #[arg(long, default_value_t = 8192, value_parser = clap::value_parser!(u32).range(1..))]
    batch_size: u32,
    #[arg(long, default_value_t = 1)]
    training_seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let mut random = StdRng::seed_from_u64(args.job.settings.training_seed);
    args.job.run(lessons::load(&args.job.data, &args.labels, &mut random)?, |_| {})
}

impl Job {
    /// `finish` may change the trained weights before they are written.
    pub fn run<E: Example>(&self, mut samples: Samples<E>, finish: impl FnOnce(&mut Model)) -> Result<()> {
        let checkpoint = self.out.with_added_extension("checkpoint");
        let mut optimiser = if checkpoint.exists() {
            Optimiser::from_bytes(E::SHAPE, &files::read(&checkpoint)?)
                .with_context(|| format!("cannot resume from {}", checkpoint.display()))?
        } else {
            Optimiser::new(starting_model(E::SHAPE, self.from.as_deref(), &self.settings)?)
        };
        let (positions, choices) = (samples.training.samples.len(), samples.training.choices.len());
        ensure!(positions > 0, "there are no positions to train on");
        println!("{positions} positions and {choices} choices to train on");
        fit(&mut optimiser, &mut samples, &self.settings, |state| files::write_whole(&checkpoint, &state.to_bytes()))?;
        finish(&mut optimiser.model);
        files::write_whole(&self.out.with_added_extension("floats"), &optimiser.model.to_bytes())?;
        files::write_whole(&self.out.with_added_extension("nnue"), &optimiser.model.quantise()?.to_bytes())?;
        Ok(std::fs::remove_file(checkpoint)?)
    }
}

fn starting_model(shape: Shape, from: Option<&Path>, settings: &Settings) -> Result<Model> {
    let mut random = StdRng::seed_from_u64(settings.training_seed);
    let earlier = from.map(|path| Model::read(shape, path)).transpose()?;
    let hidden = settings.hidden.or(earlier.as_ref().map(Model::hidden)).unwrap_or(DEFAULT_HIDDEN);
    model::check_hidden(hidden)?;
    let Some(earlier) = earlier else { return Ok(Model::random(shape, hidden, &mut random)) };
    ensure!(hidden >= earlier.hidden(), "a network of {} neurons cannot shrink to {hidden}", earlier.hidden());
    Ok(earlier.grown(hidden, &mut random))
}

fn fit<E: Example>(
    optimiser: &mut Optimiser,
    samples: &mut Samples<E>,
    settings: &Settings,
    mut after_epoch: impl FnMut(&Optimiser) -> Result<()>,
) -> Result<()> {
    let (set, batch_size) = (InstructionSet::fastest(), settings.batch_size as usize);
    let steps_per_epoch = samples.training.samples.len().div_ceil(batch_size) as u64;
    let choices_per_step = samples.training.choices.len().div_ceil(steps_per_epoch as usize).max(1);
    let preference = samples.preference;
    let total_steps = steps_per_epoch * settings.epochs;
    let bar = progress::bar(total_steps, "batches").with_position(optimiser.steps);
    let (mut gradient, mut passes) = (optimiser.model.zeroed_like(), Passes::new(&mut optimiser.model));
    let mut random = StdRng::seed_from_u64(settings.training_seed);
    let finished_epochs = optimiser.steps / steps_per_epoch;
    for epoch in 1..=settings.epochs {
        // Finished epochs are shuffled too, so that a resumed run ends with the same weights.
        samples.training.samples.shuffle(&mut random);
        samples.training.choices.shuffle(&mut random);
        if epoch <= finished_epochs {
            continue;
        }
        let started = Instant::now();
        let (mut losses, mut choices) = ([0.0; 2], samples.training.choices.chunks(choices_per_step));
        for batch in samples.training.samples.chunks(batch_size) {
            losses[0] += passes.label_loss(batch, Purpose::Learning);
            let choices = choices.next().unwrap_or_default();
            losses[1] += passes.choice_loss(choices, epoch as usize, preference, Purpose::Learning);
            passes.take_gradient(&mut gradient);
            let rate = settings.rate * rate_share(optimiser.steps, total_steps);
            let Settings { weight_decay, smoothing, .. } = *settings;
            optimiser.step::<E>(set, &mut gradient, Step { rate, weight_decay, smoothing, batch_size });
            passes.load(&mut optimiser.model);
            bar.inc(1);
        }
        let (training, held_out) = (&samples.training, &samples.held_out);
        let speed = (training.samples.len() + 2 * training.choices.len()) as f64 / started.elapsed().as_secs_f64();
        let unseen = [
            passes.label_loss(&held_out.samples, Purpose::Measuring),
            passes.choice_loss(&held_out.choices, 0, preference, Purpose::Measuring),
        ];
        let (training, held_out) = (describe(losses, training), describe(unseen, held_out));
        bar.suspend(|| println!("epoch {epoch}: loss {training}, held out {held_out}, {speed:.0} positions a second"));
        after_epoch(optimiser)?;
    }
    bar.finish_and_clear();
    Ok(())
}

fn describe<E>([by_label, by_choice]: [f64; 2], lessons: &Lessons<E>) -> String {
    let by_label = by_label / lessons.samples.len() as f64;
    match lessons.choices.len() {
        0 => format!("{by_label:.6}"),
        count => format!("{by_label:.6} (choices {:.4})", by_choice / count as f64),
    }
}

/// A short warm-up, then a cosine decay.
fn rate_share(step: u64, total_steps: u64) -> f32 {
    let cosine = (1.0 + (PI * step as f32 / total_steps as f32).cos()) / 2.0;
    ((step + 1) as f32 / WARM_UP_STEPS).min(1.0) * (FINAL_RATE_SHARE + (1.0 - FINAL_RATE_SHARE) * cosine)
}
