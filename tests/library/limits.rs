//! Behaviour at each size, depth and repetition limit, and validation of options.

use downspout::{Converter, Error, Mode, OptionError, Options, to_markdown, to_markdown_with};

use crate::helpers::{convert_and_cross_check, convert_slices};
use crate::oracle::{Fidelity, check_round_trip};

#[test]
fn tag_or_comment_over_size_limit_is_rejected_for_any_slice_size() {
    let options = Options::new().max_tag_size(100).encoding("utf-8").unwrap();
    for (open, close) in [("<a title='", "'>"), ("</a ", ">"), ("<!--", "-->"), ("<!doctype ", ">")] {
        let make_page = |tag_size: usize| {
            format!("<p>é{open}{}{close}b", "x".repeat(tag_size - open.len() - close.len()))
        };
        assert_eq!(convert_and_cross_check(make_page(100), &options).0, "éb\n");
        for slice_size in [1, 7, 1000] {
            let mut converter = Converter::new(Vec::new(), &options);
            let result =
                make_page(101).as_bytes().chunks(slice_size).try_for_each(|slice| converter.push(slice));
            assert!(matches!(result, Err(Error::TagTooLarge { offset: 5, limit: 100 })), "{open}");
        }
    }
}

#[test]
fn text_and_scripts_have_no_size_limit() {
    let html = format!("<script><!--{0}</script>{0}", "x".repeat(1000));
    assert_eq!(convert_and_cross_check(html, &Options::new().max_tag_size(20)).0, "x".repeat(1000) + "\n");
}

#[test]
fn attributes_over_count_limit_are_ignored() {
    let html = format!("<a x='{0}' href=/x {0} title=t>link</a {0}>", "b ".repeat(100_000));
    assert_eq!(convert_slices([html.as_bytes()], &Options::new()).0, "[link](/x)\n");
}

#[test]
fn window_overflow_is_counted_for_each_lookahead_pass() {
    let options = Options::new().window(64);
    for (prefix, repeated_unit) in [
        ("<ul>", "<li>a"),
        ("<table>", "<tr><td>a"),
        ("<pre>", "a\n"),
        ("<b>", "a "),
        ("<sup>", "a"),
        ("<math>", "a"),
    ] {
        assert!(convert_and_cross_check(format!("{prefix}a"), &options).1.is_exact(), "{prefix}");
        assert!(
            convert_and_cross_check(format!("{prefix}{}", repeated_unit.repeat(100)), &options)
                .1
                .window_commits
                > 0,
            "{prefix}"
        );
    }
}

#[test]
fn deep_nesting_is_flattened_without_losing_text() {
    for start_tags in
        ["<div>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<span>", "<font size=1><b>", "<sup>"]
    {
        let html = format!("{start_tags}word ").repeat(1500) + "<script>x</script><svg><g>x</svg><p>END";
        let (markdown, summary) = convert_slices([html.as_bytes()], &Options::new());
        assert_eq!(
            (markdown.matches("word").count(), markdown.contains("END"), markdown.contains('x')),
            (1500, true, false),
            "{start_tags}"
        );
        assert!(summary.flattened > 0 && markdown.len() < 200_000, "{start_tags}");
    }
}

#[test]
fn structure_is_kept_inside_thousands_of_unclosed_elements() {
    let content = "<ul><li>a<ul><li><b>b</b></ul></ul><table><tr><th>c<tr><td>d</table>";
    assert_eq!(to_markdown(&("<div><font>".repeat(3000) + content)), to_markdown(content));
}

