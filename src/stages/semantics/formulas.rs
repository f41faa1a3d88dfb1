//! Handlers for formulas: MathML, TeX in an attribute, TeX in a script, and TeX between delimiters.

use super::context::Context;
use super::frame::{CloseAction, Frame};
use crate::event::unresolved::{Event, FormulaVariant, Sink};
use crate::event::{FormulaLayout, Inline};
use crate::formula::{self, DelimitedTex, Formula, FormulaCollector};
use crate::html::{StartTag, Tag, TagFlags};
use crate::limits::Window;
use crate::role::Role;
use crate::summary::Summary;
use crate::text::is_blank;

/// Buffers formulas, and emits them as TeX.
pub(super) struct FormulaHandler {
    /// The open formula that is written in MathML or has its TeX in an attribute.
    collector: Option<Box<FormulaCollector>>,
    /// The open element whose text may be TeX.
    tex_element: Option<TexElement>,
    /// Whether only blank text has followed the most recent formula from `collector`.
    is_after_formula: bool,
    /// Whether a [`FormulaVariant`] element is open.
    is_in_variant: bool,
    /// Whether a rendering has started that the next formula from `collector` may replace.
    has_replaceable_rendering: bool,
    /// Bounds `collector` and the text run of `tex_element`.
    window: Window,
}

/// An open element whose text may be TeX.
struct TexElement {
    kind: TexElementKind,
    /// The text since the most recent tag, or `None` if that text is not TeX and has been emitted.
    text_run: Option<String>,
}

