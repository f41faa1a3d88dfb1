//! Detects boilerplate (navigation, banners, footers and controls) and hidden elements.

use super::disclosure::get_controlled_id;
use super::state::{DropReason, ElementFlags};
use crate::html::{Namespace, StartTag, Tag, TagFlags, contains_token, is_hidden, is_one_pixel};
use crate::role::{self, ElementContext, Role, RuleEffect};

pub(super) const BOILERPLATE_ARIA_ROLES: &[&str] =
    &["navigation", "contentinfo", "complementary", "search", "dialog", "alertdialog"];

/// Returns the reason to drop an element, if there is one, and the element's flags before inheritance.
/// `aria_role` is the value of the element's `role` attribute.
#[inline]
pub(super) fn classify_element(
    start_tag: &StartTag,
    namespace: Namespace,
    aria_role: Option<&str>,
    parent_flags: ElementFlags,
) -> (Option<DropReason>, ElementFlags) {
    use Tag::*;
    // Most elements have a tag that no heuristic tests, and no attribute that could drop them.
    let bypasses_heuristics =
        matches!(start_tag.tag(), Div | Span | A | P | Ul | Li | Tr | Td | Br | Code | B | I | Em | Strong)
            && namespace == Namespace::Html
            && aria_role.is_none()
            && !parent_flags.contains(ElementFlags::POST_ASIDE)
            && !start_tag.attributes.contains("hidden")
            && !start_tag.attributes.contains("style");
    if bypasses_heuristics {
        (None, get_post_flag(start_tag, parent_flags))
    } else {
        apply_heuristics(start_tag, namespace, aria_role, parent_flags)
    }
}

/// Returns [`ElementFlags::IN_POST`] if the element is an outermost post, and otherwise no flags.
#[inline]
fn get_post_flag(start_tag: &StartTag, parent_flags: ElementFlags) -> ElementFlags {
    let is_post = !parent_flags.contains(ElementFlags::IN_POST)
        && (start_tag.tag() == Tag::Article
            || role::has_role(start_tag, ElementContext::POST_CANDIDATE, Role::Post));
    if is_post { ElementFlags::IN_POST } else { ElementFlags::empty() }
}

