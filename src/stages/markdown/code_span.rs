//! Selects and writes the delimiters of [code spans](https://spec.commonmark.org/0.31.2/#code-spans).

pub(super) fn write_backticks(count: usize, output: &mut String) {
    output.extend(std::iter::repeat_n('`', count));
}

/// A code span whose opening delimiter is written.
pub(super) struct CodeSpan {
    backtick_count: usize,
    /// The string between each delimiter and the content: one space, or nothing.
    padding: &'static str,
    starts_with_space: bool,
}

impl CodeSpan {
    /// Writes an opening delimiter that can enclose `code`, and returns the open span. Does not write `code`.
    pub(super) fn open(code: &str, output: &mut String) -> Self {
        // A parser strips one space from each end if both ends have one and the content is not all spaces.
        let would_be_stripped =
            code.starts_with(' ') && code.ends_with(' ') && code.contains(|character| character != ' ');
        let needs_padding = would_be_stripped || code.starts_with('`') || code.ends_with('`');
        let span = Self {
            backtick_count: compute_delimiter_length(code),
            padding: if needs_padding { " " } else { "" },
            starts_with_space: code.starts_with(' '),
        };
        write_backticks(span.backtick_count, output);
        output.push_str(span.padding);
        span
    }

    /// Returns the index of the first character of `code` that cannot be appended to this span: a backtick,
    /// or a space that a parser could strip together with the span's leading space.
    pub(super) fn find_delimiter_conflict(&self, code: &str) -> Option<usize> {
        if self.starts_with_space { code.find(['`', ' ']) } else { code.find('`') }
    }

    /// Writes the closing delimiter.
    pub(super) fn close(self, output: &mut String) {
        output.push_str(self.padding);
        write_backticks(self.backtick_count, output);
    }
}

/// Returns the number of backticks that delimit `code`, which is one more than its longest backtick string.
///
/// cmark-gfm does not recognize a delimiter of more than 80 backticks. If `code` has a very long backtick
/// string, the result is therefore the shortest length that does not occur in `code`.
fn compute_delimiter_length(code: &str) -> usize {
    if !code.contains('`') {
        return 1;
    }
    // Bit `n` is set if `code` has a backtick string of length `n`. Bit 63 also covers all longer strings.
    let length_bitset = iter_run_lengths(code).fold(1_u64, |bitset, length| bitset | 1 << length.min(63));
    let max_length = length_bitset.ilog2();
    let min_unused_length = length_bitset.trailing_ones();
    match (max_length, min_unused_length) {
        (..63, _) => max_length as usize + 1,
        (_, ..63) => min_unused_length as usize,
        _ => iter_run_lengths(code).max().unwrap_or(0) + 1,
    }
}

/// Returns the length of each backtick string in `code`.
fn iter_run_lengths(code: &str) -> impl Iterator<Item = usize> {
    let mut bytes = code.bytes();
    std::iter::from_fn(move || {
        bytes.find(|&byte| byte == b'`')?;
        Some(1 + bytes.by_ref().take_while(|&byte| byte == b'`').count())
    })
}
