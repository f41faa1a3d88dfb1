//! [`GeneratorRule`], the entry type of the generator tables, and its attribute matchers.

use super::types::{ElementContext, RuleEffect};
use crate::html::{Attributes, StartTag, Tag, contains_token, style};

/// Applies `effect` to an element in `context` that has one of `tags` and satisfies all `matchers`.
pub(super) struct GeneratorRule {
    /// If empty, the rule applies to any tag.
    pub(super) tags: &'static [Tag],
    /// The first matcher captures the value for `effect`. Rules are indexed by that matcher, so it should be
    /// the most selective. If empty, the tag and the context suffice.
    pub(super) matchers: &'static [AttributeMatcher],
    pub(super) context: ElementContext,
    pub(super) effect: RuleEffect,
}

/// A case-insensitive test on an element's attributes, which captures a value if it matches.
#[derive(Clone, Copy)]
pub(super) enum AttributeMatcher {
    Class(&'static str),
    /// A class with the given prefix. Captures the rest of the class.
    ClassPrefix(&'static str),
    /// A substring of the `class` attribute. Captures the text after it.
    ClassContains(&'static str),
    /// An attribute name and a prefix of its value. Captures the rest of the value.
    ValuePrefix(&'static str, &'static str),
    /// Like `ValuePrefix`, but the rest of the value must be a number.
    NumberedValue(&'static str, &'static str),
    /// An attribute with any value.
    Attribute(&'static str),
    /// An attribute name and one of its space-separated tokens.
    Token(&'static str, &'static str),
    /// A property and its value in `style`.
    Style(&'static str, &'static str),
    /// A property in `style` and a substring of its value. Captures the text after the substring.
    StyleContains(&'static str, &'static str),
}

impl GeneratorRule {
    /// Returns this rule, restricted to `context`.
    pub(super) const fn within(self, context: ElementContext) -> Self {
        Self { context, ..self }
    }

    /// Returns the tags to which the rule applies.
    pub(super) fn get_tags(&self) -> &'static [Tag] {
        if self.tags.is_empty() { Tag::ALL } else { self.tags }
    }

    /// Returns the captured value if the attributes of `start_tag` satisfy all matchers.
    pub(super) fn capture_value<'a>(&self, start_tag: &StartTag<'a>) -> Option<&'a str> {
        let Some((first, others)) = self.matchers.split_first() else { return Some("") };
        let value = first.capture_value(start_tag.attributes)?;
        others.iter().all(|matcher| matcher.capture_value(start_tag.attributes).is_some()).then_some(value)
    }
}

impl AttributeMatcher {
    fn capture_value(self, attributes: Attributes<'_>) -> Option<&str> {
        match self {
            Self::Class(class) => Self::Token("class", class).capture_value(attributes),
            Self::ClassPrefix(prefix) => attributes
                .get("class")?
                .split_ascii_whitespace()
                .find_map(|class| strip_prefix_ignore_case(class, prefix)),
            Self::ClassContains(substring) => find_text_after(attributes.get("class")?, substring),
            Self::ValuePrefix(name, prefix) => {
                strip_prefix_ignore_case(attributes.get(name)?.trim_ascii_start(), prefix)
            }
            Self::NumberedValue(name, prefix) => Self::ValuePrefix(name, prefix)
                .capture_value(attributes)
                .filter(|rest| rest.parse::<u32>().is_ok()),
            Self::StyleContains(name, substring) => {
                find_text_after(style::get_property(attributes, name)?, substring)
            }
            Self::Attribute(name) => attributes.get(name),
            Self::Token(name, token) => {
                attributes.get(name).filter(|&tokens| contains_token(Some(tokens), &[token]))
            }
            Self::Style(name, value) => {
                style::get_property(attributes, name).filter(|actual| actual.eq_ignore_ascii_case(value))
            }
        }
    }
}

/// Returns `value` without `prefix`, which is compared case-insensitively.
fn strip_prefix_ignore_case<'a>(value: &'a str, prefix: &str) -> Option<&'a str> {
    value
        .split_at_checked(prefix.len())
        .filter(|(start_tag, _)| start_tag.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

/// Returns the text after the first case-insensitive occurrence of `substring` in `value`.
fn find_text_after<'a>(value: &'a str, substring: &str) -> Option<&'a str> {
    let Some(first) = substring.bytes().next() else { return Some(value) };
    let mut starts =
        memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), value.as_bytes());
    starts.find_map(|index| strip_prefix_ignore_case(&value[index..], substring))
}