impl TexElement {
    /// Emits the text run, if any, and starts a new run.
    #[cold]
    fn flush_text_run(&mut self, context: &mut Context<impl Sink>) {
        if let Some(text_run) = self.text_run.replace(String::new()) {
            emit_tex_run(context, &text_run, self.kind);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum TexElementKind {
    /// A text run is TeX only if delimiters enclose it.
    Delimited,
    /// A `script` whose whole text is TeX.
    Script { is_display: bool },
}

impl FormulaHandler {
    pub(super) fn new(window: Window) -> Self {
        Self {
            collector: None,
            tex_element: None,
            is_after_formula: false,
            is_in_variant: false,
            has_replaceable_rendering: false,
            window,
        }
    }

    pub(super) fn is_in_formula(&self) -> bool {
        self.collector.is_some()
    }

    pub(super) fn is_in_tex_element(&self) -> bool {
        self.tex_element.is_some()
    }

    /// Returns whether neither a formula nor a TeX element is open.
    pub(super) fn is_idle(&self) -> bool {
        !self.is_in_formula() && !self.is_in_tex_element()
    }

    /// Returns whether text must be passed to [`consume_text`](Self::consume_text) or buffered as TeX.
    pub(super) fn handles_text(&self, parent: Frame) -> bool {
        !self.is_idle() || self.is_after_formula || parent.close_action == CloseAction::TexAnnotation
    }

    pub(super) fn is_after_formula(&self) -> bool {
        self.is_after_formula
    }

    pub(super) fn is_in_variant(&self) -> bool {
        self.is_in_variant
    }

    /// Opens a `math` element, or an element that has `attribute_tex` in an attribute.
    pub(super) fn open_formula(&mut self, start_tag: &StartTag, attribute_tex: Option<&str>) -> CloseAction {
        // An enclosing TeX element is only a wrapper around this formula, so its own text is not TeX.
        self.tex_element = None;
        self.collector = Some(Box::new(FormulaCollector::new(start_tag, attribute_tex)));
        CloseAction::Formula
    }

    pub(super) fn close_formula(&mut self, context: &mut Context<impl Sink>) {
        let formula = self.collector.take().map(|collector| collector.finish());
        self.is_after_formula =
            !matches!(&formula, Some(Formula::Tex { tex: text, .. } | Formula::Text(text)) if is_blank(text));
        let is_variant = std::mem::take(&mut self.has_replaceable_rendering);
        if is_variant {
            // Variants do not nest, so this one takes over the rest of an enclosing variant.
            if self.is_in_variant {
                context.emitter.emit_event(&Event::FormulaVariantEnd);
            }
            context.emitter.emit_event(&Event::FormulaVariantStart(FormulaVariant::MathMl));
        }
        match formula {
            Some(Formula::Tex { tex, is_display }) => emit_formula(context, &tex, is_display),
            Some(Formula::Text(text)) => context.emitter.emit_text(&text),
            None => {}
        }
        if is_variant && !self.is_in_variant {
            context.emitter.emit_event(&Event::FormulaVariantEnd);
        }
    }

    /// Abandons the open formula, and emits its buffered text. Its remaining content is converted as ordinary HTML.
    pub(super) fn fall_back_to_text(&mut self, context: &mut Context<impl Sink>) {
        if let Some(collector) = self.collector.take() {
            context.emitter.emit_text(&collector.into_text());
        }
    }

    /// Adds an element to the open formula. Returns `None` if no formula is open, or if the element forces the
    /// formula to fall back to text. In both cases, no formula is open afterwards.
    pub(super) fn try_open_node(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        role: Role,
    ) -> Option<CloseAction> {
        let collector = self.collector.as_mut()?;
        // A formula contains no blocks, so a block indicates an unclosed `math`. The exception is a `div` in the
        // rendering of a formula that has its TeX in an attribute.
        let is_unexpected_block = start_tag.tag().has_any_flag(TagFlags::BLOCK)
            && !(start_tag.tag() == Tag::Div && collector.has_attribute_tex());
        match role {
            Role::TexAnnotation => {
                collector.start_annotation();
                return Some(CloseAction::TexAnnotation);
            }
            Role::Duplicate | Role::FormulaRendering | Role::TexScript => {
                return Some(CloseAction::Suppressed);
            }
            _ if is_unexpected_block => {}
            _ if collector.is_at_max_depth() => context.depths.record_flattened_element(),
            _ => {
                collector.open_element(start_tag);
                if !self.window.check_overflow(collector.size_bytes()) {
                    return Some(CloseAction::FormulaNode);
                }
            }
        }
        self.fall_back_to_text(context);
        None
    }

    pub(super) fn close_node(&mut self) {
        if let Some(collector) = &mut self.collector {
            collector.close_element();
        }
    }

    /// Adds `text` to the open formula, if any, and returns the part that was not consumed. Also updates
    /// [`is_after_formula`](Self::is_after_formula).
    #[inline]
    pub(super) fn consume_text<'t>(
        &mut self,
        context: &mut Context<impl Sink>,
        mut text: &'t str,
        parent: Frame,
    ) -> &'t str {
        let is_annotation = parent.close_action == CloseAction::TexAnnotation;
        if self.is_in_formula() || is_annotation {
            text = self.buffer_formula_text(context, text, is_annotation);
        }
        self.is_after_formula = self.is_after_formula && is_blank(text);
        text
    }

    /// Adds `text` to the open formula, and returns the part that exceeds the window. The text of an annotation is
    /// not rendered, so it is discarded if it exceeds the window or if the formula has fallen back to text.
    fn buffer_formula_text<'t>(
        &mut self,
        context: &mut Context<impl Sink>,
        text: &'t str,
        is_annotation: bool,
    ) -> &'t str {
        let Some(collector) = &mut self.collector else { return "" };
        let (accepted, remainder) = self.window.split_to_fit(collector.size_bytes(), text);
        if is_annotation {
            collector.push_annotation_text(accepted);
        } else {
            collector.push_text(accepted);
        }
        if self.window.check_overflow(collector.size_bytes()) {
            self.fall_back_to_text(context);
        }
        if is_annotation { "" } else { remainder }
    }

    /// Opens an element whose text runs are TeX if delimiters enclose them. It may also contain other text, such as
    /// an equation number.
    pub(super) fn open_delimited_tex(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
    ) -> CloseAction {
        let is_block = start_tag.tag().has_any_flag(TagFlags::BLOCK);
        if is_block {
            context.emitter.emit_boundary();
        }
        self.tex_element =
            Some(TexElement { kind: TexElementKind::Delimited, text_run: Some(String::new()) });
        CloseAction::DelimitedTex { is_block }
    }

    pub(super) fn close_delimited_tex(&mut self, context: &mut Context<impl Sink>, is_block: bool) {
        self.tex_element = None;
        if is_block {
            context.emitter.emit_boundary();
        }
    }

    /// Opens a MathJax `script`. Its `type` is `math/tex; mode=display` for a display formula.
    pub(super) fn open_tex_script(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
    ) -> CloseAction {
        let is_display =
            start_tag.attributes.get("type").is_some_and(|media_type| media_type.contains("display"));
        let kind = TexElementKind::Script { is_display };
        self.tex_element = Some(TexElement { kind, text_run: Some(String::new()) });
        context.emitter.emit_event(&Event::FormulaVariantStart(FormulaVariant::Source));
        CloseAction::TexScript
    }

    pub(super) fn close_tex_script(&mut self, context: &mut Context<impl Sink>) {
        self.tex_element = None;
        context.emitter.emit_event(&Event::FormulaVariantEnd);
    }

    /// Appends `text` to the text run of the open TeX element. The run is emitted as plain text as soon as it lacks a
    /// required opening delimiter or exceeds the window.
    pub(super) fn buffer_tex_run(&mut self, context: &mut Context<impl Sink>, mut text: &str) {
        let Some(element) = &mut self.tex_element else { return };
        let Some(text_run) = &mut element.text_run else {
            context.emitter.emit_text(text);
            return;
        };
        let requires_delimiters = element.kind == TexElementKind::Delimited;
        if requires_delimiters && text_run.is_empty() {
            let trimmed_text = text.trim_ascii_start();
            let leading_whitespace = &text[..text.len() - trimmed_text.len()];
            context.emitter.emit_text(leading_whitespace);
            text = trimmed_text;
        }
        let (accepted, remainder) = self.window.split_to_fit(text_run.len(), text);
        text_run.push_str(accepted);
        if (requires_delimiters && !formula::may_start_delimited_tex(text_run))
            || self.window.check_overflow(text_run.len())
        {
            context.emitter.emit_text(text_run);
            context.emitter.emit_text(remainder);
            element.text_run = None;
        }
    }

    /// Emits the text run of the open TeX element, if any, and starts a new run. Must be called at every tag.
    #[inline]
    pub(super) fn flush_tex_run(&mut self, context: &mut Context<impl Sink>) {
        if let Some(element) = &mut self.tex_element {
            element.flush_text_run(context);
        }
    }

    /// Opens one of the alternative forms in which MathJax presents a formula. A later pass keeps the best one.
    pub(super) fn open_variant(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        variant: FormulaVariant,
    ) -> CloseAction {
        let is_block = start_tag.tag().has_any_flag(TagFlags::BLOCK);
        if is_block {
            context.emitter.emit_boundary();
        }
        self.is_in_variant = true;
        self.has_replaceable_rendering = false;
        context.emitter.emit_event(&Event::FormulaVariantStart(variant));
        CloseAction::FormulaVariant { is_block }
    }

    /// Opens a rendering that is hidden from screen readers. A later pass drops it if MathML directly follows.
    pub(super) fn open_rendering(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
    ) -> CloseAction {
        let close_action = if self.is_in_variant {
            CloseAction::None
        } else {
            self.open_variant(context, start_tag, FormulaVariant::Rendering)
        };
        self.has_replaceable_rendering = true;
        close_action
    }

    pub(super) fn close_variant(&mut self, context: &mut Context<impl Sink>, is_block: bool) {
        self.is_in_variant = false;
        context.emitter.emit_event(&Event::FormulaVariantEnd);
        if is_block {
            context.emitter.emit_boundary();
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.window.update_summary(summary);
    }
}

