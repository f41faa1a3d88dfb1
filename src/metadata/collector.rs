//! Collects metadata candidates from the stream of a page's elements and text.
//!
//! Throughout this module, an element's `level` is its nesting depth, counting the element itself.

use super::candidates::{Candidates, MAX_VALUE_BYTES};
use super::fields::{Metadata, MetadataField};
use super::hints::{ElementHint, HintDetector};
use super::sources::MetadataSource;
use super::strings::append_with_limit;
use super::visible::{HeadlineEvidence, VisibleText};
use super::{author, json_ld, markup, resolve, title};
use crate::html::{StartTag, Tag, TagFlags, contains_token, decode_attribute_value};
use crate::summary::Summary;
use crate::text::markers::is_permalink_symbol;
use crate::text::remove_hidden_characters;

/// A longer JSON-LD script is truncated, and therefore fails to parse.
const MAX_JSON_LD_BYTES: usize = 256 << 10;
/// The maximum number of nested elements whose text is captured at the same time.
const MAX_OPEN_CAPTURES: usize = 6;
/// The maximum number of elements per page whose text is captured.
const MAX_TOTAL_CAPTURES: u16 = 512;
/// The maximum number of elements between the microdata of two coauthors.
const MAX_ELEMENTS_BETWEEN_COAUTHORS: u32 = 4;

/// Selects the sources from which metadata is collected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CollectionScope {
    /// Only machine-readable markup, such as `<meta>`, JSON-LD and microdata.
    Markup,
    /// Markup and visible text: the headline, and a byline and a date near the headline.
    VisibleText,
}

/// Collects the [`Metadata`] of one page in bounded memory.
pub(crate) struct MetadataCollector {
    scope: CollectionScope,
    /// Whether soft hyphens and Unicode tag characters are removed from the values.
    drops_hidden_characters: bool,
    candidates: Candidates,
    /// `None` where hints would not be used, because scanning every `class` is slow.
    hint_detector: Option<HintDetector>,
    /// The open elements whose text is being captured, outermost first.
    captures: Vec<TextCapture>,
    /// The number of captures that may still be started.
    capture_budget: u16,
    /// The text of the elements in `captures`, with a newline at the start of each block element.
    captured_text: String,
    skipped_element: Option<SkippedElement>,
    /// The level of the outermost open element that is unrelated to the page's subject, such as a comment.
    unrelated_level: Option<u32>,
    /// The level of the last author in microdata, and the number of elements that were opened after its end.
    last_microdata_author: Option<(u32, u32)>,
    visible_text: VisibleText,
    /// The metadata at the time the front matter was written.
    frozen_metadata: Option<Metadata>,
}

/// An open element whose text becomes a candidate when the element closes.
struct TextCapture {
    source: MetadataSource,
    level: u32,
    /// The offset of the element's text in `captured_text`.
    start_offset: usize,
    /// Whether a descendant has provided the value, as the `name` property of this item.
    has_name_property: bool,
}

/// An open element, such as `<script>` or `<button>`, whose descendants and text are not page text.
struct SkippedElement {
    level: u32,
    /// Buffers the element's text if the element is a JSON-LD script.
    json_ld: Option<String>,
}

impl MetadataCollector {
    pub(crate) fn new(scope: CollectionScope, drops_hidden_characters: bool) -> Self {
        Self {
            scope,
            drops_hidden_characters,
            candidates: Candidates::new(),
            hint_detector: (scope == CollectionScope::VisibleText).then(HintDetector::new),
            captures: Vec::new(),
            capture_budget: MAX_TOTAL_CAPTURES,
            captured_text: String::new(),
            skipped_element: None,
            unrelated_level: None,
            last_microdata_author: None,
            visible_text: VisibleText::default(),
            frozen_metadata: None,
        }
    }

