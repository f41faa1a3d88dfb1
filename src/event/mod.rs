//! The events and sink traits that connect the stages between HTML parsing and Markdown output.
//!
//! There are two event types. The semantics stage emits [`unresolved`] events, which can leave questions
//! open, such as whether a list is tight or loose. The lookahead stage answers those questions and emits
//! [`resolved`] events, so the writer only has to append. Both types share [`Inline`].
//!
//! Events are generic over their string type `S`. It is `&str` while an event passes between stages, and a
//! `u32` length while the event is stored in an [`EventBuffer`](buffer::EventBuffer).

pub(crate) mod buffer;
mod inline;
mod marker;
pub(crate) mod resolved;
mod sink;
pub(crate) mod unresolved;
mod values;

pub(crate) use self::inline::{Emphasis, FormulaLayout, Inline};
pub(crate) use self::marker::{Label, Marker};
pub(crate) use self::sink::{ElementSink, Output, Stage};
pub(crate) use self::values::{Alert, Align, ListSpacing};
