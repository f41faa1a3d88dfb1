//! Inline events: everything inside a paragraph except plain text.

/// Inline content, or the start or end of an inline style.
///
/// Emphasis, code spans and links are styles and not containers: each can start in one block and end in
/// another, and they can overlap.
///
/// The producer is the semantics stage unless a variant names a lookahead pass. The consumer is the writer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Inline<S> {
    /// A hard line break (`<br>`).
    LineBreak,
    /// A space that is written only if two words would otherwise be joined. Passes that drop or insert text
    /// also emit this event.
    WordSeparator,
    /// A checkbox. At the start of a list item, it makes the item a task.
    Checkbox {
        is_checked: bool,
    },
    /// The number that the document contains as text at the start of a list item.
    ///
    /// Producer: `RedundantTextPass`.
    ItemNumber(u32),
    /// A reference to the footnote with this label.
    FootnoteReference(S),
    /// Markdown from a caller's rule, which is written without escaping.
    RawMarkdown(S),
    /// Like [`RawMarkdown`](Self::RawMarkdown), but preceding whitespace moves after it, as at the end of a
    /// link.
    ClosingRawMarkdown(S),
    Image {
        url: S,
        title: S,
        alt: S,
    },
    Formula {
        tex: S,
        layout: FormulaLayout,
    },
    /// A link target with this `id`.
    Anchor(S),
    /// The `id` that leads to the open heading or signature. Consumer: the chunker.
    HeadingId(S),
    Marker(super::Marker),
    /// The `_` in `x_(y)`, which needs escaping less often than an underscore in text.
    ///
    /// Producer: `SupSubPass`.
    SubscriptMarker,
    EmphasisStart(Emphasis),
    EmphasisEnd(Emphasis),
    CodeStart,
    CodeEnd,
    LinkStart {
        url: S,
        title: S,
    },
    LinkEnd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Emphasis {
    Italic,
    Bold,
    Strikethrough,
}

/// The position of a formula relative to the surrounding text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FormulaLayout {
    Inline,
    /// Inline and directly followed by a digit. `MathDelimiterPass` sets this value.
    BeforeDigit,
    /// In a separate paragraph.
    Display,
}

impl<S> Inline<S> {
    /// Returns whether this event makes a paragraph non-empty, as visible text does.
    pub(crate) fn is_content(&self) -> bool {
        use Inline::*;
        matches!(
            self,
            Image { .. }
                | Formula { .. }
                | Anchor(_)
                | SubscriptMarker
                | FootnoteReference(_)
                | RawMarkdown(_)
                | ClosingRawMarkdown(_)
        )
    }

    /// Returns whether this event is content that is visible when rendered, which excludes anchors.
    pub(crate) fn is_visible(&self) -> bool {
        self.is_content() && !matches!(self, Self::Anchor(_))
    }

    /// Returns a copy of this event with `convert` applied to each string, in field declaration order.
    #[inline]
    pub(crate) fn map<'a, T>(&'a self, mut convert: impl FnMut(&'a S) -> T) -> Inline<T> {
        use Inline::*;
        match *self {
            Image { ref url, ref title, ref alt } => {
                Image { url: convert(url), title: convert(title), alt: convert(alt) }
            }
            Formula { ref tex, layout } => Formula { tex: convert(tex), layout },
            HeadingId(ref id) => HeadingId(convert(id)),
            Marker(marker) => Marker(marker),
            Anchor(ref id) => Anchor(convert(id)),
            LinkStart { ref url, ref title } => LinkStart { url: convert(url), title: convert(title) },
            FootnoteReference(ref label) => FootnoteReference(convert(label)),
            RawMarkdown(ref markdown) => RawMarkdown(convert(markdown)),
            ClosingRawMarkdown(ref markdown) => ClosingRawMarkdown(convert(markdown)),
            ItemNumber(number) => ItemNumber(number),
            LineBreak => LineBreak,
            WordSeparator => WordSeparator,
            Checkbox { is_checked } => Checkbox { is_checked },
            SubscriptMarker => SubscriptMarker,
            EmphasisStart(emphasis) => EmphasisStart(emphasis),
            EmphasisEnd(emphasis) => EmphasisEnd(emphasis),
            CodeStart => CodeStart,
            CodeEnd => CodeEnd,
            LinkEnd => LinkEnd,
        }
    }
}
