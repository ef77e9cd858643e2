//! The network's weights and their file.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::features::{KEY_ROWS, MOVE_ROWS, POSITION_ROWS};
use super::vectors::Dense;
use crate::random::Random;

/// Neurons that see the whole position.
pub(super) const TRUNK: usize = 256;
/// Neurons that see one move, in its first layer and its second.
pub(super) const FIRST: usize = 64;
pub(super) const SECOND: usize = 32;
pub(super) const CRITIC: usize = 32;

const MAGIC: &[u8; 8] = b"KEMPACTR";
/// The features are part of the format: a change to what a row means needs a new version.
const FORMAT_VERSION: u16 = 1;
/// A weight is stored as a 16-bit count of these.
const WEIGHT_STEP: f32 = 1.0 / 1024.0;
pub(super) const WEIGHT_LIMIT: f32 = i16::MAX as f32 * WEIGHT_STEP;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetworkError {
    #[error("this is not an actor-critic network of Kempelen's")]
    NotANetwork,
    #[error("the network has format version {0}, and this program reads version {FORMAT_VERSION}")]
    Version(u16),
    #[error("the network has {0} bytes, and a whole one has {whole}", whole = Network::FILE_BYTES)]
    Length(usize),
}

/// In the order of the file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Weights {
    /// Each feature of the position adds a row to the trunk.
    pub position_rows: [[f32; TRUNK]; POSITION_ROWS],
    /// Each feature of a move adds a row to its first layer.
    pub move_rows: [[f32; FIRST]; MOVE_ROWS],
    /// The patterns in the trunk that call for a piece to leave a square, or to go to one.
    pub keys: [[f32; TRUNK]; KEY_ROWS],
    /// What the position adds to every move's first layer.
    pub context: Dense<TRUNK, FIRST>,
    pub second: Dense<FIRST, SECOND>,
    pub second_biases: [f32; SECOND],
    /// How much each neuron of a move's second layer counts in this position.
    pub gates: Dense<TRUNK, SECOND>,
    pub gate_biases: [f32; SECOND],
    pub critic: Dense<TRUNK, CRITIC>,
    pub critic_biases: [f32; CRITIC],
    pub value: [f32; CRITIC],
}

pub struct Network(pub(super) Box<Weights>);

impl Network {
    pub const FILE_BYTES: usize = MAGIC.len() + 2 + size_of::<Weights>() / 2;

    /// The network that has learnt from people's games.
    pub fn imitation() -> Arc<Network> {
        static EMBEDDED: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::embedded(include_bytes!("../../networks/imitation.actor")));
        Arc::clone(&EMBEDDED)
    }

    /// The network that has gone on to learn from games against itself.
    pub fn reinforced() -> Arc<Network> {
        static EMBEDDED: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::embedded(include_bytes!("../../networks/reinforced.actor")));
        Arc::clone(&EMBEDDED)
    }

    fn embedded(bytes: &[u8]) -> Arc<Network> {
        Arc::new(Network::from_bytes(bytes).expect("an embedded network is well formed"))
    }

    pub(super) fn zeroed() -> Network {
        Network(bytemuck::zeroed_box())
    }

    /// Small random weights, with which all moves are about as likely.
    pub fn random(seed: u64) -> Network {
        let (mut network, mut random) = (Network::zeroed(), Random::new(seed));
        let mut scatter = |weights: &mut [f32], spread: f32| weights.fill_with(|| random.normal() * spread);
        let weights = &mut *network.0;
        scatter(weights.position_rows.as_flattened_mut(), 0.02);
        scatter(weights.move_rows.as_flattened_mut(), 0.03);
        scatter(weights.context.0.as_flattened_mut(), 0.05);
        scatter(weights.second.0.as_flattened_mut(), 0.15);
        scatter(&mut weights.gate_biases, 0.2);
        scatter(weights.critic.0.as_flattened_mut(), 0.08);
        scatter(&mut weights.value, 0.1);
        network
    }

    /// Reads the file format: the magic, then the version and the weights as little-endian 16-bit numbers.
    pub fn from_bytes(bytes: &[u8]) -> Result<Network, NetworkError> {
        let body = bytes.strip_prefix(MAGIC).ok_or(NetworkError::NotANetwork)?;
        let [version, steps @ ..] = body.as_chunks().0 else { return Err(NetworkError::NotANetwork) };
        if u16::from_le_bytes(*version) != FORMAT_VERSION {
            return Err(NetworkError::Version(u16::from_le_bytes(*version)));
        }
        if bytes.len() != Network::FILE_BYTES {
            return Err(NetworkError::Length(bytes.len()));
        }
        let mut network = Network::zeroed();
        for (weight, &steps) in network.values_mut().iter_mut().zip(steps) {
            *weight = f32::from(i16::from_le_bytes(steps)) * WEIGHT_STEP;
        }
        Ok(network)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let steps = self.values().iter().flat_map(|weight| ((weight / WEIGHT_STEP).round() as i16).to_le_bytes());
        MAGIC.iter().copied().chain(FORMAT_VERSION.to_le_bytes()).chain(steps).collect()
    }

    pub(super) fn values(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(&*self.0))
    }

    pub(super) fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut *self.0))
    }
}

/// A derived clone would pass the weights through the stack, which they do not fit on.
impl Clone for Network {
    fn clone(&self) -> Network {
        let mut copy = Network::zeroed();
        copy.values_mut().copy_from_slice(self.values());
        copy
    }
}
