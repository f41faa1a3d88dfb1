//! The input events of the lookahead stage: Markdown structure in which some decisions are still open.

use super::inline::Inline;
use super::values::{Alert, Align, ListSpacing};
use crate::html::Tag;
use crate::metadata::MetadataField;

/// Receives unresolved events and the text between them.
pub(crate) trait Sink {
    /// Receives a fragment of text. The result must not depend on how the text is split into fragments.
    fn push_text(&mut self, text: &str);
    fn push_event(&mut self, event: &Event<&str>);
}

/// A structural event in a document.
///
/// Each variant names its producer and its consumer. "Semantics" is the semantics stage, and the passes
/// are listed in `stages::lookahead`. The consumer removes the event from the stream, so no later pass
/// receives it. An event whose consumer is the resolver becomes part of the
/// [`resolved`](super::resolved) stream.
///
/// In the examples, a quoted string is a call to [`Sink::push_text`], and `Boundary` events are omitted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<S> {
    /// A front matter entry. All entries reach the resolver before any content.
    ///
    /// Producer: semantics. Consumer: the resolver. In main mode, semantics can emit a field repeatedly
    /// and at any position; `ContentExtractor` collects the latest values and emits them first.
    Field(MetadataField, S),

    /// Opens a container. Containers are properly nested.
    ///
    /// Producers: semantics, `TablePass` and `ListItemPass`. Consumer: the resolver, unless the
    /// [`Container`] variant names a pass.
    Start(Container),
    /// Closes the innermost container, or the code block that a [`Fence`](Self::Fence) opened.
    ///
    /// Producers and consumer: those of the matching start event.
    End(ContainerKind),

    /// Ends the current paragraph, if there is one. Consecutive boundaries are equivalent to one.
    ///
    /// Producers: semantics, and most passes. Consumer: the resolver, or `CodeBlockPass` inside a code
    /// block, where the event ends the current line.
    Boundary,

    /// A thematic break (`<hr>`).
    ///
    /// Producer: semantics. Consumer: the resolver.
    ThematicBreak,

    /// Sets the language of the open code block. The last such event in a block takes precedence.
    ///
    /// Producer: semantics. Consumer: `CodeBlockPass`.
    ///
    /// ```text
    /// <pre><code class="language-c">x</code></pre>
    /// Start(CodeBlock) Language("c") "x" End(CodeBlock)
    /// ```
    Language(S),
    /// Opens a code block whose `language` and fence `length` are final. `End(CodeBlock)` closes it.
    ///
    /// Producer: `CodeBlockPass`, in place of `Start(CodeBlock)`. Consumer: the resolver.
    Fence { language: S, length: u8 },

    /// Makes the list of the innermost item loose, after the start of that list was already emitted.
    ///
    /// Producer: `ListSpacingPass`. Consumer: the resolver.
    MakeListLoose,

    /// Inline content other than text, or the start or end of an inline style.
    ///
    /// Producers: see [`Inline`]. Consumer: the resolver.
    Inline(Inline<S>),

    /// Provides the text for the open link, to be used if the link ends without content.
    /// `is_fragment_link` is true if the link's URL starts with `#`.
    ///
    /// Producer: semantics. Consumer: `LinkPass`.
    ///
    /// ```text
    /// <a href="/" aria-label="Home"></a>
    /// Inline(LinkStart) LinkLabel { label: "Home" } Inline(LinkEnd)
    /// ```
    LinkLabel { label: S, is_fragment_link: bool },

    /// Starts a superscript, a subscript or ruby text. These spans can nest. Like emphasis, they are
    /// styles and not containers, so they can cross block boundaries.
    ///
    /// Producer: semantics. Consumer: `SupSubPass`.
    ///
    /// ```text
    /// x<sup>2</sup>
    /// "x" SupSubStart(Superscript) "2" SupSubEnd
    /// ```
    SupSubStart(SupSub),
    /// Ends the innermost [`SupSubStart`](Self::SupSubStart) span.
    ///
    /// Producer: semantics. Consumer: `SupSubPass`.
    SupSubEnd,

    /// Starts one of several adjacent representations of the same formula. Variants do not nest.
    ///
    /// Producer: semantics. Consumer: `FormulaVariantPass`.
    ///
    /// ```text
    /// <span class="MathJax_Preview">x2</span><script type="math/tex">x^2</script>
    /// FormulaVariantStart(Preview) "x2" FormulaVariantEnd
    /// FormulaVariantStart(Source) Inline(Formula { tex: "x^2" }) FormulaVariantEnd
    /// ```
    FormulaVariantStart(FormulaVariant),
    /// Ends the span that [`FormulaVariantStart`](Self::FormulaVariantStart) started.
    ///
    /// Producer: semantics. Consumer: `FormulaVariantPass`.
    FormulaVariantEnd,

    /// Starts the content of a `<noscript>` element. These spans do not nest, and no style or container
    /// crosses their boundaries.
    ///
    /// Producer: semantics. Consumer: `NoscriptPass`.
    NoscriptStart,
    /// Ends the span that [`NoscriptStart`](Self::NoscriptStart) started.
    ///
    /// Producer: semantics. Consumer: `NoscriptPass`.
    NoscriptEnd,

    /// The label of a footnote definition. It directly follows `Start(FootnoteDefinition)`.
    ///
    /// Producer: semantics. Consumer: the resolver.
    ///
    /// ```text
    /// <p id="fn1">Text</p>   (after a reference to #fn1)
    /// Start(FootnoteDefinition(Block)) FootnoteLabel("1") "Text" End(FootnoteDefinition)
    /// ```
    FootnoteLabel(S),

    /// Starts a span that is dropped if its text matches the given kind. These spans do not nest.
    ///
    /// Producer: semantics. Consumer: `RedundantTextPass`.
    ///
    /// ```text
    /// <a class="headerlink" href="#usage">¶</a>
    /// RedundantStart(Permalink) Inline(LinkStart) "¶" Inline(LinkEnd) RedundantEnd
    /// ```
    RedundantStart(RedundantKind),
    /// Ends the span that [`RedundantStart`](Self::RedundantStart) started.
    ///
    /// Producer: semantics. Consumer: `RedundantTextPass`.
    RedundantEnd,

    /// Starts a tooltip or screen reader text. These spans do not nest.
    ///
    /// Producer: semantics. Consumer: `AnnotationPass`.
    ///
    /// ```text
    /// pier<span role="tooltip">A support</span>
    /// "pier" AnnotationStart(Parenthesized) "A support" AnnotationEnd
    /// ```
    AnnotationStart(AnnotationKind),
    /// Ends the span that [`AnnotationStart`](Self::AnnotationStart) started.
    ///
    /// Producer: semantics. Consumer: `AnnotationPass`.
    AnnotationEnd,

    /// Starts the label of a tab. Labels do not nest. `id` and `panel_id` are the values of the `id` and
    /// `aria-controls` attributes, and are empty if the attribute is absent.
    ///
    /// Producer: semantics. Consumer: `TabLabelPass`.
    ///
    /// ```text
    /// <div role="tab" aria-controls="p">Linux</div><div role="tabpanel" id="p">Text</div>
    /// TabStart { panel_id: "p" } "Linux" TabEnd PanelStart { id: "p" } "Text" PanelEnd
    /// ```
    TabStart { id: S, panel_id: S, is_selected: bool },
    /// Ends the label that [`TabStart`](Self::TabStart) started.
    ///
    /// Producer: semantics. Consumer: `TabLabelPass`.
    TabEnd,
    /// Starts a tab panel. Panels can nest. `id` and `tab_id` are the values of the `id` and
    /// `aria-labelledby` attributes, and are empty if the attribute is absent.
    ///
    /// Producer: semantics. Consumer: `TabLabelPass`.
    PanelStart { id: S, tab_id: S, is_shown: bool },
    /// Ends the innermost tab panel.
    ///
    /// Producer: semantics. Consumer: `TabLabelPass`.
    PanelEnd,

    /// Reports the start of an HTML element, as input for content extraction. `level` is the element's
    /// depth: the number of its ancestors plus one.
    ///
    /// Producer: semantics, in main mode only. Consumer: `ContentExtractor`.
    ///
    /// ```text
    /// <div class="post">Text</div>   (a child of <body>)
    /// ElementStart { tag: Div, level: 3 } ElementName("post") "Text" ElementEnd { level: 3 }
    /// ```
    ElementStart { tag: Tag, level: u32 },
    /// A string that describes the purpose of the element in the preceding
    /// [`ElementStart`](Self::ElementStart), such as its `class` attribute or its custom tag name.
    ///
    /// Producer: semantics, in main mode only. Consumer: `ContentExtractor`.
    ElementName(S),
    /// Reports the end of every open element at depth `level` or deeper.
    ///
    /// Producer: semantics, in main mode only. Consumer: `ContentExtractor`.
    ElementEnd { level: u32 },

    /// Replaces a list item that content extraction dropped, so that later items keep their numbers.
    ///
    /// Producer: `ContentExtractor`. Consumer: the resolver.
    SkippedItem,
}

