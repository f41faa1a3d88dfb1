//! Proptest strategies that generate HTML and options.

use downspout::{Action, Mode, Options, RoleName};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::oracle::{FragmentSet, generate_tag_soup};

/// Fragments of HTML text, most of which have a meaning in Markdown.
#[rustfmt::skip]
const TEXT_FRAGMENTS: &[&str] = &[
    "a", "b", "word", "7", " ", " ", "*", "**", "_", "__", "~", "~~", "`", "```", "[", "]", "(", ")", "!", "&lt;", "&gt;", "&amp;",
    "\\", "|", "-", "---", "+", "=", ":", ".", "1.", "2)", "\"", "'", "@", "/", ";", "amp;", "^", "$", "é", "茶", "「", "€", "&nbsp;",
];

/// Fragments that could become raw HTML or a script URL if the converter did not escape them.
#[rustfmt::skip]
const INJECTION_FRAGMENTS: &[&str] = &[
    "<script>", "<img src=x onerror=y>", "</a>", "<!--", "<?", "javascript:x", "JaVa\tscript:", "data:text/html,x", "&colon;",
    "&#106;", "[x](javascript:y)", "](", "<javascript:x>", "`", "```", "\n", "\r", "\n\n", "\\", "\"", "'", ")", "|", "$", " ", "a",
    "https://a.b/", "www.a.b/", "a@b.c", "mailto:a@b.c", "[^1]", "[!NOTE]", "[x]", "\\text{", "}", "%", "<", "1", "(javascript:x)", ":",
];

/// A template for each context from which an input string reaches the Markdown. `%` is replaced by the
/// HTML-escaped payload, and `RAW` by the unescaped payload.
#[rustfmt::skip]
const INJECTION_TEMPLATES: &[&str] = &[
    "<p>%", "<h2>%</h2>", "<code>%</code>", "<pre>%</pre>", "<li><pre>%</pre>", "<pre data-language=\"%\">x</pre>", "x<sub>%</sub>",
    "<a href=\"%\">x</a>", "<a href=/ title=\"%\">x</a>", "<a href=/ aria-label=\"%\"></a>", "<a href=/><code>%</code></a>",
    "<img src=\"%\">", "<img srcset=\"%\">", "<img src=/ alt=\"%\">", "<img alt=\"%\">", "<base href=\"%\"><a href=x>x</a>",
    "<math alttext=\"%\"></math>", "<i id=\"%\">x</i>", "<title>%</title>", "<meta name=description content=\"%\">", "<meta name=author content=\"%\">", "<h1>T</h1><p class=byline>%",
    "<table><td>",
    "<math display=block alttext=\"%\"></math>", "<math><mtext>%</mtext></math>", "<math><mi>%</mi><mo>%</mo></math>",
    "<math><mfenced open=\"%\"><mn>%</mn></mfenced></math>", "<math><annotation encoding=tex>%</annotation></math>",
    "<i data-tex=\"%\"></i>", "<span class=math>\\(%\\)</span>", "<div class=math>\\[%\\]</div>", "<script type=math/tex>RAW</script>",
    "<ruby>x<rt>%</ruby>", "<pre class=\"brush: %\">x</pre>", "<pre><img alt=\"%\"></pre>", "<li><input type=checkbox>%", "<blockquote>%", "%",
    "<a href=#fn1>1</a>%", "<a href=#fn1>%</a>", "<a role=doc-noteref href=\"%#n\">2</a>", "<p id=fn1>%", "<pre id=fn1>%</pre>",
    "<span class=sidenote>%</span>", "<div class=admonition>%", "<p class=title>%</p>", "<b role=tab>%</b><p role=tabpanel>",
    "<dt class=sig>%</dt>", "<kbd>%</kbd>", "<p style=white-space:pre>%", "<iframe src=\"%\" title=\"%\"></iframe>", "<u>%</u>",
    "<video><source src=\"%\"></video>", "<svg aria-label=\"%\"></svg>", "<img class=emoji alt=\"%\">",
    "<a href=\"https://www.google.com/url?q=%\">x</a>", "<div class=fragment><div class=line>%</div></div>",
];

