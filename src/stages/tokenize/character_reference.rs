//! Delimits and decodes the character references in text, such as `&amp;` and `&#38;`.
//!
//! See <https://html.spec.whatwg.org/multipage/parsing.html#character-reference-state>.

use std::borrow::Cow;

/// The length at which a reference is truncated. The standard has no such limit. The longest reference
/// name has 32 bytes, so only a zero-padded numeric reference can be affected.
pub(super) const MAX_REFERENCE_BYTES: usize = 1024;

/// Returns the length of the possible character reference at the start of `text`, which starts with `&`.
/// Returns `None` if the reference may continue after the end of `text`.
pub(super) fn scan_reference(text: &str) -> Option<usize> {
    let is_reference_byte =
        |&(index, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || (index == 1 && byte == b'#');
    let bytes_after_ampersand = text.bytes().enumerate().take(MAX_REFERENCE_BYTES).skip(1);
    let length = 1 + bytes_after_ampersand.take_while(is_reference_byte).count();
    text.as_bytes().get(length).map(|&next_byte| length + usize::from(next_byte == b';'))
}

/// Decodes `reference`, possibly into `buffer`. Returns it unchanged if it is not a valid character reference.
pub(super) fn decode_reference<'a>(reference: &'a str, buffer: &'a mut [u8; 4]) -> Cow<'a, str> {
    // Nearly all references are an exact entity name or the code of a printable character. Decoding those directly
    // avoids `unescape`, which allocates and tries every prefix.
    if let Some(character) = parse_numeric_reference(reference).filter(|character| !character.is_control()) {
        return Cow::Borrowed(character.encode_utf8(buffer));
    }
    match htmlize::ENTITIES.get(reference.as_bytes()).and_then(|bytes| str::from_utf8(bytes).ok()) {
        Some(expansion) => expansion.into(),
        None => htmlize::unescape(reference),
    }
}

/// Returns the character whose code is in `reference`, if that has the form `&#38;` or `&#x26;`.
fn parse_numeric_reference(reference: &str) -> Option<char> {
    let number = reference.strip_prefix("&#")?.strip_suffix(';')?;
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn direct_lookup_matches_unescape_for_every_entity() {
        for name in htmlize::ENTITIES.keys() {
            let name = str::from_utf8(name).unwrap();
            assert_eq!(decode_reference(name, &mut [0; _]), htmlize::unescape(name));
        }
    }

    #[test]
    fn direct_parsing_matches_unescape_for_numeric_references() {
        for code in (0..0x300_u64).chain(0xD7F0..0xE010).chain(0xFDC0..0x1_0010).chain([
            0x10_FFFF,
            0x11_0000,
            1 << 32,
        ]) {
            for reference in [format!("&#{code};"), format!("&#X0{code:x};"), format!("&#{code:x};")] {
                assert_eq!(decode_reference(&reference, &mut [0; _]), htmlize::unescape(&reference));
            }
        }
    }
}