impl<S> Event<S> {
    /// Returns whether this event can occur inside a paragraph. The passes treat every other event as the
    /// end of the paragraph.
    pub(crate) fn is_inline(&self) -> bool {
        matches!(
            self,
            Self::Inline(_)
                | Self::LinkLabel { .. }
                | Self::SupSubStart(_)
                | Self::SupSubEnd
                | Self::AnnotationStart(_)
                | Self::AnnotationEnd
        )
    }

    /// Returns whether this event makes a paragraph non-empty, as visible text does.
    pub(crate) fn is_content(&self) -> bool {
        matches!(self, Self::Inline(inline) if inline.is_content())
    }

    /// Returns a copy of this event with `convert` applied to each string, in field declaration order.
    #[inline]
    pub(crate) fn map<T>(&self, mut convert: impl FnMut(S) -> T) -> Event<T>
    where
        S: Copy,
    {
        use Event::*;
        match *self {
            Field(field, value) => Field(field, convert(value)),
            Language(language) => Language(convert(language)),
            Fence { language, length } => Fence { language: convert(language), length },
            Inline(ref inline) => Inline(inline.map(|&string| convert(string))),
            LinkLabel { label, is_fragment_link } => LinkLabel { label: convert(label), is_fragment_link },
            FootnoteLabel(label) => FootnoteLabel(convert(label)),
            TabStart { id, panel_id, is_selected } => {
                TabStart { id: convert(id), panel_id: convert(panel_id), is_selected }
            }
            PanelStart { id, tab_id, is_shown } => {
                PanelStart { id: convert(id), tab_id: convert(tab_id), is_shown }
            }
            ElementName(name) => ElementName(convert(name)),
            Start(container) => Start(container),
            End(kind) => End(kind),
            Boundary => Boundary,
            ThematicBreak => ThematicBreak,
            MakeListLoose => MakeListLoose,
            SupSubStart(kind) => SupSubStart(kind),
            SupSubEnd => SupSubEnd,
            FormulaVariantStart(variant) => FormulaVariantStart(variant),
            FormulaVariantEnd => FormulaVariantEnd,
            NoscriptStart => NoscriptStart,
            NoscriptEnd => NoscriptEnd,
            RedundantStart(kind) => RedundantStart(kind),
            RedundantEnd => RedundantEnd,
            AnnotationStart(kind) => AnnotationStart(kind),
            AnnotationEnd => AnnotationEnd,
            TabEnd => TabEnd,
            PanelEnd => PanelEnd,
            ElementStart { tag, level } => ElementStart { tag, level },
            ElementEnd { level } => ElementEnd { level },
            SkippedItem => SkippedItem,
        }
    }
}

