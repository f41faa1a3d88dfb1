//! Tracks where dropped text is located, so that
//! [`Summary::unwritten_text`](crate::Summary::unwritten_text) can explain an empty output.

use super::state::DropReason;
use crate::html::Tag;
use crate::summary::TextLocation;

/// Returns the location to which the text of an element is attributed, or `None` if its text is not counted.
/// `drop_reason` excludes reasons inherited from ancestors. `parent_location` takes precedence.
pub(super) fn classify_text_location(
    tag: Tag,
    drop_reason: Option<DropReason>,
    parent_location: Option<TextLocation>,
) -> Option<TextLocation> {
    let location = match (tag, drop_reason) {
        (Tag::Noscript, _) => TextLocation::Noscript,
        (_, None) => return parent_location,
        (Tag::Template, _) => TextLocation::Template,
        (Tag::Object | Tag::Iframe | Tag::Noframes | Tag::Noembed, _) => TextLocation::Fallback,
        // Scripts, style sheets and the title are not document text, wherever they are located.
        (Tag::Script | Tag::Style, _) | (_, Some(DropReason::Unrendered)) => return None,
        (_, Some(DropReason::Inert)) => TextLocation::Svg,
        (_, Some(DropReason::Hidden)) => TextLocation::Hidden,
        (_, Some(DropReason::Banner | DropReason::Boilerplate | DropReason::Shell)) => TextLocation::Chrome,
        (_, Some(DropReason::Excluded)) => TextLocation::Excluded,
    };
    parent_location.or(Some(location))
}

/// Returns the number of bytes in `text` that are neither a space nor a C0 control, such as a newline.
#[inline]
pub(super) fn count_non_whitespace_bytes(text: &str) -> usize {
    // Summing in `u8` lets the compiler process 16 bytes with each instruction.
    let count_in_slice = |slice: &[u8]| slice.iter().map(|&byte| u8::from(byte > b' ')).sum::<u8>();
    text.as_bytes().chunks(128).map(|slice| usize::from(count_in_slice(slice))).sum()
}

/// The number of non-whitespace bytes of dropped text in each location.
#[derive(Default)]
pub(super) struct DroppedTextCounts {
    byte_counts: Vec<(TextLocation, usize)>,
}

impl DroppedTextCounts {
    #[inline(never)]
    pub(super) fn add_text(&mut self, text: &str, location: TextLocation) {
        let byte_count = count_non_whitespace_bytes(text);
        match self.byte_counts.iter_mut().find(|(entry_location, _)| *entry_location == location) {
            Some((_, total)) => *total += byte_count,
            None => self.byte_counts.push((location, byte_count)),
        }
    }

    /// Returns the location with the highest count, or `None` if all counts are zero.
    pub(super) fn find_largest_location(&self) -> Option<TextLocation> {
        self.byte_counts
            .iter()
            .filter(|(_, byte_count)| *byte_count > 0)
            .max_by_key(|(_, byte_count)| byte_count)
            .map(|(location, _)| *location)
    }
}
