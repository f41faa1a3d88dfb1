//! Resolves URLs against the page's base URL, and rejects those that are unsafe to write.

use std::borrow::Cow;
use std::sync::LazyLock;

use url::{Position, Url};

use super::tracking::remove_tracking_parameters;
use crate::html::{Attributes, Scheme, StartTag, Tag, can_be_base, decode_attribute_value, trim_url};
use crate::limits::TokenBucket;
use crate::metadata::Metadata;
use crate::options::{ImagePolicy, Page, Policy, UrlMap};
use crate::summary::Summary;
use crate::text::remove_hidden_characters;

/// Substitutes for the page's URL if that is unknown and `<base>` is relative.
///
/// Its path segments exist for `..` to remove. Their name does not occur in real paths, so a real segment is never
/// mistaken for one of them when the result is made relative again.
static PLACEHOLDER_PAGE_URL: LazyLock<String> =
    LazyLock::new(|| format!("https://unknown.invalid/{}", "%00/".repeat(16)));

const EMBEDDED_IMAGE_PREFIX: &str = "data:image/";

/// The form of a URL reference (RFC 3986, section 4.2), ordered from the most to the least complete.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum UrlForm {
    /// `https://host/path`
    Absolute,
    /// `//host/path`
    NetworkPath,
    /// `/path`
    AbsolutePath,
    /// `path`
    RelativePath,
}

impl UrlForm {
    fn from_url(url: &str) -> Self {
        match url.as_bytes() {
            [b'/' | b'\\', b'/' | b'\\', ..] => Self::NetworkPath,
            [b'/' | b'\\', ..] => Self::AbsolutePath,
            _ if Scheme::from_url(url) == Scheme::Relative => Self::RelativePath,
            _ => Self::Absolute,
        }
    }
}

struct BaseUrl {
    url: Url,
    /// Determines which components of `url` are real. The others come from [`PLACEHOLDER_PAGE_URL`], and are removed
    /// from resolved URLs.
    form: UrlForm,
}

/// Resolves the URLs of one page's links and images.
pub(crate) struct UrlResolver {
    base: Option<BaseUrl>,
    /// Whether a `<base href>` has been seen. Only the first one applies.
    has_seen_base_element: bool,
    image_policy: ImagePolicy,
    unwraps_redirects: bool,
    drops_hidden_characters: bool,
    drops_tracking_parameters: bool,
    link_map: Option<UrlMap>,
    image_map: Option<UrlMap>,
    /// Limits the growth of the output, because a long base URL is repeated in every URL that is resolved against it.
    repeat_budget: TokenBucket,
}

