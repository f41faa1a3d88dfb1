//! Markers: events that produce no Markdown, and describe the structure of the page to the chunker.

/// Producer: semantics, only if the output is chunks. Consumer: the chunker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Marker {
    /// Starts a label. Labels do not nest.
    LabelStart(Label),
    LabelEnd,
    /// Ends the API entries that have `depth` or more enclosing entries.
    EntryEnd {
        depth: u8,
    },
}

/// Content that describes adjacent content, and belongs in the same chunk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Label {
    /// The signature that starts an API entry with `depth` enclosing entries.
    Signature { depth: u8 },
    /// The heading of an API entry, together with the links that precede it, such as rustdoc's "Source".
    EntryHeader { heading_level: u8 },
    /// A caption that precedes its table or image.
    LeadingCaption,
    /// A caption that follows its table or image.
    TrailingCaption,
}
