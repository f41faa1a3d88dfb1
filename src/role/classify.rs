//! Combines an element's native role with the effects of the generator rules that match it.

use super::lookup::match_rules;
use super::types::{AnnotationHint, ElementContext, Role, RuleEffect, TabPart};
use super::{html, languages};
use crate::event::Alert;
use crate::event::unresolved::RedundantKind;
use crate::html::{Attributes, Namespace, StartTag, parse_integer};

/// The maximum list nesting level in Word and Google Docs.
const MAX_LIST_LEVEL: i32 = 9;

/// Everything that an element's start tag determines about its conversion.
pub(crate) struct Classification<'a> {
    /// The role from the tag name.
    pub(crate) native_role: Role,
    /// The role from the first matching generator rule.
    pub(crate) generator_role: Option<Role>,
    /// The undecoded language of the code in the element. Empty if the page declares that there is none.
    pub(crate) language: Option<&'a str>,
    /// The undecoded TeX source, if the element is a formula with TeX in an attribute.
    pub(crate) tex: Option<&'a str>,
    pub(crate) redundant: Option<RedundantKind>,
    pub(crate) annotation: Option<AnnotationHint>,
    pub(crate) tab_part: Option<TabPart>,
    /// The context that the element adds for its children.
    pub(crate) child_context: ElementContext,
}

impl<'a> Classification<'a> {
    /// Classifies the element `start_tag`, which is located in `context`.
    #[inline(always)]
    pub(crate) fn from_start_tag(
        start_tag: &StartTag<'a>,
        namespace: Namespace,
        context: ElementContext,
    ) -> Self {
        let mut classification = Self::from_role(html::get_native_role(start_tag, namespace));
        for (effect, value) in match_rules(start_tag, context) {
            classification.apply_effect(effect, value, start_tag.attributes);
        }
        classification
    }

    /// Classifies an element that a custom rule has renamed. Only the new tag name determines its role.
    pub(crate) fn from_renamed_tag(start_tag: &StartTag<'a>, context: ElementContext) -> Self {
        let by_name =
            Classification::from_start_tag(&StartTag::implied(start_tag.tag()), Namespace::Html, context);
        Self { language: Self::from_start_tag(start_tag, Namespace::Html, context).language, ..by_name }
    }

    pub(crate) fn from_role(native_role: Role) -> Self {
        Self {
            native_role,
            generator_role: None,
            language: None,
            tex: None,
            redundant: None,
            annotation: None,
            tab_part: None,
            child_context: ElementContext::empty(),
        }
    }

    /// Applies the `effect` of a rule that captured `value`. Earlier effects take precedence.
    #[inline(never)]
    fn apply_effect(&mut self, effect: RuleEffect, value: &'a str, attributes: Attributes) {
        let parse_level = |value| Some(parse_integer(value)?.clamp(0, MAX_LIST_LEVEL) as u8);
        let mut role = None;
        match effect {
            RuleEffect::Role(generator_role) => role = Some(generator_role),
            RuleEffect::Callout => role = Some(Role::Callout(detect_alert_kind(attributes))),
            RuleEffect::Heading => {
                let level = attributes.get("aria-level").and_then(parse_integer).unwrap_or(2);
                role = Some(Role::Heading(level.clamp(1, 6) as u8));
            }
            RuleEffect::FlatItem => role = parse_level(value).map(Role::FlatItem),
            RuleEffect::FlatList => role = value.rsplit('-').next().and_then(parse_level).map(Role::FlatList),
            // A value that starts with `=` is a spreadsheet formula, not TeX.
            RuleEffect::Tex if !value.is_empty() && !value.starts_with('=') => {
                role = Some(Role::Formula);
                self.tex = self.tex.or(Some(value));
            }
            RuleEffect::Language => {
                self.language = self.language.or_else(|| languages::parse_declared_language(value))
            }
            RuleEffect::LanguageIfKnown => {
                self.language = self.language.or_else(|| languages::find_known_language(value))
            }
            RuleEffect::Redundant(redundant) => self.redundant = self.redundant.or(Some(redundant)),
            RuleEffect::Annotation(hint) => self.annotation = self.annotation.or(Some(hint)),
            RuleEffect::TooltipClass => {
                self.annotation = self.annotation.or_else(|| detect_tooltip(attributes))
            }
            RuleEffect::Tab => self.tab_part = Some(TabPart::Label),
            RuleEffect::TabPanel => self.tab_part = Some(TabPart::Panel),
            RuleEffect::ChildContext(context) => self.child_context |= context,
            RuleEffect::Tex | RuleEffect::ImageUrl | RuleEffect::ImageSet => {}
        }
        self.generator_role = self.generator_role.or(role);
    }
}

/// Returns the kind of callout that a word in `attributes` names, such as `danger` in `alert alert--danger`.
fn detect_alert_kind(attributes: Attributes) -> Alert {
    let values =
        ["class", "data-callout", "data-panel-type"].into_iter().filter_map(|name| attributes.get(name));
    let words = values.flat_map(|value| value.split(|c: char| !c.is_ascii_alphabetic()));
    words.filter_map(Alert::from_name).find(|&alert| alert != Alert::Note).unwrap_or(Alert::Note)
}

/// Classifies an element by its classes that contain `tooltip`. Returns `None` if they name a tooltip's trigger.
fn detect_tooltip(attributes: Attributes) -> Option<AnnotationHint> {
    const CONTENT_WORDS: [&str; 9] =
        ["text", "content", "body", "inner", "box", "pop", "bubble", "desc", "def"];
    const TRIGGER_WORDS: [&str; 6] = ["trigger", "toggle", "link", "target", "term", "anchor"];
    let classes = attributes.get("class")?.to_ascii_lowercase();
    let mut hint = None;
    for (prefix, suffix) in classes.split_ascii_whitespace().filter_map(|class| class.split_once("tooltip")) {
        let suffix = suffix.trim_start_matches(['-', '_']);
        if CONTENT_WORDS.iter().any(|word| suffix.starts_with(word)) {
            return Some(AnnotationHint::Tooltip);
        }
        if !prefix.starts_with("has") && !TRIGGER_WORDS.iter().any(|word| suffix.starts_with(word)) {
            hint = Some(AnnotationHint::TooltipOrTerm);
        }
    }
    hint
}

/// Returns whether a generator rule makes the element `start_tag` a callout.
pub(crate) fn is_callout(start_tag: &StartTag) -> bool {
    match_rules(start_tag, ElementContext::RICH).any(|(effect, _)| effect == RuleEffect::Callout)
}

/// Returns whether a generator rule assigns `role` to the element `start_tag` in `context`.
#[inline(always)]
pub(crate) fn has_role(start_tag: &StartTag, context: ElementContext, role: Role) -> bool {
    match_rules(start_tag, context).any(|(effect, _)| effect == RuleEffect::Role(role))
}
