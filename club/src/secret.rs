//! Tokens that prove who their holder is. Only their hashes are stored.

use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

/// 190 bits, so a plain hash protects them as well as a slow one would.
const TOKEN_CHARS: usize = 32;

pub fn generate() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), TOKEN_CHARS)
}

pub fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
