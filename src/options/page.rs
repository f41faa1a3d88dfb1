//! Per-page settings.

use std::sync::Arc;

use encoding_rs::Encoding;
use url::Url;

use super::callback::Callback;
use crate::error::OptionError;
use crate::html::{ContentType, Syntax, parse_base_url};

/// A callback that returns the replacement for a URL, or `None` to keep the URL.
pub(crate) type UrlMap = Callback<dyn Fn(&str) -> Option<String> + Send + Sync>;

/// The URL, charset and media type of one page, typically from its HTTP response or WARC record.
///
/// Many pages share one [`Options`](crate::Options), and each page has its own `Page`.
///
/// ```
/// use downspout::{Options, Page};
///
/// let options = Options::new();
/// let page = Page::new().url("https://example.org/tides/")?.media_type("application/xhtml+xml")?;
/// let (markdown, _summary) = page.to_markdown("<b/><a href='june'>June</a>", &options);
/// assert_eq!(markdown, "[June](https://example.org/tides/june)\n");
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Page {
    pub(crate) url: Option<Url>,
    pub(crate) charset: Option<&'static Encoding>,
    pub(crate) syntax: Option<Syntax>,
    pub(crate) link_map: Option<UrlMap>,
    pub(crate) image_map: Option<UrlMap>,
    /// Whether the input is known not to be truncated, so that an incomplete last character is invalid.
    pub(crate) is_complete: bool,
}

impl Page {
    /// Creates a page with no URL, charset or media type.
    ///
    /// ```
    /// let (markdown, _summary) = downspout::Page::new().to_markdown("<b>Hi</b>", &Default::default());
    /// assert_eq!(markdown, "**Hi**\n");
    /// ```
    pub const fn new() -> Self {
        Self { url: None, charset: None, syntax: None, link_map: None, image_map: None, is_complete: false }
    }

    /// Sets the absolute URL against which the page's relative URLs are resolved.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::BaseUrl`] if `url` is invalid, is relative or cannot be a base URL.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::Page;
    /// assert!(Page::new().url("https://example.org/tides").is_ok());
    /// assert!(Page::new().url("/tides").is_err());
    /// ```
    pub fn url(mut self, url: &str) -> Result<Self, OptionError> {
        self.url = Some(parse_base_url(url)?);
        Ok(self)
    }

    /// Sets a callback that rewrites the resolved URL of each link. If `map` returns `None`, the URL is
    /// kept. For images, use [`map_images`](Self::map_images).
    ///
    /// ```
    /// # use downspout::{Options, Page};
    /// let page = Page::new().map_links(|url| Some(format!("{}.md", url.strip_suffix(".html")?)));
    /// let (markdown, _summary) = page.to_markdown("<a href=june.html>June</a>", &Options::new());
    /// assert_eq!(markdown, "[June](june.md)\n");
    /// ```
    pub fn map_links<F: Fn(&str) -> Option<String> + Send + Sync + 'static>(mut self, map: F) -> Self {
        self.link_map = Some(UrlMap::new::<F>(Arc::new(map)));
        self
    }

    /// Sets a callback that rewrites the resolved URL of each image, including the `image` of the front matter and
    /// of the [`Metadata`](crate::Metadata). If `map` returns `None`, the URL is kept.
    ///
    /// `map` receives the one URL that is selected from `src`, `srcset` and lazy-loading attributes. That may be a
    /// `data:` URL, except in agent and main mode. It may receive a URL several times, and may receive the URL of an
    /// image that a later stage drops.
    ///
    /// `map` may return a `data:image/` URL in any mode. If its result is empty, is another `data:` URL or could run a
    /// script, only the alt text is written.
    ///
    /// ```
    /// # use downspout::{Options, Page};
    /// let page = Page::new()
    ///     .url("https://example.org/birds/")?
    ///     .map_images(|url| Some(format!("assets/{}", url.strip_prefix("https://example.org/")?)));
    /// let (markdown, _summary) = page.to_markdown("<img src=gull.png alt=Gull>", &Options::new());
    /// assert_eq!(markdown, "![Gull](assets/birds/gull.png)\n");
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn map_images<F: Fn(&str) -> Option<String> + Send + Sync + 'static>(mut self, map: F) -> Self {
        self.image_map = Some(UrlMap::new::<F>(Arc::new(map)));
        self
    }

    /// Sets the page's charset. `label` is any label in the Encoding Standard. It takes precedence over a
    /// declaration in the page, but not over a byte order mark.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::Encoding`] if `label` does not name a supported encoding.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::Page;
    /// assert!(Page::new().charset("Shift_JIS").is_ok());
    /// assert!(Page::new().charset("klingon").is_err());
    /// ```
    pub fn charset(mut self, label: &str) -> Result<Self, OptionError> {
        let charset = Encoding::for_label_no_replacement(label.as_bytes());
        self.charset = Some(charset.ok_or_else(|| OptionError::Encoding(label.to_owned()))?);
        Ok(self)
    }

    /// Applies a `Content-Type` value. An XML media type selects XHTML parsing, and any other type selects
    /// HTML. A `charset` parameter sets the charset. An unknown charset is ignored, as in browsers.
    ///
    /// The value is parsed by the rules of the Fetch Standard: invalid parameters are ignored, and the last
    /// valid media type in a comma-separated list is used.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::MediaType`] if `media_type` contains no valid `type/subtype`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, Page};
    /// let page = Page::new().media_type("text/html; charset=latin1")?;
    /// let summary = page.convert(&b"caf\xE9"[..], Vec::new(), &Options::new())?;
    /// assert_eq!(summary.charset, "windows-1252");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn media_type(self, media_type: &str) -> Result<Self, OptionError> {
        let content_type =
            ContentType::parse(media_type).ok_or_else(|| OptionError::MediaType(media_type.to_owned()))?;
        Ok(self.with_content_type(&content_type))
    }

    pub(crate) fn with_content_type(mut self, content_type: &ContentType) -> Self {
        self.syntax = Some(content_type.syntax());
        self.charset = content_type.charset().or(self.charset);
        self
    }
}
