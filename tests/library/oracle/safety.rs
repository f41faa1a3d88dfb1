//! Checks that no input reaches the rendered Markdown as raw HTML or as a script URL.

use comrak::nodes::NodeValue;
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::markdown::{GFM_EXTENSIONS, make_github_options};

/// Asserts that `markdown` is inert: it has no script URL, and no raw HTML except the tags that the converter
/// generates. This must hold with and without dollar math.
pub fn assert_inert(markdown: &str) {
    // comrak is needed because pulldown-cmark lacks GFM's autolinks, which can absorb a backslash escape.
    for (math_dollars, math_code) in [(false, false), (true, false), (true, true)] {
        let mut options = make_github_options();
        options.extension.math_dollars = math_dollars;
        options.extension.math_code = math_code;
        assert_inert_in_comrak(markdown, &options);
    }
    // Footnotes are disabled here, since a parser without them can read a footnote as a link reference definition.
    assert_inert_in_pulldown_cmark(markdown, GFM_EXTENSIONS);
    assert_inert_in_pulldown_cmark(markdown, GFM_EXTENSIONS | Options::ENABLE_MATH);
}

fn assert_inert_in_comrak(markdown: &str, options: &comrak::Options) {
    let arena = comrak::Arena::new();
    for node in comrak::parse_document(&arena, markdown, options).descendants() {
        match &node.data().value {
            NodeValue::HtmlInline(html) => assert_generated_html(html, markdown),
            NodeValue::HtmlBlock(block) => assert_generated_html(&block.literal, markdown),
            NodeValue::Link(link) => assert_safe_url(&link.url, markdown),
            _ => {}
        }
    }
}

fn assert_inert_in_pulldown_cmark(markdown: &str, options: Options) {
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Html(html) | Event::InlineHtml(html) => assert_generated_html(&html, markdown),
            Event::Start(Tag::Link { dest_url, .. }) => assert_safe_url(&dest_url, markdown),
            Event::Start(Tag::Image { dest_url, .. })
                if !dest_url.to_lowercase().starts_with("data:image/") =>
            {
                assert_safe_url(&dest_url, markdown);
            }
            _ => {}
        }
    }
}

/// Asserts that `html` is a tag that the converter generates: `<br>`, `<a id="…">` or `</a>`.
fn assert_generated_html(html: &str, markdown: &str) {
    let anchor_id = html.strip_prefix("<a id=\"").and_then(|suffix| suffix.strip_suffix("\">"));
    let is_generated =
        matches!(html, "<br>" | "</a>") || anchor_id.is_some_and(|id| !id.contains(['"', '<', '>']));
    assert!(is_generated, "raw HTML {html:?} in {markdown:?}");
}

/// Asserts that `url`, normalized as a browser would, has no scheme that can run a script.
fn assert_safe_url(url: &str, markdown: &str) {
    let url =
        url.trim_matches(|character| character <= ' ').replace(['\t', '\n', '\r'], "").to_ascii_lowercase();
    let is_script = ["javascript:", "vbscript:", "data:"].iter().any(|scheme| url.starts_with(scheme));
    assert!(!is_script, "script URL {url:?} in {markdown:?}");
}
