//! Properties that hold for any input. The seed is fixed, and `PROPTEST_CASES` sets the number of cases.

use std::cell::Cell;

use downspout::{ChunkOptions, ChunkSize, Mode, Options, Page, to_chunks, to_markdown, to_markdown_with};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::helpers::{convert_and_cross_check, convert_in_blocks, convert_slices};
use crate::oracle::{
    Fidelity, FragmentSet, OneByteReader, assert_chunks_have_same_text, assert_chunks_preserve_text,
    assert_inert, assert_rich_preserves_words, assert_valid_chunks, assert_well_formed_tex, check_round_trip,
    compute_non_additive_length, generate_mathml, generate_tag_soup, has_footnote_definition, join_chunks,
};
use crate::strategies::{
    generate_any_soup, generate_document, generate_footnote_page, generate_injection_page, generate_options,
    generate_soup, generate_window_size,
};

fn make_config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Runs `property` on the cases of `strategy`, and asserts that it returns `true` for at least `min_percent` of
/// them. This keeps a property that applies to only some cases from passing vacuously.
#[track_caller]
fn run_with_min_coverage<S: Strategy>(min_percent: u64, strategy: S, property: impl Fn(S::Value) -> bool) {
    let config = make_config();
    let case_count = u64::from(config.cases);
    let covered_count = Cell::new(0);
    let result = TestRunner::new(config).run(&strategy, |case| {
        if property(case) {
            covered_count.set(covered_count.get() + 1);
        }
        Ok(())
    });
    result.unwrap();
    let covered_count = covered_count.get();
    assert!(
        100 * covered_count >= min_percent * case_count,
        "the property covered {covered_count} of {case_count} cases, expected at least {min_percent}%"
    );
}

#[test]
fn tag_soup_has_same_text_as_in_html5ever() {
    let strategy = (generate_soup(FragmentSet::Verbatim), generate_window_size());
    run_with_min_coverage(75, strategy, |(html, window)| {
        let markdown = to_markdown_with(&html, &Options::new().window(window));
        check_round_trip(&html, &markdown, Fidelity::TextWithTableReordering)
    });
}

/// The filter and the semantics stage have shortcuts for elements that no rule and no option applies to. A closure
/// rule and `keep_ids` disable them, and have no other effect on a page without ids.
#[test]
fn shortcuts_for_plain_elements_do_not_change_output() {
    let html = prop_oneof![generate_any_soup(), generate_document(" "), generate_footnote_page()];
    run_with_min_coverage(75, (html, generate_window_size()), |(html, window)| {
        let html = html.replace("id=", "data-a=").replace("name=", "data-b=");
        let options = Options::new().window(window);
        let markdown = to_markdown_with(&html, &options);
        assert_eq!(markdown, to_markdown_with(&html, &options.keep_ids(true).rule(|_| None)), "{html}");
        !markdown.is_empty()
    });
}

#[test]
fn chunks_respect_size_and_preserve_text() {
    let html = prop_oneof![generate_any_soup(), generate_document(""), generate_footnote_page()];
    // Every case is checked. The coverage is the share of cases that have a footnote.
    run_with_min_coverage(10, (html, generate_options(), 10..200_usize), |(html, options, max_chars)| {
        let options = options.front_matter(false);
        let chunk_size = ChunkSize::new(max_chars).unwrap();
        let markdown = to_markdown_with(&html, &options);
        let chunks = to_chunks(&html, chunk_size, &options);
        assert_chunks_preserve_text(&markdown, &chunks, max_chars);

        let page = Page::new().charset("utf-8").unwrap();
        let streamed = page.chunks(OneByteReader(html.as_bytes()), chunk_size, &options);
        assert_eq!(streamed.map(Result::unwrap).collect::<Vec<_>>(), chunks);
        has_footnote_definition(&markdown)
    });
}

#[test]
fn overlapping_chunks_respect_size_in_any_unit() {
    let html = prop_oneof![generate_any_soup(), generate_document(" "), generate_footnote_page()];
    let strategy = (html, generate_options(), 10..120_usize, 0..=50_usize, any::<bool>());
    // Every case is checked. The coverage is the share of cases that have several chunks.
    run_with_min_coverage(30, strategy, |(html, options, size, overlap_percent, counts_chars)| {
        let options = options.front_matter(false);
        let mut chunk_options =
            ChunkOptions::new(ChunkSize::new(size).unwrap()).overlap(size * overlap_percent / 100).unwrap();
        if !counts_chars {
            chunk_options = chunk_options.length_function(compute_non_additive_length);
        }
        let chunks = to_chunks(&html, &chunk_options, &options);
        assert_chunks_preserve_text(
            &to_markdown_with(&html, &options),
            &chunks,
            if counts_chars { size } else { usize::MAX },
        );
        assert!(
            counts_chars || chunks.iter().all(|chunk| compute_non_additive_length(&chunk.markdown) <= size),
            "{chunks:?}"
        );

        let page = Page::new().charset("utf-8").unwrap();
        let streamed = page.chunks(OneByteReader(html.as_bytes()), &chunk_options, &options);
        assert_eq!(streamed.map(Result::unwrap).collect::<Vec<_>>(), chunks);
        chunks.len() > 1
    });
}

