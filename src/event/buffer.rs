//! A compact buffer that stores text and unresolved events for later replay.

use std::ops::Range;

use super::unresolved::{Event, Sink};

/// The number of bytes that one event counts towards the buffer size limit, excluding its strings.
pub(crate) const EVENT_SIZE_BYTES: usize = 16;
const _: () = assert!(size_of::<Entry<u32>>() <= EVENT_SIZE_BYTES);

/// One element of an [`EventBuffer`].
#[derive(Clone, Copy)]
pub(crate) enum Entry<S> {
    Text(S),
    Event(Event<S>),
}

impl Entry<&str> {
    #[inline]
    pub(crate) fn send_to(&self, sink: &mut impl Sink) {
        match self {
            Self::Text(text) => sink.push_text(text),
            Self::Event(event) => sink.push_event(event),
        }
    }
}

/// A position between two entries of an [`EventBuffer`].
///
/// The fields count from the creation of the buffer, so a position stays valid when earlier entries are
/// dropped.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Position {
    entry_count: usize,
    string_bytes: usize,
    event_count: usize,
}

impl Position {
    /// Returns the number of bytes that the entries between `start` and `self` count towards the buffer size limit.
    pub(crate) fn size_since(self, start: Self) -> usize {
        self.string_bytes - start.string_bytes + (self.event_count - start.event_count) * EVENT_SIZE_BYTES
    }

    /// Returns the position after `entry`, which must be the entry at this position.
    pub(crate) fn advance(mut self, entry: &Entry<&str>) -> Self {
        self.entry_count += 1;
        match entry {
            Entry::Text(text) => self.string_bytes += text.len(),
            Entry::Event(event) => {
                self.event_count += 1;
                event.map(|string| self.string_bytes += string.len());
            }
        }
        self
    }
}

/// A queue of text and events. Entries are appended through [`Sink`].
#[derive(Default)]
pub(crate) struct EventBuffer {
    /// The entries, with each string replaced by its length in bytes.
    entries: Vec<Entry<u32>>,
    /// The strings of all `entries`, concatenated in order.
    strings: String,
    /// The position of the first entry.
    start: Position,
    /// The number of `entries` that are events.
    event_count: usize,
    /// Whether pushed text may be appended to the last entry. Merging adjacent fragments keeps memory usage
    /// independent of how the text was split.
    can_extend_text: bool,
}

impl EventBuffer {
    /// Returns the number of bytes that the buffer counts towards the buffer size limit.
    pub(crate) fn size(&self) -> usize {
        self.strings.len() + self.event_count * EVENT_SIZE_BYTES
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the position of the first entry.
    pub(crate) fn start(&self) -> Position {
        self.start
    }

    /// Returns the position after the last entry. Text that is pushed afterwards starts a new entry, which
    /// keeps the returned position valid.
    pub(crate) fn end(&mut self) -> Position {
        self.can_extend_text = false;
        Position {
            entry_count: self.start.entry_count + self.entries.len(),
            string_bytes: self.start.string_bytes + self.strings.len(),
            event_count: self.start.event_count + self.event_count,
        }
    }

    /// Returns the event at `position`, or `None` if the entry is text or `position` is the end.
    pub(crate) fn get_event_mut(&mut self, position: Position) -> Option<&mut Event<u32>> {
        match self.entries.get_mut(position.entry_count - self.start.entry_count)? {
            Entry::Event(event) => Some(event),
            Entry::Text(_) => None,
        }
    }

    /// Returns an iterator over the entries in `range`.
    pub(crate) fn read(&self, range: Range<Position>) -> impl Iterator<Item = Entry<&str>> + Clone {
        let (entries, mut strings) = self.get_slices(range);
        entries.iter().map(move |entry| match entry {
            Entry::Text(length) => Entry::Text(split_off_prefix(&mut strings, *length)),
            Entry::Event(event) => Entry::Event(event.map(|length| split_off_prefix(&mut strings, length))),
        })
    }

    /// Returns an iterator over all entries.
    pub(crate) fn read_all(&mut self) -> impl Iterator<Item = Entry<&str>> + Clone {
        let end = self.end();
        self.read(self.start..end)
    }

    /// Sends the entries in `range` to `sink`, without removing them.
    pub(crate) fn replay(&self, range: Range<Position>, sink: &mut impl Sink) {
        let (entries, mut strings) = self.get_slices(range);
        for entry in entries {
            match entry {
                Entry::Text(length) => sink.push_text(split_off_prefix(&mut strings, *length)),
                Entry::Event(event) => {
                    sink.push_event(&event.map(|length| split_off_prefix(&mut strings, length)));
                }
            }
        }
    }

    /// Removes all entries before `position`.
    pub(crate) fn drop_before(&mut self, position: Position) {
        self.entries.drain(..position.entry_count - self.start.entry_count);
        self.strings.drain(..position.string_bytes - self.start.string_bytes);
        self.event_count -= position.event_count - self.start.event_count;
        self.start = position;
    }

    /// Sends all entries to `sink` and removes them.
    pub(crate) fn flush(&mut self, sink: &mut impl Sink) {
        let end = self.end();
        self.replay(self.start..end, sink);
        self.drop_before(end);
    }

    pub(crate) fn clear(&mut self) {
        let end = self.end();
        self.drop_before(end);
    }

    /// Returns the entries in `range`, and the suffix of `strings` that starts with their strings.
    fn get_slices(&self, range: Range<Position>) -> (&[Entry<u32>], &str) {
        let start_index = range.start.entry_count - self.start.entry_count;
        let end_index = range.end.entry_count - self.start.entry_count;
        let string_offset = range.start.string_bytes - self.start.string_bytes;
        (&self.entries[start_index..end_index], &self.strings[string_offset..])
    }
}

/// Removes the first `length` bytes from `strings` and returns them.
#[inline]
fn split_off_prefix<'a>(strings: &mut &'a str, length: u32) -> &'a str {
    let (prefix, rest) = strings.split_at(length as usize);
    *strings = rest;
    prefix
}

impl Sink for EventBuffer {
    fn push_text(&mut self, text: &str) {
        self.strings.push_str(text);
        // The window limits buffered text, so its length fits in `u32`.
        match self.entries.last_mut() {
            Some(Entry::Text(length)) if self.can_extend_text => *length += text.len() as u32,
            _ => self.entries.push(Entry::Text(text.len() as u32)),
        }
        self.can_extend_text = true;
    }

    /// Appends `event`, with each string truncated to `u32::MAX` bytes.
    fn push_event(&mut self, event: &Event<&str>) {
        self.entries.push(Entry::Event(event.map(|string| {
            let string = &string[..string.floor_char_boundary(u32::MAX as usize)];
            self.strings.push_str(string);
            string.len() as u32
        })));
        self.event_count += 1;
    }
}
