//! Checks that chunks respect their size limit, preserve the text, and do not depend on how the input is split.

#![no_main]

use downspout::{Chunk, ChunkOptions, ChunkSize, Page};
use downspout_fuzz::oracle::{
    OneByteReader, assert_chunks_preserve_text, assert_valid_chunks, compute_non_additive_length,
};
use downspout_fuzz::{FuzzConfig, convert_slices};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((config, &[size_byte, overlap_byte, ref bytes @ ..])) = FuzzConfig::parse(data) else { return };
    let html = config.generate_html(bytes);
    let options = config.to_options().front_matter(false);
    let Ok((markdown, _)) = convert_slices([&html[..]], &options) else { return };

    let size = ChunkSize::MIN + usize::from(size_byte);
    // The low bit selects the unit, and the other bits select the overlap.
    let counts_chars = overlap_byte & 1 == 0;
    let overlap = usize::from(overlap_byte >> 1) % (size / 2 + 1);
    let mut chunk_options = ChunkOptions::new(ChunkSize::new(size).unwrap()).overlap(overlap).unwrap();
    if !counts_chars {
        chunk_options = chunk_options.length_function(compute_non_additive_length);
    }
    let chunks: Vec<Chunk> =
        Page::new().chunks(&html[..], &chunk_options, &options).map(Result::unwrap).collect();
    assert!(counts_chars || chunks.iter().all(|chunk| compute_non_additive_length(&chunk.markdown) <= size));
    let max_chars = if counts_chars { size } else { usize::MAX };
    // A bracket from the rule can break a link's syntax, so that its URL is parsed as text.
    if config.has_bracket_rule() && markdown.contains("](") {
        assert_valid_chunks(&chunks, max_chars);
    } else {
        assert_chunks_preserve_text(&markdown, &chunks, max_chars);
    }

    let streamed = Page::new().chunks(OneByteReader(&html), &chunk_options, &options);
    assert_eq!(streamed.map(Result::unwrap).collect::<Vec<_>>(), chunks);
});
