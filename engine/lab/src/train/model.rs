//! The network in floats, and its files.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kempelen_engine::nnue::{HIDDEN_STEP, INPUT_SCALE, Layers, MAX_HIDDEN, Network, OUTPUT_SCALE, Shape};
use rand::Rng;

use crate::files;

/// Keeps quantised head weights within ±127, and the hidden sums within sixteen bits.
pub const WEIGHT_LIMIT: f32 = 1.98;
/// Version 1 has no relations.
const FORMAT_VERSION: u16 = 2;
const INITIAL_INPUT_SPREAD: f32 = 0.06;
const INITIAL_HEAD_SPREAD: f32 = 0.1;
/// New neurons start half open, where the squared activation has a slope to learn from.
const INITIAL_BIAS: f32 = 0.2;

/// As many floats as the compiler can keep in vector registers while it sums rows.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Tile(pub [f32; HIDDEN_STEP]);

pub const ZERO: Tile = Tile([0.0; HIDDEN_STEP]);

/// Numbers in the shape of the network: its weights, their gradient, or an optimiser's moments.
#[derive(Clone)]
pub struct Model {
    shape: Shape,
    width: usize,
    /// Rows as in the quantised network; the last tile starts with the heads' biases.
    tiles: Vec<Tile>,
}

/// What a file of floats begins with.
fn magic(shape: Shape) -> &'static [u8; 8] {
    if shape == Shape::CHESS { b"KEMPFLOT" } else { b"KEMPCKFL" }
}

impl Model {
    pub fn zeroed(shape: Shape, hidden: usize) -> Model {
        let width = hidden / HIDDEN_STEP;
        Model { shape, width, tiles: vec![ZERO; shape.relations + (shape.inputs + 1 + 2 * shape.heads) * width + 1] }
    }

    pub fn zeroed_like(&self) -> Model {
        Model::zeroed(self.shape, self.hidden())
    }

    pub fn random(shape: Shape, hidden: usize, random: &mut impl Rng) -> Model {
        let mut model = Model::zeroed(shape, hidden);
        let (layers, weights) = (model.layers(), model.values_mut());
        weights[layers.inputs].fill_with(|| random.random_range(-INITIAL_INPUT_SPREAD..INITIAL_INPUT_SPREAD));
        weights[layers.hidden_biases].fill(INITIAL_BIAS);
        // What helps the side to move hurts the other, and all heads start alike.
        let head: Vec<f32> =
            (0..hidden).map(|_| random.random_range(-INITIAL_HEAD_SPREAD..INITIAL_HEAD_SPREAD)).collect();
        for (index, weight) in weights[layers.heads].iter_mut().enumerate() {
            *weight = if (index / hidden).is_multiple_of(2) { head[index % hidden] } else { -head[index % hidden] };
        }
        model
    }

    /// A wider model with the same output: the new neurons are random, and no head listens to them yet.
    pub fn grown(&self, hidden: usize, random: &mut impl Rng) -> Model {
        let mut wider = Model::random(self.shape, hidden, random);
        let heads = wider.layers().heads;
        wider.values_mut()[heads].fill(0.0);
        let (relations, rows) = self.tiles.split_at(self.shape.relations);
        let (new_relations, new_rows) = wider.tiles.split_at_mut(self.shape.relations);
        new_relations.copy_from_slice(relations);
        // The last, short chunk is the heads' biases.
        for (new, old) in new_rows.chunks_mut(wider.width).zip(rows.chunks(self.width)) {
            new[..old.len()].copy_from_slice(old);
        }
        wider
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn hidden(&self) -> usize {
        self.width * HIDDEN_STEP
    }

    pub fn layers(&self) -> Layers<Range<usize>> {
        self.shape.layers(self.hidden())
    }

    pub fn values(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.tiles)[..self.layers().head_biases.end]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let length = self.layers().head_biases.end;
        &mut bytemuck::cast_slice_mut(&mut self.tiles)[..length]
    }

    /// The relations' tiles, the rows of the inputs, biases and heads, and the heads' biases.
    pub fn parts_mut(&mut self) -> (&mut [Tile], &mut [Tile], &mut Tile) {
        let (relations, rest) = self.tiles.split_at_mut(self.shape.relations);
        let (head_biases, rows) = rest.split_last_mut().expect("a model has heads");
        (relations, rows, head_biases)
    }

    pub fn quantise(&self) -> Result<Network> {
        let layers = self.layers();
        let scale = |index| match index {
            _ if layers.heads.contains(&index) => OUTPUT_SCALE,
            _ if layers.head_biases.contains(&index) => INPUT_SCALE * OUTPUT_SCALE,
            _ => INPUT_SCALE,
        };
        let weights = self.values().iter().enumerate().map(|(i, weight)| (weight * scale(i) as f32).round() as i16);
        Ok(Network::from_weights(self.shape, self.hidden(), &weights.collect::<Vec<_>>())?)
    }

    /// The magic, the format version and hidden size (u16), then the numbers (f32), all little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header =
            [magic(self.shape).as_slice(), &FORMAT_VERSION.to_le_bytes(), &(self.hidden() as u16).to_le_bytes()]
                .concat();
        header.into_iter().chain(self.values().iter().flat_map(|value| value.to_le_bytes())).collect()
    }

    /// Reads one model from the front of `bytes`.
    pub fn take(shape: Shape, bytes: &mut &[u8]) -> Result<Model> {
        *bytes = bytes.strip_prefix(magic(shape)).context("it does not hold Kempelen's float weights for this game")?;
        let mut number =
            || anyhow::Ok(u16::from_le_bytes(bytes.split_off(..2).context("it is cut short")?.try_into()?));
        let (version, hidden) = (number()?, usize::from(number()?));
        let is_known = (1..=FORMAT_VERSION).contains(&version);
        ensure!(is_known, "it has format version {version}, and this program reads up to {FORMAT_VERSION}");
        check_hidden(hidden)?;
        let mut model = Model::zeroed(shape, hidden);
        let first = if version == 1 { model.layers().inputs.start } else { 0 };
        let values = &mut model.values_mut()[first..];
        let stored = bytes.split_off(..size_of_val(values)).context("it is cut short")?;
        for (value, stored) in values.iter_mut().zip(stored.as_chunks().0) {
            *value = f32::from_le_bytes(*stored);
        }
        Ok(model)
    }

    pub fn read(shape: Shape, path: &Path) -> Result<Model> {
        Model::take(shape, &mut files::read(path)?.as_slice()).with_context(|| format!("cannot use {}", path.display()))
    }
}

pub fn check_hidden(hidden: usize) -> Result<()> {
    ensure!(
        (1..=MAX_HIDDEN).contains(&hidden) && hidden.is_multiple_of(HIDDEN_STEP),
        "the hidden size {hidden} is not a multiple of {HIDDEN_STEP} up to {MAX_HIDDEN}"
    );
    Ok(())
}
