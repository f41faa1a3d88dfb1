//! Reads and rewrites the fields that control caching (RFC 9111).

use http::header::{CACHE_CONTROL, VARY};
use http::{HeaderMap, HeaderName};

use super::field::{self, Member};

/// The directives that can allow a shared cache to store a response. `private` is listed because its
/// qualified form, `private="field"`, excludes only the named fields from shared caches.
const SHARED_CACHE_DIRECTIVES: [&str; 3] = ["public", "s-maxage", "private"];

/// Returns whether `Cache-Control` contains the `no-transform` directive.
pub(super) fn has_no_transform_directive(headers: &HeaderMap) -> bool {
    field::iter_members(headers, CACHE_CONTROL).any(|directive| directive.has_name("no-transform"))
}

/// Adds `Accept` to `Vary`, unless `Vary` already contains `Accept` or `*`. The new value is a single
/// field line, because some caches read only one line.
pub(crate) fn add_accept_to_vary(response_headers: &mut HeaderMap) {
    let vary_members = || field::iter_members(response_headers, VARY);
    if !vary_members().any(|member| member.has_name("accept") || member.has_name("*")) {
        let vary = field::join_members(vary_members().chain([Member(b"Accept")]));
        field::set_value(response_headers, VARY, vary);
    }
}

/// Replaces the [`SHARED_CACHE_DIRECTIVES`] with `private`, and removes the fields that override it.
pub(crate) fn restrict_to_private_caches(response_headers: &mut HeaderMap) {
    let retained_directives = field::iter_members(response_headers, CACHE_CONTROL)
        .filter(|directive| !SHARED_CACHE_DIRECTIVES.iter().any(|name| directive.has_name(name)));
    let cache_control = field::join_members([Member(b"private")].into_iter().chain(retained_directives));
    field::set_value(response_headers, CACHE_CONTROL, cache_control);

    let overriding_names: Vec<_> =
        response_headers.keys().filter(|name| overrides_cache_control(name)).cloned().collect();
    for name in overriding_names {
        response_headers.remove(name);
    }
}

/// Returns whether the field `name` takes precedence over `Cache-Control` in some shared caches, as
/// `CDN-Cache-Control` does. Such a cache would ignore the `private` directive.
fn overrides_cache_control(name: &HeaderName) -> bool {
    let name = name.as_str();
    name.ends_with("-cache-control")
        || matches!(name, "surrogate-control" | "edge-control" | "x-accel-expires")
}
