//! Where `run` keeps its journal when none is set, so that the other commands can find it.

use std::path::{Path, PathBuf};

/// In the folder that `run` was started in.
pub const DEFAULT: &str = "kempelen-bridge.journal";
/// As in `packaging/kempelen-bridge.service`.
const OF_THE_SERVICE: &str = "/var/lib/kempelen-bridge/board.journal";

/// The one that was written last, of those here, beside the settings file, and the packaged service's.
pub fn left_by_run(settings_file: Option<&Path>) -> Option<PathBuf> {
    let places =
        [Some(DEFAULT.into()), settings_file.map(|file| file.with_file_name(DEFAULT)), Some(OF_THE_SERVICE.into())];
    let written = |path: PathBuf| Some((path.metadata().ok()?.modified().ok()?, path));
    places.into_iter().flatten().filter_map(written).max().map(|(_, path)| path)
}
