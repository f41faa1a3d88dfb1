//! Reads CSS declarations from a `style` attribute.

use super::attributes::Attributes;

/// Returns the value of the last declaration of the property `name` in the `style` attribute. `name`
/// must be lowercase.
#[inline]
pub(crate) fn get_property<'a>(attributes: Attributes<'a>, name: &str) -> Option<&'a str> {
    find_last_value(attributes.get("style")?, name)
}

/// Returns whether the `style` attribute sets the property `name` to `value`, ignoring ASCII case.
#[inline]
pub(crate) fn has_declaration(attributes: Attributes, name: &str, value: &str) -> bool {
    get_property(attributes, name).is_some_and(|actual| actual.eq_ignore_ascii_case(value))
}

/// Parses a declaration list such as `color: red; top: 0` into `(property, value)` pairs. Strips
/// `!important` from the values.
pub(crate) fn parse_declarations(style: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    style.split(';').filter_map(|declaration| declaration.split_once(':')).map(|(property, value)| {
        (property.trim_ascii(), value.split('!').next().unwrap_or(value).trim_ascii())
    })
}

fn find_last_value<'a>(style: &'a str, name: &str) -> Option<&'a str> {
    // Most styles do not contain `name` at all, and a substring search is faster than parsing them.
    let (first_byte, name_suffix) = name.as_bytes().split_first()?;
    let is_followed_by_suffix = |index: usize| {
        style.as_bytes()[index + 1..]
            .get(..name_suffix.len())
            .is_some_and(|candidate| candidate.eq_ignore_ascii_case(name_suffix))
    };
    let mut candidates = memchr::memchr2_iter(*first_byte, first_byte.to_ascii_uppercase(), style.as_bytes());
    if !candidates.any(is_followed_by_suffix) {
        return None;
    }
    parse_declarations(style)
        .rfind(|(property, _)| property.eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}
