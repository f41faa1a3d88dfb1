//! Finds the generator rules that match an element.

use std::sync::LazyLock;

use bitflags::Flags;

use super::generators::{RULE_COUNT, get_rule};
use super::rule::AttributeMatcher;
use super::types::{ElementContext, RuleEffect};
use crate::html::{StartTag, Tag};
use crate::text::ASCII_LOWERCASE_BIT;

/// Returns the effect and the captured value of each rule that matches `start_tag` in `context`, in the order
/// of the rule tables in `generators`.
#[inline]
pub(crate) fn match_rules<'a>(
    start_tag: &StartTag<'a>,
    context: ElementContext,
) -> impl Iterator<Item = (RuleEffect, &'a str)> {
    let mut candidates = INDEX.find_candidates(start_tag, context);
    std::iter::from_fn(move || take_next_match(candidates.as_mut()?, start_tag))
}

/// Removes `candidates` up to the first that matches `start_tag`, and returns its effect and captured value.
#[inline(never)]
fn take_next_match<'a>(candidates: &mut RuleSet, start_tag: &StartTag<'a>) -> Option<(RuleEffect, &'a str)> {
    candidates.map(get_rule).find_map(|rule| Some((rule.effect, rule.capture_value(start_tag)?)))
}

/// The number of leading bytes of a class that are hashed. No class prefix in the generator rules is shorter.
const CLASS_HASH_BYTES: usize = 4;
/// A substring of this length contains a whole chunk of [`CLASS_HASH_BYTES`], at any offset in the attribute.
const MIN_INDEXED_SUBSTRING_BYTES: usize = 2 * CLASS_HASH_BYTES - 1;

static INDEX: LazyLock<RuleIndex> = LazyLock::new(RuleIndex::new);

/// A prefilter that excludes nearly all rules for nearly all elements. It is derived from the rules, so
/// adding a rule needs no change here.
///
/// A rule's *key* is the class, the substring or the attribute name that its first matcher tests.
struct RuleIndex {
    /// For each tag, the contexts in which it has any rule.
    contexts_by_tag: [ElementContext; Tag::ALL.len()],
    /// For each tag, the contexts in which it has a rule that can match an element without attributes.
    keyless_contexts_by_tag: [ElementContext; Tag::ALL.len()],
    by_tag: [RuleSet; Tag::ALL.len()],
    /// The rules that apply in each context.
    by_context: [RuleSet; ElementContext::FLAGS.len()],
    /// The rules that have no matchers, and therefore no key.
    keyless: RuleSet,
    by_class: KeyTable,
    /// The rules that search the `class` attribute for a substring, by each chunk that its occurrence can contain.
    by_class_chunk: KeyTable,
    /// The contexts of the rules in `by_class_chunk`.
    class_chunk_contexts: ElementContext,
    by_attribute: KeyTable,
    /// For each byte, the rules that can match an attribute value that starts with that byte.
    by_first_value_byte: [RuleSet; 256],
}

impl RuleIndex {
    fn new() -> Self {
        let mut index = Self {
            contexts_by_tag: [ElementContext::empty(); _],
            keyless_contexts_by_tag: [ElementContext::empty(); _],
            by_tag: [RuleSet::EMPTY; _],
            by_context: [RuleSet::EMPTY; _],
            keyless: RuleSet::EMPTY,
            by_class: KeyTable::new(),
            by_class_chunk: KeyTable::new(),
            class_chunk_contexts: ElementContext::empty(),
            by_attribute: KeyTable::new(),
            by_first_value_byte: [RuleSet::EMPTY; _],
        };
        for (rule_index, rule) in (0..RULE_COUNT).map(get_rule).enumerate() {
            for &tag in rule.get_tags() {
                index.by_tag[tag as usize].insert(rule_index);
                index.contexts_by_tag[tag as usize] |= rule.context;
                if rule.matchers.is_empty() {
                    index.keyless_contexts_by_tag[tag as usize] |= rule.context;
                }
            }
            index.by_context[rule.context.bits().ilog2() as usize].insert(rule_index);
            match rule.matchers.first() {
                None => index.keyless.insert(rule_index),
                Some(AttributeMatcher::Class(key) | AttributeMatcher::ClassPrefix(key)) => {
                    index.by_class.insert(compute_class_hash(key.as_bytes()), rule_index)
                }
                Some(
                    AttributeMatcher::ValuePrefix(name, prefix)
                    | AttributeMatcher::NumberedValue(name, prefix),
                ) => index.add_attribute(name, prefix, rule_index),
                Some(AttributeMatcher::Attribute(name) | AttributeMatcher::Token(name, _)) => {
                    index.add_attribute(name, "", rule_index)
                }
                Some(AttributeMatcher::ClassContains(key)) if key.len() >= MIN_INDEXED_SUBSTRING_BYTES => {
                    index.class_chunk_contexts |= rule.context;
                    for chunk in key.as_bytes()[..MIN_INDEXED_SUBSTRING_BYTES].windows(CLASS_HASH_BYTES) {
                        index.by_class_chunk.insert(compute_class_hash(chunk), rule_index);
                    }
                }
                Some(AttributeMatcher::ClassContains(_)) => index.add_attribute("class", "", rule_index),
                Some(AttributeMatcher::Style(..) | AttributeMatcher::StyleContains(..)) => {
                    index.add_attribute("style", "", rule_index)
                }
            }
        }
        index
    }

