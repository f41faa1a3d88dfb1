//! Converts file paths to URLs.

use std::ffi::OsStr;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use url::{Position, Url};

use super::plan::PlannedFile;
use crate::paths::strip_compression_extension;

/// The characters that are percent-encoded in a path segment, because they are special in a URL or would require angle
/// brackets around a Markdown link destination.
const SEGMENT_ENCODE_SET: &AsciiSet =
    &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?').add(b'\\').add(b'<').add(b'>').add(b'"');

/// Returns the URL of `file`, whose input directory has the URL `directory_url`.
pub fn build_page_url(directory_url: &Url, file: &PlannedFile) -> String {
    let prefix = &directory_url[..Position::AfterPath];
    let path = strip_compression_extension(&file.input);
    let relative_path = encode_path(path.iter().skip(path.iter().count().saturating_sub(file.depth)));
    format!("{}/{relative_path}", prefix.strip_suffix('/').unwrap_or(prefix))
}

/// Returns the URL of `target_file`, relative to `base_file`.
pub fn build_relative_url(base_file: &Path, target_file: &Path) -> String {
    let base_directory = base_file.parent().unwrap_or(base_file);
    let target_directory = target_file.parent().unwrap_or(target_file);
    let common_depth =
        base_directory.iter().zip(target_directory).take_while(|(base, target)| base == target).count();
    let parent_segments = base_directory.iter().skip(common_depth).map(|_| OsStr::new(".."));
    // In a relative URL, a colon could be parsed as the end of a scheme.
    encode_path(parent_segments.chain(target_file.iter().skip(common_depth))).replace(':', "%3A")
}

/// Percent-encodes `segments`, and joins them with slashes.
fn encode_path<'a>(segments: impl Iterator<Item = &'a OsStr>) -> String {
    let encode_segment =
        |segment: &OsStr| percent_encode(segment.as_encoded_bytes(), SEGMENT_ENCODE_SET).to_string();
    segments.map(encode_segment).collect::<Vec<_>>().join("/")
}
