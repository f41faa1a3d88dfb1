//! Converts CSS from `style` attributes and `style` elements to emphasis.
//!
//! Unlike emphasis from tags, emphasis from CSS is inherited and can be turned off by a descendant. Each frame
//! therefore stores its complete set of styles, and events are emitted only for the difference between two frames.

use super::context::Context;
use super::frame::{AncestorFlags, CloseAction, Frame};
use crate::event::Emphasis;
use crate::event::unresolved::{ContainerKind, Sink, SupSub};
use crate::html::{StartTag, Tag};
use crate::role::{Role, StyleChange, StyleSheet, TextStyles};

const EMPHASIS_BY_STYLE: [(TextStyles, Emphasis); 3] = [
    (TextStyles::BOLD, Emphasis::Bold),
    (TextStyles::ITALIC, Emphasis::Italic),
    (TextStyles::STRIKE, Emphasis::Strikethrough),
];

/// Computes the CSS styles of elements, and emits the corresponding emphasis.
#[derive(Default)]
pub(super) struct StyleHandler {
    /// The class rules from the page's `style` elements.
    style_sheet: StyleSheet,
    /// The styles whose emphasis has been started and not yet ended.
    active_styles: TextStyles,
}

impl StyleHandler {
    pub(super) fn active_styles(&self) -> TextStyles {
        self.active_styles
    }

    /// Opens a `style` element, whose text must be passed to [`push_css`](Self::push_css).
    pub(super) fn open_style_sheet(&mut self) -> CloseAction {
        self.style_sheet.reset_parser();
        CloseAction::StyleSheet
    }

    pub(super) fn push_css(&mut self, css: &str) {
        self.style_sheet.parse_text(css);
    }

    /// Returns all styles of the element, and stores the inheritable ones in `frame`. CSS is read only if the policy
    /// enables rich structure.
    #[inline]
    pub(super) fn compute_styles(
        &self,
        context: &Context<impl Sink>,
        start_tag: &StartTag,
        frame: &mut Frame,
    ) -> TextStyles {
        // A style on the whole page is a choice of typeface, not emphasis.
        if !context.policy.is_rich || matches!(start_tag.tag(), Tag::Html | Tag::Body) {
            return frame.styles;
        }
        let mut styles = frame.styles;
        if !self.style_sheet.is_empty()
            && let Some(classes) = start_tag.attributes.get("class")
        {
            styles = self.style_sheet.get_style_change(classes).apply_to(styles);
        }
        if let Some(declarations) = start_tag.attributes.get("style") {
            styles = StyleChange::parse(declarations).apply_to(styles);
        }
        frame.styles = styles & TextStyles::INHERITED;
        styles
    }

    /// Activates the styles of `frame`. Must be called after the handler for the element's role has run.
    #[inline]
    pub(super) fn apply_styles(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        frame: &mut Frame,
    ) {
        if frame.close_action == CloseAction::Container(ContainerKind::Heading) || start_tag.tag() == Tag::Th
        {
            frame.ancestor_flags |= AncestorFlags::HEADING;
        }
        if frame.ancestor_flags.contains(AncestorFlags::HEADING) {
            frame.styles -= TextStyles::BOLD;
        }
        // Events between the cells of a table are moved before the table, so each cell activates the styles itself.
        let is_between_cells = matches!(
            frame.close_action,
            CloseAction::CssGrid
                | CloseAction::Container(ContainerKind::Table | ContainerKind::RowGroup | ContainerKind::Row)
        );
        if frame.styles != self.active_styles && !is_between_cells && !context.is_in_code() {
            self.switch_styles(context, frame.styles);
        }
    }

    /// Restores the styles that were active before `frame` opened.
    #[inline]
    pub(super) fn restore_styles(&mut self, context: &mut Context<impl Sink>, frame: Frame) {
        if frame.outer_styles != self.active_styles {
            self.switch_styles(context, frame.outer_styles);
        }
    }

    /// Starts or ends each kind of emphasis in which `new_styles` differs from the active styles.
    #[inline]
    fn switch_styles(&mut self, context: &mut Context<impl Sink>, new_styles: TextStyles) {
        for (style, emphasis) in EMPHASIS_BY_STYLE {
            match (self.active_styles.contains(style), new_styles.contains(style)) {
                (false, true) => context.start_emphasis(emphasis),
                (true, false) => context.end_emphasis(emphasis),
                _ => {}
            }
        }
        self.active_styles = new_styles;
    }
}

/// Returns a superscript or subscript role for an inline element that has such `styles`, and otherwise `role`.
pub(super) fn adjust_role_for_styles(role: Role, styles: TextStyles) -> Role {
    match role {
        Role::Inline if styles.contains(TextStyles::SUPERSCRIPT) => Role::SupSub(SupSub::Superscript),
        Role::Inline if styles.contains(TextStyles::SUBSCRIPT) => Role::SupSub(SupSub::Subscript),
        _ => role,
    }
}
