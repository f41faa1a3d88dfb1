//! Non-blocking logging to standard error. A dedicated thread writes the lines, so that a slow log
//! reader never blocks a request.

use std::io::{self, Write};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};

use crate::escape;

/// The capacity of the log queue. Lines are dropped while the queue is full.
const MAX_QUEUED_LINES: usize = 4096;

const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// Keeps the logging thread running.
pub struct Logger(WorkerGuard);

impl Logger {
    /// Starts the logging thread and installs the global `tracing` subscriber. Lines have no timestamps,
    /// which the process supervisor is expected to add.
    ///
    /// # Errors
    ///
    /// Fails if a global subscriber is already installed.
    pub fn install_global() -> anyhow::Result<Self> {
        let dropped_counter = Arc::new(OnceLock::new());
        let writer = StderrWriter { dropped_counter: Arc::clone(&dropped_counter), reported_count: 0 };
        let (queue, worker_guard) =
            NonBlockingBuilder::default().lossy(true).buffered_lines_limit(MAX_QUEUED_LINES).finish(writer);
        dropped_counter.get_or_init(|| queue.error_counter());

        let builder = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
        tracing::subscriber::set_global_default(builder.with_writer(queue).finish())?;
        Ok(Self(worker_guard))
    }

    /// Stops the logging thread, and waits up to [`FLUSH_TIMEOUT`] for it to write the queued lines.
    pub fn flush_and_stop(self) {
        // The guard is dropped on another thread because the drop can block: if the queue is full, the
        // guard prints an error to standard output, which may be the same full pipe as standard error.
        let (done_sender, done_receiver) = mpsc::channel();
        thread::spawn(move || {
            drop(self.0);
            _ = done_sender.send(());
        });
        _ = done_receiver.recv_timeout(FLUSH_TIMEOUT);
    }
}

/// Writes escaped lines to standard error, preceded by a notice if lines were dropped since the last write.
struct StderrWriter {
    /// Initialized late, because the queue that creates the counter is constructed from this writer.
    dropped_counter: Arc<OnceLock<ErrorCounter>>,
    /// The number of dropped lines that earlier notices have reported.
    reported_count: usize,
}

impl Write for StderrWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let dropped_count = self.dropped_counter.get().map_or(0, ErrorCounter::dropped_lines);
        if dropped_count > self.reported_count {
            let notice =
                format!("the log queue overflowed dropped={}\n", dropped_count - self.reported_count);
            io::stderr().write_all(notice.as_bytes())?;
            self.reported_count = dropped_count;
        }
        let text = String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(line));
        io::stderr().write_all(escape::format_line(&text).as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
