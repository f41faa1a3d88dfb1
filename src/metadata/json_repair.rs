//! Repairs the syntax errors that are common in JSON-LD scripts.

/// Returns the top-level objects in `script`, without the text around them, such as a CDATA section or a semicolon.
/// Also removes comments, trailing commas, invalid escapes, and control characters in strings.
pub(super) fn repair_json(script: &str) -> Vec<u8> {
    let mut json = Vec::with_capacity(script.len());
    let mut depth = 0_usize;
    let mut is_in_string = false;
    let mut remainder = script.as_bytes();
    while let [byte, following @ ..] = remainder {
        remainder = following;
        match (byte, following) {
            (b'\\', [escaped, following @ ..]) if is_in_string => {
                if b"\"\\/bfnrtu".contains(escaped) {
                    json.extend([b'\\', *escaped]);
                    remainder = following;
                }
            }
            (b'"', _) if depth > 0 => {
                is_in_string = !is_in_string;
                json.push(b'"');
            }
            _ if is_in_string => json.push(b' '.max(*byte)),
            (b'/', [marker @ (b'/' | b'*'), comment @ ..]) if depth > 0 => {
                let terminator: &[u8] = if *marker == b'/' { b"\n" } else { b"*/" };
                let length = memchr::memmem::find(comment, terminator);
                remainder = length.map_or(&[], |length| &comment[length + terminator.len()..]);
            }
            _ if byte.is_ascii_whitespace() || (depth == 0 && *byte != b'{') => {}
            _ => {
                if matches!(byte, b'}' | b']' | b',') {
                    json.pop_if(|last| *last == b',');
                }
                depth = depth + usize::from(*byte == b'{') - usize::from(*byte == b'}');
                json.push(*byte);
            }
        }
    }
    json
}
