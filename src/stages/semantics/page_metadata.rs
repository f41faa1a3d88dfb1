//! Collects the page's metadata, and decides when its fields are emitted.

use super::urls::UrlResolver;
use crate::event::unresolved::{Event, Sink};
use crate::html::StartTag;
use crate::metadata::{CollectionScope, Metadata, MetadataCollector};
use crate::options::Policy;
use crate::summary::Summary;

/// The minimum number of elements between two field updates in main mode. Computing the fields is slow, and only a
/// page that exceeds the window needs them before its end.
const FIELD_UPDATE_INTERVAL_ELEMENTS: u16 = 4096;

/// When `Field` events are emitted.
#[derive(Clone, Copy, PartialEq)]
enum FieldSchedule {
    /// Once, before the first content. The metadata is frozen at that point even if `writes_front_matter` is
    /// `false`, so that the API returns the same values with and without front matter.
    BeforeFirstContent { writes_front_matter: bool },
    /// Repeatedly, as they change. The extraction pass buffers the page, and writes the latest values when it
    /// flushes.
    OnChange { elements_until_update: u16 },
    /// Never, or not again.
    Never,
}

/// Feeds a [`MetadataCollector`], and emits its results as `Field` events.
pub(super) struct PageMetadata {
    /// `None` if the policy needs no metadata.
    collector: Option<Box<MetadataCollector>>,
    schedule: FieldSchedule,
}

impl PageMetadata {
    pub(super) fn new(policy: Policy) -> Self {
        let (scope, schedule) = if policy.extracts_main_content {
            (CollectionScope::VisibleText, FieldSchedule::OnChange { elements_until_update: 0 })
        } else if policy.collects_metadata {
            let writes_front_matter = policy.writes_front_matter;
            (CollectionScope::Markup, FieldSchedule::BeforeFirstContent { writes_front_matter })
        } else {
            return Self { collector: None, schedule: FieldSchedule::Never };
        };
        let collector = MetadataCollector::new(scope, policy.drops_hidden_characters);
        Self { collector: Some(Box::new(collector)), schedule }
    }

    #[inline]
    pub(super) fn open_element(&mut self, start_tag: &StartTag, level: u32) {
        if let Some(collector) = &mut self.collector {
            collector.open_element(start_tag, level);
        }
    }

    #[inline]
    pub(super) fn push_text(&mut self, text: &str) {
        if let Some(collector) = &mut self.collector {
            collector.push_text(text);
        }
    }

    /// Returns whether [`push_text`](Self::push_text) has no effect inside the current element.
    pub(super) fn ignores_text(&self) -> bool {
        self.collector.as_ref().is_none_or(|collector| collector.ignores_text())
    }

    #[inline]
    pub(super) fn close_element(&mut self, level: u32) {
        if let Some(collector) = &mut self.collector {
            collector.close_element(level);
        }
    }

    /// Returns whether [`flush_front_matter`](Self::flush_front_matter) must run before the next content.
    #[inline]
    pub(super) fn is_front_matter_pending(&self) -> bool {
        matches!(self.schedule, FieldSchedule::BeforeFirstContent { .. })
    }

    /// Freezes the metadata and emits the front matter to `sink`, if that is still pending.
    #[inline]
    pub(super) fn flush_front_matter(&mut self, urls: &UrlResolver, sink: &mut impl Sink) {
        if let FieldSchedule::BeforeFirstContent { writes_front_matter } = self.schedule {
            self.freeze_fields(writes_front_matter, urls, sink);
        }
    }

    #[cold]
    fn freeze_fields(&mut self, writes_front_matter: bool, urls: &UrlResolver, sink: &mut impl Sink) {
        self.schedule = FieldSchedule::Never;
        let Some(collector) = &mut self.collector else { return };
        let metadata = collector.freeze(|url| urls.resolve_page_url(url));
        if writes_front_matter {
            for (field, value) in urls.map_lead_image(metadata.clone()).fields() {
                if let Some(value) = value {
                    sink.push_event(&Event::Field(field, value));
                }
            }
        }
    }

    /// Counts one closed element in main mode. Emits the fields to `sink` if they have changed and
    /// [`FIELD_UPDATE_INTERVAL_ELEMENTS`] elements have closed since the previous update.
    #[inline]
    pub(super) fn emit_fields_if_due(&mut self, urls: &UrlResolver, sink: &mut impl Sink) {
        let FieldSchedule::OnChange { elements_until_update } = &mut self.schedule else { return };
        *elements_until_update = elements_until_update.saturating_sub(1);
        if *elements_until_update == 0
            && self.collector.as_mut().is_some_and(|collector| collector.take_changed())
        {
            *elements_until_update = FIELD_UPDATE_INTERVAL_ELEMENTS;
            self.emit_all_fields(urls, sink);
        }
    }

    /// Emits every field for the extraction pass. A field that the page lacks has an empty value.
    fn emit_all_fields(&self, urls: &UrlResolver, sink: &mut impl Sink) {
        for (field, value) in self.to_metadata(urls).fields() {
            sink.push_event(&Event::Field(field, value.unwrap_or("")));
        }
    }

    /// Completes the collection at the end of the page. In main mode, emits the final fields to `sink`.
    pub(super) fn finish(&mut self, urls: &UrlResolver, sink: &mut impl Sink) {
        if let Some(collector) = &mut self.collector {
            collector.finish();
        }
        if let FieldSchedule::OnChange { .. } = self.schedule {
            self.emit_all_fields(urls, sink);
        }
    }

    /// Returns the metadata that has been collected so far.
    pub(super) fn to_metadata(&self, urls: &UrlResolver) -> Metadata {
        match &self.collector {
            Some(collector) => {
                urls.map_lead_image(collector.resolve_metadata(|url| urls.resolve_page_url(url)))
            }
            None => Metadata::default(),
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        if let Some(collector) = &self.collector {
            collector.update_summary(summary);
        }
    }
}
