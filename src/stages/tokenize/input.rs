//! The tokenizer's input buffer.

/// A sliding window over the decoded document. All offsets are in bytes from the start of the document.
#[derive(Default)]
pub(super) struct InputBuffer {
    text: String,
    /// The offset at which `text` starts.
    start_offset: usize,
}

impl InputBuffer {
    pub(super) fn end_offset(&self) -> usize {
        self.start_offset + self.text.len()
    }

    /// Returns the text from the offset `start` up to the offset `end`.
    pub(super) fn get_slice(&self, start: usize, end: usize) -> &str {
        &self.text[start - self.start_offset..end - self.start_offset]
    }

    /// Returns the last character boundary in the buffer that is at or before `offset`.
    pub(super) fn floor_char_boundary(&self, offset: usize) -> usize {
        self.start_offset + self.text.floor_char_boundary(offset - self.start_offset)
    }

    /// Discards the text before `offset`.
    pub(super) fn discard_before(&mut self, offset: usize) {
        self.text.drain(..offset - self.start_offset);
        self.start_offset = offset;
    }

    /// Returns the buffered text. The caller must only append to it.
    pub(super) fn text_mut(&mut self) -> &mut String {
        &mut self.text
    }
}
