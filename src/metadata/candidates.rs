//! Stores the candidate values for a page's metadata fields.

use super::fields::MetadataField;
use super::language::{self, Language};
use super::product::ProductCounter;
use super::sources::MetadataSource;
use super::{author, date, price, title};
use crate::html::{Scheme, trim_url};
use crate::text::collapse_whitespace;

/// Longer values are truncated to this length.
pub(super) const MAX_VALUE_BYTES: usize = 8 << 10;

/// The maximum number of names and dates per page that are parsed.
const MAX_PARSED_VALUES: u16 = 512;

/// The first valid value from each [`MetadataSource`].
pub(super) struct Candidates {
    /// Indexed by `MetadataSource`.
    values: [Option<String>; MetadataSource::COUNT],
    /// The highest-priority language tag, in lowercase.
    language_tag: String,
    /// The number of names and dates that may still be parsed.
    parse_budget: u16,
    pub(super) products: ProductCounter,
    /// Set when the value of a source changes. The collector resets it.
    pub(super) has_changed: bool,
    /// The number of values that exceeded `MAX_VALUE_BYTES`.
    pub(super) truncated_value_count: u64,
}

impl Candidates {
    pub(super) fn new() -> Self {
        Self {
            values: [const { None }; _],
            language_tag: String::new(),
            parse_budget: MAX_PARSED_VALUES,
            products: ProductCounter::default(),
            has_changed: false,
            truncated_value_count: 0,
        }
    }

    pub(super) fn get(&self, source: MetadataSource) -> Option<&str> {
        self.values[source as usize].as_deref()
    }

    /// Returns the candidates for `field` with their sources, from the highest priority to the lowest.
    pub(super) fn iter_entries(
        &self,
        field: MetadataField,
    ) -> impl Iterator<Item = (MetadataSource, &str)> + Clone {
        let sources = MetadataSource::list_by_priority(field);
        sources.iter().filter_map(|&source| Some((source, self.get(source)?)))
    }

    /// Returns the candidates for `field`, from the highest priority to the lowest.
    pub(super) fn iter_values(&self, field: MetadataField) -> impl Iterator<Item = &str> + Clone {
        self.iter_entries(field).map(|(_, value)| value)
    }

    pub(super) fn language(&self) -> Language<'_> {
        Language(&self.language_tag)
    }

    /// Normalizes `value` and stores it, unless it is invalid or `source` already has a value.
    ///
    /// Authors are the exception: a later name is appended to the earlier ones.
    pub(super) fn add_value(&mut self, source: MetadataSource, value: &str) {
        let field = source.field();
        if self.get(source).is_some() && !matches!(field, MetadataField::Author) {
            return;
        }
        if matches!(field, MetadataField::Author | MetadataField::Date) {
            let Some(parse_budget) = self.parse_budget.checked_sub(1) else { return };
            self.parse_budget = parse_budget;
        }
        self.truncated_value_count += u64::from(value.len() > MAX_VALUE_BYTES);
        let truncated = &value[..value.floor_char_boundary(MAX_VALUE_BYTES)];
        let Some(value) = self.normalize_value(source, truncated).filter(|value| !value.is_empty()) else {
            return;
        };
        match &mut self.values[source as usize] {
            Some(names) if names.len() + value.len() >= MAX_VALUE_BYTES => self.truncated_value_count += 1,
            Some(names) => author::append_name(names, &value),
            slot => *slot = Some(value),
        }
        if matches!(field, MetadataField::Lang) {
            let language_tag = self.iter_values(field).next().unwrap_or("").to_ascii_lowercase();
            self.language_tag = language_tag;
        }
        self.has_changed = true;
    }

    /// Returns `value` in the format of the field of `source`, or `None` if `value` is invalid for that
    /// field.
    fn normalize_value(&self, source: MetadataSource, value: &str) -> Option<String> {
        match source.field() {
            MetadataField::Author => author::normalize_name(value),
            MetadataField::Date => Some(date::parse_date_value(value, self.language())?.to_string()),
            MetadataField::Lang if source != MetadataSource::HtmlLang => {
                language::normalize_language_tag(value)
            }
            MetadataField::Url if source == MetadataSource::MetaUrl => {
                Some(trim_url(value)).filter(|url| is_http_url(url)).map(str::to_owned)
            }
            MetadataField::Image => {
                let url = trim_url(value);
                let is_relative = Scheme::from_url(url) == Scheme::Relative && !url.starts_with('#');
                // A truncated URL does not work.
                ((is_relative || is_http_url(url)) && value.len() < MAX_VALUE_BYTES).then(|| url.to_owned())
            }
            MetadataField::Price => price::normalize_price(value),
            MetadataField::Currency => price::normalize_currency(value),
            _ => Some(collapse_whitespace(value).into_owned()),
        }
    }

    /// Returns whether `name` is neither a site name nor a placeholder.
    pub(super) fn is_specific_author(&self, name: &str) -> bool {
        let is_site_name = |site_name| {
            title::matches_site_name(site_name, name) || title::matches_site_name(name, site_name)
        };
        let is_title_segment = |title| title::has_outer_segment(title, name);
        !author::is_placeholder_name(name)
            && !self.get(MetadataSource::TitleElement).is_some_and(is_title_segment)
            && !self.iter_values(MetadataField::Site).any(is_site_name)
    }

    /// Returns whether the page declares an author that its visible text cannot override.
    pub(super) fn has_reliable_author(&self) -> bool {
        self.get(MetadataSource::JsonLdAuthor).is_some_and(|names| self.is_specific_author(names))
    }

    /// Returns whether the page declares a publication date, and no date that differs from it.
    pub(super) fn has_reliable_date(&self) -> bool {
        self.get(MetadataSource::JsonLdDate)
            .is_some_and(|first_date| self.iter_values(MetadataField::Date).all(|date| date == first_date))
    }
}

fn is_http_url(url: &str) -> bool {
    url.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|http| http.eq_ignore_ascii_case(scheme)))
}
