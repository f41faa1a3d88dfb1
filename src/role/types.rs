//! The types that describe an element: its role, its context, and the effects of generator rules.

use crate::event::unresolved::{
    CellKind, CheckboxState, FormulaVariant, RedundantKind, RowGroupKind, SupSub,
};
use crate::event::{Alert, Emphasis};

/// How an element is converted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// An element with no markup of its own, whose content is part of the surrounding text.
    Inline,
    Block,
    Heading(u8),
    Quote,
    List,
    Item,
    ThematicBreak,
    CodeBlock,
    /// The line numbers beside a code block.
    Gutter,
    /// An `aside` that is part of the content: a topic, a callout or footnotes.
    ContentAside,
    /// A forum post or a comment.
    Post,
    /// The name or the profile of the author of a post.
    Author,
    /// Content that the reader can expand, such as a tab panel, or the control that expands it.
    Collapsed,
    Noscript,
    /// A list or a table that is used only for layout.
    Layout,

    Callout(Alert),
    CalloutTitle,
    /// A label that the following blocks describe, such as a `dt`.
    Term,
    /// A term that is code, such as a function's name with its parameters.
    Signature,
    /// Text in a signature that is not code, such as a `[source]` link.
    SignatureAnnotation,
    /// A list that declares its nesting level as a number. It continues the preceding list or nests in it.
    FlatList(u8),
    /// A paragraph that represents an item of a flat list, at the given level.
    FlatItem(u8),
    Task(CheckboxState),
    Checkbox(CheckboxState),
    /// A code block without a `pre`. Its lines are block elements, and it may use no-break spaces.
    StyledCodeBlock,
    /// An element that is a styled code block only if it contains a [`CodeLine`](Self::CodeLine).
    Listing,
    CodeLine,

    /// A link to a footnote.
    FootnoteReference,
    /// A footnote that is defined at its reference.
    InlineFootnote,
    /// The marker at the start of an inline footnote.
    InlineFootnoteMarker,

    Table,
    Caption,
    RowGroup(RowGroupKind),
    Row,
    Cell,
    /// A table with the given number of columns, whose cells are not grouped into row elements.
    CssGrid(u8),
    CssCell(CellKind),

    Emphasis(Emphasis),
    Code,
    SupSub(SupSub),
    /// An `rp`: a fallback parenthesis for browsers without ruby support.
    RubyParenthesis,
    Quotation,
    /// An element in which newlines collapse, regardless of the `white-space` property.
    CollapsesNewlines,
    Link,
    LineBreak,
    Image,
    Emoji,
    /// An image that is decorative unless it has alt text.
    Icon,
    /// Embedded media, such as a video or an iframe.
    Embed,
    /// A `picture`, which lists alternative sources for its image.
    Picture,
    PictureSource,
    Input,
    Button,
    /// An element whose text is separated from its neighbors by spaces, such as a form control.
    SpaceSeparated,

    /// A formula in MathML, or with its TeX in an attribute.
    Formula,
    /// An `annotation` with the TeX source of the enclosing formula.
    TexAnnotation,
    /// A script whose text is TeX.
    TexScript,
    /// An element whose text is TeX if it is enclosed in math delimiters.
    DelimitedTex,
    /// A preview or a rendering of a formula, which precedes the formula's TeX script.
    FormulaVariant(FormulaVariant),
    /// A visual rendering of a formula, which is dropped if it directly follows the same formula in MathML.
    FormulaImage,
    /// A visual rendering of a formula, which is dropped if the same formula in MathML directly follows it.
    FormulaRendering,
    /// An element whose content duplicates other content of the page.
    Duplicate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TabPart {
    Label,
    Panel,
}

/// The kind of text that a style sheet takes out of the surrounding text, according to an element's attributes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AnnotationHint {
    ScreenReaderText,
    Tooltip,
    /// Either a tooltip or the visible term that it explains. The class `tooltip` is used for both.
    TooltipOrTerm,
}

bitflags::bitflags! {
    /// The properties of an element's location that generator rules can depend on. Several can apply at once.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(crate) struct ElementContext: u32 {
        const ANYWHERE = 1;
        /// Outside code blocks, if rich structure is enabled.
        const RICH = 1 << 1;
        /// In a code block, or in a table cell that may be next to one.
        const NEAR_CODE = 1 << 2;
        /// The filter is about to drop the element as hidden or as boilerplate, unless a rule exempts it.
        const DROP_CANDIDATE = 1 << 3;

        // Inside the named element, at any depth.
        const FOOTNOTE = 1 << 4;
        const TERM = 1 << 5;
        const STYLED_CODE = 1 << 6;

        // Inside the named element, before its first content.
        const FOOTNOTE_START = 1 << 7;
        const CALLOUT_START = 1 << 8;
        const ITEM_START = 1 << 9;

        // A direct child of an element with the effect `RuleEffect::ChildContext`.
        const FOOTNOTE_REFERENCE = 1 << 10;
        const TAB_LIST = 1 << 11;
        const API = 1 << 12;
        const LISTING = 1 << 13;
        const LAYOUT = 1 << 14;
        const EQUATION = 1 << 15;
        const CSS_GRID = 1 << 16;
        const CODE_TOOLTIP = 1 << 17;

        /// Outside code blocks, if the policy separates annotations.
        const ANNOTATION = 1 << 18;
        /// The filter is testing whether the element is a post.
        const POST_CANDIDATE = 1 << 19;
        /// The element is an `aside` in a post, or is inside one.
        const POST_ASIDE = 1 << 20;
    }
}

/// The effect of a generator rule on a matching element. The *captured value* is the value that the rule's
/// first matcher returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RuleEffect {
    Role(Role),
    /// The captured value is the language of the code in the element.
    Language,
    /// Like `Language`, but only a word that names a known language is accepted.
    LanguageIfKnown,
    /// The element is a formula, and the captured value is its TeX source.
    Tex,
    /// The captured value is the URL of a lazy-loaded image.
    ImageUrl,
    /// The captured value is the `srcset` of a lazy-loaded image.
    ImageSet,
    /// The element is a callout, of the kind that its attributes name.
    Callout,
    /// The element is a heading, of the level in its `aria-level`.
    Heading,
    /// The element is a [`Role::FlatList`], and the captured value ends in its level.
    FlatList,
    /// The element is a [`Role::FlatItem`], and the captured value is its level.
    FlatItem,
    /// The element's text is dropped if it only repeats what the surrounding Markdown expresses.
    Redundant(RedundantKind),
    Annotation(AnnotationHint),
    /// A class of the element mentions a tooltip, and its other words determine the [`AnnotationHint`].
    TooltipClass,
    Tab,
    TabPanel,
    /// The element's children are in the given context.
    ChildContext(ElementContext),
}