#[test]
fn repeated_output_is_proportional_to_input_size() {
    let long_value = "x".repeat(20_000);
    let pages = [
        format!("<a href=/{long_value}>{}", "<p>word".repeat(2000)),
        format!("<p><a href=/{long_value}>{}", "<p>word".repeat(2000)),
        format!("<base href=/{long_value}/>{}", "<a href=a>word</a>".repeat(2000)),
        format!("<table><tr><td rowspan=0>{long_value}{}", "<tr><td>word".repeat(2000)),
        format!("<table>{}", "<tr><td colspan=999><td>word".repeat(2000)),
        format!("<table><tr>{}{}", "<td rowspan=0>".repeat(2000), "<tr><td>word".repeat(2000)),
    ];
    for html in pages {
        let (markdown, summary) = convert_slices([html.as_bytes()], &Options::new());
        assert!(markdown.len() < 30 * html.len(), "{} bytes from {}", markdown.len(), &html[..30]);
        assert!(summary.repeats_omitted > 0 && markdown.matches("word").count() >= 2000, "{}", &html[..30]);
    }
}

#[test]
fn long_backtick_runs_remain_code() {
    for run_length in [79, 80, 254, 255, 1000] {
        let html = format!("<pre>a\n{0}\n&lt;b></pre><code>a{0}&lt;b></code>", "`".repeat(run_length));
        let markdown = to_markdown(&html);
        assert!(check_round_trip(&html, &markdown, Fidelity::Structure));
        assert!(markdown.lines().next().is_some_and(|fence| fence.len() <= 255));
    }
}

#[test]
fn selectors_match_after_thousands_of_omitted_end_tags() {
    let html = format!("<ul>{}<li class=last>b</ul><p>c", "<li><p>a".repeat(5000));
    assert_eq!(
        to_markdown_with(&html, &Options::new().select("body > ul > li.last:nth-child(5001)").unwrap()),
        "- b\n"
    );
}

#[test]
fn selectors_match_after_subtree_exceeding_depth_limit() {
    let options = Options::new().mode(Mode::Agent).exclude("section p").unwrap();
    for (start, end) in [("", ""), ("<noscript>", "</noscript>"), ("<b hidden><div></b>", "</div>")] {
        let html = format!("<section>{start}{}{end}</section><p>kept", "<span>".repeat(1100));
        assert_eq!(to_markdown_with(&html, &options), "kept\n", "{start}");
    }
}

#[test]
fn selectors_match_inside_parsed_noscript() {
    let post = "A post that only a reader without scripts is given. ".repeat(6);
    let html = format!("<p>a</p><NOSCRIPT class=noscript><p>{post}<p id=b>b</noscript><p>c");
    let convert_excluding = |selector| {
        let options = Options::new().mode(Mode::Agent).exclude(selector).unwrap();
        to_markdown_with(&html, &options).replace(post.trim(), "post").replace("\n\n", " ")
    };
    for selector in ["noscript #b", "NoScript>p:nth-child(2)", ".noscript #b", "[class=noscript] #b"] {
        assert_eq!(convert_excluding(selector), "a post c\n", "{selector}");
    }
    assert_eq!(convert_excluding("body > p"), "post b\n");
    assert_eq!(convert_excluding("body > :not(noscript)"), "post b\n");
    assert_eq!(convert_excluding("body > :nth-child(3)"), "a post b\n");
    assert_eq!(convert_excluding("xmp, noscript"), "a c\n");
}

#[test]
fn unsupported_selector_is_rejected_and_named_in_error() {
    for invalid_selector in [
        "",
        "p >",
        "h1 + p",
        "li:last-child",
        "p:has(a)",
        ":not(p.x)",
        ":not(:not(p))",
        ":not([a][b])",
        "[a='\"']",
        "svg|a",
    ] {
        assert!(
            matches!(Options::new().exclude(invalid_selector), Err(OptionError::Selector { selector, .. }) if selector == invalid_selector),
            "{invalid_selector}"
        );
    }
}

#[test]
fn relative_opaque_or_script_base_url_is_rejected() {
    for url in ["/docs/", "mailto:a@example.org", "javascript://a/"] {
        assert!(matches!(Options::new().base_url(url), Err(OptionError::BaseUrl { .. })), "{url}");
    }
}