    /// Processes a start tag. If the element is a metadata source, reads the value from an attribute or
    /// starts to capture the element's text.
    pub(crate) fn open_element(&mut self, start_tag: &StartTag, level: u32) {
        if self.skipped_element.is_some() {
            return;
        }
        let tag = start_tag.tag();
        let attributes = start_tag.attributes;
        if tag.has_any_flag(TagFlags::BLOCK) || tag == Tag::Br {
            self.capture_text("\n");
        }
        if self.is_searching_visible_text() {
            self.visible_text.open_element(start_tag, level, &mut self.candidates);
        }
        let (source, attribute_value) = match tag {
            Tag::Script | Tag::Style | Tag::Svg | Tag::Template | Tag::Button | Tag::Select => {
                let is_json_ld = attributes.get("type").is_some_and(json_ld::is_json_ld_media_type);
                self.skipped_element = Some(SkippedElement { level, json_ld: is_json_ld.then(String::new) });
                return;
            }
            // A price that is struck through is a former price.
            Tag::S | Tag::Del if self.is_capturing(MetadataSource::MicrodataPrice) => {
                self.skipped_element = Some(SkippedElement { level, json_ld: None });
                return;
            }
            Tag::Html => {
                self.candidates.products.open_element(start_tag, level);
                (MetadataSource::HtmlLang, attributes.get("lang").or(attributes.get("xml:lang")).or(Some("")))
            }
            Tag::Title => (MetadataSource::TitleElement, None),
            Tag::Link if contains_token(attributes.get("rel"), &["canonical"]) => {
                (MetadataSource::CanonicalLink, attributes.get("href"))
            }
            Tag::Link if contains_token(attributes.get("rel"), &["image_src"]) => {
                (MetadataSource::PreviewImage, attributes.get("href"))
            }
            Tag::Meta => {
                let source =
                    markup::find_meta_source(attributes).or_else(|| self.classify_element(start_tag, level));
                let Some(source) = source else { return };
                (source, attributes.get("content"))
            }
            _ => match self.classify_element(start_tag, level) {
                Some(source @ MetadataSource::MicrodataImage) => {
                    (source, attributes.get_all(&["content", "src", "href"]).next().or(Some("")))
                }
                Some(source) => (source, attributes.get("datetime").or(attributes.get("content"))),
                None => return,
            },
        };
        let Some(value) = attribute_value.map(decode_attribute_value) else {
            return self.start_capture(source, level);
        };
        match source.field() {
            // Many generators escape a text that is already HTML.
            MetadataField::Title
            | MetadataField::Description
            | MetadataField::Author
            | MetadataField::Site => {
                self.add_value(source, &decode_attribute_value(&value), level);
            }
            _ => self.add_value(source, &value, level),
        }
    }

    fn add_value(&mut self, source: MetadataSource, value: &str, level: u32) {
        self.candidates.add_value(source, value);
        if source == MetadataSource::MicrodataAuthor {
            self.last_microdata_author = Some((level, 0));
        }
    }

    #[inline]
    fn is_capturing(&self, source: MetadataSource) -> bool {
        self.captures.last().is_some_and(|capture| capture.source == source)
    }

    #[inline]
    fn is_searching_visible_text(&self) -> bool {
        self.scope == CollectionScope::VisibleText && self.visible_text.is_searching()
    }

    /// Returns the source that an element represents, based on its tag and microdata.
    ///
    /// Also updates `unrelated_level`, and passes the element's hint to `visible_text`.
    fn classify_element(&mut self, start_tag: &StartTag, level: u32) -> Option<MetadataSource> {
        self.candidates.products.open_element(start_tag, level);
        if let Some((_, element_count)) = &mut self.last_microdata_author {
            *element_count = element_count.saturating_add(1);
        }
        if start_tag.tag() == Tag::H1 && self.scope == CollectionScope::VisibleText {
            // An element that contains the headline is related, even with a class like `with-comments`.
            if self.candidates.get(MetadataSource::Headline).is_none() {
                self.unrelated_level = None;
            }
            return Some(MetadataSource::Headline);
        }
        if self.unrelated_level.is_some() {
            return None;
        }
        let hint = self.hint_detector.as_mut().and_then(|detector| detector.detect_hint(start_tag));
        if matches!(hint, Some(ElementHint::Unrelated))
            || start_tag.attributes.get("itemtype").is_some_and(markup::is_response_type)
        {
            self.unrelated_level = Some(level);
            return None;
        }
        if let Some(ElementHint::Marked(field, evidence)) = hint {
            self.visible_text.mark_element(field, evidence, start_tag, level, self.candidates.language());
        }
        self.classify_itemprop(start_tag.attributes.get("itemprop")?, level)
    }

    /// Returns the source for an element at `level` whose `itemprop` attribute has the value `itemprop`.
    fn classify_itemprop(&mut self, itemprop: &str, level: u32) -> Option<MetadataSource> {
        // An author or a publisher is a nested item, whose `name` property is the value of the outer source.
        if let Some(outer) = self.captures.last_mut()
            && matches!(outer.source, MetadataSource::MicrodataAuthor | MetadataSource::Publisher)
        {
            if contains_token(Some(itemprop), &["name"]) {
                return (!std::mem::replace(&mut outer.has_name_property, true)).then_some(outer.source);
            }
            // A list of authors can have the same property as each of its items.
            if markup::find_microdata_source(itemprop) == Some(outer.source) {
                outer.has_name_property = false;
                return None;
            }
        }
        markup::find_microdata_source(itemprop).filter(|&source| match source.field() {
            MetadataField::Image | MetadataField::Price | MetadataField::Currency => {
                self.candidates.products.is_in_first_item()
            }
            // A later author wrote another post, unless it is adjacent to the previous one.
            MetadataField::Author if self.candidates.get(source).is_some() => {
                self.last_microdata_author.is_some_and(|(author_level, element_count)| {
                    author_level == level && element_count <= MAX_ELEMENTS_BETWEEN_COAUTHORS
                })
            }
            _ => true,
        })
    }

    /// Starts to capture an element's text, unless `source` already has a value or a capture limit is
    /// reached.
    fn start_capture(&mut self, source: MetadataSource, level: u32) {
        if (self.candidates.get(source).is_none() || source == MetadataSource::MicrodataAuthor)
            && self.captures.len() < MAX_OPEN_CAPTURES
            && self.capture_budget > 0
        {
            self.capture_budget -= 1;
            self.captures.push(TextCapture {
                source,
                level,
                start_offset: self.captured_text.len(),
                has_name_property: false,
            });
        }
    }

