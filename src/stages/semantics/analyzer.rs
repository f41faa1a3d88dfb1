//! The [`SemanticAnalyzer`] stage, which receives elements and text from the filter and notifies the handlers.

use super::code::{self, CodeHandler};
use super::context::Context;
use super::depths::NestingDepths;
use super::embeds::{self, EmbedHandler};
use super::emitter::Emitter;
use super::footnotes::FootnoteHandler;
use super::formulas::FormulaHandler;
use super::frame::{AncestorFlags, CloseAction, CloseFlags, Frame};
use super::images::ImageHandler;
use super::page_metadata::PageMetadata;
use super::sections::SectionHandler;
use super::styling::StyleHandler;
use super::tables::CssGridHandler;
use super::urls::UrlResolver;
use super::user_rules::UserRuleHandler;
use super::{inlines, terms};
use crate::event::unresolved::{ContainerKind, Sink};
use crate::event::{Output, Stage};
use crate::html::{Namespace, StartTag, Tag};
use crate::metadata::Metadata;
use crate::options::{Action, Policy};
use crate::role::{self, TextStyles};
use crate::stages::filter::{ElementVisibility, FilteredElementSink};
use crate::summary::Summary;

/// The stage that converts filtered elements to unresolved events, and sends them to `S`.
pub(crate) struct SemanticAnalyzer<S> {
    pub(super) context: Context<S>,
    pub(super) code: CodeHandler,
    pub(super) css_grids: CssGridHandler,
    pub(super) embeds: EmbedHandler,
    pub(super) footnotes: FootnoteHandler,
    pub(super) formulas: FormulaHandler,
    pub(super) images: ImageHandler,
    /// `None` unless the output is chunks.
    pub(super) sections: Option<SectionHandler>,
    pub(super) styling: StyleHandler,
    pub(super) user_rules: UserRuleHandler,
    /// Whether the policy needs the styles, the id or the metadata of elements, regardless of their roles.
    observes_all_elements: bool,
}

impl<S: Sink> SemanticAnalyzer<S> {
    pub(crate) fn new(policy: Policy, urls: UrlResolver, next: S) -> Self {
        let emitter = Emitter::new(policy, PageMetadata::new(policy), urls, next);
        Self {
            context: Context { emitter, depths: NestingDepths::default(), policy },
            code: CodeHandler::new(policy.window),
            css_grids: CssGridHandler::default(),
            embeds: EmbedHandler::default(),
            footnotes: FootnoteHandler::new(policy.window),
            formulas: FormulaHandler::new(policy.window),
            images: ImageHandler::default(),
            sections: policy.marks_sections.then(SectionHandler::default),
            styling: StyleHandler::default(),
            user_rules: UserRuleHandler::default(),
            observes_all_elements: policy.is_rich
                || policy.writes_anchors
                || policy.marks_sections
                || policy.collects_metadata
                || policy.extracts_main_content,
        }
    }

    /// Returns whether only the handler for an element's role needs the element's start and end.
    #[inline(always)]
    fn depends_only_on_role(&self) -> bool {
        !self.observes_all_elements && self.formulas.is_idle() && self.footnotes.is_idle()
    }

    /// Returns the frame of a child of `parent`, before any handler has updated it.
    #[inline(always)]
    fn create_frame(&self, start_tag: &StartTag, parent: Frame) -> Frame {
        Frame {
            ancestor_flags: parent.ancestor_flags,
            styles: parent.styles,
            outer_styles: self.styling.active_styles(),
            language_levels_left: code::inherit_language_levels(parent, start_tag.tag()),
            level: parent.level.saturating_add(1),
            ..Frame::default()
        }
    }

    /// Notifies every handler that the element of `frame` has ended.
    #[inline(never)]
    fn close_element_in_all_handlers(&mut self, frame: Frame) {
        self.formulas.flush_tex_run(&mut self.context);
        self.context.emitter.page_metadata_mut().close_element(frame.level);
        // An anchor is not allowed between cells, so the anchor of an empty row stays pending until the next content.
        if frame.close_flags.contains(CloseFlags::ANCHOR)
            && !matches!(
                frame.close_action,
                CloseAction::Container(ContainerKind::Row | ContainerKind::RowGroup)
            )
        {
            self.context.emitter.flush_anchors();
        }
        // A footnote that a descendant opened ends inside this element's constructs.
        self.footnotes.close_footnotes_deeper_than(&mut self.context, frame.level);
        self.user_rules.close_element(&mut self.context, frame);
        self.styling.restore_styles(&mut self.context, frame);
        if let Some(sections) = &mut self.sections {
            sections.close_element(&mut self.context.emitter, frame.level);
        }
        self.run_close_action(frame);
        if !(frame.close_flags - CloseFlags::ELEMENT_EVENT).is_empty() {
            self.close_outer_constructs(frame);
        }
        // A footnote that belongs to this element encloses its constructs.
        self.footnotes.close_footnotes_deeper_than(&mut self.context, frame.level - 1);
        self.code.close_language_wrapper(frame);
        if frame.close_flags.contains(CloseFlags::ELEMENT_EVENT) {
            self.context.emitter.emit_element_end(frame.level);
        }
    }

