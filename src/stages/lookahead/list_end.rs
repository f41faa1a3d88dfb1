//! The content that ends a list or an item whose end event a pass has deferred.

use crate::event::unresolved::{Event, Sink};
use crate::stages::pass::LookaheadPass;
use crate::text::split_invisible;

/// Forwards `event`, which is not the start or the end of a container. If it is content, `pass` commits first.
pub(super) fn forward_event(pass: &mut impl LookaheadPass, event: &Event<&str>, next: &mut impl Sink) {
    if event.is_content() || matches!(event, Event::ThematicBreak | Event::Fence { .. }) {
        pass.commit(next);
    }
    next.push_event(event);
}

/// Drops the leading invisible characters of `text`. If any text remains, commits `pass` and forwards that text.
pub(super) fn forward_text(pass: &mut impl LookaheadPass, text: &str, next: &mut impl Sink) {
    let (_, content) = split_invisible(text);
    if !content.is_empty() {
        pass.commit(next);
        next.push_text(content);
    }
}
