//! Processes items in parallel, and writes their output in input order.
//!
//! A reader thread pulls items from an iterator, a thread pool processes them, and the calling thread writes the
//! output. Processing an item never waits for later input, so a parent process can send one item and wait for its
//! output.

use std::io::{self, ErrorKind, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::{mem, panic, thread};

use anyhow::Result;

use crate::messages;
use crate::output::Target;
use crate::stats::Stats;

/// The number of items per worker thread by which reading may run ahead of writing. The limit bounds memory, and is
/// large enough to keep the other workers busy while one worker converts a large page.
const MAX_QUEUED_ITEMS_PER_THREAD: usize = 4;

/// The size at which a worker sends its buffered output to the writing thread, and blocks if that thread is behind.
/// This bounds memory, because the Markdown of a page can be a hundred times as large as the HTML.
pub(super) const OUTPUT_BATCH_BYTES: usize = 2 << 20;

/// Calls `process_item` for each of `items` on `thread_count` threads, and writes the results to `output` in input order.
/// `target` identifies `output` in error messages.
///
/// Returns the summed statistics, and the exhausted iterator, from which the caller can retrieve a read error.
pub fn process_in_order<I: Iterator<Item: Send> + Send + 'static>(
    mut items: I,
    thread_count: usize,
    process_item: impl Fn(I::Item, &mut WorkerOutput) -> io::Result<()> + Send + Sync + 'static,
    output: &mut dyn Write,
    target: &Target,
) -> Result<(Stats, I)> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build()?;
    let process_item = Arc::new(process_item);
    // Each item has a separate channel of output batches. The queue contains their receivers, in input order.
    let (queue_sender, queue_receiver) = mpsc::sync_channel(thread_count * MAX_QUEUED_ITEMS_PER_THREAD);
    let reader_thread = thread::Builder::new().spawn(move || {
        for item in items.by_ref() {
            let (batch_sender, batch_receiver) = mpsc::sync_channel(1);
            if queue_sender.send(batch_receiver).is_err() {
                break;
            }
            let process_item = Arc::clone(&process_item);
            // The pool starts items in order, so the item that is being written never waits for a later item.
            pool.spawn(move || {
                let mut worker_output = WorkerOutput::new(batch_sender);
                // An error occurs only after writing to `output` has failed, which the writing thread reports.
                let _ = process_item(item, &mut worker_output).and_then(|()| worker_output.send_batch());
            });
        }
        items
    })?;

    let mut stats = Stats::default();
    for batch in queue_receiver.into_iter().flatten() {
        // On an error, the reader thread is not joined, because it may be blocked on input that never arrives.
        output.write_all(&batch.bytes).map_err(|cause| target.wrap_write_error(cause))?;
        for message in &batch.messages {
            messages::print_message(message);
        }
        stats += batch.stats;
    }
    let items = reader_thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
    Ok((stats, items))
}

/// A portion of the output for one item, which a worker sends to the writing thread.
#[derive(Default)]
struct OutputBatch {
    bytes: Vec<u8>,
    /// The messages for standard error.
    messages: Vec<String>,
    stats: Stats,
}

/// The writer through which a worker emits the output, messages and statistics of one item.
pub struct WorkerOutput {
    pending_batch: OutputBatch,
    sender: SyncSender<OutputBatch>,
    has_sent_batch: bool,
}

impl WorkerOutput {
    fn new(sender: SyncSender<OutputBatch>) -> Self {
        Self { pending_batch: OutputBatch::default(), sender, has_sent_batch: false }
    }

    /// Queues `message` for standard error, so that messages are also printed in input order.
    pub fn queue_message(&mut self, message: String) {
        self.pending_batch.messages.push(message);
    }

    pub fn add_stats(&mut self, stats: Stats) {
        self.pending_batch.stats += stats;
    }

    /// Discards the bytes written for this item. Does nothing if some of them have already been sent.
    pub fn discard_output(&mut self) {
        if !self.has_sent_batch {
            self.pending_batch.bytes.clear();
        }
    }

    /// Sends the pending batch. Fails with `BrokenPipe` if the writing thread has stopped.
    fn send_batch(&mut self) -> io::Result<()> {
        self.has_sent_batch = true;
        self.sender.send(mem::take(&mut self.pending_batch)).map_err(|_| ErrorKind::BrokenPipe.into())
    }
}

impl Write for WorkerOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending_batch.bytes.len() >= OUTPUT_BATCH_BYTES {
            self.send_batch()?;
        }
        self.pending_batch.bytes.write(bytes)
    }

    /// Does nothing, because a consumer of JSON Lines cannot use a partial line.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
