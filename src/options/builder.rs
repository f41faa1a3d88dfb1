//! [`Options`] and its builder methods.

use encoding_rs::Encoding;

use super::mode::{Mode, Tables};
use super::page::Page;
use super::rules::{Action, Element, RoleName, Rule};
use super::selector::Selector;
use crate::error::OptionError;

/// The upper bound for [`Options::window`] and [`Options::max_tag_size`].
pub(crate) const MAX_BUFFER_BYTES: usize = 1 << 30;

/// The settings of a conversion. Build them once and reuse them for any number of pages.
///
/// ```
/// use downspout::{Mode, Options, to_markdown_with};
///
/// let options = Options::new().mode(Mode::Agent).base_url("https://example.org/")?.exclude(".ad")?;
/// let markdown = to_markdown_with("<a href=tides>Tides</a><p class=ad>Buy", &options);
/// assert_eq!(markdown, "[Tides](https://example.org/tides)\n");
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) mode: Mode,
    pub(crate) tables: Option<Tables>,
    pub(crate) rich: Option<bool>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) drop_shell: bool,
    /// The URL and the charset to use when the [`Page`] being converted has none.
    pub(crate) page: Page,
    pub(crate) default_encoding: Option<&'static Encoding>,
    pub(crate) select: Vec<Selector>,
    pub(crate) exclude: Vec<Selector>,
    pub(crate) front_matter: bool,
    pub(crate) keep_ids: bool,
    pub(crate) links: bool,
    pub(crate) images: bool,
    pub(crate) window: usize,
    pub(crate) max_tag_size: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// The default of [`window`](Self::window): 1 MiB.
    ///
    /// ```
    /// use downspout::Options;
    ///
    /// let options = Options::new().window(4 * Options::DEFAULT_WINDOW);
    /// ```
    pub const DEFAULT_WINDOW: usize = 1 << 20;

    /// The default of [`max_tag_size`](Self::max_tag_size): 64 MiB.
    ///
    /// ```
    /// use downspout::Options;
    ///
    /// let options = Options::new().max_tag_size(Options::DEFAULT_MAX_TAG_SIZE / 16);
    /// ```
    pub const DEFAULT_MAX_TAG_SIZE: usize = 64 << 20;

    /// Creates the default options, which [`to_markdown`](crate::to_markdown) uses.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// assert_eq!(to_markdown_with("<b>Hi</b>", &Options::new()), "**Hi**\n");
    /// ```
    pub const fn new() -> Self {
        Self {
            mode: Mode::Balanced,
            tables: None,
            rich: None,
            rules: Vec::new(),
            drop_shell: false,
            page: Page::new(),
            default_encoding: None,
            select: Vec::new(),
            exclude: Vec::new(),
            front_matter: false,
            keep_ids: false,
            links: true,
            images: true,
            window: Self::DEFAULT_WINDOW,
            max_tag_size: Self::DEFAULT_MAX_TAG_SIZE,
        }
    }

    /// Sets how much of the page is kept.
    ///
    /// ```
    /// # use downspout::{Mode, Options, to_markdown_with};
    /// let options = Options::new().mode(Mode::Minimal);
    /// assert_eq!(to_markdown_with("<nav>Menu</nav>Tides", &options), "Tides\n");
    /// ```
    pub fn mode(mut self, mode: Mode) -> Self {
        self.mode = mode;
        self
    }

    /// Sets the table style. The default is `Grid` in agent and main mode and with
    /// [`rich`](Self::rich), and `Strict` otherwise.
    ///
    /// ```
    /// # use downspout::{Options, Tables, to_markdown_with};
    /// let page = "<table><caption>Store<tr><th>Crop<tr><td>Rye</table>";
    /// let options = Options::new().tables(Tables::Grid);
    /// assert_eq!(to_markdown_with(page, &options), "Store\n\n| Crop |\n| --- |\n| Rye |\n");
    /// ```
    pub fn tables(mut self, tables: Tables) -> Self {
        self.tables = Some(tables);
        self
    }

    /// Sets whether footnotes, callouts, tabs and the lists of office documents are recognized from
    /// classes, ARIA roles and styles. The default is `true` in agent and main mode, and `false` otherwise.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let page = "<div class='admonition tip'>Oil the <tt>chain</tt></div>";
    /// assert_eq!(to_markdown_with(page, &Options::new().rich(true)), "> [!TIP]\n> Oil the `chain`\n");
    /// ```
    pub fn rich(mut self, rich: bool) -> Self {
        self.rich = Some(rich);
        self
    }

    /// Converts the elements that match the CSS `selector` as if they had `role`, in any mode.
    ///
    /// Custom rules take precedence over the built-in rules. Among the rules added by this method and by
    /// [`rule`](Self::rule), the first match applies.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::Selector`] if `selector` is invalid or cannot be evaluated on a stream, for
    /// example because it depends on an element's siblings or on later content.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, RoleName, to_markdown_with};
    /// let options = Options::new().treat_as(".title", RoleName::H2)?.treat_as(".hot", "warning".parse()?)?;
    /// let page = "<div class=title>Kiln</div><div class=hot>Wear gloves</div>";
    /// assert_eq!(to_markdown_with(page, &options), "## Kiln\n\n> [!WARNING]\n> Wear gloves\n");
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn treat_as(mut self, selector: &str, role: RoleName) -> Result<Self, OptionError> {
        self.rules.push(Rule::Selector(selector.parse()?, role));
        Ok(self)
    }

    /// Adds a callback that returns the [`Action`] for each element. If `rule` returns `None`, the later
    /// custom rules apply, and then the built-in rules.
    ///
    /// ```
    /// # use downspout::{Action, Options, to_markdown_with};
    /// let options = Options::new().rule(|element| {
    ///     (element.is("a") && element.has_class("wiki")).then(|| Action::wrap("[[", "]]"))
    /// });
    /// assert_eq!(to_markdown_with("See <a class=wiki href=k>Kilns</a>.", &options), "See [[Kilns]].\n");
    /// ```
    pub fn rule(mut self, rule: impl Fn(&Element) -> Option<Action> + Send + Sync + 'static) -> Self {
        self.rules.push(Rule::from_closure(rule));
        self
    }

    /// Drops every `nav`, `header`, `footer` and `aside`, in any mode.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let options = Options::new().drop_shell(true);
    /// assert_eq!(to_markdown_with("Tides<footer>Legal</footer>", &options), "Tides\n");
    /// ```
    pub fn drop_shell(mut self, drop_shell: bool) -> Self {
        self.drop_shell = drop_shell;
        self
    }

    /// Sets the absolute URL against which relative URLs and the page's `<base href>` are resolved.
    /// [`Page::url`] takes precedence.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::BaseUrl`] if `url` is invalid, is relative or cannot be a base URL.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let options = Options::new().base_url("https://example.org/a/b")?;
    /// assert_eq!(to_markdown_with("<a href=c>C</a>", &options), "[C](https://example.org/a/c)\n");
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn base_url(mut self, url: &str) -> Result<Self, OptionError> {
        self.page = self.page.url(url)?;
        Ok(self)
    }

    /// Keeps only the elements that match the CSS `selector`. Repeated calls keep the union of the matches.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::Selector`] if `selector` is invalid or cannot be evaluated on a stream, for
    /// example because it depends on an element's siblings or on later content.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let options = Options::new().select("main")?;
    /// assert_eq!(to_markdown_with("Menu<main>Tides</main>", &options), "Tides\n");
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn select(mut self, selector: &str) -> Result<Self, OptionError> {
        self.select.push(selector.parse()?);
        Ok(self)
    }

    /// Drops the elements that match the CSS `selector`, including their content.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::Selector`] if `selector` is invalid or cannot be evaluated on a stream, for
    /// example because it depends on an element's siblings or on later content.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let options = Options::new().exclude("p.ad")?;
    /// assert_eq!(to_markdown_with("<p class=ad>Buy<p>Tides", &options), "Tides\n");
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn exclude(mut self, selector: &str) -> Result<Self, OptionError> {
        self.exclude.push(selector.parse()?);
        Ok(self)
    }

    /// Starts the output with the page's [`Metadata`](crate::Metadata), as YAML.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let options = Options::new().front_matter(true);
    /// assert_eq!(to_markdown_with("<title>Tides</title>Hi", &options), "---\ntitle: \"Tides\"\n---\n\nHi\n");
    /// ```
    pub fn front_matter(mut self, front_matter: bool) -> Self {
        self.front_matter = front_matter;
        self
    }

    /// Writes an anchor for each element's `id`, so that links within the page work.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// let options = Options::new().keep_ids(true);
    /// assert_eq!(to_markdown_with("<h1 id=top>Hi</h1>", &options), "# <a id=\"top\"></a>Hi\n");
    /// ```
    pub fn keep_ids(mut self, keep_ids: bool) -> Self {
        self.keep_ids = keep_ids;
        self
    }

    /// Sets whether links are written. If `links` is `false`, only the link text is written.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// assert_eq!(to_markdown_with("<a href=/t>Tides</a>", &Options::new().links(false)), "Tides\n");
    /// ```
    pub fn links(mut self, links: bool) -> Self {
        self.links = links;
        self
    }

    /// Sets whether images are written. If `images` is `false`, only the alt text is written.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// assert_eq!(to_markdown_with("<img src=g.png alt=Gull>", &Options::new().images(false)), "Gull\n");
    /// ```
    pub fn images(mut self, images: bool) -> Self {
        self.images = images;
        self
    }

    /// Sets the input's charset. `label` is any label in the Encoding Standard. It takes precedence over a
    /// `<meta>`, but not over a byte order mark or [`Page::charset`]. The `&str` functions ignore it. For
    /// pages that only lack a declaration, use [`default_encoding`](Self::default_encoding).
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::Encoding`] if `label` does not name a supported encoding.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, convert};
    /// let mut markdown = Vec::new();
    /// convert(&b"caf\xE9"[..], &mut markdown, &Options::new().encoding("latin1")?)?;
    /// assert_eq!(markdown, "café\n".as_bytes());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn encoding(mut self, label: &str) -> Result<Self, OptionError> {
        self.page = self.page.charset(label)?;
        Ok(self)
    }

    /// Sets the charset of pages that declare none, in place of UTF-8. `label` is any label in the Encoding
    /// Standard. The charset is never guessed, so the default also applies to an undeclared page that is valid
    /// UTF-8. The `&str` functions ignore it.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::Encoding`] if `label` does not name a supported encoding.
    ///
    /// # Examples
    ///
    /// ```
    /// # use downspout::{Options, convert};
    /// let options = Options::new().default_encoding("latin1")?;
    /// for page in [&b"caf\xE9"[..], "<meta charset=utf-8>café".as_bytes()] {
    ///     let mut markdown = Vec::new();
    ///     convert(page, &mut markdown, &options)?;
    ///     assert_eq!(markdown, "café\n".as_bytes());
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn default_encoding(mut self, label: &str) -> Result<Self, OptionError> {
        self.default_encoding = Page::new().charset(label)?.charset;
        Ok(self)
    }

    /// Sets the lookahead window: the number of bytes that may be buffered for a decision that depends on
    /// later input, such as whether a list is loose. When the window is full, the converter decides from the
    /// buffered input. No text is lost.
    ///
    /// ```
    /// # use downspout::{Options, to_markdown_with};
    /// assert_eq!(to_markdown_with("x<sup>2</sup>", &Options::new()), "x²\n");
    /// assert_eq!(to_markdown_with("x<sup>2</sup>", &Options::new().window(0)), "x^(2)\n");
    /// ```
    pub fn window(mut self, bytes: usize) -> Self {
        self.window = bytes.min(MAX_BUFFER_BYTES);
        self
    }

    /// Sets the maximum size of a tag or comment, which must be buffered whole. Exceeding it causes
    /// [`Error::TagTooLarge`](crate::Error::TagTooLarge). The limit does not apply to the `&str` functions,
    /// whose input is already in memory.
    ///
    /// ```
    /// # use downspout::{Options, convert};
    /// let options = Options::new().max_tag_size(8);
    /// assert!(convert(&b"<!-- a long comment -->"[..], Vec::new(), &options).is_err());
    /// ```
    pub fn max_tag_size(mut self, bytes: usize) -> Self {
        self.max_tag_size = bytes.min(MAX_BUFFER_BYTES);
        self
    }

    /// Returns the charset set on `page`, or else the charset set on these options.
    pub(crate) fn resolve_charset(&self, page: &Page) -> Option<&'static Encoding> {
        page.charset.or(self.page.charset)
    }

    /// Returns the name and value of each option that affects the Markdown, for the fingerprint in an entity
    /// tag. The patterns are exhaustive, so that a new field is a compile error until it is handled here.
    #[cfg(feature = "http")]
    pub(crate) fn output_affecting_values(&self) -> Vec<(&'static str, String)> {
        let Self {
            mode,
            tables,
            rich,
            rules,
            drop_shell,
            // `Options` has no setter for `link_map`, `image_map` or `is_complete`.
            page: Page { url, charset, syntax, link_map: _, image_map: _, is_complete: _ },
            default_encoding,
            select,
            exclude,
            front_matter,
            keep_ids,
            links,
            images,
            window,
            max_tag_size: _,
        } = self;
        let mut values = vec![
            ("mode", (*mode as u8).to_string()),
            ("drop_shell", drop_shell.to_string()),
            ("front_matter", front_matter.to_string()),
            ("keep_ids", keep_ids.to_string()),
            ("links", links.to_string()),
            ("images", images.to_string()),
            ("window", window.to_string()),
        ];
        if let Some(tables) = tables {
            values.push(("tables", (*tables as u8).to_string()));
        }
        if let Some(rich) = rich {
            values.push(("rich", rich.to_string()));
        }
        values.extend(rules.iter().map(|rule| ("rule", format!("{rule:?}"))));
        if let Some(url) = url {
            values.push(("base_url", url.to_string()));
        }
        if let Some(charset) = charset {
            values.push(("encoding", charset.name().to_owned()));
        }
        if let Some(encoding) = default_encoding {
            values.push(("default_encoding", encoding.name().to_owned()));
        }
        if let Some(syntax) = syntax {
            values.push(("syntax", (*syntax as u8).to_string()));
        }
        values.extend(select.iter().map(|selector| ("select", selector.source.clone())));
        values.extend(exclude.iter().map(|selector| ("exclude", selector.source.clone())));
        values
    }
}
