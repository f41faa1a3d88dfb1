//! Selects the split point at which a chunk ends.

use std::collections::VecDeque;

use super::entry::Entry;
use super::split_points::{BoundaryKind, Granularity, SplitPoint, find_split_points};

/// Returns the best split point within `max_chars` estimated characters for which `fits` returns `true`.
///
/// # Errors
///
/// If no point fits, returns the first point that was considered, if any.
pub(super) fn select_split_point(
    entries: &VecDeque<Entry>,
    repeated_count: usize,
    max_chars: usize,
    mut fits: impl FnMut(&SplitPoint) -> bool,
) -> Result<SplitPoint, Option<SplitPoint>> {
    let mut select = |candidates: &[SplitPoint], boundary_kinds: &[BoundaryKind], orphans_label| {
        boundary_kinds.iter().find_map(|&boundary| {
            let mut points: Vec<_> = candidates
                .iter()
                .filter(|point| point.boundary == boundary && point.orphans_label == orphans_label)
                .collect();
            find_preferred_point(&points, max_chars).filter(&mut fits).or_else(|| {
                // The size estimate was too low. Use a binary search to keep only the points that fit.
                points.truncate(points.partition_point(|point| fits(point)));
                find_preferred_point(&points, max_chars).filter(&mut fits)
            })
        })
    };
    let mut candidates = Vec::new();
    for granularity in Granularity::ALL {
        candidates = find_split_points(entries, repeated_count, max_chars, granularity);
        if let Some(point) = select(&candidates, granularity.get_boundary_kinds(), false) {
            return Ok(point);
        }
    }
    select(&candidates, BoundaryKind::ALL, true).ok_or(candidates.first().copied())
}

/// Returns the last of `points` with the lowest cost.
fn find_preferred_point(points: &[&SplitPoint], max_chars: usize) -> Option<SplitPoint> {
    // A lower cost does not justify a chunk that is less than half full, unless the cost is a heading level.
    points
        .iter()
        .rev()
        .filter(|point| point.boundary == BoundaryKind::Heading || point.preceding_chars >= max_chars / 2)
        .min_by_key(|point| point.cost)
        .or(points.last())
        .map(|point| **point)
}
