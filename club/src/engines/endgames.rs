//! The endgame tables of checkers. They are read or made when first wanted, so a club that plays none never pays.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Once, OnceLock};

use kempelen_checkers_engine::tables::{MAX_PIECES, Tables};

use crate::pools::Priority;

const FOLDER: &str = "cache";

pub struct Endgames {
    folder: PathBuf,
    begun: Once,
    percent: AtomicU8,
    tables: OnceLock<Arc<Tables>>,
}

impl Endgames {
    pub fn new(data_folder: &Path) -> Arc<Endgames> {
        let folder = data_folder.join(FOLDER);
        Arc::new(Endgames { folder, begun: Once::new(), percent: AtomicU8::new(0), tables: OnceLock::new() })
    }

    /// The tables, or the percentage of them that has been made. It never waits.
    pub fn get(self: &Arc<Self>) -> Result<Arc<Tables>, u8> {
        self.begun.call_once(|| {
            let (endgames, folder) = (Arc::downgrade(self), self.folder.clone());
            Priority::Background.spawn("checkers tables", move || {
                // The work is given up when the club closes.
                let go_on =
                    |done: f32| endgames.upgrade().map(|it| it.percent.store((done * 100.0) as u8, Relaxed)).is_some();
                let make = || {
                    let tables = Tables::generate(MAX_PIECES, go_on)?;
                    tables
                        .save(&folder)
                        .unwrap_or_else(|error| tracing::warn!(%error, "they will be made again after a restart"));
                    Some(tables)
                };
                if let Some((tables, endgames)) = Tables::load(&folder).or_else(make).zip(endgames.upgrade()) {
                    tables.prepare();
                    endgames.tables.get_or_init(|| Arc::new(tables));
                }
            });
        });
        self.tables.get().cloned().ok_or_else(|| self.percent.load(Relaxed))
    }
}
