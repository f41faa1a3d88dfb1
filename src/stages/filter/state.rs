//! The filter's state for each open element, and the rules by which an element inherits it from its parent.

use super::sink::ElementVisibility;
use crate::summary::TextLocation;

/// The reason that content is dropped, ordered from weakest to strongest.
///
/// The reasons up to `Boilerplate` are heuristic, and have exceptions for some descendants. In particular,
/// the document's `main` element is kept inside all three. The stronger reasons apply to all descendants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DropReason {
    /// The element is the page header. An `h1` inside it is kept, because that is often the headline, and
    /// so is the heading of a `section`.
    Banner,
    /// The document hides the element. A formula that is a direct child is kept, because it is the
    /// machine-readable version of a rendered formula.
    Hidden,
    /// The element is navigation, a control or similar boilerplate, or is a descendant of a hidden element.
    Boilerplate,
    /// The element is a `nav`, `header`, `footer` or `aside`, and the policy drops all of those
    /// (`drop_shell`).
    Shell,
    /// A selector or rule of the caller excludes the element.
    Excluded,
    /// Browsers never render the element's content as text.
    Unrendered,
    /// The element is not part of the document's content, so it provides no metadata either.
    Inert,
}

bitflags::bitflags! {
    /// The properties of an element that affect filtering. An `IN_` flag is set on the named element itself
    /// and on all its descendants.
    #[derive(Clone, Copy, Default)]
    pub(super) struct ElementFlags: u32 {
        /// The element or an ancestor matches a selector in `Options::select`, or that option is empty.
        const SELECTED = 1;
        /// The element is selected, and no ancestor is.
        const SELECTION_ROOT = 1 << 1;
        /// In an `article` or `main` element, by tag or by ARIA role.
        const IN_ARTICLE = 1 << 2;
        const IN_HEADING = 1 << 3;
        const IN_HEADER_CELL = 1 << 4;
        /// An `h1`, or any heading in a `section`.
        const HEADLINE = 1 << 5;
        /// A MathML element. Also set on `html` and `body`, which are likewise never boilerplate.
        const FORMULA = 1 << 6;
        /// The element is open in the selector matcher, and must be closed there.
        const OPEN_IN_MATCHER = 1 << 7;
        /// The `main` element, by tag or by ARIA role.
        const MAIN = 1 << 8;
        const IN_SECTION = 1 << 9;
        /// In a `blockquote` or `figure`, where a `footer` is an attribution and not boilerplate.
        const IN_QUOTE_OR_FIGURE = 1 << 10;
        /// The content is dropped only because a browser renders an image or another document instead.
        const REPLACED = 1 << 11;
        /// A `nav` that is dropped as boilerplate, and does not inherit a drop reason.
        const OUTERMOST_DROPPED_NAV = 1 << 12;
        /// The element has the ARIA role `tablist`.
        const TAB_LIST = 1 << 13;
        /// A block element that a caller's rule made inline. A space is emitted before and after it.
        const SPACE_SEPARATED = 1 << 14;
        /// In an `article`, or in an element that a generator rule identifies as a post.
        const IN_POST = 1 << 15;
        /// An `aside` in a post, or an element in it that may directly contain the author's name.
        const POST_ASIDE = 1 << 16;
        /// The element is kept inside boilerplate: a post's author, or a callout by a caller's rule.
        const OVERRIDES_BOILERPLATE = 1 << 17;
        /// In an element that the document hides.
        const IN_HIDDEN = 1 << 18;

        /// The flags that an element copies from its parent.
        const INHERITED = Self::IN_ARTICLE.bits() | Self::IN_HEADING.bits() | Self::IN_HEADER_CELL.bits()
            | Self::IN_SECTION.bits() | Self::IN_QUOTE_OR_FIGURE.bits() | Self::IN_POST.bits()
            | Self::IN_HIDDEN.bits();
    }
}

