//! Recognizes the elements that determine where a chunk may end, whether or not rich structure is enabled.

use super::classify::{Classification, has_role};
use super::types::{ElementContext, Role};
use crate::html::{Namespace, StartTag, Tag, contains_token};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SectionRole {
    /// A description list whose terms are signatures.
    ApiList,
    Signature,
    /// The heading of an API entry, together with the links that precede it.
    EntryHeader {
        heading_level: u8,
    },
    /// An element that groups a table or an image with its caption.
    Figure,
    Caption,
    /// An element that is content even without text.
    Media,
}

/// Returns the role of the element `start_tag`. `is_in_api_list` specifies whether its parent is an
/// [`ApiList`](SectionRole::ApiList).
pub(crate) fn get_section_role(start_tag: &StartTag, is_in_api_list: bool) -> Option<SectionRole> {
    let has_class = |classes: &[&str]| contains_token(start_tag.attributes.get("class"), classes);
    let lists_signatures = || {
        let classification = Classification::from_start_tag(start_tag, Namespace::Html, ElementContext::RICH);
        classification.child_context.contains(ElementContext::API)
    };
    Some(match start_tag.tag() {
        Tag::Dl if lists_signatures() => SectionRole::ApiList,
        Tag::Dt if is_in_api_list => SectionRole::Signature,
        Tag::Dt | Tag::Div if has_role(start_tag, ElementContext::RICH, Role::Signature) => {
            SectionRole::Signature
        }
        // rustdoc
        Tag::Section if has_class(&["impl"]) => SectionRole::EntryHeader { heading_level: 3 },
        Tag::Section if has_class(&["method", "associatedtype", "associatedconstant"]) => {
            SectionRole::EntryHeader { heading_level: 4 }
        }
        Tag::Figure => SectionRole::Figure,
        Tag::Caption | Tag::Figcaption => SectionRole::Caption,
        // Docutils, WordPress, MediaWiki
        Tag::Div if has_class(&["figure", "wp-caption", "thumbinner"]) => SectionRole::Figure,
        Tag::Div | Tag::P
            if has_class(&["caption", "code-block-caption", "wp-caption-text", "thumbcaption"]) =>
        {
            SectionRole::Caption
        }
        Tag::Img | Tag::Video | Tag::Audio | Tag::Iframe => SectionRole::Media,
        _ => return None,
    })
}

/// Returns whether the element `start_tag` is a section, which its first heading names.
pub(crate) fn is_section(start_tag: &StartTag) -> bool {
    start_tag.tag() == Tag::Section || contains_token(start_tag.attributes.get("class"), &["section"])
}
