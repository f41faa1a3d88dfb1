//! The settings that determine how a page is split into chunks.

use std::sync::Arc;

use super::callback::Callback;
use super::chunk_size::ChunkSize;
use crate::error::OptionError;

/// Returns the length of a text, in the caller's unit.
pub(crate) type LengthFunction = Callback<dyn Fn(&str) -> usize + Send + Sync>;

/// The maximum size of a [`Chunk`](crate::Chunk), the unit of that size, and the overlap between chunks.
///
/// A [`ChunkSize`] converts into options that count characters and have no overlap.
///
/// ```
/// use downspout::{ChunkOptions, ChunkSize, Options, to_chunks};
///
/// let chunk_options = ChunkOptions::new(ChunkSize::new(12)?)
///     .length_function(|text| text.split_whitespace().count())
///     .overlap(4)?;
/// let page = "<p>The sea rises twice a day. It falls in between. The moon is the cause.";
/// let chunks = to_chunks(page, chunk_options, &Options::new());
/// assert_eq!(chunks[0].markdown, "The sea rises twice a day. It falls in between.\n");
/// assert_eq!(chunks[1].markdown, "It falls in between. The moon is the cause.\n");
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ChunkOptions {
    pub(crate) size: ChunkSize,
    pub(crate) overlap: usize,
    /// `None` if the unit is characters.
    pub(crate) length_function: Option<LengthFunction>,
}

impl ChunkOptions {
    /// Creates options for chunks of at most `size` characters, without overlap.
    pub fn new(size: ChunkSize) -> Self {
        Self { size, overlap: 0, length_function: None }
    }

    /// Starts each chunk with up to `overlap` units from the end of the previous chunk, in whole sentences,
    /// table rows or lines. The overlap counts towards the size, and never crosses a heading.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::ChunkOverlap`] if `overlap` exceeds half of the size.
    pub fn overlap(self, overlap: usize) -> Result<Self, OptionError> {
        let size = self.size.get();
        if overlap > size / 2 {
            return Err(OptionError::ChunkOverlap { overlap, size });
        }
        Ok(Self { overlap, ..self })
    }

    /// Measures the size and the overlap with `function`, instead of in characters.
    ///
    /// `function` receives the complete Markdown of each chunk, so it need not be additive. A chunk exceeds the
    /// size only if it is a single character that does.
    pub fn length_function<F>(self, function: F) -> Self
    where
        F: Fn(&str) -> usize + Send + Sync + 'static,
    {
        Self { length_function: Some(Callback::new::<F>(Arc::new(function))), ..self }
    }

    /// Measures the size and the overlap in the tokens of `tokenizer`, including its special tokens. Its
    /// truncation and padding are ignored. Text that it cannot encode counts as one token per byte.
    ///
    /// ```no_run
    /// use downspout::{ChunkOptions, ChunkSize, tokenizers};
    ///
    /// let tokenizer = tokenizers::from_file("tokenizer.json")?;
    /// let chunk_options = ChunkOptions::new(ChunkSize::new(256)?).tokenizer(tokenizer);
    /// # Ok::<(), tokenizers::Error>(())
    /// ```
    #[cfg(feature = "tokenizers")]
    pub fn tokenizer(self, tokenizer: tokenizers::Tokenizer) -> Self {
        let encode_options = tokenizers::EncodeOptions::default().without_truncation().without_padding();
        self.length_function(move |text| {
            let mut tokens = Vec::new();
            tokenizer.encode_into(text, &encode_options, &mut tokens).map_or(text.len(), |()| tokens.len())
        })
    }
}

impl From<ChunkSize> for ChunkOptions {
    fn from(size: ChunkSize) -> Self {
        Self::new(size)
    }
}

impl From<&Self> for ChunkOptions {
    fn from(options: &Self) -> Self {
        options.clone()
    }
}
