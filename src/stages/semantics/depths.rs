//! Counts and limits the nesting depth of each kind of construct.

use crate::event::Emphasis;
use crate::summary::Summary;

/// A kind of construct that has a depth counter of its own.
#[derive(Clone, Copy)]
pub(super) enum NestingKind {
    /// A block quote, a list or a code listing.
    Container,
    Table,
    SupSub,
    Link,
    CodeSpan,
    RedundantText,
    TabLabel,
    TabPanel,
    /// An element that a user rule wraps in Markdown.
    WrapRule,
    Annotation,
    Emphasis(Emphasis),
}

impl NestingKind {
    /// The number of counters: ten simple variants and three kinds of emphasis.
    const COUNT: usize = 13;

    fn to_index(self) -> usize {
        match self {
            Self::Container => 0,
            Self::Table => 1,
            Self::SupSub => 2,
            Self::Link => 3,
            Self::CodeSpan => 4,
            Self::RedundantText => 5,
            Self::TabLabel => 6,
            Self::TabPanel => 7,
            Self::WrapRule => 8,
            Self::Annotation => 9,
            Self::Emphasis(emphasis) => 10 + emphasis as usize,
        }
    }

    fn max_depth(self) -> u16 {
        match self {
            Self::Container | Self::Table => 32,
            // Each line inside a superscript or subscript is processed once per level.
            Self::SupSub => 6,
            // Each level stores a URL.
            Self::Link => 3,
            Self::RedundantText | Self::TabLabel | Self::Annotation => 1,
            Self::TabPanel | Self::WrapRule => 12,
            // Inner levels emit nothing, and the stack of open elements limits their number.
            Self::CodeSpan | Self::Emphasis(_) => u16::MAX,
        }
    }
}

/// The current depth of each [`NestingKind`].
#[derive(Default)]
pub(super) struct NestingDepths {
    depths: [u16; NestingKind::COUNT],
    /// The number of elements that were flattened because they exceeded a depth limit.
    flattened_count: u64,
}

impl NestingDepths {
    /// Increments the depth of `kind`. Returns `false`, and counts a flattened element, if it is at its limit.
    pub(super) fn try_enter(&mut self, kind: NestingKind) -> bool {
        let depth = &mut self.depths[kind.to_index()];
        let is_below_limit = *depth < kind.max_depth();
        if is_below_limit {
            *depth += 1;
        } else {
            self.flattened_count += 1;
        }
        is_below_limit
    }

    /// Decrements the depth of `kind`. Each call must match a successful [`try_enter`](Self::try_enter).
    pub(super) fn leave(&mut self, kind: NestingKind) {
        self.depths[kind.to_index()] -= 1;
    }

    pub(super) fn is_inside(&self, kind: NestingKind) -> bool {
        self.depths[kind.to_index()] > 0
    }

    /// Counts an element that exceeded a depth limit which is enforced elsewhere.
    pub(super) fn record_flattened_element(&mut self) {
        self.flattened_count += 1;
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        summary.flattened += self.flattened_count;
    }
}
