//! The interface between the tokenizer and the tree builder: [`TokenSink`] and the types that it uses.

use super::attributes::Attributes;
use super::name::TagName;
use super::tags::Tag;

/// The syntax that a document is written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Syntax {
    Html,
    /// Any element can be self-closing, as in `<b/>`, and CDATA sections are text.
    Xhtml,
}

/// The namespace of an element. SVG and MathML elements are called *foreign*.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Namespace {
    Html,
    Svg,
    MathMl,
}

/// A start tag token, which borrows from the input.
#[derive(Clone, Copy)]
pub(crate) struct StartTag<'a> {
    pub(crate) name: TagName,
    /// The name as written in the source, with its original case.
    pub(crate) raw_name: &'a str,
    pub(crate) attributes: Attributes<'a>,
    /// Whether the tag ends with `/>`.
    pub(crate) is_self_closing: bool,
}

impl StartTag<'_> {
    /// Creates a start tag that is not in the source, such as an implied `<tbody>`. It has no attributes.
    pub(crate) fn implied(tag: Tag) -> Self {
        let attributes = Attributes::default();
        Self { name: tag.into(), raw_name: tag.as_str(), attributes, is_self_closing: false }
    }

    /// Returns `raw_name` without its namespace prefix: `math` for `mml:math`.
    pub(crate) fn local_name(&self) -> &str {
        self.raw_name.split_once(':').map_or(self.raw_name, |(_, name)| name)
    }

    pub(crate) fn tag(&self) -> Tag {
        self.name.tag
    }
}

/// The state in which the tokenizer continues after a start tag. The sink selects the state, because it
/// depends on the open elements: `style` contains raw text in HTML, but markup in SVG.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TokenizerState {
    /// Ordinary markup and text.
    Data,
    /// Text in which only the element's end tag is recognized as markup. This covers the standard's
    /// RCDATA, RAWTEXT, script data and PLAINTEXT states.
    RawText,
    /// Raw text that the sink does not read. It is not passed to [`TokenSink::process_text`].
    IgnoredRawText,
}

/// Receives the tokens of a document, in source order.
pub(crate) trait TokenSink {
    /// Processes a start tag, and returns the state in which to tokenize the input after it.
    fn process_start_tag(&mut self, start_tag: &StartTag) -> TokenizerState;

    /// Processes an end tag, whether or not it matches an open element.
    fn process_end_tag(&mut self, name: TagName);

    /// Processes a fragment of text. `text` is not empty, has its character references decoded, and
    /// contains no carriage return or NUL.
    fn process_text(&mut self, text: &str);

    /// Processes a comment. `source` includes the delimiters. HTML parses an XML declaration as a comment.
    fn process_comment(&mut self, source: &str);

    /// Processes a doctype. `source` includes the delimiters.
    fn process_doctype(&mut self, source: &str);

    /// Returns whether the current position is in XHTML or in a foreign element, where `<![CDATA[`
    /// starts a CDATA section instead of a comment.
    fn is_in_xml(&self) -> bool;

    /// Returns whether a NUL in text at the current position is replaced with U+FFFD, instead of dropped.
    fn replaces_nul(&self) -> bool {
        false
    }
}
