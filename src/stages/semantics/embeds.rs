//! Handlers for videos, audio, frames and SVG images. Markdown cannot embed them, so they become links or labels.

use super::context::Context;
use super::depths::NestingKind;
use super::frame::{AncestorFlags, CloseAction, Frame};
use crate::event::Inline;
use crate::event::unresolved::{Event, RedundantKind, Sink};
use crate::html::{StartTag, Tag, decode_attribute_value, is_hidden, is_one_pixel};
use crate::text::collapse_whitespace;

/// A longer SVG `title` is truncated at the next character boundary.
const MAX_SVG_TITLE_BYTES: usize = 256;

/// The attributes that can contain an embed's URL, by priority. With lazy loading, `src` is only a placeholder.
const URL_ATTRIBUTES: [&str; 4] = ["data-src", "data-lazy-src", "src", "data"];

/// Converts embedded content to links or labels.
#[derive(Default)]
pub(super) struct EmbedHandler {
    media: MediaState,
    /// The text of the open SVG `title`.
    svg_title: String,
}

/// The state of the open `video` or `audio`.
#[derive(Default)]
enum MediaState {
    /// No media element is open, or nothing remains to be emitted for it.
    #[default]
    Idle,
    /// No usable URL has been found yet.
    AwaitingUrl { link_text: String },
    /// The link has been emitted. The remaining content is the fallback for browsers that cannot play the media.
    InFallback,
}

impl EmbedHandler {
    pub(super) fn buffer_svg_title(&mut self, text: &str) {
        let remaining_bytes = MAX_SVG_TITLE_BYTES.saturating_sub(self.svg_title.len());
        self.svg_title.push_str(&text[..text.ceil_char_boundary(remaining_bytes)]);
    }

    pub(super) fn close_svg_title(&mut self, context: &mut Context<impl Sink>, frame: Frame) {
        let title = std::mem::take(&mut self.svg_title);
        emit_svg_label(context, &collapse_whitespace(&title), frame);
    }

    /// Opens a `video` or an `audio`. Its URL comes from its own attributes or from a `source` child.
    pub(super) fn open_media(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        frame: &mut Frame,
    ) -> CloseAction {
        if frame.ancestor_flags.contains(AncestorFlags::MEDIA) || !can_emit_embed(context, start_tag) {
            return CloseAction::None;
        }
        frame.ancestor_flags |= AncestorFlags::MEDIA;
        self.media = MediaState::AwaitingUrl { link_text: choose_link_text(context, start_tag) };
        self.add_media_source(context, start_tag);
        CloseAction::Media
    }

    /// Emits the link for the open media element, if that is still pending and `start_tag` has a usable URL.
    pub(super) fn add_media_source(&mut self, context: &mut Context<impl Sink>, start_tag: &StartTag) {
        if let MediaState::AwaitingUrl { link_text } = &self.media
            && try_emit_link(context, start_tag, link_text)
        {
            self.media = if context.try_start_redundant_text(RedundantKind::Fallback) {
                MediaState::InFallback
            } else {
                MediaState::Idle
            };
        }
    }

    /// Closes a `video` or an `audio`. `is_in_footnote` is whether a footnote definition is open.
    pub(super) fn close_media(&mut self, context: &mut Context<impl Sink>, is_in_footnote: bool) {
        if let MediaState::InFallback = std::mem::take(&mut self.media) {
            context.end_redundant_text(is_in_footnote);
        }
    }
}

/// Opens an element whose content is not rendered, such as an `iframe` or an `svg`. Emits a link or a label for it.
pub(super) fn open_replaced_element(
    context: &mut Context<impl Sink>,
    start_tag: &StartTag,
    parent: Frame,
) -> CloseAction {
    if !can_emit_embed(context, start_tag) || start_tag.attributes.has_value("aria-hidden", "true") {
        return CloseAction::None;
    }
    if start_tag.tag() == Tag::Svg {
        let Some(label) = find_label(start_tag) else { return CloseAction::Svg };
        emit_svg_label(context, &label, parent);
    } else {
        let link_text = choose_link_text(context, start_tag);
        try_emit_link(context, start_tag, &link_text);
    }
    CloseAction::None
}

fn can_emit_embed(context: &Context<impl Sink>, start_tag: &StartTag) -> bool {
    !context.emitter.is_in_code_block() && !is_hidden(start_tag) && !is_one_pixel(start_tag)
}

/// Emits the `label` of an SVG image as text. Inside a link or a heading the image is treated as a decorative icon,
/// and `label` is used only for a link that has no other text.
fn emit_svg_label(context: &mut Context<impl Sink>, label: &str, parent: Frame) {
    if !context.depths.is_inside(NestingKind::Link) && context.emitter.can_start_block() {
        context.emitter.emit_separated_text(label);
    } else if context.emitter.is_link_empty()
        && parent.ancestor_flags.contains(AncestorFlags::UNLABELLED_LINK)
    {
        let label = context.filter_value(label.into());
        context.emitter.emit_event(&Event::LinkLabel { label: &label, is_fragment_link: false });
    }
}

/// Emits a link with `link_text` to the embed's URL. Returns `false` if `start_tag` has no usable URL.
fn try_emit_link(context: &mut Context<impl Sink>, start_tag: &StartTag, link_text: &str) -> bool {
    let mut raw_urls = URL_ATTRIBUTES.into_iter().filter_map(|name| start_tag.attributes.get(name));
    let Some(raw_url) = raw_urls.find(|raw_url| !raw_url.trim_ascii().is_empty()) else { return false };
    let decoded_url = decode_attribute_value(raw_url);
    let Some(url) = context.emitter.urls_mut().resolve_link_url(&decoded_url) else { return false };
    // These URLs are meaningless outside the browser that loaded the page.
    if url.starts_with("about:") || url.starts_with("blob:") {
        return false;
    }
    context.emitter.emit_text(" ");
    context.emitter.emit_inline(Inline::LinkStart { url: &url, title: "" });
    context.emitter.emit_text(link_text);
    context.emitter.emit_inline(Inline::LinkEnd);
    context.emitter.emit_text(" ");
    true
}

/// Returns the embed's label. The fallback is the tag name, which is useful only if links are written.
fn choose_link_text(context: &Context<impl Sink>, start_tag: &StartTag) -> String {
    match find_label(start_tag) {
        Some(label) => label,
        None if context.policy.writes_links => start_tag.tag().as_str().to_owned(),
        None => String::new(),
    }
}

/// Returns the first of the `title` and `aria-label` attributes that is not blank.
fn find_label(start_tag: &StartTag) -> Option<String> {
    ["title", "aria-label"]
        .into_iter()
        .filter_map(|name| start_tag.attributes.get(name))
        .map(|label| collapse_whitespace(&decode_attribute_value(label)).into_owned())
        .find(|label| !label.is_empty())
}