#[test]
fn dropped_element_exceeding_depth_limit_ends_at_its_end_tag() {
    let agent_mode = Options::new().mode(Mode::Agent);
    let nav_excluded = Options::new().exclude("nav").unwrap();
    let cases = [
        ("<object>", "</object>", &Options::new()),
        ("<nav>", "</nav>", &agent_mode),
        ("<section><nav>", "</section>", &agent_mode),
        ("<nav>", "</nav>", &nav_excluded),
        ("<svg>", "</svg>", &agent_mode),
    ];
    for (start, end, options) in cases {
        for (outer_depth, inner_depth) in [(600, 500), (850, 200), (850, 5000), (3000, 3000)] {
            let filler = if start == "<svg>" { "<g>" } else { "<span>" };
            let html = format!(
                "{}before{start}{}hidden{end}<p>after",
                "<div>".repeat(outer_depth),
                filler.repeat(inner_depth)
            );
            assert_eq!(
                to_markdown_with(&html, options),
                "before\n\nafter\n",
                "{start} at depth {outer_depth}, content depth {inner_depth}"
            );
        }
    }
}

#[test]
fn formatting_element_reconstruction_is_rate_limited() {
    let fonts: String = (0..23).map(|size| format!("<font size={size}>")).collect();
    let (markdown, summary) =
        convert_slices([format!("<p><b>{fonts}{}", "<p>x".repeat(2000)).as_bytes()], &Options::new());
    assert!(markdown == ["**x**\n"; 2000].join("\n") && summary.repeats_omitted > 0);
}

#[test]
fn oversized_id_gets_no_anchor() {
    let html = format!("<p id='{}'>a<p id=b>c", "<".repeat(5000));
    let (markdown, summary) = convert_slices([html.as_bytes()], &Options::new().keep_ids(true));
    assert_eq!((markdown.as_str(), summary.values_cut), ("a\n\n<a id=\"b\"></a>c\n", 1));
}

#[test]
fn every_truncation_makes_summary_inexact() {
    let pages = [
        format!("<title>{}</title>", "t".repeat(9000)),
        format!("<pre data-language={}>x</pre>", "l".repeat(100)),
        format!("<pre>{}</pre>", "`".repeat(300)),
        format!("<math>{}x", "<mrow>".repeat(200)),
        format!("{}x", "<blockquote>".repeat(200)),
        "<ol start=999999999><li>a<li>b</ol>".to_owned(),
    ];
    for html in pages {
        let (_, summary) = convert_slices([html.as_bytes()], &Options::new().front_matter(true));
        assert!(!summary.is_exact(), "{html:.40}");
    }
}

#[test]
fn deep_rich_nesting_is_flattened_without_losing_text() {
    for start_tags in [
        "<div class=admonition><p class=title>",
        "<b role=tab></b><div role=tabpanel>",
        "<div class=fragment>",
        "<span role=list><span role=listitem>",
        "<ul class=lst-kix_a-0><li></ul><ul class=lst-kix_a-1><li>",
        "<q><video><span style=font-weight:700>",
        "<span class=sidenote><div class=two-column-summary><div>",
    ] {
        let html = format!("{start_tags}word ").repeat(1500) + "<p>END";
        let (markdown, summary) = convert_slices([html.as_bytes()], &Options::new().rich(true));
        assert_eq!(
            (markdown.matches("word").count(), markdown.contains("END")),
            (1500, true),
            "{start_tags}"
        );
        assert!(summary.flattened > 0 && markdown.len() < 600_000, "{start_tags}");
    }
}

#[test]
fn footnote_references_exceeding_window_become_links() {
    let html: String = (1..=9).map(|number| format!("<a href=#fn{number}>{number}</a> ")).collect();
    let (markdown, summary) = convert_and_cross_check(html, &Options::new().rich(true).window(300));
    assert!(markdown.starts_with("[^1] [^2] [3](#fn3) ") && summary.window_commits > 0, "{markdown}");
}
