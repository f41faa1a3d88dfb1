//! The small part of CSS that affects conversion: text styles from declarations, and from class rules.

use crate::html::{contains_token, parse_integer, style};

bitflags::bitflags! {
    /// The CSS styles that affect the Markdown.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct TextStyles: u8 {
        const BOLD = 1;
        const ITALIC = 1 << 1;
        const STRIKE = 1 << 2;
        const PRESERVES_NEWLINES = 1 << 3;
        const BLOCK = 1 << 4;
        const SUPERSCRIPT = 1 << 5;
        const SUBSCRIPT = 1 << 6;

        /// The styles that an element's children inherit.
        const INHERITED = Self::BOLD.bits() | Self::ITALIC.bits() | Self::STRIKE.bits()
            | Self::PRESERVES_NEWLINES.bits();
    }
}

/// The styles that a declaration list enables and disables.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct StyleChange {
    on: TextStyles,
    off: TextStyles,
}

impl StyleChange {
    /// Parses a declaration list such as `font-weight: 700; color: red`.
    pub(crate) fn parse(declarations: &str) -> Self {
        let mut change = Self::default();
        for (property, value) in style::parse_declarations(declarations) {
            let is_property = |name: &str| property.eq_ignore_ascii_case(name);
            let has_keyword = |words: &[&str]| contains_token(Some(value), words);
            if value.eq_ignore_ascii_case("inherit") {
                continue;
            } else if is_property("font-weight") {
                change.set(
                    TextStyles::BOLD,
                    has_keyword(&["bold", "bolder"]) || parse_integer(value) >= Some(600),
                );
            } else if is_property("font-style") {
                change.set(TextStyles::ITALIC, has_keyword(&["italic", "oblique"]));
            } else if is_property("font") {
                change.set(TextStyles::BOLD, has_keyword(&["bold", "600", "700", "800", "900"]));
                change.set(TextStyles::ITALIC, has_keyword(&["italic", "oblique"]));
            } else if is_property("text-decoration") || is_property("text-decoration-line") {
                // A descendant cannot disable a text decoration, so this never sets `off`.
                change.on.set(TextStyles::STRIKE, has_keyword(&["line-through"]));
            } else if is_property("white-space") {
                change.set(
                    TextStyles::PRESERVES_NEWLINES,
                    has_keyword(&["pre", "pre-wrap", "pre-line", "break-spaces"]),
                );
            } else if is_property("display") {
                change.set(
                    TextStyles::BLOCK,
                    has_keyword(&["block", "flex", "grid", "list-item"]) && !has_keyword(&["inline"]),
                );
            } else if is_property("vertical-align") {
                change.set(TextStyles::SUPERSCRIPT, has_keyword(&["super"]));
                change.set(TextStyles::SUBSCRIPT, has_keyword(&["sub"]));
            }
        }
        change
    }

    fn set(&mut self, style: TextStyles, is_on: bool) {
        self.on.set(style, is_on);
        self.off.set(style, !is_on);
    }

    /// Returns the combined effect of `self` followed by `later`.
    pub(crate) fn then(self, later: Self) -> Self {
        Self { on: later.apply_to(self.on), off: (self.off - later.on) | later.off }
    }

    pub(crate) fn apply_to(self, styles: TextStyles) -> TextStyles {
        (styles - self.off) | self.on
    }
}

/// The maximum number in a class name such as `c4`.
const MAX_CLASS_NUMBER: usize = 4095;
/// A longer selector is ignored.
const MAX_SELECTOR_BYTES: usize = 64;
/// A longer declaration block is truncated.
const MAX_BLOCK_BYTES: usize = 2048;

/// The rules in which Google Docs declares bold and italic text: those that select a single numbered class,
/// such as `.c4{font-weight:700}`.
///
/// Other rules are ignored. On a web page, a later or more specific rule often overrides them, and a price
/// that is wrongly struck through would change the meaning.
#[derive(Default)]
pub(crate) struct StyleSheet {
    /// The effect of each class, indexed by its number.
    classes: Vec<StyleChange>,
    /// The number of unclosed braces.
    depth: usize,
    /// The number of the class whose declaration block is being parsed.
    class: Option<usize>,
    /// The incomplete selector or declaration block.
    buffer: Vec<u8>,
}

impl StyleSheet {
    /// Resets the parser state at the start of a `style` element. The rules parsed so far are kept.
    pub(crate) fn reset_parser(&mut self) {
        self.depth = 0;
        self.class = None;
        self.buffer.clear();
    }

    /// Parses the next fragment of a `style` element's text.
    pub(crate) fn parse_text(&mut self, css: &str) {
        let css = css.as_bytes();
        let mut start = 0;
        for brace in memchr::memchr2_iter(b'{', b'}', css) {
            self.append_to_buffer(&css[start..brace]);
            start = brace + 1;
            let class = self.class.take();
            if css[brace] == b'{' {
                self.class = if self.depth == 0 { self.parse_selector() } else { None };
                self.depth += 1;
            } else {
                if let Some(class) = class {
                    self.store_rule(class);
                }
                self.depth = self.depth.saturating_sub(1);
            }
            self.buffer.clear();
        }
        self.append_to_buffer(&css[start..]);
    }

    /// Appends `css` to the buffer, up to the size limit of the current selector or block.
    fn append_to_buffer(&mut self, mut css: &[u8]) {
        let max_length = match self.class {
            Some(_) => MAX_BLOCK_BYTES,
            None if self.depth == 0 => MAX_SELECTOR_BYTES,
            None => return,
        };
        // A statement such as `@import url(…);` ends where the next selector starts.
        if let Some(end) = memchr::memrchr(b';', css).filter(|_| self.class.is_none()) {
            self.buffer.clear();
            css = &css[end + 1..];
        }
        let css = if self.buffer.is_empty() { css.trim_ascii_start() } else { css };
        self.buffer.extend_from_slice(&css[..css.len().min(max_length - self.buffer.len())]);
    }

    fn parse_selector(&self) -> Option<usize> {
        let class = self.buffer.strip_prefix(b".").filter(|_| self.buffer.len() < MAX_SELECTOR_BYTES)?;
        parse_class_number(class.trim_ascii_end())
    }

    fn store_rule(&mut self, class: usize) {
        self.classes.resize(self.classes.len().max(class + 1), StyleChange::default());
        self.classes[class] =
            self.classes[class].then(StyleChange::parse(&String::from_utf8_lossy(&self.buffer)));
    }

    /// Returns the combined effect of the rules for `classes`, the value of a `class` attribute.
    pub(crate) fn get_style_change(&self, classes: &str) -> StyleChange {
        let rules = classes
            .split_ascii_whitespace()
            .filter_map(|class| self.classes.get(parse_class_number(class.as_bytes())?));
        rules.copied().fold(StyleChange::default(), StyleChange::then)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }
}

/// Parses a class name such as `c4`, and returns its number.
fn parse_class_number(class: &[u8]) -> Option<usize> {
    let digits = class.strip_prefix(b"c").filter(|digits| digits.iter().all(u8::is_ascii_digit))?;
    str::from_utf8(digits).ok()?.parse().ok().filter(|&number| number <= MAX_CLASS_NUMBER)
}
