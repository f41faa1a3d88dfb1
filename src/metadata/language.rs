//! The page's language, and the conventions that depend on it.

/// A BCP 47 language tag in lowercase. It is empty if the page declares no language.
#[derive(Clone, Copy)]
pub(super) struct Language<'a>(pub(super) &'a str);

impl<'a> Language<'a> {
    pub(super) fn primary_subtag(self) -> &'a str {
        self.0.split(['-', '_']).next().unwrap_or(self.0)
    }

    /// Returns whether `04/05/2031` is in April, which is the convention only in American English.
    pub(super) fn writes_month_first(self) -> bool {
        matches!(self.0, "" | "en" | "en-us" | "en_us")
    }

    /// Returns whether a date starts with its year.
    pub(super) fn writes_year_first(self) -> bool {
        matches!(self.primary_subtag(), "zh" | "ja" | "ko" | "hu" | "lt" | "lv" | "eu")
    }
}

/// Returns `value` as a language tag, or `None` if it is a list or a name such as `English`. Open Graph writes
/// `de-AT` as `de_AT`.
pub(super) fn normalize_language_tag(value: &str) -> Option<String> {
    let tag = value.trim().replace('_', "-");
    let is_valid = matches!(Language(&tag).primary_subtag().len(), 2 | 3)
        && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    is_valid.then_some(tag)
}