/// A block that [`Event::Start`] opens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Container {
    /// A heading of the given level, from 1 to 6.
    Heading(u8),
    /// A block quote, or a callout if it has an [`Alert`].
    Quote(Option<Alert>),
    /// A footnote definition. Definitions do not nest.
    FootnoteDefinition(FootnotePosition),
    List(List),
    /// A list item. `value` overrides the list's numbering from this item on.
    Item {
        value: Option<i32>,
    },
    /// A code block. It contains no other container. `CodeBlockPass` replaces its start event with
    /// [`Event::Fence`].
    CodeBlock,
    /// A table. `TablePass` consumes each table with its rows and cells, and emits either paragraphs or a
    /// table that Markdown can express.
    Table(TableKind),
    /// A table caption. Consumer: `TablePass`.
    Caption,
    /// A `<thead>`, `<tbody>` or `<tfoot>`. Consumer: `TablePass`.
    RowGroup(RowGroupKind),
    Row,
    Cell(Cell),
}

/// The variant of a [`Container`], without its data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ContainerKind {
    Heading,
    Quote,
    FootnoteDefinition,
    List,
    Item,
    CodeBlock,
    Table,
    Caption,
    RowGroup,
    Row,
    Cell,
}

impl Container {
    pub(crate) fn kind(self) -> ContainerKind {
        match self {
            Self::Heading(_) => ContainerKind::Heading,
            Self::Quote(_) => ContainerKind::Quote,
            Self::FootnoteDefinition(_) => ContainerKind::FootnoteDefinition,
            Self::List(_) => ContainerKind::List,
            Self::Item { .. } => ContainerKind::Item,
            Self::CodeBlock => ContainerKind::CodeBlock,
            Self::Table(_) => ContainerKind::Table,
            Self::Caption => ContainerKind::Caption,
            Self::RowGroup(_) => ContainerKind::RowGroup,
            Self::Row => ContainerKind::Row,
            Self::Cell(_) => ContainerKind::Cell,
        }
    }
}

