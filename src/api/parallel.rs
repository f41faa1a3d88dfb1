//! Converts one page on several threads.
//!
//! Tokenizing is the most expensive stage, so blocks of the page are tokenized in parallel. The calling
//! thread reads the blocks, and a second thread converts them in order. Both tokenize queued blocks when
//! they would otherwise be idle, and any additional threads only tokenize.

use std::io::{Read, Write};
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};
use std::{panic, thread};

use crossbeam_channel::{Receiver, Sender, TrySendError};

use super::io::{SliceReader, drain_markdown};
use crate::engine::{Engine, MAX_FEED_BYTES};
use crate::error::Error;
use crate::options::{Options, OutputKind, Page};
use crate::stages::decode::Decoder;
use crate::stages::tokenize::TokenizedBlock;
use crate::summary::Summary;

/// The converting thread has over a quarter of the work, so more threads would not increase throughput.
const MAX_THREADS: usize = 4;
/// The maximum number of blocks that have been read but not yet converted. The tokens of a block of
/// dense markup take several times its size.
const MAX_QUEUED_BLOCKS: usize = 4;

/// The thread count and block size for [`Page::convert_parallel`]. Neither affects the output.
///
/// ```
/// use downspout::Threads;
///
/// let threads = Threads::new(2).block_size(16 << 10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Threads {
    count: usize,
    block_size: usize,
}

impl Threads {
    /// Uses at most `count` threads, including the calling thread. `count` is capped at four.
    ///
    /// ```
    /// let single_threaded = downspout::Threads::new(1);
    /// ```
    pub fn new(count: usize) -> Self {
        Self { count: count.min(MAX_THREADS), block_size: MAX_FEED_BYTES }
    }

    /// Uses one thread for each available core, up to four.
    ///
    /// ```
    /// let threads = downspout::Threads::available();
    /// ```
    pub fn available() -> Self {
        Self::new(thread::available_parallelism().map_or(1, NonZero::get))
    }

    /// Sets the maximum size of a block, up to the default of 64 KiB. A shorter read forms its own block,
    /// so slow input is never delayed.
    ///
    /// ```
    /// let small_blocks = downspout::Threads::available().block_size(4096);
    /// ```
    pub fn block_size(mut self, bytes: usize) -> Self {
        self.block_size = bytes.clamp(1, MAX_FEED_BYTES);
        self
    }
}

/// A block of text that the reading thread sends to the converting thread.
struct Job {
    text: String,
    /// The byte offset of `text` in the decoded page.
    start_offset: usize,
    /// Locked while the block is being tokenized.
    state: Mutex<JobState>,
}

enum JobState {
    Pending,
    Tokenized(Box<TokenizedBlock>),
    Taken,
}

impl Job {
    /// Tokenizes the block, unless another thread has done so or is doing so.
    fn try_tokenize(&self) {
        if let Ok(mut state) = self.state.try_lock()
            && matches!(*state, JobState::Pending)
        {
            *state = JobState::Tokenized(Box::new(TokenizedBlock::tokenize(&self.text, self.start_offset)));
        }
    }

    fn is_tokenized(&self) -> bool {
        matches!(self.state.try_lock().as_deref(), Ok(JobState::Tokenized(_)))
    }

    /// Returns the block's tokens. Tokenizes the block first if no thread has done so.
    fn take_tokens(&self) -> TokenizedBlock {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        match std::mem::replace(&mut *state, JobState::Taken) {
            JobState::Tokenized(block) => *block,
            JobState::Pending | JobState::Taken => TokenizedBlock::tokenize(&self.text, self.start_offset),
        }
    }
}

enum Message {
    Block(Arc<Job>),
    End,
}

