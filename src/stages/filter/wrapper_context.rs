//! Identifies wrappers and prose before the filter runs, for [`WrapperTree`](super::wrapper_tree::WrapperTree).

use super::boilerplate::{self, BOILERPLATE_ARIA_ROLES};
use super::state::{DropReason, ElementFlags};
use crate::html::{Namespace, StartTag, Tag, TagFlags, contains_token, is_hidden};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WrapperKind {
    /// A container that is hidden by its attributes, possibly until a script runs.
    Hidden,
    /// An `aside`, `nav` or `header`, whose end tag may be missing.
    Shell,
}

pub(super) enum ElementKind {
    Wrapper(WrapperKind),
    Main,
    Other,
}

bitflags::bitflags! {
    /// The kinds of element that enclose a position in the document.
    #[derive(Clone, Copy)]
    pub(super) struct TextContext: u8 {
        /// An element that the filter drops, and that is not a wrapper.
        const DROPPED = 1;
        /// An element whose content a browser does not render.
        const UNRENDERED = 1 << 1;
        /// A link or a heading.
        const LABEL = 1 << 2;
        /// A `p`, an `article` or a `main`.
        const PARAGRAPH = 1 << 3;
        /// An `article` or a `main`.
        const ARTICLE = 1 << 4;
    }
}

impl TextContext {
    /// Updates the context for the content of the element, and returns the element's kind.
    #[inline]
    pub(super) fn enter_element(&mut self, start_tag: &StartTag, namespace: Namespace) -> ElementKind {
        use Tag::*;
        let tag = start_tag.tag();
        match tag {
            _ if namespace == Namespace::Svg => *self |= Self::UNRENDERED,
            Template if start_tag.attributes.contains("shadowrootmode") => {}
            Head | Title | Script | Style | Template | Noscript | Noframes | Noembed | Iframe | Object => {
                *self |= Self::UNRENDERED;
            }
            A if start_tag.attributes.contains("href") => *self |= Self::LABEL,
            Button | Select | Textarea => *self |= Self::DROPPED,
            P => *self |= Self::PARAGRAPH,
            Article => *self |= Self::PARAGRAPH | Self::ARTICLE,
            _ if tag.has_any_flag(TagFlags::HEADING) => *self |= Self::LABEL,
            _ => {}
        }
        // The text of a link is never prose, so there is no need to classify the many links of a menu.
        if self.contains(Self::UNRENDERED) || tag == A && self.contains(Self::LABEL) {
            return ElementKind::Other;
        }
        let aria_role = start_tag.attributes.get("role");
        let may_be_dropped = !self.contains(Self::DROPPED)
            && (matches!(tag, Aside | Nav | Header | Footer | Search)
                || aria_role.is_some()
                || is_hidden(start_tag));
        if may_be_dropped || tag == Main || contains_token(aria_role, &["main"]) {
            self.enter_filtered_element(start_tag, namespace, aria_role)
        } else {
            ElementKind::Other
        }
    }

    /// Continues [`enter_element`](Self::enter_element) for an element that the filter may treat specially.
    fn enter_filtered_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        aria_role: Option<&str>,
    ) -> ElementKind {
        use Tag::*;
        let mut parent_flags = ElementFlags::empty();
        parent_flags.set(ElementFlags::IN_ARTICLE, self.contains(Self::ARTICLE));
        let (drop_reason, flags) =
            boilerplate::classify_element(start_tag, namespace, aria_role, parent_flags);
        if flags.contains(ElementFlags::MAIN) {
            *self = (*self - Self::DROPPED) | Self::PARAGRAPH | Self::ARTICLE;
            return ElementKind::Main;
        }
        match (drop_reason, start_tag.tag()) {
            (None, _) => return ElementKind::Other,
            (Some(DropReason::Hidden), Div | Section | Article | Form | Table | Other)
                if !contains_token(aria_role, BOILERPLATE_ARIA_ROLES) =>
            {
                return ElementKind::Wrapper(WrapperKind::Hidden);
            }
            (Some(DropReason::Banner | DropReason::Boilerplate), Aside | Nav | Header) => {
                return ElementKind::Wrapper(WrapperKind::Shell);
            }
            _ => {}
        }
        *self |= Self::DROPPED;
        ElementKind::Other
    }
}
