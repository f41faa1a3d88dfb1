//! Limits the number of concurrent conversions, in order to bound their total memory.
//!
//! A single limit would be a poor bound: nearly every conversion buffers little, but any conversion
//! may encounter a tag of many megabytes, which must be buffered whole. Every conversion therefore
//! needs one of many regular permits, and a large conversion also needs one of a few large permits.

use std::io;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// A conversion is large once it has read more than this since its last output, because it may be
/// buffering all of that input.
const LARGE_CONVERSION_THRESHOLD_BYTES: usize = 2 << 20;

const REGULAR_PERMITS_PER_LARGE_PERMIT: usize = 16;

/// The timeout is long because the response has already started, so a timeout can only abort it.
const LARGE_PERMIT_TIMEOUT: Duration = Duration::from_secs(60);

/// Issues a [`Permit`] for each conversion. Clones share the same semaphores.
#[derive(Clone, Debug)]
pub(super) struct ConversionLimiter {
    regular_semaphore: Arc<Semaphore>,
    large_semaphore: Arc<Semaphore>,
    queue_timeout: Duration,
}

/// The permission to run one conversion. Dropping it releases its semaphore permits.
pub(super) struct Permit {
    _regular_permit: OwnedSemaphorePermit,
    large_semaphore: Arc<Semaphore>,
    /// Not released until the conversion ends, because a buffer that has grown never shrinks.
    large_permit: OnceLock<OwnedSemaphorePermit>,
    input_bytes_since_output: AtomicUsize,
}

impl ConversionLimiter {
    pub fn new(max_conversions: NonZero<usize>, queue_timeout: Duration) -> Self {
        let regular_permit_count = max_conversions.get().min(Semaphore::MAX_PERMITS);
        let large_permit_count = regular_permit_count.div_ceil(REGULAR_PERMITS_PER_LARGE_PERMIT);
        Self {
            regular_semaphore: Arc::new(Semaphore::new(regular_permit_count)),
            large_semaphore: Arc::new(Semaphore::new(large_permit_count)),
            queue_timeout,
        }
    }

    /// Waits for a permit. Returns `None` if no permit becomes available within `queue_timeout`.
    pub async fn acquire_permit(&self) -> Option<Permit> {
        Some(Permit {
            _regular_permit: acquire_with_timeout(&self.regular_semaphore, self.queue_timeout).await?,
            large_semaphore: Arc::clone(&self.large_semaphore),
            large_permit: OnceLock::new(),
            input_bytes_since_output: AtomicUsize::new(0),
        })
    }
}

impl Permit {
    /// Accounts for `byte_count` more bytes of HTML, and waits for a large permit if they make the
    /// conversion large.
    ///
    /// # Errors
    ///
    /// Fails if no large permit becomes available within [`LARGE_PERMIT_TIMEOUT`].
    pub async fn reserve_input(&self, byte_count: usize) -> io::Result<()> {
        if self.large_permit.get().is_some() {
            return Ok(());
        }
        let previous_bytes = self.input_bytes_since_output.fetch_add(byte_count, Ordering::Relaxed);
        if previous_bytes + byte_count > LARGE_CONVERSION_THRESHOLD_BYTES {
            let large_permit = acquire_with_timeout(&self.large_semaphore, LARGE_PERMIT_TIMEOUT)
                .await
                .ok_or_else(|| io::Error::other("too many concurrent large conversions"))?;
            _ = self.large_permit.set(large_permit);
        }
        Ok(())
    }

    /// Records that the conversion produced output, which resets its count of input bytes.
    pub fn record_output(&self) {
        self.input_bytes_since_output.store(0, Ordering::Relaxed);
    }
}

async fn acquire_with_timeout(
    semaphore: &Arc<Semaphore>,
    duration: Duration,
) -> Option<OwnedSemaphorePermit> {
    timeout(duration, Arc::clone(semaphore).acquire_owned()).await.ok()?.ok()
}
