//! Applies the [`Action`] of a user-defined rule to an element that matches the rule's selector.

use super::context::Context;
use super::depths::NestingKind;
use super::frame::{CloseFlags, Frame};
use crate::event::Inline;
use crate::event::unresolved::Sink;
use crate::html::{StartTag, TagFlags};
use crate::options::Action;
use crate::role::{Classification, ElementContext, Role};

/// Classifies an element that a user rule matches. The filter has already renamed `start_tag` if `action` requires it.
#[cold]
pub(super) fn classify_element<'a>(
    start_tag: &StartTag<'a>,
    action: &Action,
    element_context: ElementContext,
) -> Classification<'a> {
    if let Action::As(role) = action
        && let Some(alert) = role.alert()
    {
        return Classification::from_role(Role::Callout(alert));
    }
    Classification::from_renamed_tag(
        start_tag,
        element_context & (ElementContext::ANYWHERE | ElementContext::RICH),
    )
}

/// Emits the Markdown of [`Action::Wrap`] and [`Action::Replace`].
#[derive(Default)]
pub(super) struct UserRuleHandler {
    /// The suffix of each open wrapped element, from the outermost to the innermost.
    pending_suffixes: Vec<String>,
}

impl UserRuleHandler {
    /// Emits or queues the prefix or the replacement in `action`, and records that in the close flags of `frame`.
    #[cold]
    pub(super) fn open_element(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        action: &Action,
        frame: &mut Frame,
    ) {
        match action {
            Action::Wrap { before: prefix, after: suffix }
                if !context.emitter.is_in_code_block() && context.depths.try_enter(NestingKind::WrapRule) =>
            {
                context.emitter.queue_markdown(&adapt_to_leaf_block(context, prefix));
                // Leading whitespace in a block is dropped, so the prefix need not be deferred.
                if start_tag.tag().has_any_flag(TagFlags::BLOCK) {
                    context.emitter.flush_markdown();
                    context.emitter.drop_leading_whitespace();
                }
                self.pending_suffixes.push(adapt_to_leaf_block(context, suffix));
                frame.close_flags |= CloseFlags::WRAPPED;
            }
            Action::Replace(markdown) => {
                if context.emitter.is_in_code_block() {
                    context.emitter.emit_text(markdown);
                } else if !markdown.is_empty() {
                    context.emitter.emit_inline(Inline::RawMarkdown(&adapt_to_leaf_block(context, markdown)));
                }
                frame.close_flags |= CloseFlags::REPLACED;
            }
            _ => {}
        }
    }

    /// Emits the suffix if `frame` belongs to a wrapped element.
    #[inline]
    pub(super) fn close_element(&mut self, context: &mut Context<impl Sink>, frame: Frame) {
        if frame.close_flags.contains(CloseFlags::WRAPPED)
            && let Some(suffix) = self.pending_suffixes.pop()
        {
            context.depths.leave(NestingKind::WrapRule);
            context.emitter.flush_markdown();
            if !suffix.is_empty() && !context.emitter.is_in_code_block() {
                context.emitter.emit_inline(Inline::ClosingRawMarkdown(&suffix));
            }
        }
    }
}

/// Returns a copy of `markdown`, with spaces in place of newlines inside a single-line block.
fn adapt_to_leaf_block(context: &Context<impl Sink>, markdown: &str) -> String {
    if context.emitter.is_in_single_line() { markdown.replace('\n', " ") } else { markdown.to_owned() }
}
