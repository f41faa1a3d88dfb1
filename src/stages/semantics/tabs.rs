//! Handlers for the labels and panels of a tab widget. A later pass pairs them by their ids.

use super::context::Context;
use super::depths::NestingKind;
use super::frame::{CloseFlags, Frame};
use crate::event::unresolved::{Event, Sink};
use crate::html::{StartTag, is_hidden};
use crate::role::TabPart;

/// Opens a tab label or a tab panel, and records it in the close flags of `frame`. Does nothing inside a label, a
/// single-line block or a code block.
pub(super) fn open_tab_part(
    context: &mut Context<impl Sink>,
    start_tag: &StartTag,
    part: TabPart,
    frame: &mut Frame,
) {
    if !context.emitter.can_start_block() || context.depths.is_inside(NestingKind::TabLabel) {
        return;
    }
    let get_attribute = |name| start_tag.attributes.get(name).unwrap_or("");
    match part {
        TabPart::Label if context.depths.try_enter(NestingKind::TabLabel) => {
            context.emitter.emit_out_of_band(&Event::TabStart {
                id: get_attribute("id"),
                panel_id: get_attribute("aria-controls"),
                is_selected: start_tag.attributes.has_value("aria-selected", "true"),
            });
            frame.close_flags |= CloseFlags::TAB_LABEL;
        }
        TabPart::Panel if context.depths.try_enter(NestingKind::TabPanel) => {
            context.emitter.emit_out_of_band(&Event::PanelStart {
                id: get_attribute("id"),
                tab_id: get_attribute("aria-labelledby"),
                is_shown: !is_hidden(start_tag),
            });
            frame.close_flags |= CloseFlags::TAB_PANEL;
        }
        TabPart::Label | TabPart::Panel => {}
    }
}

/// Closes the tab label or tab panel that `frame` opened, if any.
#[inline]
pub(super) fn close_tab_part(context: &mut Context<impl Sink>, frame: Frame) {
    if frame.close_flags.contains(CloseFlags::TAB_LABEL) {
        context.depths.leave(NestingKind::TabLabel);
        context.emitter.emit_event(&Event::TabEnd);
    }
    if frame.close_flags.contains(CloseFlags::TAB_PANEL) {
        context.depths.leave(NestingKind::TabPanel);
        context.emitter.emit_out_of_band(&Event::PanelEnd);
    }
}