/// The filter's state for one open element.
#[derive(Clone, Copy, Default)]
pub(super) struct ElementState {
    /// The reason to drop the content that derives from this element alone.
    pub(super) local_drop_reason: Option<DropReason>,
    /// The reason to drop the content after inheritance from the ancestors.
    pub(super) effective_drop_reason: Option<DropReason>,
    /// The location that is reported for the element's text if the output is empty.
    pub(super) text_location: Option<TextLocation>,
    pub(super) flags: ElementFlags,
}

impl ElementState {
    pub(super) fn is_visible(self) -> bool {
        self.effective_drop_reason.is_none() && self.flags.contains(ElementFlags::SELECTED)
    }

    pub(super) fn is_selection_root(self) -> bool {
        self.flags.contains(ElementFlags::SELECTION_ROOT)
    }

    /// Returns whether all descendants are dropped without exception, so that they need no classification.
    pub(super) fn is_subtree_dropped(self) -> bool {
        self.effective_drop_reason > Some(DropReason::Boilerplate)
    }

    /// Returns the visibility to report to the next stage.
    pub(super) fn compute_visibility(self, parent: Self) -> ElementVisibility {
        match self.effective_drop_reason {
            None if self.is_visible() => ElementVisibility::Visible,
            None => ElementVisibility::Unselected,
            Some(DropReason::Banner | DropReason::Boilerplate | DropReason::Shell | DropReason::Excluded)
                if parent.is_visible() =>
            {
                ElementVisibility::Removed
            }
            Some(_)
                if self.flags.contains(ElementFlags::REPLACED | ElementFlags::SELECTED)
                    && parent.effective_drop_reason.is_none() =>
            {
                ElementVisibility::Replaced
            }
            Some(DropReason::Inert) => ElementVisibility::Inert,
            Some(_) => ElementVisibility::Hidden,
        }
    }

    /// Returns this state with `effective_drop_reason` and the inherited flags computed from `parent`.
    #[inline(always)]
    pub(super) fn inherit_from(mut self, parent: Self) -> Self {
        let inherited_reason = match parent.effective_drop_reason {
            Some(reason) if reason <= DropReason::Boilerplate && self.flags.contains(ElementFlags::MAIN) => {
                None
            }
            Some(DropReason::Banner | DropReason::Boilerplate)
                if self.flags.contains(ElementFlags::OVERRIDES_BOILERPLATE)
                    && !parent.flags.contains(ElementFlags::IN_HIDDEN) =>
            {
                None
            }
            // Bootstrap wraps its tab labels in a `nav`.
            Some(DropReason::Boilerplate)
                if self.flags.contains(ElementFlags::TAB_LIST)
                    && parent.flags.contains(ElementFlags::OUTERMOST_DROPPED_NAV) =>
            {
                None
            }
            Some(DropReason::Banner) if self.flags.contains(ElementFlags::HEADLINE) => None,
            Some(DropReason::Hidden) if self.flags.contains(ElementFlags::FORMULA) => None,
            // The exception for formulas applies only to direct children, so other children get a stronger
            // reason.
            Some(DropReason::Hidden) => Some(DropReason::Boilerplate),
            reason => reason,
        };
        if inherited_reason.is_some() {
            self.flags -= ElementFlags::OUTERMOST_DROPPED_NAV;
        }
        if inherited_reason.is_some() && !parent.flags.contains(ElementFlags::POST_ASIDE) {
            self.flags -= ElementFlags::POST_ASIDE;
        }
        self.effective_drop_reason = match (self.local_drop_reason, inherited_reason) {
            // In a hidden element inside a banner, neither headlines nor formulas are kept.
            (Some(DropReason::Hidden), Some(DropReason::Banner)) => Some(DropReason::Boilerplate),
            (local_reason, inherited_reason) => local_reason.max(inherited_reason),
        };
        let is_selected = self.is_selection_root() || parent.flags.contains(ElementFlags::SELECTED);
        self.flags.set(ElementFlags::SELECTED, is_selected);
        self.flags |= parent.flags & ElementFlags::INHERITED;
        self
    }
}
