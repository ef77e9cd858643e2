use std::sync::{Arc, LazyLock};

use super::{HEADS, INPUTS, RELATIONS};
use crate::simd::{ACTIVATION_LIMIT, Block};

/// A float input weight or hidden bias is multiplied by this.
pub const INPUT_SCALE: i32 = ACTIVATION_LIMIT as i32;
/// A float head weight is multiplied by this, and a head's bias by both scales.
pub const OUTPUT_SCALE: i32 = 64;
/// Score units for each unit of the float network's output, which is the log-odds of the game's result.
pub const SCORE_SCALE: i32 = 400;
/// The hidden layer's size is a multiple of this.
pub const HIDDEN_STEP: usize = Block::LANES;
pub const MAX_HIDDEN: usize = 2048;

/// An activation times a head weight must fit sixteen bits.
const MAX_HEAD_WEIGHT: i16 = 127;
/// Version 1 has no relations.
const FORMAT_VERSION: u16 = 2;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetworkError {
    #[error("this is not a Kempelen network")]
    NotANetwork,
    #[error("the network has format version {0}, and this program reads up to {FORMAT_VERSION}")]
    Version(u16),
    #[error("the hidden size {0} is not a multiple of {HIDDEN_STEP} up to {MAX_HIDDEN}")]
    HiddenSize(usize),
    #[error("the number of weights does not fit a hidden size of {0}")]
    Length(usize),
    #[error("a head weight lies outside ±{MAX_HEAD_WEIGHT}")]
    WeightRange,
}

/// What sets one game's networks apart from another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Its files begin with this.
    pub magic: [u8; 8],
    pub relations: usize,
    pub inputs: usize,
    pub heads: usize,
}

/// The parts of a flat list of weights, in the order of the file.
pub struct Layers<T> {
    /// [`HIDDEN_STEP`] weights for each relation.
    pub relations: T,
    /// A row of the hidden size for each input.
    pub inputs: T,
    pub hidden_biases: T,
    /// For each head, a row for the side to move and a row for the other.
    pub heads: T,
    pub head_biases: T,
}

impl Shape {
    pub const CHESS: Shape = Shape { magic: *b"KEMPNNUE", relations: RELATIONS, inputs: INPUTS, heads: HEADS };

    pub fn layers(self, hidden: usize) -> Layers<std::ops::Range<usize>> {
        let inputs = self.relations * HIDDEN_STEP;
        let (biases, heads) = (inputs + self.inputs * hidden, inputs + (self.inputs + 1) * hidden);
        let head_biases = heads + 2 * self.heads * hidden;
        Layers {
            relations: 0..inputs,
            inputs: inputs..biases,
            hidden_biases: biases..heads,
            heads: heads..head_biases,
            head_biases: head_biases..head_biases + self.heads,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    shape: Shape,
    /// Blocks in a row.
    width: usize,
    relations: Vec<Block>,
    /// The inputs' rows, the hidden biases, and the heads' rows.
    rows: Vec<Block>,
    head_biases: Vec<i16>,
}

impl Network {
    /// The network inside the program.
    pub fn embedded() -> Arc<Network> {
        static EMBEDDED: LazyLock<Arc<Network>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../networks/kempelen.nnue");
            Arc::new(Network::from_bytes(bytes).expect("the embedded network is well formed"))
        });
        Arc::clone(&EMBEDDED)
    }

    /// Takes quantised weights laid out as [`Shape::layers`] says.
    pub fn from_weights(shape: Shape, hidden: usize, weights: &[i16]) -> Result<Network, NetworkError> {
        if !(1..=MAX_HIDDEN).contains(&hidden) || !hidden.is_multiple_of(HIDDEN_STEP) {
            return Err(NetworkError::HiddenSize(hidden));
        }
        let layers = shape.layers(hidden);
        let (rows, head_biases) = weights
            .split_at_checked(layers.head_biases.start)
            .filter(|_| weights.len() == layers.head_biases.end)
            .ok_or(NetworkError::Length(hidden))?;
        if rows[layers.heads].iter().any(|weight| !(-MAX_HEAD_WEIGHT..=MAX_HEAD_WEIGHT).contains(weight)) {
            return Err(NetworkError::WeightRange);
        }
        let mut relations: Vec<Block> = rows.as_chunks().0.iter().copied().map(Block).collect();
        let rows = relations.split_off(shape.relations);
        Ok(Network { shape, width: hidden / Block::LANES, relations, rows, head_biases: head_biases.to_vec() })
    }

    /// A network for chess.
    pub fn from_bytes(bytes: &[u8]) -> Result<Network, NetworkError> {
        Network::read(Shape::CHESS, bytes)
    }

    /// Reads the file format: the magic, then version, hidden size and weights as little-endian 16-bit numbers.
    pub fn read(shape: Shape, bytes: &[u8]) -> Result<Network, NetworkError> {
        let body = bytes.strip_prefix(&shape.magic).ok_or(NetworkError::NotANetwork)?;
        let ([version, hidden, weights @ ..], stray_bytes) = body.as_chunks() else {
            return Err(NetworkError::NotANetwork);
        };
        let (version, hidden) = (u16::from_le_bytes(*version), usize::from(u16::from_le_bytes(*hidden)));
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(NetworkError::Version(version));
        }
        if !stray_bytes.is_empty() {
            return Err(NetworkError::Length(hidden));
        }
        let mut all = vec![0; if version == 1 { shape.relations * HIDDEN_STEP } else { 0 }];
        all.extend(weights.iter().copied().map(i16::from_le_bytes));
        Network::from_weights(shape, hidden, &all)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [FORMAT_VERSION as i16, self.hidden() as i16];
        let blocks = self.relations.iter().chain(&self.rows);
        let numbers = header.iter().chain(blocks.flat_map(|block| &block.0)).chain(&self.head_biases);
        self.shape.magic.into_iter().chain(numbers.flat_map(|number| number.to_le_bytes())).collect()
    }

    pub fn hidden(&self) -> usize {
        self.width * Block::LANES
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub(super) fn relations(&self) -> &[Block; RELATIONS] {
        self.relations.as_slice().try_into().expect("this is a network for chess")
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[Block] {
        &self.rows[index * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn hidden_biases(&self) -> &[Block] {
        self.row(self.shape.inputs)
    }

    /// The head's rows for the side to move and for the other, and its bias.
    #[inline(always)]
    pub fn head(&self, head: usize) -> ([&[Block]; 2], i32) {
        let first = self.shape.inputs + 1 + 2 * head;
        ([self.row(first), self.row(first + 1)], i32::from(self.head_biases[head]))
    }
}
