//! Speculative tokenization of a block of the document, which can run on another thread.

use super::recorder::{Recorder, Recording, TokenKind};

/// The tokens of a block of text, recorded on the assumption that the block starts in the data state.
///
/// If the block really starts inside a script, a comment or an attribute, its first tokens are wrong. But
/// once the main tokenizer is in the data state at the offset of one of the block's start tags, both
/// produce the same tokens from there on. The tokenizer then *adopts* the block: it replays the remaining
/// tokens, and continues with the block's recorder.
pub(crate) struct TokenizedBlock {
    pub(super) recorder: Recorder,
    pub(super) recording: Recording,
}

/// The position of a start tag in a [`TokenizedBlock`].
pub(super) struct StartTagPosition {
    /// The index in the block's recorded tokens.
    pub(super) token_index: usize,
    /// The byte offset in the document.
    pub(super) offset: usize,
}

impl TokenizedBlock {
    /// Tokenizes `text`, which starts at the byte offset `start_offset` in the document.
    pub(crate) fn tokenize(text: &str, start_offset: usize) -> Self {
        // A recorder's capacity exceeds twice its `token_length`, so all of `text` fits.
        let mut recorder = Recorder::new("", start_offset, text.len() / 2);
        let mut recording = Recording::default();
        recorder.write(text, &mut recording);
        Self { recorder, recording }
    }

    /// Returns the position of the first start tag at or after the document offset `min_offset`.
    pub(super) fn find_start_tag(&self, min_offset: usize) -> Option<StartTagPosition> {
        let tokens = &self.recording.tokens;
        let first_index = tokens.partition_point(|token| token.range.start < min_offset);
        let token_index = (first_index..tokens.len())
            .find(|&index| matches!(tokens[index].kind, TokenKind::StartTag { .. }))?;
        Some(StartTagPosition { token_index, offset: tokens[token_index].range.start })
    }
}
