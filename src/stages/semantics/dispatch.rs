//! Classifies each element, dispatches it to the handler for its role, and runs its close action when it ends.

use super::analyzer::SemanticAnalyzer;
use super::emitter::EmptyContainer;
use super::frame::{AncestorFlags, CloseAction, CloseFlags, Frame};
use super::urls::get_fragment_id;
use super::{annotations, blocks, code, inlines, styling, tables, tabs, terms, user_rules};
use crate::event::unresolved::{ContainerKind, Event, Sink};
use crate::html::{Namespace, StartTag, Tag, TagFlags, decode_attribute_value, style};
use crate::options::Action;
use crate::role::{Classification, ElementContext, Role, TextStyles, get_native_role};
use crate::stages::filter::ElementVisibility;

impl<S: Sink> SemanticAnalyzer<S> {
    /// Opens a visible element, and fills in its `frame`. `rule_action` comes from a user rule that matches it.
    #[inline(always)]
    pub(super) fn open_visible_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        rule_action: Option<&Action>,
        frame: &mut Frame,
        parent: Frame,
    ) {
        let is_in_formula = self.formulas.is_in_formula();
        let is_footnote_definition = self.footnotes.has_undefined_footnotes()
            && self.footnotes.try_open_definition(
                &mut self.context,
                start_tag,
                *frame,
                parent,
                is_in_formula,
            );

        let element_context = self.compute_element_context(start_tag, parent);
        let classification = match rule_action {
            None => Classification::from_start_tag(start_tag, namespace, element_context),
            Some(action) => user_rules::classify_element(start_tag, action, element_context),
        };
        let mut role = self.select_role(&classification);
        if is_footnote_definition
            && matches!(role, Role::Item | Role::ContentAside | Role::Callout(_) | Role::Term)
        {
            // The definition replaces the construct that the element would otherwise open.
            role = Role::Block;
        } else if matches!(role, Role::Term) {
            self.footnotes.close_definition_before_term(&mut self.context, parent);
        }
        self.footnotes.close_reference_before_element(&mut self.context, role);
        if self.context.policy.writes_anchors && !is_in_formula {
            self.queue_anchor(start_tag, frame);
        }

        if let Some(close_action) = self.formulas.try_open_node(&mut self.context, start_tag, role) {
            frame.close_action = close_action;
        } else {
            frame.child_context = classification.child_context;
            let styles = self.styling.compute_styles(&self.context, start_tag, frame);
            self.open_outer_constructs(start_tag, &classification, styles, frame);
            let role = styling::adjust_role_for_styles(role, styles);
            frame.close_action = self.dispatch_role(start_tag, role, &classification, frame, parent);
            // Whitespace in a `pre` is significant, even inside a styled code block.
            if start_tag.tag() == Tag::Pre && self.context.emitter.is_in_code_block() {
                frame.ancestor_flags -= AncestorFlags::STYLED_CODE;
            }
            if let Some(sections) = &mut self.sections {
                sections.open_element(&mut self.context.emitter, start_tag, *frame);
            }
            self.styling.apply_styles(&mut self.context, start_tag, frame);
            if let Some(action) = rule_action {
                self.user_rules.open_element(&mut self.context, start_tag, action, frame);
            }
        }
        frame.ancestor_flags.set(AncestorFlags::SUPPRESSED, frame.suppresses_content());
        self.code.open_language_wrapper(&classification, frame);
    }

    /// Opens a visible HTML element that matches no rule, and that only the handler for its role needs.
    #[inline(always)]
    pub(super) fn open_native_element(&mut self, start_tag: &StartTag, frame: &mut Frame, parent: Frame) {
        let role = get_native_role(start_tag, Namespace::Html);
        if !matches!(role, Role::Inline) {
            frame.close_action =
                self.dispatch_role(start_tag, role, &Classification::from_role(role), frame, parent);
            frame.ancestor_flags.set(AncestorFlags::SUPPRESSED, frame.suppresses_content());
        }
    }

    /// Returns the context that determines which generator rules apply to the element.
    #[inline(always)]
    pub(super) fn compute_element_context(&self, start_tag: &StartTag, parent: Frame) -> ElementContext {
        let mut flags = ElementContext::ANYWHERE | parent.child_context;
        if self.context.emitter.is_in_code_block() {
            flags
                .set(ElementContext::STYLED_CODE, parent.ancestor_flags.contains(AncestorFlags::STYLED_CODE));
            let allowed_in_code = ElementContext::ANYWHERE
                | ElementContext::LISTING
                | ElementContext::STYLED_CODE
                | ElementContext::CODE_TOOLTIP;
            return ElementContext::NEAR_CODE | (flags & allowed_in_code);
        }
        let empty_container = self.context.emitter.empty_container();
        flags -= ElementContext::CODE_TOOLTIP;
        flags.set(ElementContext::ANNOTATION, self.context.policy.separates_annotations);
        flags.set(ElementContext::NEAR_CODE, start_tag.tag() == Tag::Td);
        if self.context.policy.is_rich {
            flags |= ElementContext::RICH;
            flags.set(ElementContext::FOOTNOTE, self.footnotes.is_in_definition());
            flags.set(ElementContext::TERM, parent.ancestor_flags.contains(AncestorFlags::TERM));
            flags.set(
                ElementContext::FOOTNOTE_START,
                empty_container == Some(EmptyContainer::FootnoteDefinition),
            );
            flags.set(ElementContext::ITEM_START, empty_container == Some(EmptyContainer::Item));
        }
        flags.set(ElementContext::CALLOUT_START, matches!(empty_container, Some(EmptyContainer::Callout(_))));
        flags
    }

    /// Returns the generator role if there is one and it is valid at the current position, or else the native role.
    fn select_role(&self, classification: &Classification) -> Role {
        let Some(generator_role) = classification.generator_role else { return classification.native_role };
        let is_valid = match generator_role {
            Role::FormulaImage => self.formulas.is_after_formula(),
            Role::FormulaVariant(_) => !self.formulas.is_in_variant(),
            Role::Formula => !self.context.is_in_code(),
            _ => true,
        };
        if is_valid { generator_role } else { classification.native_role }
    }

    /// Queues an anchor if the element has an id, and records that in the close flags of `frame`.
    fn queue_anchor(&mut self, start_tag: &StartTag, frame: &mut Frame) {
        if let Some(id) = get_fragment_id(start_tag)
            && !id.is_empty()
        {
            let id = self.context.filter_value(decode_attribute_value(id));
            self.context.emitter.queue_anchor(&id);
            frame.close_flags |= CloseFlags::ANCHOR;
        }
    }

    /// Opens the constructs that are independent of the element's role, and that enclose the construct for that role:
    /// an annotation, a CSS block, a tab part and redundant text.
    #[inline]
    fn open_outer_constructs(
        &mut self,
        start_tag: &StartTag,
        classification: &Classification,
        styles: TextStyles,
        frame: &mut Frame,
    ) {
        let context = &mut self.context;
        if let Some(hint) = classification.annotation
            && !start_tag.tag().has_any_flag(TagFlags::TABLE_PART)
        {
            annotations::open_annotation(context, hint, frame);
        }
        if styles.contains(TextStyles::BLOCK)
            && !start_tag.tag().has_any_flag(TagFlags::BLOCK)
            && !context.emitter.is_in_code_block()
        {
            context.emitter.emit_boundary();
            frame.close_flags |= CloseFlags::CSS_BLOCK;
        }
        if let Some(part) = classification.tab_part {
            tabs::open_tab_part(context, start_tag, part, frame);
        }
        if let Some(kind) = classification.redundant {
            frame.close_flags.set(CloseFlags::REDUNDANT_TEXT, context.try_start_redundant_text(kind));
        }
    }

    /// Closes what [`open_outer_constructs`](Self::open_outer_constructs) opened, in reverse order.
    #[inline]
    pub(super) fn close_outer_constructs(&mut self, frame: Frame) {
        let context = &mut self.context;
        if frame.close_flags.contains(CloseFlags::REDUNDANT_TEXT) {
            context.end_redundant_text(self.footnotes.is_in_definition());
        }
        tabs::close_tab_part(context, frame);
        if frame.close_flags.contains(CloseFlags::CSS_BLOCK) {
            context.emitter.emit_boundary();
        }
        annotations::close_annotation(context, frame);
    }

    /// Runs the handler for `role`, and returns the action to run when the element ends. No formula is open here,
    /// because the formula handler consumes all elements inside a formula.
    fn dispatch_role(
        &mut self,
        start_tag: &StartTag,
        role: Role,
        classification: &Classification,
        frame: &mut Frame,
        parent: Frame,
    ) -> CloseAction {
        let context = &mut self.context;
        match role {
            // These arms also apply inside a code block.
            Role::Duplicate | Role::FormulaImage | Role::TexAnnotation => CloseAction::Suppressed,
            // No parentheses are generated around ruby text in code, so those of the page are kept.
            Role::RubyParenthesis if context.is_in_code() => CloseAction::None,
            Role::RubyParenthesis => CloseAction::Suppressed,
            Role::TexScript if context.is_in_code() => CloseAction::Suppressed,
            Role::Noscript if !context.emitter.can_start_block() => CloseAction::Suppressed,
            Role::CodeLine if !context.emitter.is_in_single_line() && !self.code.is_buffering_gutter() => {
                self.code.open_line(context, classification, frame)
            }
            _ if context.emitter.is_in_code_block() => {
                self.code.open_element_in_block(context, start_tag, role, classification)
            }

            // Blocks
            Role::Block | Role::ContentAside | Role::Collapsed | Role::CodeLine => {
                blocks::open_plain_block(context)
            }
            Role::Layout => {
                frame.child_context |= ElementContext::LAYOUT;
                blocks::open_plain_block(context)
            }
            Role::Heading(heading_level) => blocks::open_heading(context, heading_level, parent),
            Role::Quote => blocks::open_quote(context, None),
            Role::Callout(alert) => blocks::open_quote(context, Some(alert)),
            Role::ThematicBreak => blocks::open_thematic_break(context),
            Role::CalloutTitle => terms::open_callout_title(context, frame),
            Role::Term => terms::open_term(context, frame),
            Role::Signature => terms::open_signature(context, frame),
            Role::SignatureAnnotation => terms::open_signature_annotation(context, parent),
            Role::Noscript => {
                frame.ancestor_flags |= AncestorFlags::NOSCRIPT;
                context.emitter.emit_event(&Event::NoscriptStart);
                CloseAction::Noscript
            }

            // Lists
            Role::List => blocks::open_list(context, start_tag, None),
            Role::FlatList(flat_level) => blocks::open_list(context, start_tag, Some(flat_level)),
            Role::Item => blocks::open_item(context, start_tag, parent),
            Role::FlatItem(flat_level) => blocks::open_flat_item(context, start_tag, flat_level),
            Role::Task(state) => {
                let close_action = blocks::open_item(context, start_tag, parent);
                inlines::emit_checkbox(context, state);
                close_action
            }

            // Code blocks
            Role::CodeBlock => self.code.open_block(context, classification, *frame),
            Role::StyledCodeBlock => {
                frame.ancestor_flags |= AncestorFlags::STYLED_CODE;
                self.code.open_block(context, classification, *frame)
            }
            Role::Listing => code::open_listing(context, frame),

            // Tables
            Role::Table | Role::Caption | Role::RowGroup(_) | Role::Row | Role::Cell | Role::Gutter => {
                tables::open_table_part(context, start_tag, role, parent)
            }
            Role::CssGrid(column_count) => self.css_grids.open_grid(context, column_count, frame),
            Role::CssCell(kind) => self.css_grids.open_cell(context, start_tag, kind),

            // Inline elements
            Role::Inline | Role::Post | Role::Author => CloseAction::None,
            Role::Emphasis(emphasis) => inlines::open_emphasis(context, emphasis),
            Role::Code => inlines::open_code_span(context),
            Role::SupSub(position) => inlines::open_sup_sub(context, position),
            Role::Quotation => inlines::open_quotation(context, frame),
            Role::Link => inlines::open_link(context, start_tag.attributes, frame),
            Role::Button | Role::SpaceSeparated => inlines::open_space_separated(context),
            Role::CollapsesNewlines => {
                frame.ancestor_flags |= AncestorFlags::COLLAPSES_NEWLINES;
                CloseAction::None
            }
            Role::LineBreak => {
                inlines::emit_line_break(context);
                CloseAction::None
            }
            Role::Checkbox(state) => {
                inlines::emit_checkbox(context, state);
                CloseAction::None
            }
            Role::Input => {
                inlines::emit_input(context, start_tag.attributes);
                CloseAction::None
            }

            // Footnotes
            Role::FootnoteReference => self.footnotes.open_reference(context, start_tag.attributes, frame),
            Role::InlineFootnote => self.footnotes.open_inline_footnote(context, *frame),
            Role::InlineFootnoteMarker => self.footnotes.open_inline_marker(context),

            // Images and media
            Role::Image => {
                self.images.emit_image(context, start_tag);
                CloseAction::None
            }
            Role::Emoji => {
                self.images.emit_emoji(context, start_tag);
                CloseAction::None
            }
            Role::Icon => {
                self.images.emit_icon(context, start_tag);
                CloseAction::None
            }
            Role::Picture => self.images.open_picture(),
            Role::PictureSource => {
                if parent.close_action == CloseAction::Media {
                    self.embeds.add_media_source(context, start_tag);
                } else {
                    self.images.add_picture_source(start_tag);
                }
                CloseAction::None
            }
            Role::Embed => self.embeds.open_media(context, start_tag, frame),

            // Formulas
            Role::Formula if context.is_in_code() => CloseAction::None,
            Role::Formula => self.formulas.open_formula(start_tag, classification.tex),
            Role::FormulaRendering => self.formulas.open_rendering(context, start_tag),
            Role::TexScript => self.formulas.open_tex_script(context, start_tag),
            Role::DelimitedTex => self.formulas.open_delimited_tex(context, start_tag),
            Role::FormulaVariant(variant) => self.formulas.open_variant(context, start_tag, variant),
        }
    }

    /// Closes the construct that the element of `frame` opened.
    pub(super) fn run_close_action(&mut self, frame: Frame) {
        let context = &mut self.context;
        match frame.close_action {
            CloseAction::None
            | CloseAction::Suppressed
            | CloseAction::TexAnnotation
            | CloseAction::Svg
            | CloseAction::StyleSheet => {}

            // Blocks, lists and tables
            CloseAction::Block => context.emitter.emit_boundary(),
            CloseAction::Container(kind) => context.close_container(kind),
            CloseAction::CalloutTitle(alert) => terms::close_callout_title(context, alert),
            CloseAction::Signature => terms::close_signature(context),
            CloseAction::SignatureAnnotation => terms::close_signature_annotation(context),
            CloseAction::Noscript => context.emitter.emit_event(&Event::NoscriptEnd),
            CloseAction::OrphanItem => blocks::close_orphan_item(context),
            CloseAction::FlatItem => blocks::close_flat_item(context),
            CloseAction::CssGrid => self.css_grids.close_grid(context),

            // Code blocks
            CloseAction::CodeBlockInHeading => code::close_block_in_heading(context),
            CloseAction::Listing => code::close_listing(context),
            CloseAction::CodeLine => code::close_line(context),
            CloseAction::Gutter { is_block } => self.code.close_gutter(context, is_block),

            // Inline elements
            CloseAction::Emphasis(emphasis) => context.end_emphasis(emphasis),
            CloseAction::CodeSpan => context.end_code_span(),
            CloseAction::SupSub => inlines::close_sup_sub(context),
            CloseAction::Quotation => inlines::close_quotation(context, frame),
            CloseAction::Link => inlines::close_link(context),
            CloseAction::SpaceSeparated => inlines::close_space_separated(context),

            // Footnotes
            CloseAction::FootnoteReference | CloseAction::InlineFootnoteMarker => {
                self.footnotes.close_reference(context);
            }

            // Images and media
            CloseAction::Picture => self.images.close_picture(),
            CloseAction::Media => self.embeds.close_media(context, self.footnotes.is_in_definition()),
            CloseAction::SvgTitle => self.embeds.close_svg_title(context, frame),

            // Formulas
            CloseAction::Formula => self.formulas.close_formula(context),
            CloseAction::FormulaNode => self.formulas.close_node(),
            CloseAction::TexScript => self.formulas.close_tex_script(context),
            CloseAction::DelimitedTex { is_block } => self.formulas.close_delimited_tex(context, is_block),
            CloseAction::FormulaVariant { is_block } => self.formulas.close_variant(context, is_block),
        }
    }

    /// Opens an element that is not selected, but whose descendants may be. They inherit its code formatting.
    #[inline(never)]
    pub(super) fn open_unselected_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        frame: &mut Frame,
    ) {
        let classification = Classification::from_start_tag(start_tag, namespace, ElementContext::ANYWHERE);
        if start_tag.tag() == Tag::Pre {
            frame.close_action = self.code.open_block(&mut self.context, &classification, *frame);
        }
        self.code.open_language_wrapper(&classification, frame);
    }

    /// Opens a removed or hidden element. Its content is omitted, but it may leave an empty cell or a space.
    pub(super) fn open_omitted_element(
        &mut self,
        start_tag: &StartTag,
        visibility: ElementVisibility,
        parent: Frame,
    ) -> CloseAction {
        let tag = start_tag.tag();
        // Unlike `display: none`, `visibility: hidden` leaves the cell in its column.
        if parent.close_action == CloseAction::Container(ContainerKind::Row)
            && matches!(tag, Tag::Td | Tag::Th)
            && style::has_declaration(start_tag.attributes, "visibility", "hidden")
            && !style::has_declaration(start_tag.attributes, "display", "none")
        {
            return tables::open_table_part(&mut self.context, start_tag, Role::Cell, parent);
        }
        // In a browser, these elements separate the words on either side of them.
        let separates_words = tag.has_any_flag(TagFlags::BLOCK)
            || matches!(tag, Tag::Button | Tag::Select | Tag::Textarea | Tag::Br);
        if visibility == ElementVisibility::Removed
            && separates_words
            && !tag.has_any_flag(TagFlags::TABLE_PART)
            && !self.context.emitter.is_in_code_block()
        {
            self.context.emitter.emit_text(" ");
        }
        CloseAction::None
    }
}