/// The kind of text that is shifted above or below the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SupSub {
    Superscript,
    Subscript,
    /// A ruby annotation (`<rt>`), such as the pronunciation above a word.
    RubyText,
}

/// The position of a footnote definition in the HTML document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FootnotePosition {
    /// The definition is a block of its own.
    Block,
    /// The definition replaces a list item, and consumes that item's number.
    Item,
    /// The definition is inside a paragraph, typically next to its reference.
    Inline,
}

/// A kind of text that may only duplicate what the surrounding Markdown already expresses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RedundantKind {
    /// A permalink symbol such as `¶`.
    Permalink,
    /// A callout title that only names the callout's kind, such as "Warning".
    Title(Alert),
    /// A bullet or an item number that the document contains as text.
    ItemMarker,
    /// The marker at the start of a footnote definition, or an arrow.
    FootnoteMarker,
    /// A link from a footnote definition back to its references.
    Backlink,
    /// An arrow or a similar symbol, in a link that may lead from a footnote definition back to its reference.
    BacklinkSymbol,
    /// The labels of a generator's own toolbar or icon, such as "view source".
    ControlLabel,
    /// The fallback content that a browser displays if it cannot play a `<video>` or `<audio>`.
    Fallback,
}

/// How a tooltip or screen reader text is separated from the adjacent text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AnnotationKind {
    Spaced,
    Parenthesized,
}

/// The state of a task list item's checkbox.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CheckboxState {
    Checked,
    Unchecked,
}

/// A representation of a formula, in ascending order of preference.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum FormulaVariant {
    /// The placeholder that is displayed until the formula is rendered.
    Preview,
    /// The rendered formula.
    Rendering,
    /// The MathML that follows a rendering for the benefit of screen readers.
    MathMl,
    /// The TeX source.
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct List {
    pub(crate) numbering: Numbering,
    /// `None` until `ListSpacingPass` has decided.
    pub(crate) spacing: Option<ListSpacing>,
    /// The declared nesting level of a *flat* list, or `None` for an ordinary list. Flat lists are siblings
    /// in the HTML. Depending on its level, each continues the preceding flat list or nests inside it.
    pub(crate) level: Option<u8>,
}

impl List {
    /// An ordinary bullet list whose spacing is undecided.
    pub(crate) const BULLETS: Self = Self { numbering: Numbering::Bullets, spacing: None, level: None };
}

/// How the items of a list are numbered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Numbering {
    Bullets,
    /// Counts up from 1, or continues the numbering of the flat list that this list is merged into.
    Ascending,
    AscendingFrom(i32),
    DescendingFrom(i32),
    /// Counts down to 1. `ListSpacingPass` counts the items and replaces this with `DescendingFrom`.
    DescendingToOne,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TableKind {
    Data,
    /// A table whose `role` attribute is `presentation` or `none`.
    Layout,
}

/// The kind of a table's row group, in display order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RowGroupKind {
    Head,
    Body,
    Foot,
}

/// The attributes of a table cell. `colspan` and `rowspan` are at least 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell {
    pub(crate) kind: CellKind,
    pub(crate) align: Option<Align>,
    pub(crate) colspan: u16,
    pub(crate) rowspan: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CellKind {
    Data,
    Header,
    /// A cell whose markup declares that it contains the line numbers of a code block.
    Gutter,
}