    /// Passes `text` to the handlers that buffer text, and emits the remainder.
    #[inline(never)]
    fn buffer_text(&mut self, mut text: &str, parent: Frame) {
        let context = &mut self.context;
        // A handler that stops buffering in the middle of `text` returns the remainder, which is then processed like
        // a separate call. The output therefore does not depend on how the input was split.
        text = self.formulas.consume_text(context, text, parent);
        if self.code.is_buffering_gutter() {
            text = self.code.buffer_gutter_text(context, text);
        }
        if self.formulas.is_in_tex_element() {
            self.formulas.buffer_tex_run(context, text);
            return;
        }
        if self.footnotes.is_buffering_marker() {
            text = self.footnotes.buffer_marker_text(context, text, parent);
        }
        self.emit_text(text, parent);
    }

    /// Emits `text` that no handler has buffered, with the whitespace handling that `parent` requires.
    #[inline(always)]
    fn emit_text(&mut self, text: &str, parent: Frame) {
        let context = &mut self.context;
        if context.emitter.is_in_code_block() {
            self.code.emit_text(context, text, parent);
        } else if parent.ancestor_flags.contains(AncestorFlags::SIGNATURE) {
            terms::emit_signature_text(context, text);
        } else if parent.styles.contains(TextStyles::PRESERVES_NEWLINES)
            && !parent.ancestor_flags.contains(AncestorFlags::COLLAPSES_NEWLINES)
        {
            inlines::emit_text_with_line_breaks(context, text);
        } else {
            context.emitter.emit_text(text);
        }
    }
}

impl<S: Sink + Stage> FilteredElementSink for SemanticAnalyzer<S> {
    type Frame = Frame;

    fn document_frame(&self) -> Frame {
        Frame::default()
    }

