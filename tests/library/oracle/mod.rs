//! Test oracles and input generators, shared with the fuzz targets.
//!
//! The oracles check the converter against independent parsers: html5ever for the HTML, and pulldown-cmark and
//! comrak for the Markdown.

mod chunks;
mod html;
mod markdown;
mod mathml;
mod rich;
mod round_trip;
mod safety;
mod soup;
mod visible_text;

pub use self::chunks::{
    OneByteReader, assert_chunks_have_same_text, assert_chunks_preserve_text, assert_valid_chunks,
    compute_non_additive_length, join_chunks,
};
pub use self::markdown::has_footnote_definition;
pub use self::mathml::{assert_well_formed_tex, generate_mathml};
pub use self::rich::assert_rich_preserves_words;
pub use self::round_trip::{Fidelity, check_round_trip};
pub use self::safety::assert_inert;
pub use self::soup::{FragmentSet, generate_tag_soup};
