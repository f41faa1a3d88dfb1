//! The interface between the filter and the semantics stage.

use crate::event::Stage;
use crate::html::{Namespace, StartTag};
use crate::options::Action;

/// The filter's result for one element. An element that is not `Visible` can still affect the output, for
/// example by separating words or by providing metadata.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ElementVisibility {
    /// The element and its text are converted.
    Visible,
    /// The element is outside the caller's selection, but a descendant may be selected.
    Unselected,
    /// The element is dropped from visible content, although a browser renders it there.
    Removed,
    /// A browser renders an image or another document instead of the element's content, as for `svg` and
    /// `iframe`.
    Replaced,
    /// The element is not converted, but can provide metadata, as `title` does.
    Hidden,
    /// The element is not part of the document, like the content of a `template`.
    Inert,
}

/// Receives elements together with their visibility. Methods that [`ElementSink`](crate::event::ElementSink)
/// also has follow the same contract.
pub(crate) trait FilteredElementSink: Stage {
    /// The sink's state for one open element.
    type Frame: Copy;

    /// Returns the frame of the document, which is the parent of the root element.
    fn document_frame(&self) -> Self::Frame;

    /// Opens an element and returns its frame. `action` is the result of the caller's rule for the element,
    /// if any. If the action renames the element, `start_tag` already has the new name.
    fn open_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        visibility: ElementVisibility,
        action: Option<&Action>,
        parent: Self::Frame,
    ) -> Self::Frame;

    /// Like [`open_element`](Self::open_element), for a visible element that has no `action`.
    fn open_kept_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        parent: Self::Frame,
    ) -> Self::Frame;

    /// Receives text whose `parent` is [`ElementVisibility::Visible`].
    fn push_text(&mut self, text: &str, parent: Self::Frame);

    /// Receives text whose `parent` has any other visibility.
    fn push_hidden_text(&mut self, text: &str, parent: Self::Frame);

    /// Returns whether text inside `parent`, which is the innermost open element and is not visible, has no effect.
    fn ignores_hidden_text(&self, parent: Self::Frame) -> bool;

    /// Ends the current paragraph, if any. Called before and after each outermost selected element.
    fn push_boundary(&mut self);

    /// Closes the innermost open element.
    fn close_element(&mut self, frame: Self::Frame);

    /// Ends an inline element that still has open descendants. Returns the frame to close after them.
    fn close_element_early(&mut self, frame: Self::Frame) -> Self::Frame;

    /// Returns `frame` updated for `parent`, after an ancestor was closed early or evicted.
    fn reparent_frame(&self, frame: Self::Frame, parent: Self::Frame) -> Self::Frame;

    /// Returns whether the sink suppresses content because of this element.
    fn hides_content(&self, frame: Self::Frame) -> bool;

    /// Closes `frame` out of order to bound the nesting depth. Returns `false`, and leaves the frame open, if
    /// that would break the nesting of blocks.
    fn try_evict_frame(&mut self, frame: Self::Frame) -> bool;
}
