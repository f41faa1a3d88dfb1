//! Resolves the mode and the options into individual flags, so that no stage tests the mode.

use super::builder::{MAX_BUFFER_BYTES, Options};
use super::chunk_options::ChunkOptions;
use super::mode::{Mode, Tables};
use crate::limits::Window;

/// The size of the extraction window as a multiple of the lookahead window. Main mode classifies each block
/// in the context of the whole page, so it needs a larger buffer than the other passes.
const EXTRACTION_WINDOW_FACTOR: usize = 5;

/// The resolved settings that the stages read.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    /// Drops every `nav`, `header`, `footer` and `aside`.
    pub(crate) drops_shell: bool,
    /// Drops menus, banners, controls and hidden text.
    pub(crate) drops_boilerplate: bool,
    /// Parses a `noscript` as markup, as a browser does with scripting disabled, and keeps it if it has content.
    pub(crate) reads_noscript: bool,
    /// Derives document structure from classes, ARIA roles and styles.
    pub(crate) is_rich: bool,
    pub(crate) tables: Tables,
    /// Writes a table that only wraps other content as paragraphs.
    pub(crate) unwraps_layout_tables: bool,
    pub(crate) keeps_empty_bullets: bool,
    pub(crate) writes_links: bool,
    /// Inserts a space between adjacent links, which are nearly always labels that only a style sheet
    /// separates.
    pub(crate) separates_links: bool,
    /// Drops a fragment link that has an `aria-label` but no content, such as a permalink icon or a
    /// back-to-top link.
    pub(crate) drops_fragment_icons: bool,
    /// Drops soft hyphens, and Unicode tag characters outside an emoji flag.
    pub(crate) drops_hidden_characters: bool,
    pub(crate) drops_tracking_parameters: bool,
    pub(crate) drops_repeated_images: bool,
    /// Separates tooltips and screen reader text from the adjacent text.
    pub(crate) separates_annotations: bool,
    /// Uses a bold first row as the header of a table that has none.
    pub(crate) promotes_bold_row: bool,
    pub(crate) images: ImagePolicy,
    pub(crate) writes_anchors: bool,
    /// Emits the markers that the chunker needs.
    pub(crate) marks_sections: bool,
    /// Emits `Field` events. The chunker takes the title and the URL from them.
    pub(crate) writes_front_matter: bool,
    pub(crate) collects_metadata: bool,
    pub(crate) window: Window,
    /// Keeps only the main content.
    pub(crate) extracts_main_content: bool,
    pub(crate) extraction_window: Window,
}

/// The output that an API requests from the engine, in addition to the summary.
#[derive(Clone, Copy)]
pub(crate) enum OutputKind<'a> {
    Markdown,
    MarkdownWithMetadata,
    /// Chunks of Markdown, with metadata.
    Chunks(&'a ChunkOptions),
}

/// Which images are written as images. Any other image is replaced by its alt text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ImagePolicy {
    All,
    /// All images except those with a `data:` URL.
    NotEmbedded,
    None,
}

impl Policy {
    pub(crate) fn new(options: &Options, output_kind: OutputKind) -> Self {
        let is_agent = matches!(options.mode, Mode::Agent | Mode::Main);
        let is_rich = options.rich.unwrap_or(is_agent);
        let writes_chunks = matches!(output_kind, OutputKind::Chunks(_));
        let tables =
            options.tables.unwrap_or(if is_agent || is_rich { Tables::Grid } else { Tables::Strict });
        Self {
            drops_shell: options.drop_shell || options.mode == Mode::Minimal,
            drops_boilerplate: is_agent,
            reads_noscript: is_agent,
            is_rich,
            tables,
            unwraps_layout_tables: is_agent && tables == Tables::Grid,
            keeps_empty_bullets: !is_agent,
            writes_links: options.links,
            separates_links: is_agent,
            drops_fragment_icons: is_agent,
            drops_hidden_characters: is_agent,
            drops_tracking_parameters: is_agent,
            drops_repeated_images: is_agent,
            separates_annotations: is_agent,
            promotes_bold_row: is_agent,
            images: match (options.images, is_agent) {
                (false, _) => ImagePolicy::None,
                (true, true) => ImagePolicy::NotEmbedded,
                (true, false) => ImagePolicy::All,
            },
            writes_anchors: options.keep_ids,
            marks_sections: writes_chunks,
            writes_front_matter: options.front_matter || writes_chunks,
            collects_metadata: options.front_matter || !matches!(output_kind, OutputKind::Markdown),
            window: Window::new(options.window),
            extracts_main_content: options.mode == Mode::Main,
            extraction_window: Window::new(
                options.window.saturating_mul(EXTRACTION_WINDOW_FACTOR).min(MAX_BUFFER_BYTES),
            ),
        }
    }
}