/// Converts the page on `threads`. Returns `None`, without reading, if no second thread is available.
pub(crate) fn convert(
    reader: &mut dyn Read,
    writer: &mut (dyn Write + Send),
    page: &Page,
    options: &Options,
    output_kind: OutputKind,
    threads: Threads,
) -> Option<Result<(Engine, Summary), Error>> {
    let worker_count = threads.count.checked_sub(2)?;
    // Each block is sent twice: in order to the converting thread, and to whichever thread is idle.
    let (convert_sender, convert_receiver) = crossbeam_channel::bounded(MAX_QUEUED_BLOCKS);
    let (tokenize_sender, tokenize_receiver) = crossbeam_channel::unbounded::<Arc<Job>>();
    thread::scope(|scope| {
        let tokenize_receiver = &tokenize_receiver;
        let queues = Queues { convert_sender, tokenize_sender, tokenize_receiver };
        let convert = move || {
            convert_blocks(
                convert_receiver,
                tokenize_receiver,
                Engine::new(page, options, output_kind),
                writer,
            )
        };
        let converter_thread = thread::Builder::new().spawn_scoped(scope, convert).ok()?;
        for _ in 0..worker_count {
            // If spawning fails, the remaining threads do the work.
            let _ = thread::Builder::new()
                .spawn_scoped(scope, || tokenize_receiver.iter().for_each(|job| job.try_tokenize()));
        }
        let mut decoder =
            Decoder::new(options.resolve_charset(page), options.default_encoding, page.is_complete);
        let read_result = read_blocks(SliceReader::new(reader, threads.block_size), &mut decoder, queues);
        let conversion_result =
            converter_thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
        Some(conversion_result.and_then(|engine| {
            let summary = engine.summarize_with(&decoder);
            read_result.map(|()| (engine, summary))
        }))
    })
}

/// The reading thread's ends of the queues. The other threads stop once these are dropped.
struct Queues<'a> {
    convert_sender: Sender<Message>,
    tokenize_sender: Sender<Arc<Job>>,
    tokenize_receiver: &'a Receiver<Arc<Job>>,
}

impl Queues<'_> {
    /// Sends `message` to the converting thread, and tokenizes queued blocks while its channel is full.
    /// Returns `false` if the converting thread has stopped.
    fn send(&self, mut message: Message) -> bool {
        loop {
            message = match self.convert_sender.try_send(message) {
                Err(TrySendError::Full(message)) => message,
                sent => return sent.is_ok(),
            };
            match self.tokenize_receiver.try_recv() {
                Ok(job) => job.try_tokenize(),
                Err(_) => return self.convert_sender.send(message).is_ok(),
            }
        }
    }
}

/// Reads, decodes and queues all blocks. Returns `Ok` early if the converting thread has failed.
fn read_blocks(
    mut reader: SliceReader<&mut dyn Read>,
    decoder: &mut Decoder,
    queues: Queues,
) -> Result<(), Error> {
    let (mut start_offset, mut has_more) = (0, true);
    while has_more {
        let mut text = String::new();
        has_more = reader.read_slice(|bytes| decoder.decode(bytes, &mut text))?;
        if !has_more {
            decoder.finish(&mut text);
        }
        let job = Arc::new(Job { text, start_offset, state: Mutex::new(JobState::Pending) });
        start_offset += job.text.len();
        let _ = queues.tokenize_sender.send(Arc::clone(&job));
        if !queues.send(Message::Block(job)) {
            return Ok(());
        }
    }
    // There is nothing left to read, so this thread tokenizes the remaining blocks.
    queues.send(Message::End);
    queues.tokenize_receiver.try_iter().for_each(|job| job.try_tokenize());
    Ok(())
}

/// Converts the blocks in order, and returns `engine`. If a read fails, [`Message::End`] never arrives and the
/// page stays unfinished.
fn convert_blocks(
    convert_receiver: Receiver<Message>,
    tokenize_receiver: &Receiver<Arc<Job>>,
    mut engine: Engine,
    writer: &mut dyn Write,
) -> Result<Engine, Error> {
    for message in convert_receiver {
        match message {
            Message::Block(job) => {
                while !job.is_tokenized()
                    && let Ok(other) = tokenize_receiver.try_recv()
                {
                    other.try_tokenize();
                }
                engine.feed_block(&job.text, job.take_tokens());
            }
            Message::End => engine.end_input(),
        }
        drain_markdown(&mut engine, writer)?;
        writer.flush().map_err(Error::Write)?;
    }
    Ok(engine)
}
