//! Handlers for images, and the selection of an image's URL from `src`, `srcset` and lazy-loading attributes.

use std::borrow::Cow;

use super::context::Context;
use super::frame::CloseAction;
use crate::event::Inline;
use crate::event::unresolved::Sink;
use crate::html::{Scheme, StartTag, decode_attribute_value};
use crate::role::{self, ElementContext, RuleEffect};
use crate::text::{collapse_whitespace, is_blank};

/// Converts `img` and `picture` elements.
#[derive(Default)]
pub(super) struct ImageHandler {
    /// The largest `source` of the open `picture`. The picture's `img` consumes it.
    picture_candidate: Option<LargestCandidate>,
}

impl ImageHandler {
    pub(super) fn open_picture(&mut self) -> CloseAction {
        self.picture_candidate = Some(LargestCandidate::default());
        CloseAction::Picture
    }

    /// Adds the candidates of a `source` element to the open `picture`, if there is one.
    pub(super) fn add_picture_source(&mut self, start_tag: &StartTag) {
        if let Some(candidate) = &mut self.picture_candidate {
            candidate.update_from_element(start_tag);
        }
    }

    pub(super) fn close_picture(&mut self) {
        self.picture_candidate = None;
    }

    /// Emits an image, or only its alt text if its URL is rejected.
    pub(super) fn emit_image(&mut self, context: &mut Context<impl Sink>, start_tag: &StartTag) {
        let [title, alt] = ["title", "alt"].map(|name| {
            context.filter_value(decode_attribute_value(start_tag.attributes.get(name).unwrap_or("")))
        });
        let selected_url = select_image_url(start_tag, self.picture_candidate.take().unwrap_or_default());
        match context.emitter.urls_mut().resolve_image_url(&selected_url) {
            Some(url) => context.emitter.emit_inline(Inline::Image {
                url: &url,
                title: &collapse_whitespace(&title),
                alt: &collapse_whitespace(&alt),
            }),
            None => context.emitter.emit_separated_text(&collapse_whitespace(&alt)),
        }
    }

    /// Emits an icon as an image if it has alt text, and otherwise drops it.
    pub(super) fn emit_icon(&mut self, context: &mut Context<impl Sink>, start_tag: &StartTag) {
        if start_tag.attributes.get("alt").is_some_and(|alt| !is_blank(alt)) {
            self.emit_image(context, start_tag);
        }
    }

    /// Emits the alt text of an emoji image, which is the emoji's character or name. Emits the image if it has none.
    pub(super) fn emit_emoji(&mut self, context: &mut Context<impl Sink>, start_tag: &StartTag) {
        let decoded_alt = decode_attribute_value(start_tag.attributes.get("alt").unwrap_or(""));
        let alt_text = collapse_whitespace(&decoded_alt);
        if alt_text.is_empty() {
            self.emit_image(context, start_tag);
        } else {
            context.emitter.emit_separated_text(&alt_text);
        }
    }
}

/// Returns the URL of an `img`, which may be empty. A lazy-loading attribute has the highest priority, then `src`,
/// then the largest candidate from `srcset` and from `picture_candidate`.
fn select_image_url<'a>(start_tag: &StartTag<'a>, mut picture_candidate: LargestCandidate) -> Cow<'a, str> {
    let src = decode_attribute_value(start_tag.attributes.get("src").unwrap_or(""));
    // With lazy loading, `src` is only a placeholder. A flag such as `data-original="true"` must not override it.
    let overrides_src =
        |url: &str| is_external_url(url) && (url.contains(['/', '.']) || !is_external_url(&src));
    let lazy_url = find_rule_values(start_tag, RuleEffect::ImageUrl)
        .map(decode_attribute_value)
        .find(|url| overrides_src(url));
    match lazy_url {
        Some(lazy_url) => lazy_url,
        None if is_external_url(&src) => src,
        None => {
            picture_candidate.update_from_element(start_tag);
            picture_candidate.url.map_or(src, Cow::Owned)
        }
    }
}

/// Returns the attribute values of `start_tag` that match a generator rule with `expected_effect`.
fn find_rule_values<'a>(
    start_tag: &StartTag<'a>,
    expected_effect: RuleEffect,
) -> impl Iterator<Item = &'a str> {
    role::match_rules(start_tag, ElementContext::ANYWHERE)
        .filter(move |(effect, _)| *effect == expected_effect)
        .map(|(_, value)| value)
}

/// Returns whether `url` is neither blank nor a `data:` URL. Both are typical placeholders.
fn is_external_url(url: &str) -> bool {
    !url.trim_ascii().is_empty() && Scheme::from_url(url) != Scheme::Data
}

/// The largest image candidate in the source sets that have been parsed so far.
#[derive(Default)]
struct LargestCandidate {
    url: Option<String>,
    /// The width or the pixel density. They are compared as plain numbers, so a realistic width exceeds any density.
    size: f32,
}

impl LargestCandidate {
    /// Parses the `srcset` attribute of `start_tag`, and its lazy-loading equivalents.
    fn update_from_element(&mut self, start_tag: &StartTag) {
        let lazy_srcsets = find_rule_values(start_tag, RuleEffect::ImageSet);
        for srcset in start_tag.attributes.get("srcset").into_iter().chain(lazy_srcsets) {
            self.update_from_srcset(&decode_attribute_value(srcset));
        }
    }

    /// Parses `srcset`, and keeps its largest candidate if that is larger than the current one.
    ///
    /// A URL may contain commas. It ends at whitespace, and the next candidate starts only after a comma that is the
    /// URL's last character or that follows the URL.
    fn update_from_srcset(&mut self, mut srcset: &str) {
        loop {
            srcset = srcset.trim_start_matches(|c: char| c == ',' || c.is_ascii_whitespace());
            if srcset.is_empty() {
                return;
            }
            let (url, after_url) =
                srcset.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((srcset, ""));
            let (descriptors, remainder) = if url.ends_with(',') {
                ("", after_url)
            } else {
                after_url.split_once(',').unwrap_or((after_url, ""))
            };
            srcset = remainder;
            let size = descriptors
                .split_ascii_whitespace()
                .find_map(|descriptor| descriptor.strip_suffix(['w', 'x'])?.parse().ok())
                .unwrap_or(1.0);
            if is_external_url(url) && (self.url.is_none() || size > self.size) {
                *self = Self { url: Some(url.trim_end_matches(',').to_owned()), size };
            }
        }
    }
}
