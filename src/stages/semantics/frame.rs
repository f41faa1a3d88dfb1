//! The state that is stored for each open element, on the tree builder's stack.

use crate::event::unresolved::ContainerKind;
use crate::event::{Alert, Emphasis};
use crate::role::{ElementContext, TextStyles};

/// The state of one open element.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frame {
    pub(super) close_action: CloseAction,
    pub(super) close_flags: CloseFlags,
    pub(super) ancestor_flags: AncestorFlags,
    /// The context that the element adds for classifying its direct children.
    pub(super) child_context: ElementContext,
    /// The inheritable CSS styles of the element's text.
    pub(super) styles: TextStyles,
    /// The CSS styles that were active when the element opened. They are restored when it closes.
    pub(super) outer_styles: TextStyles,
    /// The number of levels, counting this one, at which a code block still inherits a wrapper's language.
    pub(super) language_levels_left: u8,
    /// The nesting level. The document has level 0, and the root element has level 1.
    pub(super) level: u32,
}

impl Frame {
    /// Returns whether the element itself suppresses its content, regardless of its ancestors.
    pub(super) fn suppresses_content(self) -> bool {
        self.close_action == CloseAction::Suppressed || self.close_flags.contains(CloseFlags::REPLACED)
    }
}

bitflags::bitflags! {
    /// What must be closed in addition to the element's [`CloseAction`]. These are independent of its role.
    #[derive(Clone, Copy, Default)]
    pub(super) struct CloseFlags: u16 {
        /// The anchor for the element's id may still be pending.
        const ANCHOR = 1;
        /// The element is an inline element that CSS displays as a block.
        const CSS_BLOCK = 1 << 1;
        /// The element emitted `RedundantStart`.
        const REDUNDANT_TEXT = 1 << 2;
        /// The element emitted `TabStart`.
        const TAB_LABEL = 1 << 3;
        /// The element emitted `PanelStart`.
        const TAB_PANEL = 1 << 4;
        /// A user rule wraps the element, and the rule's suffix is pending.
        const WRAPPED = 1 << 5;
        /// A user rule replaced the element's content.
        const REPLACED = 1 << 6;
        /// The element emitted `ElementStart` for the extraction pass.
        const ELEMENT_EVENT = 1 << 7;
        /// The element emitted `AnnotationStart`.
        const ANNOTATION = 1 << 8;
        /// The element emitted a word separator, and needs another at its end.
        const WORD_SEPARATED = 1 << 9;
    }

    /// Properties of an element or of any of its ancestors. A child starts with the flags of its parent.
    #[derive(Clone, Copy, Default)]
    pub(super) struct AncestorFlags: u16 {
        /// Content is omitted from the output.
        const SUPPRESSED = 1;
        /// A `noscript`. A later pass may drop its content, so it cannot reference or define a footnote.
        const NOSCRIPT = 1 << 1;
        /// A term, a callout title or a signature.
        const TERM = 1 << 2;
        /// A heading or a header cell, which is already rendered in bold.
        const HEADING = 1 << 3;
        const CALLOUT_TITLE = 1 << 4;
        /// The innermost quotation uses double quotation marks, so a nested quotation uses single ones.
        const DOUBLE_QUOTES = 1 << 5;
        /// A code block without a `pre`.
        const STYLED_CODE = 1 << 6;
        /// A `video` or an `audio`.
        const MEDIA = 1 << 7;
        /// Newlines are ordinary whitespace, even if CSS preserves them.
        const COLLAPSES_NEWLINES = 1 << 8;
        const SIGNATURE = 1 << 9;
        /// A link to another page, without an `aria-label`.
        const UNLABELLED_LINK = 1 << 10;
    }
}

/// The construct that an element opened, and that must be closed when the element ends.
///
/// Handlers also read the parent's action, to find out which construct directly contains a node.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum CloseAction {
    #[default]
    None,
    /// A block without Markdown syntax, which only separates paragraphs.
    Block,
    /// Text with a space on either side.
    SpaceSeparated,
    Container(ContainerKind),
    /// An item whose parent is not a list. It counts as a nesting level, because a later pass may imply a list.
    OrphanItem,
    /// An item together with the flat list that was started for it.
    FlatItem,
    CssGrid,
    CalloutTitle(Alert),
    Signature,
    SignatureAnnotation,
    Listing,
    CodeLine,
    Quotation,
    FootnoteReference,
    InlineFootnoteMarker,
    /// A `video` or an `audio`, whose URL may come from a `source` child.
    Media,
    /// An `svg` without a label attribute, whose label may come from a `title` child.
    Svg,
    SvgTitle,
    StyleSheet,
    Emphasis(Emphasis),
    CodeSpan,
    /// A code block in a heading, which is converted to a code span.
    CodeBlockInHeading,
    Gutter {
        is_block: bool,
    },
    Link,
    SupSub,
    Picture,
    Formula,
    /// An element inside a formula.
    FormulaNode,
    TexAnnotation,
    TexScript,
    DelimitedTex {
        is_block: bool,
    },
    FormulaVariant {
        is_block: bool,
    },
    Noscript,
    /// An element whose content is omitted from the output.
    Suppressed,
}

impl CloseAction {
    /// Returns whether the construct may contain other blocks. If so, it must be closed in stack order.
    pub(super) fn may_contain_blocks(self) -> bool {
        matches!(
            self,
            Self::Container(_)
                | Self::OrphanItem
                | Self::FlatItem
                | Self::CssGrid
                | Self::Listing
                | Self::Signature
        )
    }
}
