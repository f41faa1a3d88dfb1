//! Drops an image that repeats the preceding image, such as the second copy in a responsive layout.
//!
//! An image is a repetition only if no text and no container boundary separates the two, because an icon can be the
//! value of several cells or items. It must also add no link, alt text or title.

use crate::event::Inline;
use crate::event::unresolved::{Event, Sink};
use crate::options::Policy;
use crate::stages::pass::LookaheadPass;
use crate::text::is_blank;

pub(crate) struct RepeatedImagePass {
    is_enabled: bool,
    /// The URL of the open link. Empty outside links.
    link_url: String,
    /// The URL of the link around `previous_image`, if that link has ended.
    previous_link_url: String,
    /// Whether `previous_image` is in the open link.
    is_in_same_link: bool,
    /// The most recent image, until other content follows it.
    previous_image: Option<Image>,
}

struct Image {
    url: String,
    title: String,
    alt: String,
}

impl RepeatedImagePass {
    pub(super) fn new(policy: Policy) -> Self {
        Self {
            is_enabled: policy.drops_repeated_images,
            link_url: String::new(),
            previous_link_url: String::new(),
            is_in_same_link: false,
            previous_image: None,
        }
    }

    /// Makes `url` the URL of the open link.
    fn switch_link(&mut self, url: &str) {
        if std::mem::take(&mut self.is_in_same_link) {
            std::mem::swap(&mut self.link_url, &mut self.previous_link_url);
        }
        url.clone_into(&mut self.link_url);
    }
}

impl LookaheadPass for RepeatedImagePass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.is_enabled
            && (self.previous_image.is_some()
                || matches!(
                    event,
                    Event::Inline(Inline::Image { .. } | Inline::LinkStart { .. } | Inline::LinkEnd)
                ))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.previous_image.is_some()
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::Inline(Inline::Image { url, title, alt }) => {
                let adds_nothing = |value: &str, previous: &str| value.is_empty() || value == previous;
                if let Some(previous) = &self.previous_image
                    && url == previous.url
                    && adds_nothing(title, &previous.title)
                    && adds_nothing(alt, &previous.alt)
                    && (self.is_in_same_link || adds_nothing(&self.link_url, &self.previous_link_url))
                {
                    self.is_in_same_link |= !self.link_url.is_empty();
                    return;
                }
                self.previous_link_url.clear();
                self.is_in_same_link = !self.link_url.is_empty();
                self.previous_image = Some(Image { url: url.into(), title: title.into(), alt: alt.into() });
            }
            Event::Inline(Inline::LinkStart { url, .. }) => self.switch_link(url),
            Event::Inline(Inline::LinkEnd) => self.switch_link(""),
            Event::Inline(inline) if inline.is_visible() => self.previous_image = None,
            Event::Start(_) | Event::End(_) | Event::Fence { .. } | Event::ThematicBreak => {
                self.previous_image = None
            }
            _ => {}
        }
        next.push_event(event);
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if !is_blank(text) {
            self.previous_image = None;
        }
        next.push_text(text);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        None
    }

    fn commit(&mut self, _next: &mut impl Sink) {}
}