impl UrlResolver {
    pub(crate) fn new(page_url: Option<Url>, page: &Page, policy: Policy) -> Self {
        Self {
            base: page_url.map(|url| BaseUrl { url, form: UrlForm::Absolute }),
            has_seen_base_element: false,
            image_policy: policy.images,
            unwraps_redirects: policy.is_rich,
            drops_hidden_characters: policy.drops_hidden_characters,
            drops_tracking_parameters: policy.drops_tracking_parameters,
            link_map: page.link_map.clone(),
            image_map: page.image_map.clone(),
            repeat_budget: TokenBucket::new(),
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.repeat_budget.update_summary(summary);
    }

    /// Sets the base URL from the `attributes` of a `base` element, if it is the first one that has an `href`.
    pub(super) fn apply_base_element(&mut self, attributes: Attributes) {
        if self.has_seen_base_element {
            return;
        }
        let Some(href) = attributes.get("href") else { return };
        self.has_seen_base_element = true;
        let href = decode_attribute_value(href);
        let href = trim_url(&href);
        if href.is_empty() {
            return;
        }
        let (joined_url, form) = match &self.base {
            Some(base) => (base.url.join(href), UrlForm::Absolute),
            None => (
                Url::parse(&PLACEHOLDER_PAGE_URL).and_then(|page_url| page_url.join(href)),
                UrlForm::from_url(href),
            ),
        };
        if let Some(url) = joined_url.ok().filter(can_be_base) {
            self.base = Some(BaseUrl { url, form });
        }
    }

    /// Returns the URL of the page itself: the resolved `canonical_url`, or else the base URL if that is absolute.
    pub(super) fn resolve_page_url(&self, canonical_url: Option<&str>) -> Option<String> {
        let resolved_url = canonical_url.and_then(|href| match Scheme::from_url(href) {
            Scheme::Relative if !href.starts_with('#') => {
                Some(self.join_with_base(href).unwrap_or_else(|| href.to_owned()))
            }
            Scheme::Relative | Scheme::Other => Some(href.to_owned()),
            Scheme::Script | Scheme::Data => None,
        });
        resolved_url.or_else(|| {
            self.base.as_ref().filter(|base| base.form == UrlForm::Absolute).map(|base| base.url.to_string())
        })
    }

    /// Returns the URL to write for a link, after unwrapping a redirect and applying the link map. Returns `None` if
    /// `href` is empty, or if the URL could run a script.
    pub(super) fn resolve_link_url<'a>(&mut self, href: &'a str) -> Option<Cow<'a, str>> {
        let url = if self.unwraps_redirects
            && let Some(target_url) = parse_google_redirect(href)
        {
            Cow::Owned(self.resolve_url(&target_url)?.into_owned())
        } else {
            self.resolve_url(href)?
        };
        match self.link_map.as_ref().and_then(|map_link| map_link(&url)) {
            Some(mapped_url) => {
                let is_safe = matches!(Scheme::from_url(&mapped_url), Scheme::Relative | Scheme::Other);
                is_safe.then_some(Cow::Owned(mapped_url))
            }
            None => Some(url),
        }
    }

    /// Returns the URL to write for an image, after applying the image map. Returns `None` if `src` is empty, could run
    /// a script, or is excluded by the image policy.
    pub(super) fn resolve_image_url<'a>(&mut self, src: &'a str) -> Option<Cow<'a, str>> {
        let src = trim_url(src);
        let url = match self.image_policy {
            ImagePolicy::None => return None,
            ImagePolicy::All if is_embedded_image(src) => src.into(),
            _ => self.resolve_url(src)?,
        };
        self.map_image_url(url)
    }

    /// Returns `metadata` with the image map applied to its `image`.
    pub(super) fn map_lead_image(&self, mut metadata: Metadata) -> Metadata {
        metadata.image = metadata.image.and_then(|url| Some(self.map_image_url(url.into())?.into_owned()));
        metadata
    }

    /// Applies the image map to `url`. Returns `None` if the map's result is empty or could run a script.
    fn map_image_url<'a>(&self, url: Cow<'a, str>) -> Option<Cow<'a, str>> {
        let Some(mapped_url) = self.image_map.as_ref().and_then(|map_image| map_image(&url)) else {
            return Some(url);
        };
        let mapped_url = trim_url(&mapped_url);
        let is_valid = match Scheme::from_url(mapped_url) {
            Scheme::Relative | Scheme::Other => !mapped_url.is_empty(),
            Scheme::Script | Scheme::Data => is_embedded_image(mapped_url),
        };
        is_valid.then(|| mapped_url.to_owned().into())
    }

    /// Calls [`resolve_filtered_url`](Self::resolve_filtered_url) after removing the parts of `href` that the policy
    /// drops. The order matters, because a removal can change the scheme.
    fn resolve_url<'a>(&mut self, href: &'a str) -> Option<Cow<'a, str>> {
        let mut filtered_href =
            if self.drops_hidden_characters { remove_hidden_characters(href) } else { href.into() };
        if self.drops_tracking_parameters
            && let Some(url) = remove_tracking_parameters(trim_url(&filtered_href))
        {
            filtered_href = url.into();
        }
        match filtered_href {
            Cow::Borrowed(href) => self.resolve_filtered_url(href),
            Cow::Owned(href) => Some(self.resolve_filtered_url(&href)?.into_owned().into()),
        }
    }

    /// Resolves `href` against the base URL, and leaves it relative if that fails. Returns `None` if `href` is empty
    /// or could run a script.
    fn resolve_filtered_url<'a>(&mut self, href: &'a str) -> Option<Cow<'a, str>> {
        let href = trim_url(href);
        match Scheme::from_url(href) {
            Scheme::Relative if href.is_empty() => None,
            Scheme::Relative if self.base.is_some() && !href.starts_with('#') => {
                Some(self.join_within_budget(href).map_or(href.into(), Cow::Owned))
            }
            Scheme::Relative | Scheme::Other => Some(href.into()),
            Scheme::Script | Scheme::Data => None,
        }
    }

    /// Calls [`join_with_base`](Self::join_with_base), or returns `None` if the repeat budget is exhausted.
    fn join_within_budget(&mut self, relative_url: &str) -> Option<String> {
        let base_length = self.base.as_ref()?.url.as_str().len();
        if !self.repeat_budget.refill_and_try_consume(base_length) {
            return None;
        }
        self.join_with_base(relative_url)
    }

    /// Joins `relative_url` with the base URL, and removes the components that come from [`PLACEHOLDER_PAGE_URL`].
    /// Returns `None` if there is no base URL, or if the result is invalid.
    fn join_with_base(&self, relative_url: &str) -> Option<String> {
        let base = self.base.as_ref()?;
        let url = base.url.join(relative_url).ok()?;
        Some(match UrlForm::from_url(relative_url).min(base.form) {
            UrlForm::Absolute => url.into(),
            UrlForm::NetworkPath => url[Position::AfterScheme..][":".len()..].to_owned(),
            UrlForm::AbsolutePath => url[Position::BeforePath..].to_owned(),
            UrlForm::RelativePath => {
                let path = Url::parse(&PLACEHOLDER_PAGE_URL).ok()?.make_relative(&url)?;
                // A first segment with a colon would be parsed as a scheme.
                if path.is_empty() || Scheme::from_url(&path) != Scheme::Relative {
                    format!("./{path}")
                } else {
                    path
                }
            }
        })
    }
}

