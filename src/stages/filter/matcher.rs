//! Matches the caller's CSS selectors with lol_html's selector engine.
//!
//! That engine matches against lol_html's element stack, which does not follow the HTML standard's tree
//! construction. The matcher therefore runs a separate rewriter on synthetic markup, in which the elements
//! are nested as the tree stage nests them, every element has an end tag, and attribute values are decoded.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use lol_html::send::{Element, ElementContentHandlers, HtmlRewriter, Settings};

use crate::html::{Attributes, StartTag, Tag, TagFlags, TagName, decode_attribute_value};
use crate::options::{Options, Rule, Selector};

/// The maximum nesting depth. As in browsers, a deeper element is treated as a child of the element at this
/// depth.
const MAX_DEPTH: usize = 512;
/// The maximum number of distinct unknown element names, excluding those in selectors. The cost of
/// `:nth-of-type` grows with the number of distinct names.
const MAX_UNKNOWN_NAME_COUNT: usize = 256;
/// The maximum length of an unknown element name.
const MAX_NAME_BYTES: usize = 256;
/// Replaces the unknown element names that exceed either limit.
const PLACEHOLDER_NAME: &str = "unknown-element";
/// The sentinel rule index for "no rule". It is greater than every valid index.
const NO_RULE_INDEX: usize = usize::MAX;

bitflags::bitflags! {
    /// The result of matching one element.
    #[derive(Clone, Copy)]
    pub(super) struct MatchFlags: u8 {
        /// A selector in `Options::select` matches.
        const SELECTED = 1;
        /// A selector in `Options::exclude` matches.
        const EXCLUDED = 2;
        /// [`SelectorMatcher::close_element`] must be called when the element closes.
        const NEEDS_CLOSE = 4;
    }
}

/// Matches each element against the selectors in `Options::select`, `Options::exclude` and `Options::rules`.
pub(super) struct SelectorMatcher {
    rewriter: HtmlRewriter<'static, fn(&[u8])>,
    /// The [`MatchFlags`] of the current element, which the handlers set.
    match_bits: Arc<AtomicU8>,
    /// The lowest index of a rule that matches the current element, which the handlers set.
    first_rule_index: Arc<AtomicUsize>,
    /// The element and attribute names that occur in any selector, without duplicates.
    selector_names: Vec<String>,
    /// The hashes of `selector_names`, and of the unknown element names that have been accepted so far.
    accepted_name_hashes: HashSet<u64>,
    /// The end tags of the open elements, concatenated from outermost to innermost.
    end_tags: String,
    /// The offset of each end tag in `end_tags`.
    end_tag_offsets: Vec<usize>,
    /// The markup that has not been written to `rewriter`. End tags are deferred until the next start tag.
    pending_markup: String,
    /// The number of times that an element was flattened or renamed because of a limit.
    pub(super) approximated_element_count: u64,
}

impl SelectorMatcher {
    /// Creates a matcher for the selectors in `options`. Returns `None` if there are no selectors.
    pub(super) fn new(options: &Options) -> Option<Box<Self>> {
        // Return early if there are no selectors.
        iter_selectors(options).next()?;
        let match_bits = Arc::new(AtomicU8::new(0));
        let first_rule_index = Arc::new(AtomicUsize::new(NO_RULE_INDEX));
        let mut settings = Settings::new_send().with_strict(false);
        let mut selector_names = Vec::new();
        for (selector, flags, rule_index) in iter_selectors(options) {
            let match_bits = Arc::clone(&match_bits);
            let first_rule_index = Arc::clone(&first_rule_index);
            let handlers = ElementContentHandlers::default().element(move |_: &mut Element| {
                match_bits.fetch_or(flags.bits(), Ordering::Relaxed);
                first_rule_index.fetch_min(rule_index, Ordering::Relaxed);
                Ok(())
            });
            settings =
                settings.append_element_content_handler((Cow::Borrowed(&*selector.compiled), handlers));
            selector_names.extend_from_slice(&selector.names);
        }
        selector_names.sort();
        selector_names.dedup();
        Some(Box::new(Self {
            rewriter: HtmlRewriter::new(settings, |_| {}),
            match_bits,
            first_rule_index,
            accepted_name_hashes: selector_names.iter().map(|name| TagName::parse(name).0.hash).collect(),
            selector_names,
            end_tags: String::new(),
            end_tag_offsets: Vec::new(),
            pending_markup: String::new(),
            approximated_element_count: 0,
        }))
    }

