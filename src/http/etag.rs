//! Maps between the origin's entity tags and those of the Markdown (RFC 9110 §8.8.3).
//!
//! The origin's `"v1"` becomes `W/"v1.md-<fingerprint>"`, and `W/"v1"` becomes
//! `W/"v1.mdw-<fingerprint>"`. A Markdown tag is weak because it guarantees equivalent text, not
//! identical bytes. The suffix records whether the origin's tag was weak, because many origins compare
//! entity tags as plain strings.

use http::header::{ETAG, IF_NONE_MATCH};
use http::{HeaderMap, HeaderValue};

use crate::negotiation::field::{self, Member};

const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// A hash of everything other than the page that affects the Markdown. Replicas with the same build
/// and configuration have the same fingerprint.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fingerprint(u64);

/// An entity tag that the origin generated.
#[derive(Clone)]
pub(super) struct OriginTag {
    strength: Strength,
    /// The bytes between the quotes.
    opaque_tag: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Strength {
    Strong,
    Weak,
}

impl Fingerprint {
    /// Hashes the name and value pairs in `values` with FNV-1a. The standard library's hasher is
    /// unsuitable because its algorithm may change between Rust releases.
    pub fn from_values(values: &[(&str, String)]) -> Self {
        let mut hash = FNV_OFFSET_BASIS;
        for (name, value) in values {
            // The length prefix makes the boundaries between values unambiguous.
            for byte in format!("{name}:{}:{value}", value.len()).bytes() {
                hash = (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
            }
        }
        Self(hash)
    }

    /// Returns the suffix that is appended to an origin tag of the given `strength`.
    fn format_suffix(self, strength: Strength) -> String {
        match strength {
            Strength::Strong => format!(".md-{:016x}", self.0),
            Strength::Weak => format!(".mdw-{:016x}", self.0),
        }
    }
}

impl OriginTag {
    /// Parses `"…"` or `W/"…"`. Returns `None` if `tag` is not exactly one entity tag.
    fn parse(tag: &[u8]) -> Option<Self> {
        let (strength, quoted) = match tag.strip_prefix(b"W/") {
            Some(quoted) => (Strength::Weak, quoted),
            None => (Strength::Strong, tag),
        };
        let opaque_tag = quoted.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
        (!opaque_tag.contains(&b'"')).then(|| Self { strength, opaque_tag: opaque_tag.to_vec() })
    }

    /// Returns the origin tag from which `markdown_tag` was derived, or `None` if `markdown_tag` was
    /// not derived with this `fingerprint`.
    fn from_markdown_tag(markdown_tag: &[u8], fingerprint: Fingerprint) -> Option<Self> {
        let suffixed_tag = Self::parse(markdown_tag)?.opaque_tag;
        [Strength::Strong, Strength::Weak].into_iter().find_map(|strength| {
            let opaque_tag = suffixed_tag.strip_suffix(fingerprint.format_suffix(strength).as_bytes())?;
            Some(Self { strength, opaque_tag: opaque_tag.to_vec() })
        })
    }

    /// Serializes the tag as the origin sent it.
    fn to_bytes(&self) -> Vec<u8> {
        let prefix: &[u8] = match self.strength {
            Strength::Strong => b"\"",
            Strength::Weak => b"W/\"",
        };
        [prefix, &self.opaque_tag, b"\""].concat()
    }

    fn to_markdown_tag(&self, fingerprint: Fingerprint) -> Option<HeaderValue> {
        let suffix = fingerprint.format_suffix(self.strength);
        HeaderValue::from_bytes(&[b"W/\"", &self.opaque_tag[..], suffix.as_bytes(), b"\""].concat()).ok()
    }
}

/// Replaces each Markdown tag in `If-None-Match` with its origin tag, and returns the origin tags.
///
/// All other tags are removed, because they could produce a 304 for a client that cached the HTML.
pub(super) fn rewrite_if_none_match(
    request_headers: &mut HeaderMap,
    fingerprint: Fingerprint,
) -> Vec<OriginTag> {
    let cached_tags: Vec<_> = field::iter_members(request_headers, IF_NONE_MATCH)
        .filter_map(|member| OriginTag::from_markdown_tag(member.as_bytes(), fingerprint))
        .collect();
    let serialized_tags: Vec<_> = cached_tags.iter().map(OriginTag::to_bytes).collect();
    let if_none_match = field::join_members(serialized_tags.iter().map(|tag| Member(tag)));
    field::set_value(request_headers, IF_NONE_MATCH, if_none_match);
    cached_tags
}

/// Returns whether two entity tags match under weak comparison, which ignores the `W/` prefix.
pub(super) fn is_weak_match(left: &[u8], right: &[u8]) -> bool {
    left.strip_prefix(b"W/").unwrap_or(left) == right.strip_prefix(b"W/").unwrap_or(right)
}

/// Replaces the origin's `ETag` with the Markdown tag, or removes it if no tag can be derived.
///
/// `cached_tags` is empty unless the response is a 304. A matching cached tag is preferred to the
/// response's tag, whose strength may differ: nginx weakens the tag of a 200 that it compresses, but
/// not the tag of the corresponding 304.
pub(super) fn rewrite_etag(
    response_headers: &mut HeaderMap,
    cached_tags: &[OriginTag],
    fingerprint: Fingerprint,
) {
    let response_tag = response_headers.get(ETAG).and_then(|value| OriginTag::parse(value.as_bytes()));
    let origin_tag = match (&response_tag, cached_tags) {
        (Some(response_tag), _) => {
            cached_tags.iter().find(|tag| tag.opaque_tag == response_tag.opaque_tag).or(Some(response_tag))
        }
        // A 304 without `ETag` validates the only tag that the request contained.
        (None, [validated_tag]) => Some(validated_tag),
        (None, _) => None,
    };
    field::set_value(response_headers, ETAG, origin_tag.and_then(|tag| tag.to_markdown_tag(fingerprint)));
}
