use std::sync::Arc;

use crate::cluster::Cluster;
use crate::outbox::Outbox;
use crate::store::Store;
use crate::tasks::Tasks;
use crate::timers::Timers;

/// What services are built on. None of it knows anything of chess.
pub struct Platform {
    /// The main database.
    pub store: Store,
    pub tasks: Tasks,
    pub cluster: Arc<Cluster>,
    pub outbox: Arc<Outbox>,
    pub timers: Arc<Timers>,
}

impl Platform {
    pub fn new(store: Store) -> Platform {
        let tasks = Tasks::default();
        Platform {
            cluster: Cluster::new(tasks.clone()),
            outbox: Outbox::new(store.clone()),
            timers: Timers::new(store.clone()),
            store,
            tasks,
        }
    }
}