/// Templates for a footnote, each a pair of the reference and the definition. `{n}` is replaced by the footnote's
/// number, and `%` by its content. An inline footnote has its content in the reference.
const FOOTNOTE_TEMPLATES: &[(&str, &str)] = &[
    ("<a href=#fn{n}>{n}</a>", "<div id=fn{n}>%</div>"),
    ("<sup><a role=doc-noteref href=#note{n}>*</a></sup>", "<ol><li id=note{n}>%</ol>"),
    ("<span class=sidenote>%</span>", ""),
];

fn generate_text() -> impl Strategy<Value = String> {
    vec(select(TEXT_FRAGMENTS), 1..5).prop_map(|fragments| fragments.concat())
}

/// Generates nested inline content, with `separator` between siblings.
fn generate_inline_content(separator: &'static str) -> BoxedStrategy<String> {
    let leaf = prop_oneof![
        6 => generate_text(),
        3 => select(&["a", "word", "茶"][..]).prop_map(str::to_owned),
        1 => generate_text().prop_map(|code| format!("<code>{code}</code>")),
        1 => generate_text().prop_map(|alt| format!("<img src=/i alt=\"{}\">", alt.replace('"', "&quot;"))),
        1 => Just("<br>".to_owned()),
    ];
    let tree = leaf.prop_recursive(4, 16, 3, move |inner| {
        (select(&["b", "i", "b", "i", "s", "a"][..]), vec(inner, 1..4)).prop_map(move |(tag, children)| {
            let content = children.join(separator);
            match tag {
                "a" if content.contains("<a") => content,
                // In a link, the colon of `]:` is written outside its code span, so its style does not round-trip.
                "a" if ["<code>", "]", ":"].iter().all(|fragment| content.contains(fragment)) => content,
                "a" => format!("<a href='/(u_'>{content}</a>"),
                _ => format!("<{tag}>{content}</{tag}>"),
            }
        })
    });
    vec(tree, 1..4).prop_map(move |parts| parts.join(separator)).boxed()
}

/// Generates well-formed HTML with nested blocks, with `separator` between inline siblings.
pub fn generate_document(separator: &'static str) -> impl Strategy<Value = String> {
    let inline_content = generate_inline_content(separator);
    let generate_row = |cell_tag: &'static str| {
        vec(inline_content.clone(), 2)
            // In a table cell, the pipe of `\|` is written outside its code span, so its style does not round-trip.
            .prop_filter("cell contains both a backslash and a pipe", |cells| {
                cells.iter().all(|cell| !cell.contains('\\') || !cell.contains('|'))
            })
            .prop_map(move |cells| format!("<tr><{cell_tag}>x {}", cells.join(&format!("<{cell_tag}>"))))
    };
    let leaf = prop_oneof![
        4 => inline_content.clone().prop_map(|content| format!("<p>{content}</p>")),
        1 => (1..=6, inline_content.clone()).prop_map(|(level, content)| format!("<h{level}># {content} #</h{level}>")),
        1 => vec(generate_text(), 1..4).prop_map(|lines| format!("<pre>{}</pre>", lines.join("\n"))),
        1 => (generate_row("th"), generate_row("td")).prop_map(|(head, body)| format!("<table>{head}{body}</table>")),
        1 => select(&["<hr>", ""][..]).prop_map(str::to_owned),
    ];
    let block = leaf.prop_recursive(3, 12, 3, |inner| {
        let blocks = vec(inner, 1..3).prop_map(|blocks| blocks.concat()).boxed();
        let list = (select(&["ul", "ol", "ol start=9"][..]), vec(blocks.clone(), 1..3));
        prop_oneof![
            1 => blocks.prop_map(|content| format!("<blockquote>{content}</blockquote>")),
            2 => list.prop_map(|(tag, items)| format!("<{tag}><li>{}</{tag}>", items.join("<li>"))),
        ]
    });
    vec(block, 1..3).prop_map(|blocks| blocks.concat())
}

