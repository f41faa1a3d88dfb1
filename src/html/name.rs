//! Hashed tag names, which can be compared and looked up without copying the name.

use super::tags::Tag;

/// An ASCII case-insensitive tag name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TagName {
    pub(crate) tag: Tag,
    /// The hash of the lowercase name. It distinguishes the unknown names, which all have [`Tag::Other`].
    pub(crate) hash: u64,
}

impl TagName {
    /// Parses the tag name at the start of `source`, up to the first whitespace, `/` or `>`. Returns
    /// the name and the slice of `source` that it occupies.
    #[inline]
    pub(crate) fn parse(source: &str) -> (Self, &str) {
        let (hash, length) = hash_name(source.as_bytes());
        let mut slot = get_initial_slot(hash);
        while TAGS_BY_HASH[slot] != Tag::Other && TAG_HASHES[TAGS_BY_HASH[slot] as usize] != hash {
            slot = (slot + 1) % SLOT_COUNT;
        }
        (Self { tag: TAGS_BY_HASH[slot], hash }, &source[..length])
    }
}

impl From<Tag> for TagName {
    fn from(tag: Tag) -> Self {
        Self { tag, hash: TAG_HASHES[tag as usize] }
    }
}

/// Maps a byte that terminates a tag name to zero, and any other byte to its lowercase value plus one.
/// One lookup therefore both folds the case and detects the end of the name.
static CASE_FOLDED_BYTES: [u16; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < table.len() {
        let byte = index as u8;
        if !(byte.is_ascii_whitespace() || byte == b'/' || byte == b'>') {
            table[index] = 1 + byte.to_ascii_lowercase() as u16;
        }
        index += 1;
    }
    table
};

/// Returns the hash and the length in bytes of the tag name at the start of `source`.
const fn hash_name(source: &[u8]) -> (u64, usize) {
    let mut hash = 0_u64;
    let mut length = 0;
    while length < source.len() && CASE_FOLDED_BYTES[source[length] as usize] != 0 {
        hash = (hash ^ CASE_FOLDED_BYTES[source[length] as usize] as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        length += 1;
    }
    (hash, length)
}

const SLOT_COUNT: usize = 1024;

/// Returns the index in [`TAGS_BY_HASH`] at which probing for `hash` starts.
const fn get_initial_slot(hash: u64) -> usize {
    (hash >> (u64::BITS - SLOT_COUNT.ilog2())) as usize
}

/// The hash of each tag's name, indexed by the tag's discriminant.
static TAG_HASHES: [u64; Tag::ALL.len()] = {
    let mut hashes = [0; Tag::ALL.len()];
    let mut index = 0;
    while index < Tag::ALL.len() {
        hashes[index] = hash_name(Tag::ALL[index].as_str().as_bytes()).0;
        index += 1;
    }
    hashes
};

/// A hash table of the known tags with linear probing. [`Tag::Other`] marks an empty slot.
static TAGS_BY_HASH: [Tag; SLOT_COUNT] = {
    let mut table = [Tag::Other; SLOT_COUNT];
    let mut index = 1;
    while index < Tag::ALL.len() {
        let mut slot = get_initial_slot(TAG_HASHES[index]);
        while !matches!(table[slot], Tag::Other) {
            slot = (slot + 1) % SLOT_COUNT;
        }
        table[slot] = Tag::ALL[index];
        index += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hash_lookup_matches_linear_search() {
        for known_tag in &Tag::ALL[1..] {
            let known_name = known_tag.as_str();
            for raw_name in
                [known_name, &known_name.to_uppercase(), &known_name[1..], &format!("{known_name}x")]
            {
                let expected_tag = Tag::ALL.iter().find(|tag| tag.as_str().eq_ignore_ascii_case(raw_name));
                let source = format!("{raw_name} id=x>");
                let (name, parsed_text) = TagName::parse(&source);
                assert_eq!((name.tag, parsed_text), (*expected_tag.unwrap_or(&Tag::Other), raw_name));
            }
        }
    }
}
