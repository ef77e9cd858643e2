//! Turns a file into packed blocks: one thread unpacks and cuts it, and the others parse and encode.

mod unpack;

use std::{
    fs::File,
    io,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, SyncSender},
    },
};

pub use self::unpack::MAX_RATIO;
use crate::{
    Chunk, Chunks, Encoding, Rejection,
    storage::{Block, Packed},
};

/// The most that is written in the background before a sync. A move's own sync waits behind whatever the system then
/// flushes, and the hundreds of megabytes that can pile up otherwise hold every game for a third of a second.
pub const MAX_UNSYNCED_BYTES: usize = 2 << 20;

/// Ordinary chunks read but not yet taken. Enough to keep the threads busy during a commit, and a bound on memory.
const CHUNKS_AHEAD: usize = 48;

/// Games without tags come in far larger chunks, and each of those counts as several.
const ORDINARY_CHUNK_BYTES: usize = 384 << 10;

#[derive(Clone, Copy)]
pub struct Options {
    /// Detected if `None`.
    pub encoding: Option<&'static Encoding>,
    pub threads: usize,
    /// How many of a batch's rejections are kept. A file of nothing but bad games has one every few bytes.
    pub most_rejections: usize,
    /// Starts each of the threads.
    pub spawn: fn(Box<dyn FnOnce() + Send>),
}

/// What came of a stretch of the file.
#[derive(Default)]
pub struct Batch {
    /// The name of the text within a zip file.
    pub entry: Option<String>,
    pub blocks: Vec<Packed>,
    pub rejections: Vec<Rejection>,
    /// With those that were not kept.
    pub rejected: u64,
    /// How far into the file the stretch ends.
    pub bytes_read: u64,
    /// The length of its text, unpacked.
    pub text_bytes: usize,
}

/// A file's batches in order. An error is the last item. Dropping this stops the threads.
pub struct Batches(Receiver<Option<io::Result<Receiver<Batch>>>>);

type Task = (Chunk, Batch, SyncSender<Batch>);

impl Batches {
    pub fn new(file: File, options: Options) -> Batches {
        let (in_order, results) = mpsc::sync_channel(CHUNKS_AHEAD);
        let (tasks, queue) = mpsc::channel::<Task>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..options.threads.max(1) {
            let queue = queue.clone();
            let next_task = move || queue.lock().unwrap_or_else(PoisonError::into_inner).recv();
            (options.spawn)(Box::new(move || {
                while let Ok((chunk, batch, reply)) = next_task() {
                    reply.send(encode(chunk, batch, options.most_rejections)).ok();
                }
            }));
        }
        (options.spawn)(Box::new(move || {
            let read = AtomicU64::new(0);
            let outcome = unpack::each_text(file, &read, &mut |entry, text| {
                for chunk in Chunks::new(text, options.encoding) {
                    let chunk = chunk?;
                    let (bytes_read, text_bytes) = (read.load(Ordering::Relaxed), chunk.text_bytes());
                    let batch = Batch { entry: entry.map(str::to_owned), bytes_read, text_bytes, ..Batch::default() };
                    let (reply, result) = mpsc::sync_channel(1);
                    tasks.send((chunk, batch, reply)).map_err(|_| stopped())?;
                    let padding = (0..text_bytes / ORDINARY_CHUNK_BYTES).map(|_| None);
                    for item in padding.chain([Some(Ok(result))]) {
                        in_order.send(item).map_err(|_| stopped())?;
                    }
                }
                Ok(())
            });
            if let Err(error) = outcome {
                in_order.send(Some(Err(error))).ok();
            }
        }));
        Batches(results)
    }
}

impl Iterator for Batches {
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<io::Result<Batch>> {
        Some(self.0.iter().flatten().next()?.and_then(|result| result.recv().map_err(|_| stopped())))
    }
}

fn stopped() -> io::Error {
    io::Error::other("a thread of the import stopped")
}

fn encode(chunk: Chunk, mut batch: Batch, most_rejections: usize) -> Batch {
    let mut block = Block::default();
    for game in chunk {
        match game {
            Ok(game) => block.push(&game),
            Err(rejection) => {
                batch.rejected += 1;
                if batch.rejections.len() < most_rejections {
                    batch.rejections.push(rejection);
                }
            }
        }
        if block.is_full() {
            batch.blocks.push(std::mem::take(&mut block).pack());
        }
    }
    if block.slots() > 0 {
        batch.blocks.push(block.pack());
    }
    batch
}
