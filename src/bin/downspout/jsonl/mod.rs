//! JSON Lines output, which `--jsonl`, `--chunks` and WARC conversion share.
//!
//! [`object`] parses and serializes JSON objects, [`record`] writes the output records for a page, and [`pipeline`]
//! runs conversions in parallel while it preserves the input order.

pub mod object;
pub mod pipeline;
pub mod record;
