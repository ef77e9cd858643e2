//! What a club does with its human-like engine besides playing it: saying how it felt, teaching it, and asking it what
//! people would play.

mod impressions;
mod predictions;
mod training;

use std::sync::Arc;

pub use self::impressions::StoredImpression;
pub use self::training::{Teacher, Trained};
use crate::Resource;
use crate::accounts::Accounts;
use crate::archive::Archive;
use crate::engines::Engines;
use crate::games::Games;
use crate::outbox::Outbox;
use crate::platform::Platform;
use crate::pools::{Class, Pool, Priority};
use crate::store::{Download, MemberColumn, OnDeletion, Store};

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] =
    &[MemberColumn::new("impressions", "user_id", OnDeletion::DeleteRows, Download::Key("impressions"))];

/// Each takes a fraction of a millisecond.
const PREDICTIONS: Class = Class { work: Resource::Positions, at_once: 1, waiting: 500, waiting_each: 20 };

pub struct Opponents {
    store: Store,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    engines: Arc<Engines>,
    games: Arc<Games>,
    archive: Arc<Archive>,
    predictions: Pool,
}

impl Opponents {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        engines: &Arc<Engines>,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
    ) -> Arc<Opponents> {
        Arc::new(Opponents {
            store: platform.store.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            engines: engines.clone(),
            games: games.clone(),
            archive: archive.clone(),
            predictions: Pool::new(Priority::Awaited, PREDICTIONS),
        })
    }
}