    fn add_attribute(&mut self, name: &str, value_prefix: &str, rule_index: usize) {
        self.by_attribute.insert(compute_attribute_hash(name.as_bytes()), rule_index);
        for (byte, rules) in (0..=u8::MAX).zip(&mut self.by_first_value_byte) {
            if byte <= b' '
                || value_prefix.bytes().next().is_none_or(|first| first.eq_ignore_ascii_case(&byte))
            {
                rules.insert(rule_index);
            }
        }
    }

    /// Returns a superset of the rules that match `start_tag` in `context`, or `None` if that set is empty.
    #[inline]
    fn find_candidates(&self, start_tag: &StartTag, context: ElementContext) -> Option<RuleSet> {
        let has_attributes = start_tag.attributes.iter_bytes().next().is_some();
        let contexts_by_tag =
            if has_attributes { &self.contexts_by_tag } else { &self.keyless_contexts_by_tag };
        let context = context & contexts_by_tag[start_tag.tag() as usize];
        if context.is_empty() { None } else { self.find_by_key(start_tag, context) }
    }

    /// Returns the rules for the tag and for `context` that are keyless, or whose key occurs in `start_tag`.
    #[inline(never)]
    fn find_by_key(&self, start_tag: &StartTag, context: ElementContext) -> Option<RuleSet> {
        let mut rules = self.keyless;
        for (name, value) in start_tag.attributes.iter_bytes() {
            if let Some(&rules_for_name) = self.by_attribute.get(compute_attribute_hash(name)) {
                rules = rules.union(
                    rules_for_name
                        .intersection(self.by_first_value_byte[usize::from(*value.first().unwrap_or(&0))]),
                );
            }
            if name.eq_ignore_ascii_case(b"class") {
                rules = self.by_class.compute_union(rules, value.split(|&byte| byte <= b' '));
                if context.intersects(self.class_chunk_contexts) {
                    rules = self.by_class_chunk.compute_union(rules, value.chunks_exact(CLASS_HASH_BYTES));
                }
            }
        }
        let mut context_bits = context.bits();
        let mut context_rules = RuleSet::EMPTY;
        while context_bits != 0 {
            context_rules = context_rules.union(self.by_context[context_bits.trailing_zeros() as usize]);
            context_bits &= context_bits - 1;
        }
        let rules = rules.intersection(context_rules).intersection(self.by_tag[start_tag.tag() as usize]);
        (!rules.is_empty()).then_some(rules)
    }
}

fn compute_class_hash(class: &[u8]) -> u32 {
    let first = class
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|index| *class.get(index).unwrap_or(&0)));
    u32::from_le_bytes(first) | u32::from_le_bytes([ASCII_LOWERCASE_BIT; CLASS_HASH_BYTES])
}

/// Hashes the suffix and the length of `name`, because many names share the prefix `data-`.
fn compute_attribute_hash(name: &[u8]) -> u32 {
    compute_class_hash(&name[name.len().saturating_sub(CLASS_HASH_BYTES)..]).wrapping_add(name.len() as u32)
}

/// A table from the hash of a key to a rule set. Colliding keys share a set.
struct KeyTable {
    /// For each hash, its index in `sets` plus one, or 0 if the slot is empty.
    slots: [u8; 1 << Self::BITS],
    sets: Vec<RuleSet>,
}

impl KeyTable {
    const BITS: u32 = 12;

    fn new() -> Self {
        Self { slots: [0; _], sets: Vec::new() }
    }

    fn compute_slot(hash: u32) -> usize {
        (hash.wrapping_mul(0x9E37_79B1) >> (u32::BITS - Self::BITS)) as usize
    }

    fn insert(&mut self, hash: u32, rule_index: usize) {
        let slot = &mut self.slots[Self::compute_slot(hash)];
        if *slot == 0 {
            if self.sets.len() < u8::MAX.into() {
                self.sets.push(RuleSet::EMPTY);
            }
            *slot = self.sets.len() as u8;
        }
        self.sets[usize::from(*slot) - 1].insert(rule_index);
    }

