//! Checks that any MathML converts to TeX with balanced groups and no lost letters.

#![no_main]

use downspout::{Document, Options, Page};
use downspout_fuzz::oracle::{assert_well_formed_tex, generate_mathml};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let html = generate_mathml(data);
    let Document { markdown, summary, .. } = Page::new().to_document(&html, &Options::new());
    // A formula that exceeds the depth limit is written as text, in which a leading `$` is not a delimiter.
    assert_well_formed_tex(
        &html,
        if summary.is_exact() { &markdown } else { markdown.trim_start_matches('$') },
    );
});
