//! Turns files into packed blocks: one thread unpacks and cuts them, and the others parse and encode.

mod batch;
mod bounds;
mod checkers;
mod container;
mod databases;
mod input;
mod unpack;

use std::{
    io,
    path::PathBuf,
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, SyncSender},
    },
};

use self::batch::Work;
pub use self::{
    batch::{Batch, Note},
    bounds::MAX_RATIO,
    input::Input,
};
use crate::Encoding;

/// The most that is written in the background before a sync. A move's own sync waits behind whatever the system then
/// flushes, and the hundreds of megabytes that can pile up otherwise hold every game for a third of a second.
pub const MAX_UNSYNCED_BYTES: usize = 2 << 20;

/// Ordinary chunks read but not yet taken. Enough to keep the threads busy during a commit, and a bound on memory.
const CHUNKS_AHEAD: usize = 48;

/// Games without tags come in far larger chunks, and each of those counts as several.
const ORDINARY_CHUNK_BYTES: usize = 384 << 10;

#[derive(Clone)]
pub struct Options {
    /// Detected if `None`.
    pub encoding: Option<&'static Encoding>,
    pub threads: usize,
    /// How many of a batch's rejections are kept, and how many other notes. A bad file has one every few bytes.
    pub most_notes: usize,
    /// Where databases and nested archives are unpacked to.
    pub scratch: PathBuf,
    /// How much may be unpacked there in all, and how large a database's names may be.
    pub most_scratch_bytes: u64,
    /// Starts each of the threads.
    pub spawn: fn(Box<dyn FnOnce() + Send>),
}

/// The batches of some files, in order. Dropping this stops the threads.
pub struct Batches(Receiver<Option<Receiver<Batch>>>);

type Task = (Work, Batch, SyncSender<Batch>);

impl Batches {
    /// A database's files must all be among the inputs.
    pub fn new(inputs: Vec<Input>, options: Options) -> Batches {
        let (in_order, results) = mpsc::sync_channel(CHUNKS_AHEAD);
        let (tasks, queue) = mpsc::channel::<Task>();
        let (queue, most_notes) = (Arc::new(Mutex::new(queue)), options.most_notes);
        for _ in 0..options.threads.max(1) {
            let queue = queue.clone();
            let next_task = move || queue.lock().unwrap_or_else(PoisonError::into_inner).recv();
            (options.spawn)(Box::new(move || {
                while let Ok((work, batch, reply)) = next_task() {
                    reply.send(work.finish(batch, most_notes)).ok();
                }
            }));
        }
        (options.spawn)(Box::new(move || {
            let send = &mut |work: Work, batch: Batch| {
                let padding = (0..batch.text_bytes / ORDINARY_CHUNK_BYTES).map(|_| None);
                let (reply, result) = mpsc::sync_channel(1);
                tasks.send((work, batch, reply)).is_ok()
                    && padding.chain([Some(result)]).all(|item| in_order.send(item).is_ok())
            };
            let read = std::panic::AssertUnwindSafe(|| unpack::read(inputs, &options, send));
            if std::panic::catch_unwind(read).is_err() {
                // A result that never comes, so that the files do not pass for read.
                in_order.send(Some(mpsc::sync_channel(1).1)).ok();
            }
        }));
        Batches(results)
    }
}

impl Iterator for Batches {
    /// A file's own faults are notes. An error means that a thread has failed.
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<io::Result<Batch>> {
        Some(self.0.iter().flatten().next()?.recv().map_err(|_| io::Error::other("a thread of the import stopped")))
    }
}