fn is_embedded_image(url: &str) -> bool {
    url.get(..EMBEDDED_IMAGE_PREFIX.len())
        .is_some_and(|prefix| prefix.eq_ignore_ascii_case(EMBEDDED_IMAGE_PREFIX))
}

/// Returns the undecoded value by which a URL fragment can target the element: its `id`, or the `name` of an `a`.
pub(super) fn get_fragment_id<'a>(start_tag: &StartTag<'a>) -> Option<&'a str> {
    match start_tag.attributes.get("id") {
        None if start_tag.tag() == Tag::A => start_tag.attributes.get("name"),
        id => id,
    }
}

/// Returns the target of a Google redirect (`https://www.google.com/url?q=TARGET`), or `None` for any other `href`.
fn parse_google_redirect(href: &str) -> Option<String> {
    let after_scheme = href.strip_prefix("https://").or_else(|| href.strip_prefix("http://"))?;
    let after_www = after_scheme.strip_prefix("www.").unwrap_or(after_scheme);
    let (domain_suffix, query) = after_www.strip_prefix("google.")?.split_once("/url?")?;
    // The suffix must be `com`, or a country code as in `de`, `co.uk` or `com.au`. In `google.ev.il`, `google` is
    // only a subdomain of an unrelated host.
    let country_code =
        ["co.", "com."].iter().find_map(|prefix| domain_suffix.strip_prefix(prefix)).unwrap_or(domain_suffix);
    if domain_suffix != "com" && !matches!(country_code.as_bytes(), [b'a'..=b'z', b'a'..=b'z']) {
        return None;
    }
    let mut parameters = url::form_urlencoded::parse(query.split('#').next()?.as_bytes());
    let (_, target_url) = parameters.find(|(name, _)| name == "q" || name == "url")?;
    (Scheme::from_url(&target_url) != Scheme::Relative).then(|| target_url.into_owned())
}