/// Implements [`classify_element`] for any element.
#[inline(never)]
fn apply_heuristics(
    start_tag: &StartTag,
    namespace: Namespace,
    aria_role: Option<&str>,
    parent_flags: ElementFlags,
) -> (Option<DropReason>, ElementFlags) {
    let tag = start_tag.tag();
    if namespace == Namespace::MathMl || matches!(tag, Tag::Html | Tag::Body) {
        return (None, ElementFlags::FORMULA);
    }
    let is_in_article = parent_flags.contains(ElementFlags::IN_ARTICLE);
    let is_main = tag == Tag::Main || contains_token(aria_role, &["main"]);
    let is_tab_list = contains_token(aria_role, &["tablist"]);
    let has_role = |role| role::has_role(start_tag, ElementContext::DROP_CANDIDATE, role);
    let is_in_post = parent_flags.contains(ElementFlags::IN_POST);
    // The author's name is in a line of the aside. A name in a list or a `div` belongs to a related post.
    let is_in_post_aside = parent_flags.contains(ElementFlags::POST_ASIDE);
    let is_post_aside = tag == Tag::Aside && is_in_post;
    let is_author = (is_post_aside || is_in_post_aside)
        && role::has_role(start_tag, ElementContext::POST_ASIDE, Role::Author);
    let drop_reason = match tag {
        _ if is_main => None,
        _ if (is_hidden(start_tag) || (tag == Tag::Img && is_tracking_pixel(start_tag)))
            && !has_role(Role::Collapsed) =>
        {
            Some(DropReason::Hidden)
        }
        // The whole title of a sortable column or of an accordion section is inside a button.
        Tag::Button if parent_flags.contains(ElementFlags::IN_HEADER_CELL) || has_role(Role::Collapsed) => {
            None
        }
        Tag::Button
            if parent_flags.contains(ElementFlags::IN_HEADING)
                && start_tag.attributes.contains("aria-expanded") =>
        {
            None
        }
        Tag::Button if is_in_article && get_controlled_id(start_tag).is_some() => None,
        Tag::Aside if is_author || has_role(Role::ContentAside) || role::is_callout(start_tag) => None,
        Tag::Nav if is_tab_list => None,
        Tag::Nav | Tag::Aside | Tag::Search | Tag::Button | Tag::Select | Tag::Textarea => {
            Some(DropReason::Boilerplate)
        }
        Tag::Footer if !is_in_article && !parent_flags.contains(ElementFlags::IN_QUOTE_OR_FIGURE) => {
            Some(DropReason::Boilerplate)
        }
        _ if contains_token(aria_role, BOILERPLATE_ARIA_ROLES) => Some(DropReason::Boilerplate),
        Tag::Header if !is_in_article => Some(DropReason::Banner),
        _ if contains_token(aria_role, &["banner"]) => Some(DropReason::Banner),
        _ => None,
    };
    let is_heading = tag.has_any_flag(TagFlags::HEADING);
    let mut flags = get_post_flag(start_tag, parent_flags);
    flags.set(
        ElementFlags::OUTERMOST_DROPPED_NAV,
        tag == Tag::Nav && drop_reason == Some(DropReason::Boilerplate),
    );
    flags.set(ElementFlags::IN_HIDDEN, drop_reason == Some(DropReason::Hidden));
    flags.set(
        ElementFlags::POST_ASIDE,
        is_post_aside
            || (is_in_post_aside && (is_heading || tag == Tag::P || !tag.has_any_flag(TagFlags::BLOCK))),
    );
    flags.set(ElementFlags::OVERRIDES_BOILERPLATE, is_in_post_aside && is_author);
    flags.set(ElementFlags::TAB_LIST, is_tab_list);
    flags.set(ElementFlags::MAIN, is_main);
    flags.set(
        ElementFlags::IN_ARTICLE,
        is_main || tag == Tag::Article || contains_token(aria_role, &["article"]),
    );
    flags.set(ElementFlags::IN_SECTION, tag == Tag::Section);
    flags.set(ElementFlags::IN_QUOTE_OR_FIGURE, matches!(tag, Tag::Blockquote | Tag::Figure));
    flags.set(ElementFlags::IN_HEADING, is_heading);
    flags.set(ElementFlags::IN_HEADER_CELL, tag == Tag::Th);
    flags.set(
        ElementFlags::HEADLINE,
        tag == Tag::H1 || (is_heading && parent_flags.contains(ElementFlags::IN_SECTION)),
    );
    (drop_reason, flags)
}

/// Returns whether `image` is at most one pixel in size, and is not a placeholder for a lazily loaded image.
fn is_tracking_pixel(image: &StartTag) -> bool {
    let is_placeholder = || {
        image.attributes.contains("srcset")
            || role::match_rules(image, ElementContext::ANYWHERE)
                .any(|(effect, _)| matches!(effect, RuleEffect::ImageUrl | RuleEffect::ImageSet))
    };
    is_one_pixel(image) && !is_placeholder()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::html::{Attribute, Attributes};

    #[test]
    fn shortcut_for_generic_elements_matches_heuristics() {
        let attributes =
            ["title=", "class=post", "class=author", "role=main", "hidden=", "style=display:none"];
        for (&tag, source) in Tag::ALL.iter().flat_map(|tag| attributes.map(|source| (tag, source))) {
            let separator = source.find('=').unwrap();
            let list = [Attribute { name: 0..separator, value: separator + 1..source.len() }];
            let start_tag = StartTag { attributes: Attributes::new(source, &list), ..StartTag::implied(tag) };
            let aria_role = start_tag.attributes.get("role");
            for parent_flags in ElementFlags::all().iter().chain([ElementFlags::empty(), ElementFlags::all()])
            {
                for namespace in [Namespace::Html, Namespace::MathMl] {
                    let [actual, expected] = [classify_element, apply_heuristics].map(|classify| {
                        let (drop_reason, flags) = classify(&start_tag, namespace, aria_role, parent_flags);
                        (drop_reason, flags.bits())
                    });
                    assert!(
                        actual == expected,
                        "{tag:?} with {source}, parent flags {:#x}",
                        parent_flags.bits()
                    );
                }
            }
        }
    }
}
