//! Handlers for the blocks that label the content after them: terms, API signatures and callout titles.

use super::blocks::open_plain_block;
use super::context::Context;
use super::emitter::{EmptyContainer, LeafBlock};
use super::frame::{AncestorFlags, CloseAction, CloseFlags, Frame};
use crate::event::unresolved::{Event, RedundantKind, Sink};
use crate::event::{Alert, Inline};
use crate::role::TextStyles;

/// Opens a term, such as a `dt`, as a bold paragraph.
pub(super) fn open_term(context: &mut Context<impl Sink>, frame: &mut Frame) -> CloseAction {
    frame.styles |= TextStyles::BOLD;
    frame.ancestor_flags |= AncestorFlags::TERM;
    open_plain_block(context)
}

/// Opens a signature as a single-line paragraph that consists of a code span.
pub(super) fn open_signature(context: &mut Context<impl Sink>, frame: &mut Frame) -> CloseAction {
    if !context.emitter.can_start_block() {
        return open_plain_block(context);
    }
    frame.ancestor_flags |= AncestorFlags::TERM | AncestorFlags::SIGNATURE;
    context.emitter.emit_boundary();
    context.emitter.set_leaf_block(LeafBlock::SingleLine);
    context.start_code_span();
    CloseAction::Signature
}

/// Emits the `text` of a signature. Generators pad signatures with no-break spaces, which a code span would
/// preserve, so they are replaced with ordinary spaces.
#[inline(never)]
pub(super) fn emit_signature_text(context: &mut Context<impl Sink>, text: &str) {
    context.emitter.emit_text(&text.replace('\u{A0}', " "));
}

pub(super) fn close_signature(context: &mut Context<impl Sink>) {
    context.end_code_span();
    context.emitter.set_leaf_block(LeafBlock::Paragraph);
    context.emitter.emit_block_event(&Event::Boundary);
}

/// Suspends the code span of the enclosing signature, for text that is not code.
pub(super) fn open_signature_annotation(context: &mut Context<impl Sink>, parent: Frame) -> CloseAction {
    if !parent.ancestor_flags.contains(AncestorFlags::SIGNATURE) {
        return CloseAction::None;
    }
    context.emitter.emit_inline(Inline::CodeEnd);
    context.emitter.emit_text(" ");
    CloseAction::SignatureAnnotation
}

/// Resumes the code span of the enclosing signature.
pub(super) fn close_signature_annotation(context: &mut Context<impl Sink>) {
    context.emitter.emit_inline(Inline::CodeStart);
}

/// Opens a title as a term. At the start of a callout it is also marked as redundant text, so that a later pass can
/// drop a title that only names the callout's kind.
pub(super) fn open_callout_title(context: &mut Context<impl Sink>, frame: &mut Frame) -> CloseAction {
    let empty_container = context.emitter.empty_container();
    let term_action = open_term(context, frame);
    let Some(EmptyContainer::Callout(alert)) = empty_container else { return term_action };
    frame.ancestor_flags |= AncestorFlags::CALLOUT_TITLE;
    if context.try_start_redundant_text(RedundantKind::Title(alert)) {
        frame.close_flags |= CloseFlags::REDUNDANT_TEXT;
    }
    CloseAction::CalloutTitle(alert)
}

/// Ends the title, and treats the callout as still empty so that a second title can follow. Asciidoctor writes one
/// title that names the callout's kind, and then the author's title.
pub(super) fn close_callout_title(context: &mut Context<impl Sink>, alert: Alert) {
    context.emitter.emit_boundary();
    context.emitter.set_empty_container(EmptyContainer::Callout(alert));
}