    /// Appends `text` to each buffer that is collecting text.
    #[inline]
    pub(crate) fn push_text(&mut self, text: &str) {
        if let Some(skipped_element) = &mut self.skipped_element {
            if let Some(script) = &mut skipped_element.json_ld {
                append_with_limit(script, text, MAX_JSON_LD_BYTES);
            }
            return;
        }
        self.capture_text(text);
        if self.is_searching_visible_text()
            && self.unrelated_level.is_none()
            && !self.is_capturing(MetadataSource::TitleElement)
        {
            self.visible_text.push_text(text);
        }
    }

    /// Returns whether [`push_text`](Self::push_text) has no effect inside the current element.
    pub(crate) fn ignores_text(&self) -> bool {
        self.skipped_element.as_ref().is_some_and(|element| element.json_ld.is_none())
    }

    #[inline]
    fn capture_text(&mut self, text: &str) {
        if !self.captures.is_empty() {
            // The extra byte makes `Candidates::add_value` count the value as truncated.
            append_with_limit(&mut self.captured_text, text, MAX_VALUE_BYTES + 1);
        }
    }

    /// Processes the end of the page.
    pub(crate) fn finish(&mut self) {
        self.visible_text.end_line(&mut self.candidates);
    }

    /// Processes the end of all elements at `level` or deeper.
    #[inline]
    pub(crate) fn close_element(&mut self, level: u32) {
        if let Some(closed_element) = self.skipped_element.take_if(|element| element.level >= level)
            && let Some(script) = closed_element.json_ld
        {
            json_ld::collect_candidates(&script, &mut self.candidates);
            if self.visible_text.settle_declared_fields(&self.candidates) {
                self.hint_detector = None;
            }
        }
        if self.is_searching_visible_text() {
            self.visible_text.close_element(level, &mut self.candidates);
        }
        self.candidates.products.close_element(level);
        if self.unrelated_level.is_some_and(|unrelated_level| unrelated_level >= level) {
            self.unrelated_level = None;
        }
        while let Some(capture) = self.captures.pop_if(|capture| capture.level >= level) {
            self.finish_capture(&capture);
        }
    }

    /// Adds the text of `capture` as a candidate, without trailing permalink symbols.
    fn finish_capture(&mut self, capture: &TextCapture) {
        // A trailing `#` is kept because it can be part of the text, as in "C#".
        let text = self.captured_text[capture.start_offset..].trim_end_matches(|character: char| {
            is_permalink_symbol(character.encode_utf8(&mut [0; 4])) && character != '#'
        });
        match capture.source {
            MetadataSource::Headline if title::is_headline(text, &self.candidates) => {
                self.candidates.add_value(MetadataSource::Headline, text);
                self.visible_text.propose_h1(HeadlineEvidence::MatchingH1);
            }
            MetadataSource::Headline if text.trim().is_empty() => {}
            MetadataSource::Headline => self.visible_text.propose_h1(HeadlineEvidence::AnyH1),
            MetadataSource::MicrodataAuthor => {
                // Without a `name` property, the text of the item can be a whole byline.
                let is_name = self.captures.last().is_some_and(|outer| outer.has_name_property);
                let name = match (capture.has_name_property, is_name) {
                    (true, _) => None,
                    (false, true) => Some(text.to_owned()),
                    (false, false) => author::parse_byline(text, self.candidates.language()),
                };
                self.add_value(capture.source, &name.unwrap_or_default(), capture.level);
            }
            source => self.candidates.add_value(source, text),
        }
        if self.captures.is_empty() {
            self.captured_text.clear();
        }
    }

    /// Returns whether a candidate was added since the previous call.
    pub(crate) fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.candidates.has_changed) | std::mem::take(&mut self.visible_text.has_changed)
    }

    /// Returns the metadata collected so far. `resolve_url` resolves a URL against the base URL, or returns the base
    /// URL for `None`.
    pub(crate) fn resolve_metadata(&self, resolve_url: impl Fn(Option<&str>) -> Option<String>) -> Metadata {
        let mut current_metadata =
            resolve::resolve_metadata(&self.candidates, &self.visible_text, resolve_url);
        if self.drops_hidden_characters {
            current_metadata = current_metadata.map_values(|value| {
                Some(remove_hidden_characters(&value).trim().to_owned()).filter(|value| !value.is_empty())
            });
        }
        self.frozen_metadata.clone().unwrap_or_default().merge_missing_fields(current_metadata)
    }

    /// Like [`resolve_metadata`](Self::resolve_metadata), and prevents later candidates from changing the fields that
    /// are set.
    pub(crate) fn freeze(&mut self, resolve_url: impl Fn(Option<&str>) -> Option<String>) -> &Metadata {
        let metadata = self.resolve_metadata(resolve_url);
        self.frozen_metadata.insert(metadata)
    }

    pub(crate) fn update_summary(&self, summary: &mut Summary) {
        summary.values_cut += self.candidates.truncated_value_count;
    }
}