/// Emits a complete `text_run` as a formula. Emits it as text inside code, or if it lacks required delimiters.
fn emit_tex_run(context: &mut Context<impl Sink>, text_run: &str, kind: TexElementKind) {
    if context.is_in_code() {
        context.emitter.emit_text(text_run);
    } else if let TexElementKind::Script { is_display } = kind {
        emit_formula(context, &formula::normalize_tex(text_run), is_display);
    } else if let Some(DelimitedTex { tex, is_display }) = formula::strip_delimiters(text_run) {
        emit_formula(context, &formula::normalize_tex(tex), is_display);
        let trailing_whitespace = &text_run[text_run.trim_ascii_end().len()..];
        context.emitter.emit_text(trailing_whitespace);
    } else {
        context.emitter.emit_text(text_run);
    }
}

/// Emits `tex` unless it is empty. A display formula is a separate paragraph.
fn emit_formula(context: &mut Context<impl Sink>, tex: &str, is_display: bool) {
    let filtered_tex = context.filter_value(tex.into());
    // Removing a character can expose whitespace or a backslash at an end.
    let normalized_tex = (filtered_tex.len() < tex.len()).then(|| formula::normalize_tex(&filtered_tex));
    let tex = normalized_tex.as_deref().unwrap_or(tex);
    if tex.is_empty() {
        return;
    }
    if is_display {
        context.emitter.emit_boundary();
        context.emitter.emit_inline(Inline::Formula { tex, layout: FormulaLayout::Display });
        context.emitter.emit_boundary();
    } else {
        context.emitter.emit_inline(Inline::Formula { tex, layout: FormulaLayout::Inline });
    }
}
