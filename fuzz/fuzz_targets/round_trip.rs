//! Checks that the Markdown parses back to the text that html5ever finds in the HTML, for any window size.

#![no_main]

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use comrak::nodes::NodeValue;
use downspout::{Options, to_markdown_with};
use downspout_fuzz::decode_window_size;
use downspout_fuzz::oracle::{Fidelity, FragmentSet, check_round_trip, generate_tag_soup};
use libfuzzer_sys::Corpus;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

static RUN_COUNT: AtomicU64 = AtomicU64::new(0);
static CHECKED_COUNT: AtomicU64 = AtomicU64::new(0);

/// Returns whether pulldown-cmark finds an indented code block in `markdown` although comrak finds none.
/// pulldown-cmark loses a list item's indentation after a block quote that ends in an empty item of a loose list.
fn is_misparsed_by_pulldown_cmark(markdown: &str) -> bool {
    Parser::new(markdown).any(|event| event == Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)))
        && !comrak::parse_document(&comrak::Arena::new(), markdown, &comrak::Options::default())
            .descendants()
            .any(|node| matches!(&node.data().value, NodeValue::CodeBlock(block) if !block.fenced))
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| -> Corpus {
    let Some((&window_byte, bytes)) = data.split_first() else { return Corpus::Reject };
    let html = generate_tag_soup(bytes, FragmentSet::Verbatim);
    let markdown = to_markdown_with(&html, &Options::new().window(decode_window_size(window_byte)));
    let was_checked = !is_misparsed_by_pulldown_cmark(&markdown)
        && check_round_trip(&html, &markdown, Fidelity::TextWithTableReordering);

    // If the corpus drifted towards pages that the oracle skips, the target would pass without checking anything.
    let run_count = RUN_COUNT.fetch_add(1, Relaxed);
    let checked_count = CHECKED_COUNT.fetch_add(was_checked.into(), Relaxed);
    assert!(
        run_count < 10_000 || checked_count > run_count / 2,
        "only {checked_count} of {run_count} pages were checked"
    );
    if was_checked { Corpus::Keep } else { Corpus::Reject }
});
