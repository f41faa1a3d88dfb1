//! The public result type of chunking.

/// A part of a page that is a valid Markdown document by itself.
///
/// A chunk ends before a heading if possible, otherwise between blocks, otherwise between sentences. If a
/// table, a code block or a list is split, the next chunk repeats the header row, the code fence or the list
/// nesting.
///
/// ```
/// use downspout::{ChunkSize, Options, to_chunks};
///
/// let chunks = to_chunks("<h1 id=top>Tides</h1><p>Twice a day.", ChunkSize::new(100)?, &Options::new());
/// assert_eq!(chunks[0].markdown, "# Tides\n\nTwice a day.\n");
/// assert_eq!(chunks[0].headings, ["Tides"]);
/// assert_eq!(chunks[0].anchor.as_deref(), Some("top"));
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
#[non_exhaustive]
pub struct Chunk {
    /// The headings of the sections that contain the chunk's first paragraph, outermost first, as plain text.
    /// The signature of an API entry counts as a heading.
    pub headings: Vec<String>,
    /// The `id` that leads to the innermost of the `headings` that has one.
    pub anchor: Option<String>,
    /// The page's URL with `anchor` as its fragment. Without a URL from the caller, it is based on the page's
    /// canonical URL.
    pub link: Option<String>,
    /// The page's title, if it is known before the first chunk.
    pub title: Option<String>,
    /// The Markdown text of the chunk. It is never empty, and has no front matter.
    pub markdown: String,
}
