//! Parses a bullet or an item number that a document contains as text at the start of a list item.

use crate::text::markers::is_bullet;

/// CommonMark limits the number of a list item to nine digits.
const MAX_DIGIT_COUNT: usize = 9;

/// Dashes and asterisks, and the characters that Microsoft Word renders as bullets in a symbol font.
const BULLET_SUBSTITUTES: &str = "-‐–—*∗⋅oØ§üvqnlwŸ¨";

#[derive(Clone, Copy)]
pub(super) enum ItemMarker {
    Bullet,
    Number(u32),
}

impl ItemMarker {
    /// Parses a marker such as `•`, `3.` or `(3)`.
    ///
    /// Returns `None` for text that a Markdown list marker cannot express, such as `4.2`, `(c)` or `Step 1`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        if is_bullet(text)
            || text.parse::<char>().is_ok_and(|character| BULLET_SUBSTITUTES.contains(character))
        {
            return Some(Self::Bullet);
        }
        let digits = text.trim_start_matches(['(', '[']).trim_end_matches(['.', ')', ']']);
        if digits.len() > MAX_DIGIT_COUNT || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        digits.parse().ok().map(Self::Number)
    }
}
