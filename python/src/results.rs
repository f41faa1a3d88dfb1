//! Converts results into the constructor arguments of the Python dataclasses.

use std::collections::HashMap;

use downspout::{Chunk, Metadata, Summary};
use pyo3::IntoPyObject;

/// A chunk's Markdown, headings, anchor, link and title.
pub type ChunkFields = (String, Vec<String>, Option<String>, Option<String>, Option<String>);

pub fn to_chunk_fields(chunk: Chunk) -> ChunkFields {
    (chunk.markdown, chunk.headings, chunk.anchor, chunk.link, chunk.title)
}

/// The Markdown or the chunks, with the metadata and the summary.
pub type ConversionResult<M> = (M, HashMap<&'static str, String>, SummaryFields);

#[derive(IntoPyObject)]
pub struct SummaryFields {
    bytes_in: u64,
    bytes_out: u64,
    charset: &'static str,
    bad_bytes: bool,
    is_exact: bool,
    selected: u64,
    no_main_content: bool,
    unwritten_text: Option<String>,
    window_commits: u64,
    flattened: u64,
    repeats_omitted: u64,
    values_cut: u64,
}

impl From<Summary> for SummaryFields {
    fn from(summary: Summary) -> Self {
        Self {
            bytes_in: summary.bytes_in,
            bytes_out: summary.bytes_out,
            charset: summary.charset,
            bad_bytes: summary.bad_bytes,
            is_exact: summary.is_exact(),
            selected: summary.selected,
            no_main_content: summary.no_main_content,
            unwritten_text: summary.unwritten_text.map(|location| location.to_string()),
            window_commits: summary.window_commits,
            flattened: summary.flattened,
            repeats_omitted: summary.repeats_omitted,
            values_cut: summary.values_cut,
        }
    }
}

pub fn build_result<M>(content: M, metadata: &Metadata, summary: Summary) -> ConversionResult<M> {
    (content, metadata.iter().map(|(name, value)| (name, value.to_owned())).collect(), summary.into())
}

/// Converts `markdown` to a string. The crate only writes complete UTF-8 characters, so this cannot fail.
pub fn into_string(markdown: Vec<u8>) -> String {
    String::from_utf8(markdown).unwrap_or_default()
}
