//! The caching policy of the Markdown.

use http::HeaderMap;

use crate::negotiation::cache::restrict_to_private_caches;

/// Which caches may store the Markdown.
///
/// ```
/// use downspout::http::{Caching, MarkdownLayer};
///
/// let behind_varnish = MarkdownLayer::default().caching(Caching::Origin);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Caching {
    /// Only private caches, for the freshness lifetime that the origin set. Some CDNs ignore `Vary`,
    /// and would serve cached Markdown to browsers.
    #[default]
    Private,
    /// Every cache that the origin allows to store the HTML. Each cache between the origin and the
    /// client must honour `Vary: Accept`.
    Origin,
}

impl Caching {
    /// Rewrites the caching fields of a Markdown response according to this policy.
    pub(super) fn rewrite_headers(self, response_headers: &mut HeaderMap) {
        match self {
            Self::Private => restrict_to_private_caches(response_headers),
            Self::Origin => {}
        }
    }
}
