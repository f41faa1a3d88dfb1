//! Detects visible bylines and dates from an element's tag and class names.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::mentions::Evidence;
use super::strings::copy_as_lowercase;
use crate::html::{StartTag, Tag, contains_token, for_each_identifier_word};

const CACHE_SLOT_COUNT: usize = 256;
/// A longer word is not a keyword.
const MAX_KEYWORD_BYTES: usize = 12;

/// The probable meaning of an element's text, inferred from its markup.
#[derive(Clone, Copy)]
pub(super) enum ElementHint {
    /// The text is a value of this field.
    Marked(MarkedField, Evidence),
    /// The element is unrelated to the page's subject, such as a comment or a teaser for another article.
    Unrelated,
}

/// A field that a page's visible text can provide.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MarkedField {
    Author,
    Date,
}

/// Computes the [`ElementHint`] of start tags.
pub(super) struct HintDetector {
    /// A direct-mapped cache of parsed `class` values, because a page repeats a few values many times.
    cache: Box<[CacheEntry; CACHE_SLOT_COUNT]>,
}

#[derive(Clone, Copy, Default)]
struct CacheEntry {
    class_hash: u64,
    keywords: ClassKeywords,
}

impl HintDetector {
    pub(super) fn new() -> Self {
        Self { cache: Box::new([CacheEntry::default(); _]) }
    }

    /// Returns the hint for `start_tag`, or `None` if its markup suggests no metadata.
    pub(super) fn detect_hint(&mut self, start_tag: &StartTag) -> Option<ElementHint> {
        let attributes = start_tag.attributes;
        let class = match start_tag.tag() {
            // Blogs put classes such as `author-ann` and `has-comments` on these page-level elements.
            Tag::Html | Tag::Body | Tag::Article | Tag::Main => None,
            _ => attributes.get("class").or_else(|| attributes.get("data-testid")),
        };
        let keywords = class.map_or(ClassKeywords::empty(), |class| self.get_keywords(class));
        if matches!(start_tag.tag(), Tag::Nav | Tag::Figcaption)
            || keywords.contains(ClassKeywords::UNRELATED)
        {
            return Some(ElementHint::Unrelated);
        }
        // In hAtom, a date that has never been modified has both `published` and `updated`.
        let is_modification =
            keywords.contains(ClassKeywords::MODIFIED) && !keywords.contains(ClassKeywords::PUBLISHED);
        let (field, evidence) = match start_tag.tag() {
            _ if is_modification => (MarkedField::Date, Evidence::Modification),
            Tag::Time => (MarkedField::Date, Evidence::Element),
            Tag::A
                if contains_token(attributes.get("rel"), &["author"])
                    || attributes.get("href").is_some_and(is_author_page_url) =>
            {
                (MarkedField::Author, Evidence::Element)
            }
            _ if keywords.intersects(ClassKeywords::DATE | ClassKeywords::PUBLISHED) => {
                (MarkedField::Date, Evidence::DateClass)
            }
            _ if keywords.contains(ClassKeywords::AUTHOR)
                && !keywords.contains(ClassKeywords::AUTHOR_DETAILS) =>
            {
                (MarkedField::Author, Evidence::AuthorClass)
            }
            _ => return None,
        };
        Some(ElementHint::Marked(field, evidence))
    }

    /// Returns the keywords in `class`, from the cache if possible.
    fn get_keywords(&mut self, class: &str) -> ClassKeywords {
        let class_hash = FixedState::default().hash_one(class);
        let entry = &mut self.cache[class_hash as usize % CACHE_SLOT_COUNT];
        if entry.class_hash != class_hash {
            *entry = CacheEntry { class_hash, keywords: ClassKeywords::from_class(class) };
        }
        entry.keywords
    }
}

/// Returns whether `url` ends like `/author/ann-lee`.
fn is_author_page_url(url: &str) -> bool {
    let parent_segment = url.trim_end_matches('/').as_bytes().rsplit(|&byte| byte == b'/').nth(1);
    matches!(parent_segment, Some(b"author" | b"authors" | b"autor" | b"autoren" | b"auteur" | b"autore"))
}

bitflags::bitflags! {
    /// The categories of the keywords in a `class` value.
    #[derive(Clone, Copy, Default)]
    struct ClassKeywords: u8 {
        const AUTHOR = 1;
        /// Information about the author other than the name, such as a biography.
        const AUTHOR_DETAILS = 1 << 1;
        const DATE = 1 << 2;
        /// Marks a date as the modification date.
        const MODIFIED = 1 << 3;
        /// Content that is unrelated to the page's subject.
        const UNRELATED = 1 << 4;
        /// Marks a date as the publication date.
        const PUBLISHED = 1 << 5;
    }
}

impl ClassKeywords {
    fn from_class(class: &str) -> Self {
        let mut keywords = Self::empty();
        for_each_identifier_word(class, |word| keywords |= Self::from_word(word));
        keywords
    }

    /// Returns the category of `word`, ignoring ASCII case.
    fn from_word(word: &[u8]) -> Self {
        match copy_as_lowercase(word, &mut [0; MAX_KEYWORD_BYTES]).unwrap_or_default() {
            b"author" | b"authors" | b"byline" | b"writer" | b"username" | b"autor" | b"auteur" => {
                Self::AUTHOR
            }
            b"bio" | b"description" | b"avatar" | b"image" | b"role" | b"job" | b"label" | b"title" => {
                Self::AUTHOR_DETAILS
            }
            b"published" | b"pubdate" => Self::PUBLISHED,
            b"date" | b"datetime" | b"dateline" | b"timestamp" | b"datum" | b"fecha" => Self::DATE,
            b"updated" | b"modified" => Self::MODIFIED,
            b"comments" | b"infobox" | b"related" | b"testimonial" | b"testimonials" | b"reviews" => {
                Self::UNRELATED
            }
            _ => Self::empty(),
        }
    }
}