    fn open_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        visibility: ElementVisibility,
        rule_action: Option<&Action>,
        parent: Frame,
    ) -> Frame {
        self.formulas.flush_tex_run(&mut self.context);
        self.code.end_source_indentation();
        let mut frame = self.create_frame(start_tag, parent);

        // The base URL and the metadata are also read from elements that are not visible.
        let emitter = &mut self.context.emitter;
        if start_tag.tag() == Tag::Base
            && namespace == Namespace::Html
            && visibility != ElementVisibility::Inert
        {
            emitter.urls_mut().apply_base_element(start_tag.attributes);
        }
        emitter.page_metadata_mut().open_element(start_tag, frame.level);
        if self.context.policy.extracts_main_content
            && !self.formulas.is_in_formula()
            && !matches!(visibility, ElementVisibility::Hidden | ElementVisibility::Inert)
        {
            emitter.emit_element_start(start_tag, frame.level);
            frame.close_flags |= CloseFlags::ELEMENT_EVENT;
        }

        match visibility {
            _ if parent.ancestor_flags.contains(AncestorFlags::SUPPRESSED) => {}
            ElementVisibility::Visible => {
                self.open_visible_element(start_tag, namespace, rule_action, &mut frame, parent);
            }
            ElementVisibility::Unselected => self.open_unselected_element(start_tag, namespace, &mut frame),
            ElementVisibility::Replaced if self.formulas.is_in_formula() => {}
            ElementVisibility::Replaced => {
                frame.close_action = embeds::open_replaced_element(&mut self.context, start_tag, parent);
            }
            ElementVisibility::Hidden if start_tag.tag() == Tag::Style && self.context.policy.is_rich => {
                frame.close_action = self.styling.open_style_sheet();
            }
            ElementVisibility::Removed | ElementVisibility::Hidden => {
                // A permalink icon is often `aria-hidden`, and has the id of its heading.
                if let Some(sections) = self.sections.as_mut().filter(|_| start_tag.tag() == Tag::A) {
                    sections.record_id(start_tag, frame.level);
                }
                frame.close_action = self.open_omitted_element(start_tag, visibility, parent);
            }
            ElementVisibility::Inert
                if parent.close_action == CloseAction::Svg && start_tag.tag() == Tag::Title =>
            {
                frame.close_action = CloseAction::SvgTitle;
            }
            ElementVisibility::Inert => {}
        }
        frame
    }

    /// An element that matches no generator rule bypasses all handlers except the one for its native role, unless
    /// the policy observes all elements.
    #[inline]
    fn open_kept_element(&mut self, start_tag: &StartTag, namespace: Namespace, parent: Frame) -> Frame {
        let has_only_native_role = self.depends_only_on_role()
            && namespace == Namespace::Html
            && !parent.ancestor_flags.intersects(AncestorFlags::SUPPRESSED | AncestorFlags::STYLED_CODE)
            && role::match_rules(start_tag, self.compute_element_context(start_tag, parent)).next().is_none();
        if !has_only_native_role {
            return self.open_element(start_tag, namespace, ElementVisibility::Visible, None, parent);
        }
        self.code.end_source_indentation();
        let mut frame = self.create_frame(start_tag, parent);
        self.open_native_element(start_tag, &mut frame, parent);
        frame
    }

    #[inline(always)]
    fn push_text(&mut self, text: &str, parent: Frame) {
        if parent.ancestor_flags.contains(AncestorFlags::SUPPRESSED) {
            return;
        }
        self.context.emitter.page_metadata_mut().push_text(text);
        if let Some(sections) = &mut self.sections {
            sections.push_text(text);
        }
        if self.formulas.handles_text(parent)
            || self.code.is_buffering_gutter()
            || self.footnotes.is_buffering_marker()
        {
            self.buffer_text(text, parent);
        } else {
            self.emit_text(text, parent);
        }
    }

    fn push_hidden_text(&mut self, text: &str, parent: Frame) {
        self.context.emitter.page_metadata_mut().push_text(text);
        match parent.close_action {
            CloseAction::StyleSheet => self.styling.push_css(text),
            CloseAction::SvgTitle => self.embeds.buffer_svg_title(text),
            _ => {}
        }
    }

    fn ignores_hidden_text(&self, parent: Frame) -> bool {
        !matches!(parent.close_action, CloseAction::StyleSheet | CloseAction::SvgTitle)
            && self.context.emitter.page_metadata().ignores_text()
    }

    fn push_boundary(&mut self) {
        self.context.emitter.emit_boundary();
    }

    #[inline]
    fn close_element(&mut self, frame: Frame) {
        if !self.depends_only_on_role() || !frame.close_flags.is_empty() || frame.language_levels_left > 0 {
            self.close_element_in_all_handlers(frame);
        } else if !matches!(frame.close_action, CloseAction::None) {
            self.run_close_action(frame);
        }
    }

    fn close_element_early(&mut self, frame: Frame) -> Frame {
        self.formulas.flush_tex_run(&mut self.context);
        if frame.close_action.may_contain_blocks() {
            return frame;
        }
        self.run_close_action(frame);
        Frame { close_action: CloseAction::None, ..frame }
    }

    fn reparent_frame(&self, mut frame: Frame, parent: Frame) -> Frame {
        let is_suppressed =
            frame.suppresses_content() || parent.ancestor_flags.contains(AncestorFlags::SUPPRESSED);
        frame.ancestor_flags.set(AncestorFlags::SUPPRESSED, is_suppressed);
        frame
    }

    fn hides_content(&self, frame: Frame) -> bool {
        frame.suppresses_content()
    }

    fn try_evict_frame(&mut self, frame: Frame) -> bool {
        const PAIRED_FLAGS: CloseFlags = CloseFlags::REDUNDANT_TEXT
            .union(CloseFlags::ANNOTATION)
            .union(CloseFlags::TAB_LABEL)
            .union(CloseFlags::TAB_PANEL)
            .union(CloseFlags::WRAPPED);
        // The constructs for which this returns `false` need their end events. Only a few of them can be open at a
        // time, so they can all stay on the stack.
        if frame.close_action.may_contain_blocks() || frame.close_flags.intersects(PAIRED_FLAGS) {
            return false;
        }
        match frame.close_action {
            CloseAction::Link
            | CloseAction::SupSub
            | CloseAction::FootnoteReference
            | CloseAction::InlineFootnoteMarker
            | CloseAction::Media
            | CloseAction::TexScript
            | CloseAction::FormulaVariant { .. }
            | CloseAction::Noscript => false,
            // The end of an evicted formula is never reported, so the formula cannot stay buffered.
            CloseAction::Formula => {
                self.formulas.fall_back_to_text(&mut self.context);
                true
            }
            CloseAction::Emphasis(_)
            | CloseAction::CodeSpan
            | CloseAction::CodeBlockInHeading
            | CloseAction::Gutter { .. } => {
                self.run_close_action(frame);
                true
            }
            _ => true,
        }
    }
}

impl<S: Sink + Stage> Stage for SemanticAnalyzer<S> {
    fn finish(&mut self) {
        self.footnotes.emit_missing_definitions(&mut self.context);
        self.context.emitter.finish();
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.context.emitter.pull_output(output);
    }

    fn metadata(&self) -> Metadata {
        self.context.emitter.metadata()
    }

    fn update_summary(&self, summary: &mut Summary) {
        self.context.depths.update_summary(summary);
        self.code.update_summary(summary);
        self.formulas.update_summary(summary);
        self.footnotes.update_summary(summary);
        self.context.emitter.update_summary(summary);
    }
}
