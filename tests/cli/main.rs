//! End-to-end tests that run the `downspout` binary.

mod batch;
mod chunks;
mod jsonl;
mod sandbox;
mod single;
#[cfg(unix)]
mod unix;
mod usage;
mod warc;
