//! Graceful shutdown: open connections may finish until the drain timeout, and are then aborted.

use std::time::Duration;

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Tracks the tasks that must end before the process exits. Clones share the same state.
#[derive(Clone, Default)]
pub struct Drain {
    tasks: TaskTracker,
    /// Cancelled when draining starts.
    start_token: CancellationToken,
    /// Cancelled when the drain timeout expires.
    deadline_token: CancellationToken,
}

impl Drain {
    /// Spawns a tracked `task`, which must end promptly once
    /// [`run_until_deadline`](Self::run_until_deadline) returns `None`.
    pub fn spawn_task(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(task);
    }

    /// Returns the output of `future`, or `None` if draining starts first.
    pub async fn run_until_draining<F: Future>(&self, future: F) -> Option<F::Output> {
        self.start_token.run_until_cancelled(future).await
    }

    /// Returns the output of `future`, or `None` if the drain timeout expires first.
    pub async fn run_until_deadline<F: Future>(&self, future: F) -> Option<F::Output> {
        self.deadline_token.run_until_cancelled(future).await
    }

    /// Starts draining and waits for all tracked tasks. Cancels the remaining tasks after `drain_timeout`.
    pub async fn drain_tasks(self, drain_timeout: Duration) {
        self.start_token.cancel();
        self.tasks.close();
        tracing::info!("draining");
        if timeout(drain_timeout, self.tasks.wait()).await.is_err() {
            tracing::warn!("--drain-timeout expired; aborting the remaining connections");
            self.deadline_token.cancel();
            self.tasks.wait().await;
        }
    }
}
