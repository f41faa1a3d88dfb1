//! Handlers for code blocks: their language, their line number gutters, and the elements inside them.

use super::blocks::open_plain_block;
use super::context::Context;
use super::depths::NestingKind;
use super::emitter::LeafBlock;
use super::frame::{AncestorFlags, CloseAction, Frame};
use super::inlines::open_space_separated;
use crate::event::unresolved::{Container, ContainerKind, Event, Sink};
use crate::html::{StartTag, Tag, TagFlags, decode_attribute_value};
use crate::limits::Window;
use crate::role::{Classification, ElementContext, Role, TextStyles};
use crate::summary::Summary;
use crate::text::{collapse_whitespace, split_line_numbers};

/// The number of levels at which a wrapper's language applies, counting the wrapper's own level.
const WRAPPER_LANGUAGE_LEVELS: u8 = 5;
const MAX_LANGUAGE_BYTES: usize = 64;

/// Converts code blocks and their content.
pub(super) struct CodeHandler {
    /// The language that the innermost wrapper element declares for the code blocks inside it.
    wrapper_language: String,
    /// The text of the open gutter. It is buffered for as long as it consists only of line numbers.
    gutter_text: Option<String>,
    /// Whether a code block without a `pre` has had only whitespace since a newline in the HTML source.
    is_after_source_newline: bool,
    /// Bounds `gutter_text`.
    window: Window,
    /// The number of languages that were dropped for exceeding [`MAX_LANGUAGE_BYTES`].
    oversized_language_count: u64,
}

impl CodeHandler {
    pub(super) fn new(window: Window) -> Self {
        Self {
            wrapper_language: String::new(),
            gutter_text: None,
            is_after_source_newline: false,
            window,
            oversized_language_count: 0,
        }
    }

    /// Opens a code block. Inside another code block this is a plain block, and inside a single-line block it is a
    /// code span.
    pub(super) fn open_block(
        &mut self,
        context: &mut Context<impl Sink>,
        classification: &Classification,
        frame: Frame,
    ) -> CloseAction {
        match context.emitter.leaf_block() {
            LeafBlock::CodeBlock => open_plain_block(context),
            LeafBlock::SingleLine => {
                context.emitter.emit_boundary();
                context.start_code_span();
                CloseAction::CodeBlockInHeading
            }
            LeafBlock::Paragraph => {
                context.emitter.flush_pending();
                context.emitter.start_container(Container::CodeBlock);
                context.emitter.set_leaf_block(LeafBlock::CodeBlock);
                if let Some(language) = self.parse_language(classification) {
                    emit_language(context, &language);
                } else if frame.language_levels_left > 0 {
                    emit_language(context, &self.wrapper_language);
                }
                CloseAction::Container(ContainerKind::CodeBlock)
            }
        }
    }

    /// Opens a line of a listing. The first line starts the code block, and later lines only emit a boundary.
    pub(super) fn open_line(
        &mut self,
        context: &mut Context<impl Sink>,
        classification: &Classification,
        frame: &mut Frame,
    ) -> CloseAction {
        // The returned action is ignored, because `close_listing` ends the code block.
        self.open_block(context, classification, *frame);
        frame.ancestor_flags |= AncestorFlags::STYLED_CODE;
        CloseAction::CodeLine
    }

    /// Opens an element inside a code block, where most roles have no effect.
    pub(super) fn open_element_in_block(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        role: Role,
        classification: &Classification,
    ) -> CloseAction {
        let is_block = start_tag.tag().has_any_flag(TagFlags::BLOCK);
        match role {
            Role::Code => {
                if let Some(language) = self.parse_language(classification) {
                    emit_language(context, &language);
                }
            }
            _ if self.is_buffering_gutter() => {
                let has_text = self.gutter_text.as_ref().is_some_and(|text| !text.is_empty());
                if role == Role::LineBreak || (is_block && has_text) {
                    self.buffer_gutter_text(context, "\n");
                }
            }
            Role::LineBreak => context.emitter.emit_text("\n"),
            Role::Image | Role::Icon => {
                let alt_text = decode_attribute_value(start_tag.attributes.get("alt").unwrap_or(""));
                context.emitter.emit_text(&collapse_whitespace(&alt_text));
            }
            // A number after code on the same line, as in a stack trace, is part of the code.
            Role::Gutter if is_block || !context.emitter.has_code_on_line() => {
                self.gutter_text = Some(String::new());
                return CloseAction::Gutter { is_block };
            }
            Role::SpaceSeparated if start_tag.tag() == Tag::Textarea => return open_space_separated(context),
            // A copy button goes on a separate line, because a separating space would indent the code.
            _ if role == Role::Button || is_block => return open_plain_block(context),
            _ => {}
        }
        CloseAction::None
    }

    pub(super) fn is_buffering_gutter(&self) -> bool {
        self.gutter_text.is_some()
    }

