//! The state of tree construction, and the primitive operations that its rules use.

use super::active_formatting::ActiveFormattingList;
use super::eviction::{MAX_STACK_DEPTH, evict_middle_elements};
use super::node::Node;
use super::stack::{OpenElementStack, Scope};
use crate::event::{ElementSink, Output, Stage};
use crate::html::{Namespace, StartTag, Syntax, Tag, TagFlags, TagName};
use crate::metadata::Metadata;
use crate::options::Policy;
use crate::summary::Summary;

/// The stack depth of the `html` element.
pub(super) const HTML_DEPTH: usize = 1;
/// The stack depth of the `head` and `body` elements.
pub(super) const HEAD_OR_BODY_DEPTH: usize = 2;

/// Converts tokens to properly nested calls on an [`ElementSink`].
pub(crate) struct TreeBuilder<S: ElementSink> {
    pub(super) sink: S,
    pub(super) open_elements: OpenElementStack<S::Frame>,
    pub(super) active_formatting: ActiveFormattingList,
    pub(super) insertion_mode: InsertionMode,
    pub(super) syntax: DetectedSyntax,
    /// The inverse of the standard's scripting flag. If set, the content of `noscript` is parsed as markup.
    pub(super) is_scripting_disabled: bool,
    /// The standard's frameset-ok flag: whether a `frameset` can still replace the body, which is only the
    /// case while the body has no significant content.
    pub(super) is_frameset_ok: bool,
    pub(super) is_in_quirks_mode: bool,
    /// Whether the standard's form element pointer is set: a `<form>` has occurred, and its end tag has not.
    /// Forms cannot be nested.
    pub(super) has_form_element: bool,
    pub(super) text_state: TextState,
    /// The [`Node::id`] of the most recently inserted element.
    pub(super) last_element_id: u64,
    evicted_element_count: u64,
}

/// The subset of the standard's insertion modes that is stored, in document order. The table, text and
/// template modes are derived from the open elements. `</head>`, `</body>` and `</html>` are ignored, so
/// there are no "after" modes.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum InsertionMode {
    BeforeHtml,
    BeforeHead,
    InHead,
    InBody,
    InFrameset,
}

/// The document's syntax, as far as its media type and its first tokens have determined it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DetectedSyntax {
    /// No media type was given. The document is HTML unless it starts with an XML declaration.
    Unknown,
    Html,
    /// HTML whose root element declares the XHTML namespace. Unlike in the standard, a self-closing raw text
    /// element such as `<title/>` is empty, because the rest of the document would otherwise become its
    /// content.
    HtmlWithXhtmlNamespace,
    Xhtml,
}

/// The state of the current run of text. Every other token resets it to `Normal`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextState {
    Normal,
    /// Directly after `<pre>`, `<listing>` or `<textarea>`, where a leading line feed is dropped.
    IgnoreLineFeed,
    /// The run is between table parts, and has only whitespace so far. The whitespace is dropped unless other
    /// text follows.
    PendingTableWhitespace,
    /// The run is between table parts, and has non-whitespace text. Browsers move it before the table.
    FosterParented,
}

impl<S: ElementSink> TreeBuilder<S> {
    /// Creates a tree builder. `syntax` is the syntax that the document's media type declares, if any.
    pub(crate) fn new(syntax: Option<Syntax>, policy: Policy, sink: S) -> Self {
        Self {
            open_elements: OpenElementStack::new(Node::new_document(sink.document_frame())),
            sink,
            active_formatting: ActiveFormattingList::new(),
            insertion_mode: InsertionMode::BeforeHtml,
            syntax: match syntax {
                None => DetectedSyntax::Unknown,
                Some(Syntax::Html) => DetectedSyntax::Html,
                Some(Syntax::Xhtml) => DetectedSyntax::Xhtml,
            },
            is_scripting_disabled: policy.reads_noscript,
            is_frameset_ok: true,
            is_in_quirks_mode: true,
            has_form_element: false,
            text_state: TextState::Normal,
            last_element_id: 0,
            evicted_element_count: 0,
        }
    }

    pub(super) fn current_node(&self) -> &Node<S::Frame> {
        self.open_elements.current_node()
    }

    /// Opens an element for `start_tag` as a child of the current node.
    pub(super) fn insert_element(&mut self, start_tag: &StartTag, namespace: Namespace) {
        self.enforce_depth_limit();
        self.last_element_id += 1;
        push_element(&mut self.open_elements, &mut self.sink, start_tag, namespace, self.last_element_id);
        if self.current_node().has_any_flag(TagFlags::MARKER) {
            self.active_formatting.push_marker(self.last_element_id);
        }
    }

    /// Opens an HTML element whose start tag is omitted from the source.
    pub(super) fn insert_implied_element(&mut self, tag: Tag) {
        self.insert_element(&StartTag::implied(tag), Namespace::Html);
    }

