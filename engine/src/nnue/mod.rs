//! The network: (768 → hidden) × 2 → one of 8 heads, quantised to sixteen bits.
//!
//! Each side sees the board from its own back rank, mirrored so that its king is on the queen's wing. The hidden layer
//! is clipped and squared, and its first neurons also hear of that side's [relations](find_relations). The head is chosen by the number of pieces.

mod accumulators;
mod features;
mod network;
mod relations;

pub(crate) use accumulators::Accumulators;
pub use features::{HEADS, INPUTS, View, head_for};
pub use network::{
    HIDDEN_STEP, INPUT_SCALE, Layers, MAX_HIDDEN, Network, NetworkError, OUTPUT_SCALE, SCORE_SCALE, Shape,
};
pub use relations::{Listener, RELATIONS, find_relations};