    /// Buffers the line numbers at the start of `text`, and returns the remainder.
    ///
    /// If the gutter contains anything else or exceeds the window, its text is emitted as code. An element that is
    /// misclassified as a gutter therefore loses no text.
    pub(super) fn buffer_gutter_text<'t>(
        &mut self,
        context: &mut Context<impl Sink>,
        text: &'t str,
    ) -> &'t str {
        let Some(gutter_text) = &mut self.gutter_text else { return text };
        let (line_numbers, _) = split_line_numbers(text);
        let (accepted, _) = self.window.split_to_fit(gutter_text.len(), line_numbers);
        let remainder = &text[accepted.len()..];
        gutter_text.push_str(accepted);
        if self.window.check_overflow(gutter_text.len()) || !remainder.is_empty() {
            context.emitter.emit_text(gutter_text);
            self.gutter_text = None;
        }
        remainder
    }

    /// Closes a gutter. Text that is still buffered consists only of line numbers, and is discarded.
    pub(super) fn close_gutter(&mut self, context: &mut Context<impl Sink>, is_block: bool) {
        // An ellipsis is a continuation prompt or marks omitted lines.
        if let Some(text) = self.gutter_text.take_if(|text| text.trim() == "...") {
            context.emitter.emit_text(&text);
        }
        let was_emitted_as_code = self.gutter_text.take().is_none();
        if was_emitted_as_code && is_block {
            context.emitter.emit_boundary();
        }
    }

    /// Emits `text` inside a code block.
    #[inline]
    pub(super) fn emit_text(&mut self, context: &mut Context<impl Sink>, text: &str, parent: Frame) {
        if parent.ancestor_flags.contains(AncestorFlags::STYLED_CODE)
            || parent.close_action == CloseAction::Listing
        {
            self.emit_styled_code_text(context, text, parent);
        } else {
            context.emitter.emit_text(text);
        }
    }

    /// Emits `text` inside a code block without a `pre`. Unless CSS preserves newlines, a newline only formats the
    /// HTML source: it is treated as a block boundary, and the indentation after it is dropped.
    #[inline(never)]
    fn emit_styled_code_text(&mut self, context: &mut Context<impl Sink>, text: &str, parent: Frame) {
        for (index, mut line) in text.split('\n').enumerate() {
            if parent.styles.contains(TextStyles::PRESERVES_NEWLINES) {
                if index > 0 {
                    context.emitter.emit_text("\n");
                }
            } else if index > 0 || self.is_after_source_newline {
                line = line.trim_ascii_start();
                self.is_after_source_newline = line.is_empty();
                if !line.is_empty() {
                    context.emitter.emit_boundary();
                }
            }
            context.emitter.emit_text(&line.replace('\u{A0}', " "));
        }
    }

    /// Stops dropping whitespace as indentation of the HTML source. Must be called for every start tag.
    pub(super) fn end_source_indentation(&mut self) {
        self.is_after_source_newline = false;
    }

    /// Records the element as a wrapper if it is a block that declares a language for the code inside it.
    pub(super) fn open_language_wrapper(&mut self, classification: &Classification, frame: &mut Frame) {
        if classification.language.is_some()
            && classification.native_role == Role::Block
            && let Some(language) = self.parse_language(classification)
        {
            self.wrapper_language = language;
            frame.language_levels_left = WRAPPER_LANGUAGE_LEVELS;
        }
    }

    /// Clears the wrapper language if `frame` belongs to a wrapper.
    pub(super) fn close_language_wrapper(&mut self, frame: Frame) {
        if frame.language_levels_left == WRAPPER_LANGUAGE_LEVELS {
            self.wrapper_language.clear();
        }
    }

    /// Returns the first word of the declared language, for use as a fence's info string. Returns `None` if no
    /// language is declared, or if the word contains a backtick or exceeds [`MAX_LANGUAGE_BYTES`].
    fn parse_language(&mut self, classification: &Classification) -> Option<String> {
        let language = decode_attribute_value(classification.language?);
        let first_word = language.split(|c: char| c.is_whitespace() || c.is_control()).next()?;
        if first_word.len() > MAX_LANGUAGE_BYTES {
            self.oversized_language_count += 1;
            return None;
        }
        (!first_word.contains('`')).then(|| first_word.to_owned())
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        summary.values_cut += self.oversized_language_count;
        self.window.update_summary(summary);
    }
}

fn emit_language(context: &mut Context<impl Sink>, language: &str) {
    let language = context.filter_value(language.into());
    context.emitter.emit_event(&Event::Language(&language));
}

pub(super) fn close_block_in_heading(context: &mut Context<impl Sink>) {
    context.end_code_span();
    context.emitter.emit_boundary();
}

/// Opens a listing: an element that becomes a code block only if it contains a code line.
pub(super) fn open_listing(context: &mut Context<impl Sink>, frame: &mut Frame) -> CloseAction {
    context.emitter.emit_boundary();
    if !context.emitter.can_start_block() || !context.depths.try_enter(NestingKind::Container) {
        return CloseAction::Block;
    }
    frame.child_context |= ElementContext::LISTING;
    CloseAction::Listing
}

/// Closes a listing, and the code block that its first line started.
pub(super) fn close_listing(context: &mut Context<impl Sink>) {
    context.depths.leave(NestingKind::Container);
    if context.emitter.is_in_code_block() {
        context.close_container(ContainerKind::CodeBlock);
    } else {
        context.emitter.emit_boundary();
    }
}

pub(super) fn close_line(context: &mut Context<impl Sink>) {
    context.emitter.emit_text("\n");
}

/// Returns [`Frame::language_levels_left`] for a child of `parent` that has the given `tag`.
#[inline]
pub(super) fn inherit_language_levels(parent: Frame, tag: Tag) -> u8 {
    // A table that lays out line numbers beside the code does not count as a level.
    let counts_as_level = !tag.has_any_flag(TagFlags::TABLE_PART);
    parent.language_levels_left.saturating_sub(u8::from(counts_as_level))
}
