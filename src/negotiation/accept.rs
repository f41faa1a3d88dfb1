//! Evaluates and rewrites the `Accept` field (RFC 9110 §12.5.1).

use std::cmp::Reverse;

use http::HeaderMap;
use http::header::ACCEPT;

use super::field::{self, Member};
use crate::html::HTML_MEDIA_TYPES;

/// The client's preference for a media type. The fields are compared in declaration order, and a
/// greater rank is preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The `q` parameter, in thousandths.
    weight: u16,
    specificity: Specificity,
    /// The index of the media range in `Accept`. An earlier media range ranks higher.
    index: Reverse<usize>,
}

/// The form of a media range, from the least to the most specific.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Specificity {
    /// `*/*`
    AnyType,
    /// `type/*`
    AnySubtype,
    /// `type/subtype`
    Exact,
}

impl Rank {
    /// Returns the rank of the `media_range` at `index`, or `None` if its weight is invalid.
    fn from_media_range(media_range: Member, index: usize) -> Option<Self> {
        let specificity = match media_range.name() {
            b"*/*" => Specificity::AnyType,
            [.., b'/', b'*'] => Specificity::AnySubtype,
            _ => Specificity::Exact,
        };
        Some(Self { weight: media_range.parse_weight()?, specificity, index: Reverse(index) })
    }
}

/// Returns whether `media_type` is HTML or XHTML.
fn is_html(media_type: Member) -> bool {
    HTML_MEDIA_TYPES.iter().any(|name| media_type.has_name(name))
}

/// Returns whether `Accept` allows `text/markdown` and ranks it above `text/html`.
pub(super) fn prefers_markdown(request_headers: &HeaderMap) -> bool {
    let markdown_rank = compute_rank(request_headers, "text/markdown").filter(|rank| rank.weight > 0);
    let html_rank = compute_rank(request_headers, "text/html");
    // `None` is less than any `Some`.
    markdown_rank > html_rank
}

/// Rewrites `Accept` to rank HTML directly below Markdown, and above every media range that the
/// client ranked below Markdown. An origin that serves Markdown itself can still select Markdown.
///
/// `text/markdown, */*` becomes `text/markdown, */*;q=0.998, text/html;q=0.999, …`. If the wildcard
/// kept its weight of 1, an origin could select JSON instead of HTML.
pub(crate) fn rank_html_below_markdown(request_headers: &mut HeaderMap) {
    let Some(markdown_rank) = compute_rank(request_headers, "text/markdown") else { return };
    let html_weight = decrement_weight(markdown_rank.weight);

    let mut media_ranges = Vec::new();
    for (index, media_range) in field::iter_members(request_headers, ACCEPT).enumerate() {
        if is_html(media_range) {
            continue;
        }
        media_ranges.push(match Rank::from_media_range(media_range, index) {
            Some(rank) if rank < markdown_rank && rank.weight >= html_weight => {
                media_range.with_weight(decrement_weight(html_weight))
            }
            _ => media_range.as_bytes().to_vec(),
        });
    }
    media_ranges.extend(HTML_MEDIA_TYPES.map(|name| Member(name.as_bytes()).with_weight(html_weight)));

    let accept = field::join_members(media_ranges.iter().map(|media_range| Member(media_range)));
    field::set_value(request_headers, ACCEPT, accept);
}

/// Returns `weight - 1`, but at least 1, because a weight of 0 means "not acceptable".
fn decrement_weight(weight: u16) -> u16 {
    weight.saturating_sub(1).max(1)
}

/// Returns the rank of the most specific media range that matches `media_type`, which must be a
/// `text/` type. Among equally specific media ranges, the first takes precedence.
fn compute_rank(request_headers: &HeaderMap, media_type: &str) -> Option<Rank> {
    field::iter_members(request_headers, ACCEPT)
        .enumerate()
        .filter(|(_, media_range)| {
            [media_type, "text/*", "*/*"].iter().any(|name| media_range.has_name(name))
        })
        .filter_map(|(index, media_range)| {
            Some((Rank::from_media_range(media_range, index)?, count_supported_parameters(media_range)?))
        })
        .max_by_key(|&(rank, parameter_count)| (rank.specificity, parameter_count, rank.index))
        .map(|(rank, _)| rank)
}

/// Returns the number of parameters that precede `q` in `media_range`, or `None` if any of them is
/// unsupported. The supported parameters are `charset=utf-8` and `variant`.
fn count_supported_parameters(media_range: Member) -> Option<usize> {
    let mut parameter_count = 0;
    for parameter in media_range.parameters().take_while(|parameter| !parameter.has_name("q")) {
        let is_utf8 = parameter.has_name("charset") && parameter.value()?.eq_ignore_ascii_case("utf-8");
        if !is_utf8 && !parameter.has_name("variant") {
            return None;
        }
        parameter_count += 1;
    }
    Some(parameter_count)
}