/// Generates a block with one to three footnote references, followed by the definitions. The page has no tables,
/// links or images, for which chunking can repeat or add text.
pub fn generate_footnote_page() -> impl Strategy<Value = String> {
    let word = select(
        &["tide", "at", "noon.", "Low", "harbourmaster", "1.", "-", "*", "see:", "茶", "<b>high</b>"][..],
    );
    let sentence = vec(word, 1..12).prop_map(|words| words.join(" "));
    let block_template =
        select(&["<div>%</div>", "<h2>%</h2>", "<ul><li>%</ul>", "<blockquote>%</blockquote>"][..]);
    let content_template = select(
        &["%", "%", "<div>%</div>", "<ul><li>%</ul>", "<blockquote>%</blockquote>", "<pre>%</pre>"][..],
    );
    let content_block =
        (content_template, sentence.clone()).prop_map(|(template, text)| template.replace('%', &text));
    let content = vec(content_block, 1..4).prop_map(|blocks| blocks.join(" "));
    (block_template, vec((sentence, select(FOOTNOTE_TEMPLATES), content), 1..4)).prop_map(
        |(block_template, footnotes)| {
            let mut body = String::new();
            let mut definitions = String::new();
            for (number, (sentence, (reference, definition), content)) in (1_u32..).zip(footnotes) {
                let fill_template =
                    |template: &str| template.replace("{n}", &number.to_string()).replace('%', &content);
                body += &format!("{sentence}{} ", fill_template(reference));
                definitions += &fill_template(definition);
            }
            block_template.replace('%', &body) + &definitions
        },
    )
}

/// Generates HTML with injection payloads in up to four contexts.
pub fn generate_injection_page() -> impl Strategy<Value = String> {
    let payload = vec(select(INJECTION_FRAGMENTS), 1..6).prop_map(|fragments| fragments.concat());
    let element = (select(INJECTION_TEMPLATES), payload).prop_map(|(template, payload)| {
        template.replace('%', &escape_html(&payload)).replace("RAW", &payload)
    });
    vec(element, 1..5).prop_map(|elements| elements.concat())
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\r', "&#13;")
}

/// Generates tag soup that consists mostly of fragments from `fragment_set`, with some ASCII characters.
pub fn generate_soup(fragment_set: FragmentSet) -> impl Strategy<Value = String> {
    vec(prop_oneof![4 => 128..=255_u8, 1 => 0..128_u8, 1 => 14..31_u8], 0..48)
        .prop_map(move |bytes| generate_tag_soup(&bytes, fragment_set))
}

/// Generates tag soup from the general, the rich or the dollar fragments.
pub fn generate_any_soup() -> impl Strategy<Value = String> {
    prop_oneof![
        2 => generate_soup(FragmentSet::All),
        2 => generate_soup(FragmentSet::Rich),
        1 => generate_soup(FragmentSet::Dollars),
    ]
}

/// Generates a window size that is either small enough to overflow, or the default.
pub fn generate_window_size() -> impl Strategy<Value = usize> {
    prop_oneof![0..200_usize, Just(Options::DEFAULT_WINDOW)]
}

pub fn generate_options() -> impl Strategy<Value = Options> {
    let mode = select(&[Mode::Balanced, Mode::Agent, Mode::Main][..]);
    (mode, generate_window_size(), any::<[bool; 5]>()).prop_map(
        |(mode, window, [keep_ids, front_matter, has_selectors, rich, has_rules])| {
            let mut options =
                Options::new().mode(mode).window(window).keep_ids(keep_ids).front_matter(front_matter);
            if rich {
                options = options.rich(true);
            }
            if has_rules {
                options = options.rule(|element| element.is("u").then(|| Action::wrap("[", "]")));
                options = options.treat_as("i.x", RoleName::Warning).unwrap();
            }
            if has_selectors {
                options = options.select("p, li, td, a").unwrap().exclude("b > i").unwrap();
            }
            options
        },
    )
}
