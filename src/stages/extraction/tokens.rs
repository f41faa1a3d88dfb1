//! Hashes words into the tokens that the model has weights for.
//!
//! Words are represented only by their hashes, so no word is ever copied. `model.bin` is keyed by these
//! hashes, so changing a hash function requires retraining.

const FNV_PRIME: u32 = 0x0100_0193;
/// The multiplier for Fibonacci hashing: a prime close to 2^32 divided by the golden ratio.
pub(super) const FIBONACCI_MULTIPLIER: u32 = 0x9E37_79B1;

/// Maps ASCII letters to lowercase, digits to `0`, and any other byte to itself.
static NORMALIZED_BYTES: [u8; 256] = {
    let mut bytes = [0; 256];
    let mut index = 0;
    while index < bytes.len() {
        let byte = index as u8;
        bytes[index] = if byte.is_ascii_digit() { b'0' } else { byte.to_ascii_lowercase() };
        index += 1;
    }
    bytes
};

/// The context in which a word occurs. The same word yields a different token, with a different weight, in
/// each context.
///
/// The discriminants are hashed into the tokens, so reordering the variants requires retraining.
#[derive(Clone, Copy)]
pub(super) enum TokenSource {
    /// The tag name of an element.
    Tag = 1,
    /// A word in the value of an attribute such as `class`.
    Name,
    /// Two consecutive words in the value of such an attribute.
    NamePair,
    /// A word in the most recent heading.
    Heading,
    /// A leading word of a short block.
    ShortText,
    /// A leading word of a long block.
    LongText,
    /// A block's length and link density, coarsely quantized.
    Shape,
    /// A word in the path of a block's first link.
    Url,
}

/// The hash of a word and its [`TokenSource`].
pub(super) type Token = u32;

pub(super) fn compute_token(source: TokenSource, word_hash: u32) -> Token {
    update_hash(word_hash, source as u8).rotate_left(15).wrapping_mul(FIBONACCI_MULTIPLIER)
}

/// Returns `hash` after one step of FNV-1a with `byte`.
const fn update_hash(hash: u32, byte: u8) -> u32 {
    (hash ^ byte as u32).wrapping_mul(FNV_PRIME)
}

/// Returns the hash of `word`, ignoring ASCII case. All numbers with the same digit count have the same hash.
pub(super) const fn hash_word(word: &[u8]) -> u32 {
    extend_word_hash(0, word)
}

/// Returns the hash of the word that consists of a prefix with the hash `hash`, followed by `suffix`.
pub(super) const fn extend_word_hash(mut hash: u32, mut suffix: &[u8]) -> u32 {
    while let [byte, rest @ ..] = suffix {
        hash = update_hash(hash, NORMALIZED_BYTES[*byte as usize]);
        suffix = rest;
    }
    hash
}

/// Returns the hash of the host of `url`, which is 0 for a relative URL, and the text after the host.
pub(super) fn split_url(url: &str) -> (u32, &str) {
    let Some(rest) = ["https://", "http://", "//"].iter().find_map(|prefix| url.strip_prefix(prefix)) else {
        return (0, url);
    };
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    (hash_word(host.trim_start_matches("www.").as_bytes()), path)
}
