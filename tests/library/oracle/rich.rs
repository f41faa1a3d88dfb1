//! Checks that the `rich` option loses no text.

use downspout::{Options, to_markdown_with};

use super::markdown::make_github_options;

/// Converts `html` with `plain_options`, and again with `rich` enabled. Asserts that each occurrence of `word`
/// that GitHub displays for the plain output is also displayed for the rich output, and that every footnote
/// reference has a definition. GitHub does not display a definition that has no reference.
pub fn assert_rich_preserves_words(html: &str, plain_options: &Options) {
    // The `Q` keeps `word1` from matching `word10`.
    let make_unique_word = |index: usize| format!("word{index}Q");
    let html: String =
        html.split("word").enumerate().map(|(index, suffix)| make_unique_word(index) + suffix).collect();
    let plain_text = render_text(&to_markdown_with(&html, plain_options));
    let rich_markdown = to_markdown_with(&html, &plain_options.clone().rich(true));
    let rich_text = render_text(&rich_markdown);
    let context = format!("\nhtml {html:?}\nmarkdown {rich_markdown:?}");

    for word in (0..html.matches("word").count()).map(make_unique_word) {
        assert!(rich_text.contains(&word) || !plain_text.contains(&word), "{word} is missing{context}");
    }
    // A reference without a definition is rendered as literal text.
    let has_undefined_reference =
        rich_text.split("[^").skip(1).any(|suffix| suffix.starts_with(char::is_alphanumeric));
    assert!(!has_undefined_reference, "footnote reference has no definition{context}");
}

/// Renders `markdown` as GitHub does, and returns the HTML with its tags removed.
fn render_text(markdown: &str) -> String {
    let html = comrak::markdown_to_html(markdown, &make_github_options());
    html.split('<').map(|segment| segment.split_once('>').map_or(segment, |(_, text)| text)).collect()
}
