//! Parses and serializes the list and parameter syntax of field values (RFC 9110 §5.6).
//!
//! Values are processed as bytes, so that one invalid byte does not invalidate a whole field line.

use http::{HeaderMap, HeaderName, HeaderValue};

/// A member of a list, such as `text/html;q=0.9` or `max-age=60`, or one parameter of a member.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a>(pub &'a [u8]);

impl<'a> Member<'a> {
    pub fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// Returns the bytes before the first `;` or `=`, without surrounding whitespace.
    pub fn name(self) -> &'a [u8] {
        self.0.split(|byte| b";=".contains(byte)).next().unwrap_or_default().trim_ascii()
    }

    /// Returns whether the member's name equals `name`, ignoring ASCII case.
    pub fn has_name(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name.as_bytes())
    }

    /// Returns the semicolon-separated parts: the name, followed by each parameter.
    pub fn parts(self) -> impl Iterator<Item = Member<'a>> {
        split_outside_quotes(self.0, b';')
    }

    /// Returns each `name=value` parameter.
    pub fn parameters(self) -> impl Iterator<Item = Member<'a>> {
        self.parts().skip(1)
    }

    /// Returns the text after the first `=`, without surrounding quotes.
    pub fn value(self) -> Option<&'a str> {
        let (_, value) = str::from_utf8(self.0).ok()?.split_once('=')?;
        Some(value.trim().trim_matches('"'))
    }

    /// Returns the value of the first parameter called `name`.
    pub fn get_parameter(self, name: &str) -> Option<&'a str> {
        self.parameters().find(|parameter| parameter.has_name(name))?.value()
    }

    /// Returns the `q` parameter in thousandths (§12.4.2). Returns 1000 if `q` is absent, and `None`
    /// if it is not a number from 0 to 1.
    pub fn parse_weight(self) -> Option<u16> {
        let weight: f32 = self.get_parameter("q").unwrap_or("1").parse().ok()?;
        (0.0..=1.0).contains(&weight).then(|| (weight * 1000.0).round() as u16)
    }

    /// Serializes the member with its `q` parameter set to `weight`, which is in thousandths.
    pub fn with_weight(self, weight: u16) -> Vec<u8> {
        let weight_parameter = format!("q={}", f32::from(weight) / 1000.0);
        let mut parts: Vec<_> =
            self.parts().take_while(|part| !part.has_name("q")).map(Member::as_bytes).collect();
        parts.push(weight_parameter.as_bytes());
        parts.join(&b';')
    }
}

/// Returns the list members of the field `name`, across all of its field lines.
pub(crate) fn iter_members(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = Member<'_>> {
    headers.get_all(name).into_iter().flat_map(split_list)
}

/// Returns the list members of one field line.
pub(crate) fn split_list(field_line: &HeaderValue) -> impl Iterator<Item = Member<'_>> {
    split_outside_quotes(field_line.as_bytes(), b',')
}

/// Serializes `members` as one field line. Returns `None` if the list is empty.
pub(crate) fn join_members<'a>(members: impl IntoIterator<Item = Member<'a>>) -> Option<HeaderValue> {
    let members: Vec<_> = members.into_iter().map(Member::as_bytes).collect();
    HeaderValue::from_bytes(&members.join(&b", "[..])).ok().filter(|field_line| !field_line.is_empty())
}

/// Replaces all field lines of `name` with `value`, or removes them if `value` is `None`.
pub(crate) fn set_value(headers: &mut HeaderMap, name: HeaderName, value: Option<HeaderValue>) {
    headers.remove(&name);
    if let Some(value) = value {
        // `try_insert` fails only on a map with tens of thousands of fields, where `insert` would panic.
        _ = headers.try_insert(name, value);
    }
}

/// Splits `bytes` at each `separator` outside a quoted string. Trims the parts, and skips empty parts.
fn split_outside_quotes(bytes: &[u8], separator: u8) -> impl Iterator<Item = Member<'_>> {
    #[derive(Clone, Copy, PartialEq)]
    enum QuoteState {
        Unquoted,
        Quoted,
        /// Directly after a backslash in a quoted string.
        Escaped,
    }

    let mut state = QuoteState::Unquoted;
    let is_separator = move |&byte: &u8| {
        state = match (state, byte) {
            (QuoteState::Unquoted, b'"') | (QuoteState::Escaped, _) => QuoteState::Quoted,
            (QuoteState::Quoted, b'"') => QuoteState::Unquoted,
            (QuoteState::Quoted, b'\\') => QuoteState::Escaped,
            _ => state,
        };
        state == QuoteState::Unquoted && byte == separator
    };
    bytes.split(is_separator).map(<[u8]>::trim_ascii).filter(|part| !part.is_empty()).map(Member)
}
