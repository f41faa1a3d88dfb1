//! String operations with a bounded result.

/// Appends `text` to `buffer` until `buffer` has `max_bytes`, rounded up to a character boundary.
#[inline]
pub(super) fn append_with_limit(buffer: &mut String, text: &str, max_bytes: usize) {
    let remaining_bytes = max_bytes.saturating_sub(buffer.len());
    buffer.push_str(&text[..text.ceil_char_boundary(remaining_bytes)]);
}

/// Returns `bytes` with ASCII letters in lowercase, stored in `buffer`, or `None` if `buffer` is too short.
#[inline]
pub(super) fn copy_as_lowercase<'a>(bytes: &[u8], buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let lowercase = buffer.get_mut(..bytes.len())?;
    for (target, byte) in lowercase.iter_mut().zip(bytes) {
        *target = byte.to_ascii_lowercase();
    }
    Some(lowercase)
}
