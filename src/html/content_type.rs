//! Parses `Content-Type` as browsers do: "extract a MIME type" in the Fetch Standard, and "parse a MIME type" in the
//! MIME Sniffing Standard.

use encoding_rs::Encoding;

use super::token::Syntax;

/// The media types that are converted.
#[cfg(any(feature = "negotiation", feature = "warc"))]
pub(crate) const HTML_MEDIA_TYPES: [&str; 2] = ["text/html", "application/xhtml+xml"];
const HTTP_WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// The parts of a `Content-Type` value that affect a conversion.
#[derive(Debug)]
pub(crate) struct ContentType {
    /// The lowercase `type/subtype`.
    pub(crate) essence: String,
    /// The value of the first valid `charset` parameter.
    charset_label: Option<String>,
}

impl ContentType {
    /// Parses `field_value`, in which repeated field lines are joined with commas. The last valid media type is used.
    /// It inherits the charset of the first in a run of equal media types. Returns `None` if no media type is valid.
    pub(crate) fn parse(field_value: &str) -> Option<Self> {
        let mut result: Option<Self> = None;
        let mut inherited_label = None;
        for mut member in split_list(field_value).filter_map(Self::parse_member) {
            if member.essence == "*/*" {
                continue;
            }
            if result.as_ref().is_none_or(|previous| previous.essence != member.essence) {
                inherited_label = member.charset_label.take();
            }
            result = Some(member);
        }
        result.map(|result| Self { charset_label: result.charset_label.or(inherited_label), ..result })
    }

    /// Parses one media type. Invalid parameters are ignored.
    fn parse_member(member: &str) -> Option<Self> {
        let member = member.trim_matches(HTTP_WHITESPACE);
        let (essence, parameters) = member.split_once(';').unwrap_or((member, ""));
        let essence = essence.trim_end_matches(HTTP_WHITESPACE);
        let (main_type, subtype) = essence.split_once('/')?;
        (is_token(main_type) && is_token(subtype)).then(|| Self {
            essence: essence.to_ascii_lowercase(),
            charset_label: find_charset_label(parameters),
        })
    }

    #[cfg(any(feature = "negotiation", feature = "warc"))]
    pub(crate) fn is_html(&self) -> bool {
        HTML_MEDIA_TYPES.contains(&self.essence.as_str())
    }

    /// Returns XHTML for an XML media type, and HTML for any other.
    pub(crate) fn syntax(&self) -> Syntax {
        let is_xml = self.essence.ends_with("/xml") || self.essence.ends_with("+xml");
        if is_xml { Syntax::Xhtml } else { Syntax::Html }
    }

    /// Returns the declared charset, or `None` if it is absent or unknown.
    ///
    /// Unlike the standards, this accepts a label in single quotes. Browsers fall back to guessing the charset of such
    /// a page, which this crate never does.
    pub(crate) fn charset(&self) -> Option<&'static Encoding> {
        Encoding::for_label_no_replacement(self.charset_label.as_ref()?.trim_matches('\'').as_bytes())
    }
}

/// Splits `field_value` at each comma outside a quoted string.
fn split_list(field_value: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    field_value.split(move |character| {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && is_quoted && !is_escaped;
        character == ',' && !is_quoted
    })
}

/// Returns the value of the first valid `charset` in the semicolon-separated `parameters`.
fn find_charset_label(mut parameters: &str) -> Option<String> {
    loop {
        let (name, remainder) = parameters.split_at(parameters.find([';', '='])?);
        parameters = &remainder[1..];
        if remainder.starts_with(';') {
            continue;
        }
        let quoted_value = parameters.strip_prefix('"').map(|quoted| {
            let (value, after_value) = parse_quoted_string(quoted);
            parameters = after_value;
            value
        });
        let (token, remainder) = parameters.split_once(';').unwrap_or((parameters, ""));
        parameters = remainder;
        let token = token.trim_end_matches(HTTP_WHITESPACE);
        if name.trim_start_matches(HTTP_WHITESPACE).eq_ignore_ascii_case("charset")
            && let Some(value) = quoted_value.or_else(|| (!token.is_empty()).then(|| token.to_owned()))
            && value.chars().all(|character| character == '\t' || !character.is_ascii_control())
        {
            return Some(value);
        }
    }
}

/// Parses the quoted string whose opening quote precedes `text`. Returns its unescaped value, and the text after it.
fn parse_quoted_string(text: &str) -> (String, &str) {
    let mut value = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next().filter(|&character| character != '"') {
        value.push(if character == '\\' { characters.next().unwrap_or('\\') } else { character });
    }
    (value, characters.as_str())
}

/// Returns whether `text` is a token (RFC 9110 §5.6.2).
fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}
