//! The data that tree construction stores for each open element.

use crate::html::{Namespace, StartTag, Tag, TagFlags, TagName};

/// The position of an element's content relative to the innermost table. This replaces the standard's
/// table insertion modes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TableContext {
    OutsideTable,
    /// In a table, but outside its cells and its caption.
    InTable,
    InCellOrCaption,
}

/// Determines which tokens inside an element are processed as HTML instead of as foreign content.
///
/// See <https://html.spec.whatwg.org/multipage/parsing.html#html-integration-point>.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IntegrationPoint {
    /// An ordinary SVG or MathML element: no tokens.
    None,
    /// An `annotation-xml` element without an HTML `encoding`: only `<svg>`.
    AnnotationXml,
    /// A MathML text integration point, such as `mi` or `mtext`: text, and all start tags except `<mglyph>`
    /// and `<malignmark>`.
    MathMlText,
    /// An HTML integration point, such as `foreignObject`, or any HTML element: text and all start tags.
    Html,
}

impl IntegrationPoint {
    fn from_start_tag(start_tag: &StartTag, namespace: Namespace) -> Self {
        let has_encoding = |media_type| start_tag.attributes.has_value("encoding", media_type);
        match (namespace, start_tag.tag()) {
            (Namespace::Html, _) | (Namespace::Svg, Tag::ForeignObject | Tag::Desc | Tag::Title) => {
                Self::Html
            }
            (Namespace::MathMl, Tag::Mi | Tag::Mo | Tag::Mn | Tag::Ms | Tag::Mtext) => Self::MathMlText,
            (Namespace::MathMl, Tag::AnnotationXml)
                if has_encoding("text/html") || has_encoding("application/xhtml+xml") =>
            {
                Self::Html
            }
            (Namespace::MathMl, Tag::AnnotationXml) => Self::AnnotationXml,
            _ => Self::None,
        }
    }

    /// Returns whether a start tag for `tag` is processed as HTML inside this element.
    pub(super) fn is_html_start_tag(self, tag: Tag) -> bool {
        match self {
            Self::None => false,
            Self::AnnotationXml => tag == Tag::Svg,
            Self::MathMlText => !matches!(tag, Tag::Mglyph | Tag::Malignmark),
            Self::Html => true,
        }
    }
}

/// An entry in the stack of open elements. `F` is the sink's frame type.
#[derive(Clone, Copy)]
pub(super) struct Node<F> {
    /// For a foreign element, `name.tag` is [`Tag::Other`], so that no rule for HTML elements matches it.
    pub(super) name: TagName,
    pub(super) flags: TagFlags,
    pub(super) namespace: Namespace,
    pub(super) integration_point: IntegrationPoint,
    pub(super) table_context: TableContext,
    /// See [`make_tombstone`](Self::make_tombstone).
    is_tombstone: bool,
    /// The element's sequence number in the document. IDs increase from the outermost open element to the
    /// innermost.
    pub(super) id: u64,
    /// The sink's state for this element.
    pub(super) frame: F,
}

impl<F> Node<F> {
    /// Creates the node for the document, which is the parent of the `html` element.
    pub(super) fn new_document(frame: F) -> Self {
        Self {
            name: Tag::Other.into(),
            flags: Tag::Html.flags(),
            namespace: Namespace::Html,
            integration_point: IntegrationPoint::Html,
            table_context: TableContext::OutsideTable,
            is_tombstone: false,
            id: 0,
            frame,
        }
    }

    /// Creates the node for a child element of `self`.
    pub(super) fn create_child(&self, start_tag: &StartTag, namespace: Namespace, id: u64, frame: F) -> Self {
        let integration_point = IntegrationPoint::from_start_tag(start_tag, namespace);
        let (tag, flags) = match (namespace, integration_point) {
            (Namespace::Html, _) => (start_tag.tag(), start_tag.tag().flags()),
            (_, IntegrationPoint::None) => (Tag::Other, TagFlags::empty()),
            _ => (Tag::Other, TagFlags::SPECIAL | TagFlags::DEFAULT_SCOPE),
        };
        let table_context = match tag {
            Tag::Table => TableContext::InTable,
            Tag::Td | Tag::Th | Tag::Caption => TableContext::InCellOrCaption,
            Tag::Template | Tag::Noscript => TableContext::OutsideTable,
            _ => self.table_context,
        };
        let name = TagName { tag, ..start_tag.name };
        Self { name, flags, namespace, integration_point, table_context, is_tombstone: false, id, frame }
    }

    pub(super) fn tag(&self) -> Tag {
        self.name.tag
    }

    pub(super) fn has_any_flag(&self, flags: TagFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Returns whether the element is called `name`, in any namespace.
    pub(super) fn has_name(&self, name: TagName) -> bool {
        self.name.hash == name.hash
    }

    pub(super) fn is_tombstone(&self) -> bool {
        self.is_tombstone
    }

    /// Marks an element that has ended while some of its descendants are still open.
    ///
    /// The standard removes such an element from the middle of the stack. Here the node remains, so that
    /// frames are closed innermost first. A tombstone matches no rule, and is popped together with its
    /// child.
    pub(super) fn make_tombstone(&mut self) {
        self.name = Tag::Other.into();
        self.flags = TagFlags::empty();
        self.is_tombstone = true;
    }

    /// Returns whether text inside this element is processed as HTML instead of as foreign content.
    pub(super) fn has_html_content(&self) -> bool {
        matches!(self.integration_point, IntegrationPoint::Html | IntegrationPoint::MathMlText)
    }

    /// Returns whether this is a table, row group or row, whose only valid children are table parts.
    pub(super) fn is_table_structure(&self) -> bool {
        self.table_context == TableContext::InTable
            && (self.tag() == Tag::Table || self.has_any_flag(TagFlags::TABLE_PART))
    }
}
