//! The statistics and diagnostics of a conversion.

mod replacements;

use std::fmt;

pub(crate) use self::replacements::ReplacementScanner;
use self::replacements::contains_replacement;

/// The sizes and the charset of a conversion, and counters for everything that was approximated.
///
/// ```
/// use downspout::{CharsetSource, Options, convert};
///
/// let page = b"<meta charset=latin1><p>caf\xE9";
/// let summary = convert(&page[..], Vec::new(), &Options::new())?;
/// assert_eq!((summary.bytes_in, summary.bytes_out), (28, 6));
/// assert_eq!((summary.charset, summary.charset_source), ("windows-1252", CharsetSource::Meta));
/// assert!(summary.is_exact());
/// # Ok::<(), downspout::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// The number of HTML bytes read.
    pub bytes_in: u64,
    /// The number of Markdown bytes written.
    pub bytes_out: u64,
    /// The charset used to decode the input, by its name in the Encoding Standard.
    // The full path of `str` prevents serde from borrowing the field, which would require `'static` input.
    #[cfg_attr(feature = "serde", serde(deserialize_with = "deserialize_charset"))]
    pub charset: &'static std::primitive::str,
    /// Where `charset` was declared.
    pub charset_source: CharsetSource,
    /// Whether any bytes were invalid in `charset` and were replaced with U+FFFD.
    pub bad_bytes: bool,
    /// The number of lookahead decisions that were made early because the [window](crate::Options::window) was full.
    pub window_commits: u64,
    /// The number of elements nested beyond the depth limit, whose content was merged into their parent.
    pub flattened: u64,
    /// The number of copies of a spanned cell or a URL that were omitted to keep the output proportional to
    /// the input.
    pub repeats_omitted: u64,
    /// The number of oversized values, such as a title or an id, that were truncated or omitted. A title
    /// counts only when it is collected: for front matter, in main mode, or by an API that returns
    /// [`Metadata`](crate::Metadata).
    pub values_cut: u64,
    /// The number of outermost elements that matched [`Options::select`](crate::Options::select).
    pub selected: u64,
    /// Whether [main mode](crate::Mode::Main) found no main content, and fell back to agent mode's output.
    pub no_main_content: bool,
    /// The location of most of the page's text, if the page has text but the output is empty.
    pub unwritten_text: Option<TextLocation>,
    pub(crate) needs_charset: bool,
}

impl Summary {
    pub(crate) fn new() -> Self {
        Self {
            bytes_in: 0,
            bytes_out: 0,
            charset: "UTF-8",
            charset_source: CharsetSource::Default,
            bad_bytes: false,
            window_commits: 0,
            flattened: 0,
            repeats_omitted: 0,
            values_cut: 0,
            selected: 0,
            no_main_content: false,
            unwritten_text: None,
            needs_charset: false,
        }
    }

    /// Returns whether the page declares no charset, is not valid UTF-8, and has U+FFFD in its output. Such a
    /// page most likely uses another charset, so its non-ASCII characters were lost. Specify that charset with
    /// [`Options::default_encoding`](crate::Options::default_encoding).
    ///
    /// The output is the Markdown or the chunks, and the metadata of a [`Document`](crate::Document). An invalid
    /// byte elsewhere, such as in a comment, only sets [`bad_bytes`](Self::bad_bytes).
    ///
    /// ```
    /// let summary = downspout::convert(&b"caf\xE9 noir"[..], Vec::new(), &Default::default())?;
    /// assert!(summary.needs_charset());
    /// # Ok::<(), downspout::Error>(())
    /// ```
    #[must_use]
    pub fn needs_charset(&self) -> bool {
        self.needs_charset
    }

