//! Buffers one formula until its end, and then selects the best source of TeX for it.

use super::node::{Node, NodeKind};
use super::source::{is_prose, normalize_tex, strip_delimiters};
use super::translate::translate_mathml;
use crate::html::{StartTag, Tag, decode_attribute_value};
use crate::text::is_blank;

/// The maximum nesting depth below the root. A deeper formula falls back to its text.
const MAX_DEPTH: usize = 128;
/// The size that each element counts towards the buffer size limit, which is roughly the memory that its node uses.
const ELEMENT_OVERHEAD_BYTES: usize = 128;

/// The result of collecting a formula.
pub(crate) enum Formula {
    Tex {
        tex: String,
        is_display: bool,
    },
    /// The plain text of an element that is not a formula, or for which no TeX is available.
    Text(String),
}

/// Builds the MathML tree of one formula, and collects any TeX that the page provides for it.
pub(crate) struct FormulaCollector {
    root: Node,
    /// The stack of open elements below `root`.
    open_nodes: Vec<Node>,
    /// All text that a browser would render. It is the fallback if there is no TeX.
    rendered_text: String,
    /// The TeX from an `annotation` element.
    annotation_tex: String,
    /// The TeX from an attribute of the root, as identified by a generator rule.
    attribute_tex: String,
    /// The root's `alttext` attribute, which may be TeX or prose.
    alt_text: String,
    has_mathml: bool,
    is_display: bool,
    size_bytes: usize,
}

impl FormulaCollector {
    /// Creates a collector for `root_tag`, which is a `math` or has the undecoded `attribute_tex` in an attribute.
    pub(crate) fn new(root_tag: &StartTag, attribute_tex: Option<&str>) -> Self {
        Self {
            root: Node::from_start_tag(root_tag),
            open_nodes: Vec::new(),
            rendered_text: String::new(),
            annotation_tex: String::new(),
            attribute_tex: decode_attribute_value(attribute_tex.unwrap_or("")).into_owned(),
            alt_text: decode_attribute_value(root_tag.attributes.get("alttext").unwrap_or("")).into_owned(),
            has_mathml: false,
            is_display: has_display_attribute(root_tag) || matches!(root_tag.tag(), Tag::Div | Tag::Section),
            size_bytes: 0,
        }
    }

    /// Returns the size that the formula counts towards the buffer size limit.
    pub(crate) fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    pub(crate) fn has_attribute_tex(&self) -> bool {
        !self.attribute_tex.is_empty()
    }

    pub(crate) fn is_at_max_depth(&self) -> bool {
        self.open_nodes.len() >= MAX_DEPTH
    }

    pub(crate) fn open_element(&mut self, start_tag: &StartTag) {
        let node = Node::from_start_tag(start_tag);
        // Without a space, the two numbers of a fraction or a power would merge in the fallback text.
        if start_tag.tag() == Tag::Div
            || (node.kind == NodeKind::Number && self.rendered_text.ends_with(|c: char| c.is_ascii_digit()))
        {
            self.rendered_text.push(' ');
        }
        self.has_mathml |= node.kind != NodeKind::Row;
        self.is_display |= has_display_attribute(start_tag);
        self.size_bytes += ELEMENT_OVERHEAD_BYTES + start_tag.attributes.byte_size();
        self.open_nodes.push(node);
    }

    /// Closes the innermost element, and appends it to its parent unless it is inside a token element.
    pub(crate) fn close_element(&mut self) {
        let Some(node) = self.open_nodes.pop() else { return };
        if !self.open_nodes.iter().any(Node::is_token) {
            self.current_node_mut().children.push(node);
        }
    }

    pub(crate) fn push_text(&mut self, text: &str) {
        self.size_bytes += text.len();
        self.rendered_text.push_str(text);
        // A token element can contain HTML, of which only the text is kept.
        if let Some(token) = self.open_nodes.iter_mut().find(|node| node.is_token()) {
            token.text.push_str(text);
            return;
        }
        let siblings = &mut self.current_node_mut().children;
        match siblings.last_mut() {
            Some(previous) if previous.kind == NodeKind::StrayText => previous.text.push_str(text),
            _ if text.trim().is_empty() => {}
            _ => siblings.push(Node { text: text.trim_start().to_owned(), ..Node::new(NodeKind::StrayText) }),
        }
    }

    fn current_node_mut(&mut self) -> &mut Node {
        self.open_nodes.last_mut().unwrap_or(&mut self.root)
    }

    /// Starts a TeX annotation, which replaces any earlier one.
    pub(crate) fn start_annotation(&mut self) {
        self.annotation_tex.clear();
    }

    pub(crate) fn push_annotation_text(&mut self, tex: &str) {
        self.size_bytes += tex.len();
        self.annotation_tex.push_str(tex);
    }

    /// Returns the rendered text so far, for a formula that is abandoned before its end.
    pub(crate) fn into_text(self) -> String {
        self.rendered_text
    }

    /// Returns the page's own TeX, or else a translation of the MathML, or else plain text.
    pub(crate) fn finish(self) -> Formula {
        let tex = match self.find_source_tex() {
            Some(tex) => tex,
            None if self.has_mathml => translate_mathml(&self.root),
            None => String::new(),
        };
        if !tex.is_empty() {
            Formula::Tex { tex, is_display: self.is_display }
        } else if is_blank(&self.rendered_text) && !self.alt_text.is_empty() {
            Formula::Text(self.alt_text)
        } else {
            Formula::Text(self.rendered_text)
        }
    }

    /// Returns the first non-empty TeX from the annotation, the TeX attribute and `alttext`, in normalized form.
    fn find_source_tex(&self) -> Option<String> {
        // The attribute may belong to a widget such as a calculator. Its text is then not a rendering of the formula,
        // and is much longer than the attribute.
        let is_rendering_of_attribute = self.has_mathml
            || self.rendered_text.split_whitespace().map(str::len).sum::<usize>()
                <= 2 * self.attribute_tex.len();
        let candidates = [
            Some(self.annotation_tex.as_str()),
            is_rendering_of_attribute.then_some(self.attribute_tex.as_str()),
            (!is_prose(&self.alt_text)).then_some(self.alt_text.as_str()),
        ];
        candidates
            .into_iter()
            .flatten()
            .map(|tex| normalize_tex(strip_delimiters(tex).map_or(tex, |delimited| delimited.tex)))
            .find(|tex| !tex.is_empty())
    }
}

fn has_display_attribute(start_tag: &StartTag) -> bool {
    start_tag.attributes.has_value("display", "block") || start_tag.attributes.has_value("mode", "display")
}
