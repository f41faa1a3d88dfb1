//! Escapes the characters that could split a line of output, or change how a terminal displays it.

use std::io::{self, Write};

/// Returns whether `character` is a control character, a line or paragraph separator, or has the Unicode property
/// `Bidi_Control`.
pub fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}')
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Returns `text` followed by a newline, with each character that [`needs_escape`] in Rust's syntax: `\n`, `\u{202e}`.
pub fn format_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    for character in text.chars() {
        if needs_escape(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line + "\n"
}

/// Writes `json`, with each non-ASCII character that [`needs_escape`] as `\uXXXX`. Such a character can only occur
/// within a string, so the value is unchanged. `json` must not end within a character.
pub fn write_json(json: &[u8], output: &mut dyn Write) -> io::Result<()> {
    let mut written_length = 0;
    // These are the UTF-8 lead bytes of all such characters.
    for offset in memchr::memchr3_iter(0xC2, 0xD8, 0xE2, json) {
        let end_offset = offset + json[offset].leading_ones() as usize;
        let character =
            json.get(offset..end_offset).and_then(|bytes| str::from_utf8(bytes).ok()?.chars().next());
        if let Some(character) = character.filter(|&character| needs_escape(character)) {
            output.write_all(&json[written_length..offset])?;
            write!(output, "\\u{:04x}", u32::from(character))?;
            written_length = end_offset;
        }
    }
    output.write_all(&json[written_length..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_escapes_exactly_the_characters_that_need_it() {
        let text: String = ('\u{80}'..=char::MAX).collect();
        let mut json = Vec::new();
        write_json(format!("\"{text}\"").as_bytes(), &mut json).unwrap();
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), text);
        let json = String::from_utf8(json).unwrap();
        assert!(!json.contains(needs_escape));
        assert_eq!(json.matches('\\').count(), text.matches(needs_escape).count());
    }
}
