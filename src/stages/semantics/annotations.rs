//! Handlers for tooltips and screen reader text, which a style sheet takes out of the surrounding text.

use super::context::Context;
use super::depths::NestingKind;
use super::frame::{CloseFlags, Frame};
use crate::event::Inline;
use crate::event::unresolved::{AnnotationKind, Event, Sink};
use crate::role::AnnotationHint;

/// Opens an annotation, and records it in the close flags of `frame`. An element that is inside another annotation,
/// or that may be the visible term of a tooltip, is only separated from adjacent words.
#[cold]
pub(super) fn open_annotation(context: &mut Context<impl Sink>, hint: AnnotationHint, frame: &mut Frame) {
    let kind = match hint {
        AnnotationHint::ScreenReaderText => Some(AnnotationKind::Spaced),
        AnnotationHint::Tooltip if context.emitter.is_at_block_start() => Some(AnnotationKind::Spaced),
        AnnotationHint::Tooltip => Some(AnnotationKind::Parenthesized),
        // A term would be separated from the preceding word.
        AnnotationHint::TooltipOrTerm => {
            context.emitter.is_after_word().then_some(AnnotationKind::Parenthesized)
        }
    };
    if let Some(kind) = kind
        && !context.depths.is_inside(NestingKind::Annotation)
        && context.depths.try_enter(NestingKind::Annotation)
    {
        context.emitter.emit_out_of_band(&Event::AnnotationStart(kind));
        frame.close_flags |= CloseFlags::ANNOTATION;
    } else {
        context.emitter.emit_out_of_band(&Event::Inline(Inline::WordSeparator));
        frame.close_flags |= CloseFlags::WORD_SEPARATED;
    }
}

/// Closes the annotation that `frame` opened, if any.
#[inline]
pub(super) fn close_annotation(context: &mut Context<impl Sink>, frame: Frame) {
    if frame.close_flags.contains(CloseFlags::ANNOTATION) {
        context.depths.leave(NestingKind::Annotation);
        context.emitter.emit_event(&Event::AnnotationEnd);
    } else if frame.close_flags.contains(CloseFlags::WORD_SEPARATED) {
        context.emitter.emit_out_of_band(&Event::Inline(Inline::WordSeparator));
    }
}