    /// Opens an element for `start_tag` and closes it immediately.
    pub(super) fn insert_and_pop_element(&mut self, start_tag: &StartTag, namespace: Namespace) {
        self.insert_element(start_tag, namespace);
        self.pop_element();
    }

    /// Emits `text` as a child of the current node, after reconstructing formatting if the text is ordinary
    /// HTML.
    #[inline(always)]
    pub(super) fn insert_text(&mut self, text: &str) {
        if self.active_formatting.needs_reconstruction()
            && self.current_node().has_html_content()
            && !self.current_node().has_any_flag(TagFlags::RAW_TEXT)
        {
            self.reconstruct_active_formatting_elements();
        }
        self.sink.push_text(text, self.current_node().frame);
    }

    /// Reopens the formatting elements that were closed implicitly.
    ///
    /// See <https://html.spec.whatwg.org/multipage/parsing.html#reconstruct-the-active-formatting-elements>.
    #[inline]
    pub(super) fn reconstruct_active_formatting_elements(&mut self) {
        if self.active_formatting.needs_reconstruction() {
            self.insert_closed_formatting_elements();
        }
    }

    #[cold]
    fn insert_closed_formatting_elements(&mut self) {
        self.enforce_depth_limit();
        self.active_formatting.reconstruct_elements(|start_tag| {
            self.last_element_id += 1;
            let id = self.last_element_id;
            push_element(&mut self.open_elements, &mut self.sink, start_tag, Namespace::Html, id);
            id
        });
    }

    /// Evicts elements from the stack if it has reached [`MAX_STACK_DEPTH`].
    #[inline]
    fn enforce_depth_limit(&mut self) {
        if self.open_elements.depth() >= MAX_STACK_DEPTH {
            self.evict_elements();
        }
    }

    #[cold]
    fn evict_elements(&mut self) {
        let evicted_ids = evict_middle_elements(&mut self.open_elements, &mut self.sink);
        self.active_formatting.remove_evicted_elements(&evicted_ids);
        self.evicted_element_count += evicted_ids.len() as u64;
    }

    /// Closes the current node, and then any [tombstones](Node::make_tombstone) that directly enclose it.
    pub(super) fn pop_element(&mut self) {
        while let Some(node) = self.open_elements.pop() {
            if node.has_any_flag(TagFlags::FORMATTING) {
                self.active_formatting.mark_element_closed(node.id);
            } else if node.has_any_flag(TagFlags::MARKER) {
                self.active_formatting.clear_to_last_marker();
            }
            self.sink.close_element(node.frame);
            if !self.current_node().is_tombstone() {
                break;
            }
        }
    }

    /// Closes all elements that are deeper than `depth`.
    pub(super) fn pop_to_depth(&mut self, depth: usize) {
        while self.open_elements.depth() > depth {
            self.pop_element();
        }
    }

    /// Closes the element at `depth` and its descendants.
    pub(super) fn close_element_at_depth(&mut self, depth: usize) {
        self.pop_to_depth(depth - 1);
    }

    /// Closes the innermost HTML element called `name` and its descendants. Returns `false`, and closes
    /// nothing, if no such element is in `scope`.
    pub(super) fn close_element_in_scope(&mut self, name: impl Into<TagName>, scope: Scope) -> bool {
        let Some(depth) = self.open_elements.find_in_scope(name, scope) else { return false };
        self.close_element_at_depth(depth);
        true
    }

    /// Closes the innermost HTML element with any of `tags` and its descendants, if it is in `scope`.
    pub(super) fn close_any_element_in_scope(&mut self, tags: &[Tag], scope: Scope) {
        if let Some(depth) = self.open_elements.find_any_in_scope(tags, scope) {
            self.close_element_at_depth(depth);
        }
    }

    pub(super) fn is_in_noscript(&self) -> bool {
        self.open_elements.has_element_in_scope(Tag::Noscript, Scope::Document)
    }

    pub(super) fn is_in_foreign_element(&self) -> bool {
        self.current_node().namespace != Namespace::Html
    }
}

/// Opens an element on `sink` and pushes its node. This is not a method, so that it can be called while
/// [`TreeBuilder::active_formatting`] is borrowed.
#[inline(always)]
fn push_element<S: ElementSink>(
    open_elements: &mut OpenElementStack<S::Frame>,
    sink: &mut S,
    start_tag: &StartTag,
    namespace: Namespace,
    id: u64,
) {
    let parent = open_elements.current_node();
    let frame = sink.open_element(start_tag, namespace, parent.frame);
    open_elements.push(parent.create_child(start_tag, namespace, id, frame));
}

impl<S: ElementSink> Stage for TreeBuilder<S> {
    fn finish(&mut self) {
        self.pop_to_depth(0);
        self.sink.finish();
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.sink.pull_output(output);
    }

    fn metadata(&self) -> Metadata {
        self.sink.metadata()
    }

    fn update_summary(&self, summary: &mut Summary) {
        summary.flattened += self.evicted_element_count;
        self.active_formatting.update_summary(summary);
        self.sink.update_summary(summary);
    }
}
