//! The implementations of the tasks that the `config` module selects.
//!
//! WARC input is detected by content rather than selected by a flag, so the other commands delegate to [`warc`] after
//! they have opened an input.

pub mod batch;
pub mod jsonl;
pub mod manual;
pub mod single;
mod warc;
