//! Negotiates content codings with the origin, and detects the coding of a response (RFC 9110 §8.4).

use http::HeaderMap;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, TRANSFER_ENCODING};

use crate::compression::Coding;
use crate::negotiation::field::{self, Member};

/// Returns the content coding of a response, or `None` if the body cannot be decoded: the coding is
/// unknown, several codings were applied, or a transfer coding is still applied.
pub(super) fn detect_content_coding(response_headers: &HeaderMap) -> Option<Coding> {
    // An HTTP client decodes `chunked`, and leaves any other transfer coding applied to the body.
    let is_decoded = |member: Member| member.has_name("chunked") || matches_coding(member, Coding::Identity);
    if !field::iter_members(response_headers, TRANSFER_ENCODING).all(is_decoded) {
        return None;
    }
    let mut applied_codings = field::iter_members(response_headers, CONTENT_ENCODING)
        .filter(|&member| !matches_coding(member, Coding::Identity));
    match (applied_codings.next(), applied_codings.next()) {
        (None, _) => Some(Coding::Identity),
        (Some(member), None) => Coding::ALL.into_iter().find(|&coding| matches_coding(member, coding)),
        (Some(_), Some(_)) => None,
    }
}

/// Restricts `Accept-Encoding` to the codings that both this crate and the client can decode. The
/// client must support them too, because a response that is not HTML reaches it unchanged.
///
/// Sets `identity` if there is no such coding, because an absent field would allow any coding.
pub(super) fn restrict_accept_encoding(request_headers: &mut HeaderMap) {
    let mut common_codings = Coding::ALL.to_vec();
    common_codings.retain(|&coding| coding != Coding::Identity && is_acceptable(coding, request_headers));
    if common_codings.is_empty() {
        common_codings.push(Coding::Identity);
    }
    let members = common_codings.iter().map(|coding| Member(coding.names()[0].as_bytes()));
    field::set_value(request_headers, ACCEPT_ENCODING, field::join_members(members));
}

/// Returns whether `member` is the name or an alias of `coding`.
fn matches_coding(member: Member, coding: Coding) -> bool {
    coding.names().iter().any(|name| member.has_name(name))
}

/// Returns whether `Accept-Encoding` assigns `coding` a nonzero weight, by name or else through `*`.
fn is_acceptable(coding: Coding, request_headers: &HeaderMap) -> bool {
    let members = || field::iter_members(request_headers, ACCEPT_ENCODING);
    members()
        .find(|&member| matches_coding(member, coding))
        .or_else(|| members().find(|member| member.has_name("*")))
        .and_then(Member::parse_weight)
        .is_some_and(|weight| weight > 0)
}