    /// Opens an element. Returns its match flags, and the index of the first rule whose selector matches it.
    pub(super) fn open_element(&mut self, start_tag: &StartTag) -> (MatchFlags, Option<usize>) {
        let name = self.resolve_element_name(start_tag);
        let suffix = Selector::tag_suffix(start_tag.tag());
        self.pending_markup.extend(["<", name, suffix]);
        self.append_attributes(start_tag.attributes);
        self.pending_markup.push('>');
        // `</br>` closes no element, but makes lol_html leave foreign content, where it would tokenize
        // differently.
        if matches!(start_tag.tag(), Tag::Svg | Tag::Math) {
            self.pending_markup.push_str("</br>");
        }
        // The write cannot fail: the handlers return no errors, and no memory limit is set.
        let _ = self.rewriter.write(self.pending_markup.as_bytes());
        self.pending_markup.clear();

        let mut flags = MatchFlags::from_bits_truncate(self.match_bits.load(Ordering::Relaxed));
        self.match_bits.store(0, Ordering::Relaxed);
        let rule_index = self.first_rule_index.load(Ordering::Relaxed);
        self.first_rule_index.store(NO_RULE_INDEX, Ordering::Relaxed);

        if !start_tag.tag().has_any_flag(TagFlags::VOID) {
            let end_tag = ["</", name, suffix, ">"];
            if self.end_tag_offsets.len() < MAX_DEPTH {
                self.end_tag_offsets.push(self.end_tags.len());
                self.end_tags.extend(end_tag);
                flags |= MatchFlags::NEEDS_CLOSE;
            } else {
                self.approximated_element_count += 1;
                self.pending_markup.extend(end_tag);
            }
        }
        (flags, (rule_index != NO_RULE_INDEX).then_some(rule_index))
    }

    /// Closes the innermost element that was opened with [`MatchFlags::NEEDS_CLOSE`].
    #[inline(never)]
    pub(super) fn close_element(&mut self) {
        if let Some(offset) = self.end_tag_offsets.pop() {
            self.pending_markup.push_str(self.end_tags.drain(offset..).as_str());
        }
    }

    /// Appends those of `attributes` whose name occurs in a selector to `pending_markup`.
    fn append_attributes(&mut self, attributes: Attributes) {
        for name in &self.selector_names {
            // A name that starts with `=` would be parsed as a value of the previous attribute.
            if let Some(value) = attributes.get(name)
                && !name.starts_with('=')
            {
                self.pending_markup.extend([" ", name, "=\""]);
                // Selectors cannot contain `"`, so replacing it with U+FFFF does not affect matching.
                for (index, fragment) in decode_attribute_value(value).split('"').enumerate() {
                    if index > 0 {
                        self.pending_markup.push('\u{FFFF}');
                    }
                    self.pending_markup.push_str(fragment);
                }
                self.pending_markup.push('"');
            }
        }
    }

    /// Returns the name to write for `start_tag`: its source name, or [`PLACEHOLDER_NAME`] if it exceeds a
    /// limit.
    fn resolve_element_name<'a>(&mut self, start_tag: &StartTag<'a>) -> &'a str {
        if start_tag.tag() != Tag::Other || self.accepted_name_hashes.contains(&start_tag.name.hash) {
            return start_tag.raw_name;
        }
        let is_within_limits = self.accepted_name_hashes.len()
            < self.selector_names.len() + MAX_UNKNOWN_NAME_COUNT
            && start_tag.raw_name.len() <= MAX_NAME_BYTES;
        if is_within_limits {
            self.accepted_name_hashes.insert(start_tag.name.hash);
            start_tag.raw_name
        } else {
            self.approximated_element_count += 1;
            PLACEHOLDER_NAME
        }
    }
}

/// Iterates over all selectors in `options`, each with the flags and the rule index that a match reports.
fn iter_selectors(options: &Options) -> impl Iterator<Item = (&Selector, MatchFlags, usize)> {
    let select = options.select.iter().map(|selector| (selector, MatchFlags::SELECTED, NO_RULE_INDEX));
    let exclude = options.exclude.iter().map(|selector| (selector, MatchFlags::EXCLUDED, NO_RULE_INDEX));
    let rules = options.rules.iter().enumerate().filter_map(|(index, rule)| match rule {
        Rule::Selector(selector, _) => Some((selector, MatchFlags::empty(), index)),
        Rule::Closure(_) => None,
    });
    select.chain(exclude).chain(rules)
}
