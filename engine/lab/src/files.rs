//! File access whose errors name the file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use kempelen_engine::nnue::Network;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_network(path: &Path) -> Result<Network> {
    Network::from_bytes(&read(path)?).with_context(|| format!("cannot use {}", path.display()))
}

/// Writes through a temporary name, so that an interrupted run never leaves half a file.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_added_extension("partial");
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(&partial, bytes))
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}
