//! File access whose errors name the file.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use kempelen_engine::human;
use kempelen_engine::nnue::Network;

use crate::progress;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_network(path: &Path) -> Result<Network> {
    Network::from_bytes(&read(path)?).with_context(|| format!("cannot use {}", path.display()))
}

pub fn network_or_embedded(path: Option<&Path>) -> Result<Arc<Network>> {
    path.map_or_else(|| Ok(Network::embedded()), |path| read_network(path).map(Arc::new))
}

pub fn read_actor(path: &Path) -> Result<human::Network> {
    human::Network::from_bytes(&read(path)?).with_context(|| format!("cannot use {}", path.display()))
}

/// Hands `parse` the contents of a file that is plain or packed as `.zst`, and shows how far it has got.
pub fn read_packed<T>(path: &Path, parse: impl FnOnce(Box<dyn Read>) -> Result<T>) -> Result<T> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = File::open(path).with_context(cannot_read)?;
    let bar = progress::bar(file.metadata()?.len(), "bytes");
    let is_packed = path.extension().is_some_and(|extension| extension == "zst");
    let file = bar.wrap_read(file);
    let parsed = parse(if is_packed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) });
    bar.finish_and_clear();
    parsed.with_context(cannot_read)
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