#[test]
fn unsplit_chunk_equals_markdown_of_page() {
    // The events that mark sections and captions must not change the Markdown.
    let fragments = vec![
        "<dl class=function>",
        "<dt id=a>",
        "<dd>",
        "</dl>",
        "<div class=memproto>",
        "</div>",
        "<section class=impl>",
        "</section>",
        "<h2 id=b>",
        "</h2>",
        "<figure>",
        "<figcaption>",
        "</figure>",
        "<table>",
        "<caption>",
        "<tr>",
        "<td>",
        "<th>",
        "</table>",
        "<ul>",
        "<li>",
        "</ul>",
        "<pre>",
        "</pre>",
        "<a href=#b>",
        "</a>",
        "<sup>",
        "<code>",
        "<b>",
        "<img src=i>",
        "text",
        "word ",
        "2",
        "¶",
    ];
    let html = vec(proptest::sample::select(fragments), 0..20).prop_map(|fragments| fragments.concat());
    run_with_min_coverage(40, (html, generate_options()), |(html, options)| {
        let options = options.front_matter(false);
        let chunks = to_chunks(&html, ChunkSize::new(100_000).unwrap(), &options);
        assert_eq!(join_chunks(&chunks), to_markdown_with(&html, &options));
        !chunks.is_empty()
    });
}

#[test]
fn chunks_of_page_with_footnotes_have_same_text() {
    // In a smaller chunk a definition can lose its label, which turns the reference into literal text.
    // `chunks_respect_size_and_preserve_text` covers those sizes.
    run_with_min_coverage(100, (generate_footnote_page(), 40..200_usize), |(html, max_chars)| {
        let options = Options::new().rich(true);
        let markdown = to_markdown_with(&html, &options);
        let chunks = to_chunks(&html, ChunkSize::new(max_chars).unwrap(), &options);
        assert_valid_chunks(&chunks, max_chars);
        assert_chunks_have_same_text(&markdown, &chunks);
        has_footnote_definition(&markdown)
    });
}

#[test]
fn chunks_round_trip_with_structure() {
    run_with_min_coverage(50, (generate_document(" "), 60..200_usize), |(html, max_chars)| {
        let mut stream =
            Page::new().chunks(html.as_bytes(), ChunkSize::new(max_chars).unwrap(), &Options::new());
        let chunks: Vec<_> = stream.by_ref().map(Result::unwrap).collect();
        // A split table repeats its header, and oversized markup falls back to text, so neither round-trips.
        let is_comparable = stream.summary().is_exact() && !html.contains("<table");
        if is_comparable {
            assert!(check_round_trip(&html, &join_chunks(&chunks), Fidelity::Structure));
        }
        is_comparable
    });
}

#[test]
fn dollar_is_escaped_if_block_exceeds_lookahead() {
    for length in [65_532, 65_533, 65_534, 65_535, 65_536, 300_000] {
        let filler = "a".repeat(length);
        let html = format!("<p>$5{filler}<code>$&lt;img></code> $6<p>$7{filler}aaaa<p>$8");
        let (markdown, _) = convert_and_cross_check(html, &Options::new());
        assert_eq!(markdown.replace(&filler, "…"), "\\$5…`$<img>` $6\n\n\\$7…aaaa\n\n$8\n");
    }
}

proptest! {
    #![proptest_config(make_config())]

    #[test]
    fn text_and_structure_round_trip(html in generate_document("")) {
        prop_assert!(check_round_trip(&html, &to_markdown(&html), Fidelity::Structure));
    }

    #[test]
    fn space_separated_emphasis_round_trips(html in generate_document(" ")) {
        prop_assert!(check_round_trip(&html, &to_markdown(&html), Fidelity::Emphasis));
    }

    #[test]
    fn text_round_trips_when_window_overflows(html in generate_document(""), window in 0..200_usize) {
        let markdown = to_markdown_with(&html, &Options::new().window(window));
        prop_assert!(check_round_trip(&html, &markdown, Fidelity::Text));
    }

    #[test]
    fn rich_option_preserves_words(
        bytes in vec(128..=255_u8, 0..48),
        window in generate_window_size(),
        keep_ids: bool,
    ) {
        let html = generate_tag_soup(&bytes, FragmentSet::Rich);
        assert_rich_preserves_words(&html, &Options::new().window(window).keep_ids(keep_ids));
    }

    #[test]
    fn mathml_converts_to_well_formed_tex(bytes in vec(any::<u8>(), 0..48)) {
        let html = generate_mathml(&bytes);
        assert_well_formed_tex(&html, &to_markdown(&html));
    }

    #[test]
    fn main_mode_output_is_empty_only_if_agent_mode_output_is_empty(
        html in generate_any_soup(),
        window in generate_window_size(),
    ) {
        let convert = |mode| to_markdown_with(&html, &Options::new().mode(mode).window(window));
        prop_assert!(!convert(Mode::Main).is_empty() || convert(Mode::Agent).is_empty());
    }

    #[test]
    fn output_is_independent_of_slice_size(
        html in generate_any_soup(),
        options in generate_options(),
        slice_size in 1..9_usize,
    ) {
        let bytes = html.as_bytes();
        prop_assert_eq!(convert_slices(bytes.chunks(slice_size), &options), convert_slices([bytes], &options));
    }

    #[test]
    fn output_is_independent_of_parallel_block_size(
        html in generate_any_soup(),
        options in generate_options(),
        block_size in 1..80_usize,
    ) {
        let bytes = html.as_bytes();
        prop_assert_eq!(convert_in_blocks(bytes, block_size, &options), convert_slices([bytes], &options));
    }

    #[test]
    fn injected_markup_produces_no_raw_html_or_script_url(
        html in prop_oneof![generate_injection_page(), generate_soup(FragmentSet::Dollars)],
        options in generate_options(),
        max_chars in 10..60_usize,
    ) {
        assert_inert(&to_markdown_with(&html, &options));
        for chunk in to_chunks(&html, ChunkSize::new(max_chars).unwrap(), &options) {
            assert_inert(&chunk.markdown);
        }
    }
}
