//! Determines whether a browser renders an element, from the element's attributes alone.

use super::style;
use super::tags::Tag;
use super::token::StartTag;

/// Returns whether the element is hidden by its `hidden` or `style` attribute, or is a closed `dialog`.
pub(crate) fn is_hidden(start_tag: &StartTag) -> bool {
    let attributes = start_tag.attributes;
    attributes.get("hidden").is_some_and(|value| !value.eq_ignore_ascii_case("until-found"))
        || style::has_declaration(attributes, "display", "none")
        || style::has_declaration(attributes, "visibility", "hidden")
        || (start_tag.tag() == Tag::Dialog && !attributes.contains("open"))
}

/// Returns whether the element's declared width and height are both at most one pixel.
pub(crate) fn is_one_pixel(start_tag: &StartTag) -> bool {
    let is_at_most_one_pixel = |dimension| {
        let value =
            style::get_property(start_tag.attributes, dimension).or(start_tag.attributes.get(dimension));
        matches!(value, Some("0" | "1" | "0px" | "1px"))
    };
    is_at_most_one_pixel("width") && is_at_most_one_pixel("height")
}
