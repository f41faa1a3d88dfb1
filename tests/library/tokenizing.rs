//! Inputs that lol_html alone would tokenize incorrectly, or that fill its buffers.

use downspout::{Options, Page, to_markdown};

use crate::helpers::{convert_and_cross_check, convert_in_blocks, convert_slices};

/// Asserts that `html` converts to `expected` as a string, in slices and in parallel blocks. Avoids `assert_eq!`,
/// which would print very long strings.
#[track_caller]
fn assert_converts(html: &str, expected: &str) {
    let options = Options::new();
    assert!(to_markdown(html) == expected, "output differs for {}", &html[..60]);
    for size in [1000, 16_385] {
        assert!(
            convert_slices(html.as_bytes().chunks(size), &options).0 == expected,
            "output differs with slice size {size}"
        );
        assert!(
            convert_in_blocks(html.as_bytes(), size, &options).0 == expected,
            "output differs with block size {size}"
        );
    }
}

#[test]
fn tree_builder_decides_where_raw_text_starts() {
    let script = "<script>if(a<b)c='x</script>";
    for prefix in ["<svg/>", "<math/>", "<div><svg></div>", "<svg><foreignObject><svg/>", "<svg><svg><p>"] {
        let html = format!("{prefix}{script}</foreignObject></svg>text");
        assert_eq!(convert_and_cross_check(html, &Options::new().max_tag_size(16)).0, "text\n", "{prefix}");
    }
    assert_eq!(convert_and_cross_check("<script async=>a<b c='</script>text", &Options::new()).0, "text\n");
    assert_eq!(
        convert_and_cross_check("<svg/><plaintext></plaintext>a", &Options::new()).0,
        "```\n</plaintext>a\n```\n"
    );
}

#[test]
fn cdata_is_text_only_in_foreign_content() {
    let convert = |html| convert_and_cross_check(html, &Options::new()).0;
    assert_eq!(convert("<math><mi><![CDATA[a>b]]></mi></math>"), convert("<math><mi>a&gt;b</mi></math>"));
    assert_eq!(convert("<svg/><![CDATA[a>b]]>"), "b]]>\n");
}

#[test]
fn nul_is_dropped_where_text_is_parsed_as_html() {
    let convert = |html| convert_and_cross_check(html, &Options::new()).0;
    assert_eq!(convert("<p>a\0b"), "ab\n");
    assert_eq!(convert("<math><mi>a\0b</mi></math>"), convert("<math><mi>ab</mi></math>"));
    assert_eq!(convert("<math>a\0b</math>"), convert("<math>a\u{FFFD}b</math>"));
}

#[test]
fn end_tags_with_attributes_and_truncated_tags_are_tokenized() {
    for (html, expected) in [
        ("<b>a</b x=\">\" y='>' z=>c</>d", "**a**cd\n"),
        ("a</p x='>", "a\n"),
        ("a<b c", "a\n"),
        ("a</", "a\\</\n"),
    ] {
        assert_eq!(convert_and_cross_check(html, &Options::new()).0, expected);
    }
}

#[test]
fn long_escaped_script_ends_at_correct_end_tag() {
    // lol_html buffers escaped script data, and is restarted after about 32 KiB.
    for length in (32_740..32_800).chain([100_000]) {
        let filler = "x".repeat(length);
        assert_converts(&format!("<script><!--{filler}</script>text"), "text\n");
        assert_converts(&format!("<script><!--<script>{filler}</script>a{filler}</script>text"), "text\n");
        assert_converts(&format!("<script><!--<script>{filler}--></script>text"), "text\n");
    }
}

#[test]
fn long_ignored_raw_text_ends_at_correct_end_tag() {
    let filler = "if (a<b) c('</p></scrip</styl<!-é');".repeat(1000);
    for (tag, end_tag) in [("script", "</SCRIPT >"), ("style", "</Style/>")] {
        assert_converts(&format!("a<{tag}>{filler}</{tag}x>{filler}{end_tag}b"), "ab\n");
        assert_converts(&format!("a<{tag}>{filler}</{tag}"), "a\n");
    }
    assert_converts(&format!("a<script>{filler}<!--<script></script>{filler}</script>b"), "ab\n");
    assert_converts(&format!("a<style>{filler}<!--<style></style>b"), "ab\n");
}

#[test]
fn long_raw_text_that_a_stage_reads_is_not_skipped() {
    let padding = " ".repeat(40_000);
    assert_converts(&format!("<p><script type=math/tex>x{padding}</script>"), "$x$\n");
    let html = format!(
        r#"<script type=application/ld+json>{{{padding}"@type":"Article","headline":"Tides"}}</script>
        <style>{padding}.c1{{font-weight:700}}</style><span class=c1>high</span>"#
    );
    let document = Page::new().to_document(&html, &Options::new().rich(true));
    assert_eq!((document.metadata.title.as_deref(), &document.markdown[..]), (Some("Tides"), "**high**\n"));
}

#[test]
fn rewriter_restart_does_not_change_output() {
    let html = "<p>a&amp;<b>b</b></i><svg><style><g></style></svg>".repeat(3000);
    assert_converts(&html, &["a&**b**\n"; 3000].join("\n"));
}
