//! Generates MathML from arbitrary bytes, and checks the TeX that the converter produces for it.

use super::safety::assert_inert;

/// The contents of start tags: an element name, optionally followed by attributes.
#[rustfmt::skip]
const START_TAGS: &[&str] = &[
    "mrow", "mfrac", "mfrac linethickness=0", "mroot", "msqrt", "msub", "msup", "msubsup", "munder", "mover", "munderover",
    "mmultiscripts", "mtable", "mtr", "mlabeledtr", "mtd", "mfenced", "mfenced open={ close=''", "mphantom",
    "mfenced open=\\ close=} separators='&amp;%'", "menclose notation=box", "mstyle mathvariant=bold", "mspace width=1em",
    "mi", "mi mathvariant=script", "mn", "mo", "mtext", "mtext mathvariant=bold",
];

/// Childless elements and text. The letter `ж` has no TeX command, so its occurrences can be counted in the output.
#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "<mi>ж</mi>", "<mi>ж</mi>", "<mtext>ж</mtext>", "ж", "<mi>x</mi>", "<mn>1</mn>", "<mi>sin</mi>", "<mo>(</mo>", "<mo>)</mo>",
    "<mo>{</mo>", "<mo>}</mo>", "<mo>[</mo>", "<mo>|</mo>", "<mo>∑</mo>", "<mo>⏞</mo>", "<mo>^</mo>", "<mo>′</mo>", "<mo>‖</mo>",
    "<mo>&#x2061;</mo>", "<mprescripts/>", "<none/>", "\\", "{", "}", "$", "%", "&amp;", "&lt;b>", "`", "α", "𝐀", "≤", " ", "&nbsp;",
];

/// Returns a `math` element in which each of `bytes` opens an element, closes an element or adds a leaf. Elements
/// nest arbitrarily, and may have too few or too many children.
pub fn generate_mathml(bytes: &[u8]) -> String {
    let mut html = String::from("<math><mn></mn>");
    let mut open_elements = Vec::new();
    for &byte in bytes {
        match usize::from(byte) {
            code @ 0..96 => {
                let start_tag = START_TAGS[code % START_TAGS.len()];
                html += &format!("<{start_tag}>");
                open_elements.push(start_tag.split_once(' ').map_or(start_tag, |(name, _)| name));
            }
            96..160 => {
                if let Some(name) = open_elements.pop() {
                    html += &format!("</{name}>");
                }
            }
            code => html += LEAVES[code % LEAVES.len()],
        }
    }
    html
}

/// Asserts that `markdown` has every `ж` in `html`, and that its TeX has balanced groups, no comment, and no cell
/// or row separator outside an environment. `html` must come from [`generate_mathml`].
pub fn assert_well_formed_tex(html: &str, markdown: &str) {
    let context = format!("\nhtml {html:?}\nmarkdown {markdown:?}");
    assert_inert(markdown);
    assert_eq!(markdown.matches('ж').count(), html.matches('ж').count(), "{context}");
    // Output that does not start with `$` is plain text, and has no TeX to check.
    let Some(mut tex) = markdown.strip_prefix('$') else { return };
    let mut expected_closers = Vec::new();
    while let Some(first_char) = tex.chars().next() {
        let (token, remainder) = tex.split_at(match first_char {
            '\\' => 1 + measure_command_name(&tex[1..]),
            _ => first_char.len_utf8(),
        });
        tex = remainder;
        match token {
            "{" => expected_closers.push("}"),
            r"\left" => expected_closers.push(r"\right"),
            r"\begin" => expected_closers.push(r"\end"),
            "}" | r"\right" | r"\end" => assert_eq!(expected_closers.pop(), Some(token), "{context}"),
            "&" | r"\\" => assert_eq!(
                expected_closers.last(),
                Some(&r"\end"),
                "{token} is outside an environment{context}"
            ),
            _ => assert_ne!(token, "%", "unescaped % starts a comment{context}"),
        }
    }
    assert!(expected_closers.is_empty(), "unclosed group{context}");
}

/// Returns the length in bytes of the command name at the start of `tex`: a run of letters, or one other character.
fn measure_command_name(tex: &str) -> usize {
    let letter_count = tex.bytes().take_while(u8::is_ascii_alphabetic).count();
    letter_count.max(tex.chars().next().map_or(0, char::len_utf8))
}