    /// Returns this summary with `values` counted as output by [`needs_charset`](Self::needs_charset). Use it
    /// for the metadata of [`Chunks`](crate::Chunks).
    ///
    /// ```
    /// use downspout::{ChunkSize, Options, Page};
    ///
    /// let html = &b"<meta name=description content='Caf\xE9'>Menu"[..];
    /// let mut chunks = Page::new().chunks(html, ChunkSize::new(100)?, &Options::new());
    /// assert_eq!(chunks.by_ref().count(), 1);
    /// assert!(!chunks.summary().needs_charset());
    /// assert!(chunks.summary().with_output(chunks.metadata().description.as_deref()).needs_charset());
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    #[must_use]
    pub fn with_output<'a>(mut self, values: impl IntoIterator<Item = &'a str>) -> Self {
        self.needs_charset |= self.has_undeclared_bad_bytes() && values.into_iter().any(contains_replacement);
        self
    }

    /// Returns whether the page is not valid UTF-8, and no charset was specified for it.
    pub(crate) fn has_undeclared_bad_bytes(&self) -> bool {
        self.bad_bytes && self.charset_source == CharsetSource::Default
    }

    /// Returns whether nothing was approximated: the input had no invalid byte and reached no limit.
    ///
    /// ```
    /// let summary = downspout::convert(&b"caf\xE9 noir"[..], Vec::new(), &Default::default())?;
    /// assert!(!summary.is_exact());
    /// # Ok::<(), downspout::Error>(())
    /// ```
    #[must_use]
    pub fn is_exact(&self) -> bool {
        !self.bad_bytes
            && [self.window_commits, self.flattened, self.repeats_omitted, self.values_cut] == [0; 4]
    }
}

/// Deserializes the label of a charset, and returns that charset's name.
#[cfg(feature = "serde")]
fn deserialize_charset<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<&'static str, D::Error> {
    let label: String = serde::Deserialize::deserialize(deserializer)?;
    let encoding = encoding_rs::Encoding::for_label(label.as_bytes());
    Ok(encoding.ok_or_else(|| serde::de::Error::custom(format_args!("unknown charset {label:?}")))?.name())
}

/// Where the charset was declared. The variants are in order of precedence.
///
/// ```
/// use downspout::{CharsetSource, Options, convert};
///
/// let summary = convert("\u{FEFF}<meta charset=latin1>".as_bytes(), Vec::new(), &Options::new())?;
/// assert_eq!(summary.charset_source, CharsetSource::ByteOrderMark);
/// # Ok::<(), downspout::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum CharsetSource {
    /// A byte order mark at the start of the input.
    ByteOrderMark,
    /// [`Page::charset`](crate::Page::charset), [`Options::encoding`](crate::Options::encoding), or the rewriter of a
    /// [`ConverterSink`](crate::ConverterSink).
    Caller,
    /// A `<meta>` in the page's head or in its first 1,024 bytes.
    Meta,
    /// An XML declaration: `<?xml version="1.0" encoding="…"?>`.
    XmlDeclaration,
    /// No charset was declared, so [`Options::default_encoding`](crate::Options::default_encoding) applied.
    CallerDefault,
    /// No charset was declared and there was no default, so the input was decoded as UTF-8.
    Default,
}

/// A part of a page whose text is not written. `Display` formats it as a phrase, such as "in `noscript`".
///
/// ```
/// use downspout::{Options, Page, TextLocation};
///
/// let (markdown, summary) = Page::new().to_markdown("<noscript>Turn scripts on", &Options::new());
/// assert_eq!((markdown.as_str(), summary.unwritten_text), ("", Some(TextLocation::Noscript)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum TextLocation {
    /// A `noscript`.
    Noscript,
    /// A `template`.
    Template,
    /// An `svg`.
    Svg,
    /// The fallback content of an `object`, an `iframe` or a frameset.
    Fallback,
    /// A hidden element.
    Hidden,
    /// Boilerplate that the mode drops, such as a menu or a banner.
    Chrome,
    /// An element that matches [`Options::exclude`](crate::Options::exclude).
    Excluded,
}

impl fmt::Display for TextLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Noscript => "in `noscript`",
            Self::Template => "in `template`",
            Self::Svg => "in `svg`",
            Self::Fallback => "in `object`, `iframe` or `noframes`",
            Self::Hidden => "in hidden elements",
            Self::Chrome => "in boilerplate, such as `nav` or `header`",
            Self::Excluded => "in excluded elements",
        })
    }
}
