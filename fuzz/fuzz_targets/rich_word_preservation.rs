//! Checks that the `rich` option loses no word, and that every footnote reference has a definition.

#![no_main]

use downspout::Options;
use downspout_fuzz::decode_window_size;
use downspout_fuzz::oracle::{FragmentSet, assert_rich_preserves_words, generate_tag_soup};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&window_byte, bytes)) = data.split_first() else { return };
    // With the high bit set, every byte selects a fragment.
    let fragment_bytes: Vec<_> = bytes.iter().map(|byte| byte | 128).collect();
    let html = generate_tag_soup(&fragment_bytes, FragmentSet::Rich);
    assert_rich_preserves_words(&html, &Options::new().window(decode_window_size(window_byte)));
});
