//! Cooperative scheduling: prevents a stream that is always ready from starving other tasks.

use std::future::poll_fn;
use std::task::{Context, Poll};

use async_stream::try_stream;
use bytes::Bytes;
use futures_util::Stream;

/// The number of bytes that a task processes before it yields. This bounds the latency of other tasks.
pub(super) const YIELD_INTERVAL_BYTES: usize = 64 << 10;

/// Counts the bytes that a task has processed since it last yielded. Works with any executor.
#[derive(Default)]
pub(super) struct YieldBudget {
    consumed_bytes: usize,
}

impl YieldBudget {
    pub fn consume_bytes(&mut self, byte_count: usize) {
        self.consumed_bytes += byte_count;
    }

    /// Returns `Ready` while budget remains. Otherwise resets the budget, wakes the task and returns
    /// `Pending`, so that the executor can run other tasks first.
    pub fn poll_proceed(&mut self, cx: &Context<'_>) -> Poll<()> {
        if self.consumed_bytes < YIELD_INTERVAL_BYTES {
            return Poll::Ready(());
        }
        self.consumed_bytes = 0;
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

/// Returns the bytes of `chunks` in slices of at most [`YIELD_INTERVAL_BYTES`], and yields to the
/// executor after each interval.
pub(super) fn insert_yield_points<E>(
    chunks: impl Stream<Item = Result<Bytes, E>>,
) -> impl Stream<Item = Result<Bytes, E>> {
    try_stream! {
        let mut budget = YieldBudget::default();
        for await chunk in chunks {
            let mut chunk = chunk?;
            while !chunk.is_empty() {
                poll_fn(|cx| budget.poll_proceed(cx)).await;
                let slice = chunk.split_to(chunk.len().min(YIELD_INTERVAL_BYTES));
                budget.consume_bytes(slice.len());
                yield slice;
            }
        }
    }
}