    fn get(&self, hash: u32) -> Option<&RuleSet> {
        self.sets.get(usize::from(self.slots[Self::compute_slot(hash)]).wrapping_sub(1))
    }

    /// Returns the union of `rules` and the sets for `keys`, which are hashed like classes.
    fn compute_union<'a>(&self, rules: RuleSet, keys: impl Iterator<Item = &'a [u8]>) -> RuleSet {
        keys.filter_map(|key| self.get(compute_class_hash(key))).copied().fold(rules, RuleSet::union)
    }
}

/// A bit set of rule indices. Iteration yields them in ascending order.
#[derive(Clone, Copy)]
struct RuleSet([u64; RULE_COUNT.div_ceil(64)]);

impl RuleSet {
    const EMPTY: Self = Self([0; _]);

    fn insert(&mut self, rule_index: usize) {
        self.0[rule_index / 64] |= 1 << (rule_index % 64);
    }

    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, bits| any | bits) == 0
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    fn intersection(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl Iterator for RuleSet {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let (index, bits) = self.0.iter_mut().enumerate().find(|(_, bits)| **bits != 0)?;
        let bit = bits.trailing_zeros() as usize;
        *bits &= *bits - 1;
        Some(64 * index + bit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::html::{Attribute, Attributes};

    /// Returns the name and the value of an attribute that satisfies `matcher`.
    fn build_attribute(matcher: AttributeMatcher) -> (String, String) {
        let (name, value) = match matcher {
            AttributeMatcher::Class(class) => ("class", class.to_owned()),
            AttributeMatcher::ClassPrefix(prefix) => ("class", format!("{prefix}rust")),
            AttributeMatcher::ClassContains(substring) => ("class", format!("a-{substring}-b")),
            AttributeMatcher::ValuePrefix(name, prefix) | AttributeMatcher::NumberedValue(name, prefix) => {
                (name, format!("{prefix}0"))
            }
            AttributeMatcher::Attribute(name) => (name, "x".to_owned()),
            AttributeMatcher::Token(name, word) => (name, word.to_owned()),
            AttributeMatcher::Style(property, value) | AttributeMatcher::StyleContains(property, value) => {
                ("style", format!("{property}:{value};"))
            }
        };
        (name.to_uppercase(), value.to_uppercase())
    }

    #[test]
    fn class_substring_matches_at_every_offset() {
        for rule in (0..RULE_COUNT).map(get_rule) {
            let [AttributeMatcher::ClassContains(substring)] = rule.matchers else { continue };
            for offset in 0..2 * CLASS_HASH_BYTES {
                let source = format!("class{}{}", "x".repeat(offset), substring.to_uppercase());
                let list = [Attribute { name: 0.."class".len(), value: "class".len()..source.len() }];
                let tag = *rule.tags.first().unwrap_or(&Tag::Div);
                let start_tag =
                    StartTag { attributes: Attributes::new(&source, &list), ..StartTag::implied(tag) };
                assert!(
                    match_rules(&start_tag, rule.context).any(|(effect, _)| effect == rule.effect),
                    "{source}"
                );
            }
        }
    }

    #[test]
    fn index_matches_linear_search() {
        let rules = || (0..RULE_COUNT).map(get_rule);
        for (rule, &tag) in rules().flat_map(|rule| rule.get_tags().iter().map(move |tag| (rule, tag))) {
            let mut values = std::collections::BTreeMap::<String, String>::new();
            for (name, value) in rule.matchers.iter().map(|&matcher| build_attribute(matcher)) {
                values.entry(name).or_default().extend([" ", &value]);
            }
            let mut source = String::new();
            let mut append = |text: &str| {
                source.push_str(text);
                source.len() - text.len()..source.len()
            };
            let list: Vec<_> = values
                .iter()
                .map(|(name, value)| Attribute { name: append(name), value: append(value) })
                .collect();
            let start_tag =
                StartTag { attributes: Attributes::new(&source, &list), ..StartTag::implied(tag) };
            let context = ElementContext::ANYWHERE | rule.context;
            let expected: Vec<_> = rules()
                .filter(|other| context.contains(other.context) && other.get_tags().contains(&tag))
                .filter_map(|rule| Some((rule.effect, rule.capture_value(&start_tag)?)))
                .collect();
            assert!(expected.iter().any(|(effect, _)| *effect == rule.effect), "{source}");
            assert_eq!(match_rules(&start_tag, context).collect::<Vec<_>>(), expected, "{source}");
        }
    }
}
