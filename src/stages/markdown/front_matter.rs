//! Writes the fields of the YAML front matter.

use std::fmt::Write;

use super::escape::may_start_tag_or_autolink;
use crate::metadata::MetadataField;

/// Writes the line `name: "value"`, with `value` escaped as a double-quoted YAML scalar.
pub(super) fn write_field(field: MetadataField, value: &str, output: &mut String) {
    output.extend([field.name(), ": \""]);
    for (index, character) in value.char_indices() {
        let is_unprintable = character.is_control()
            || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
        // A renderer without front matter support parses the value as Markdown, so the value must not
        // contain raw HTML or a link.
        let is_markup = (character == '<' && may_start_tag_or_autolink(&value[index..]))
            || (character == '(' && value[..index].ends_with(']'));
        if is_unprintable || is_markup {
            let _ = write!(output, "\\u{:04X}", u32::from(character));
        } else {
            if matches!(character, '"' | '\\') {
                output.push('\\');
            }
            output.push(character);
        }
    }
    output.push_str("\"\n");
}
