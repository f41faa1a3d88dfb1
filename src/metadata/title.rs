//! Selects the page title and removes the site name from it.

use super::candidates::Candidates;
use super::fields::MetadataField;
use super::sources::MetadataSource;
use crate::text::collapse_whitespace;

/// The separators between a title and a site name.
const SEPARATORS: [&str; 14] =
    [" | ", "｜", " :: ", " » ", " · ", " • ", "|", " - ", " – ", " — ", " / ", " > ", ": ", "_"];
/// The separators that almost never occur within a title.
const UNAMBIGUOUS_SEPARATORS: &[&str] = SEPARATORS.split_at(6).0;
/// The maximum length of a suffix that is assumed to be a site name without matching a known one.
const MAX_ASSUMED_SITE_NAME_WORDS: usize = 4;
/// The first code point of the CJK blocks.
const FIRST_CJK_CHARACTER: char = '\u{2E80}';
const MAX_SITE_NAME_BYTES: usize = 256;
const MAX_HEADLINE_BYTES: usize = 400;
/// The minimum fraction of a headline's n-grams that must occur in the title.
const MIN_HEADLINE_CONTAINMENT: f32 = 0.6;
/// The minimum fraction of a title's n-grams that must occur in the headline.
const MIN_TITLE_CONTAINMENT: f32 = 0.3;
const NGRAM_CHARS: usize = 4;

/// Returns the best title, without the site name. `host` is the host of the page's URL, and counts as a site
/// name.
pub(super) fn select_title<'a>(candidates: &'a Candidates, host: Option<&str>) -> Option<&'a str> {
    let is_site_name = |text: &str| {
        is_declared_site_name(text, candidates) || host.is_some_and(|host| matches_site_name(host, text))
    };
    if let Some(headline) = candidates.get(MetadataSource::Headline).filter(|text| !is_site_name(text)) {
        return Some(headline);
    }
    let mut titles = candidates
        .iter_entries(MetadataField::Title)
        .filter(|&(_, title)| !is_site_name(title))
        .map(|(source, title)| (source, strip_site_name(title, &is_site_name)));
    match titles.next() {
        Some((MetadataSource::TitleElement, full_title)) => {
            // If another source has only the start or the end of the `<title>`, the rest is the site name.
            let shorter_title =
                titles.map(|(_, title)| title).find(|title| has_outer_segment(full_title, title));
            shorter_title.or(Some(full_title))
        }
        Some((_, title)) => Some(title),
        // The page has no title other than its site name.
        None => candidates.get(MetadataSource::TitleElement),
    }
}

/// Returns whether `h1_text` is the page's headline, as opposed to a logo or a slogan.
///
/// A headline must match one of the declared titles, unless the page has declared none.
pub(super) fn is_headline(h1_text: &str, candidates: &Candidates) -> bool {
    let heading = collapse_whitespace(h1_text).to_lowercase();
    let is_site_name = |text: &str| is_declared_site_name(text, candidates);
    if heading.is_empty() || heading.len() > MAX_HEADLINE_BYTES || is_site_name(&heading) {
        return false;
    }
    let mut declared_titles = candidates
        .iter_entries(MetadataField::Title)
        .filter(|&(source, _)| !matches!(source, MetadataSource::Headline | MetadataSource::MatchingHeading))
        .map(|(_, title)| strip_site_name(title, &is_site_name).to_lowercase())
        .peekable();
    declared_titles.peek().is_none() || declared_titles.any(|title| matches_title(&heading, &title))
}

/// Returns whether `line` is at least half of a declared title, and is not the site name.
pub(super) fn is_most_of_title(line: &str, candidates: &Candidates) -> bool {
    let is_most_of =
        |title: &str| title.len() <= 2 * line.len() && (title.starts_with(line) || title.ends_with(line));
    candidates.iter_values(MetadataField::Title).any(is_most_of) && !is_declared_site_name(line, candidates)
}

/// Returns whether `text` is a variant of a site name in `candidates`.
fn is_declared_site_name(text: &str, candidates: &Candidates) -> bool {
    candidates.iter_values(MetadataField::Site).any(|site_name| matches_site_name(site_name, text))
}

/// Returns whether `heading` and `title`, which are both lowercase, have largely the same text.
fn matches_title(heading: &str, title: &str) -> bool {
    // A short final segment of a title is usually the name of the site or of a section.
    let is_short_final_segment = SEPARATORS
        .iter()
        .filter_map(|separator| title.rsplit_once(separator))
        .any(|(prefix, suffix)| suffix == heading && prefix.len() > suffix.len());
    !is_short_final_segment
        && compute_containment(heading, title) >= MIN_HEADLINE_CONTAINMENT
        && (compute_containment(title, heading) >= MIN_TITLE_CONTAINMENT || has_outer_segment(title, heading))
}

/// Returns the fraction of the character n-grams of `text` that occur in `reference`.
///
/// Character n-grams also work for languages that have no spaces between words.
fn compute_containment(text: &str, reference: &str) -> f32 {
    let character_boundaries: Vec<_> =
        text.char_indices().map(|(offset, _)| offset).chain([text.len()]).take(MAX_HEADLINE_BYTES).collect();
    let ngrams = character_boundaries
        .windows(character_boundaries.len().min(NGRAM_CHARS + 1))
        .map(|boundaries| &text[boundaries[0]..boundaries[boundaries.len() - 1]]);
    let ngram_count = ngrams.len();
    let contained_count = ngrams.filter(|ngram| reference.contains(ngram)).count();
    contained_count as f32 / ngram_count as f32
}

/// Returns `title` without its leading or trailing site name, or all of `title` if nothing else would remain.
fn strip_site_name<'a>(title: &'a str, is_site_name: &impl Fn(&str) -> bool) -> &'a str {
    strip_cjk_suffixes(title)
        .or_else(|| strip_known_site_name(title, is_site_name))
        .or_else(|| strip_assumed_site_name(title))
        .map(str::trim)
        .filter(|stripped| !stripped.is_empty())
        .unwrap_or(title)
}

/// Strips the section and site names from a title of the form `title_section_site`, which Chinese sites use.
fn strip_cjk_suffixes(title: &str) -> Option<&str> {
    let (prefix, _) = title.split_once('_')?;
    prefix.ends_with(|character| character >= FIRST_CJK_CHARACTER).then_some(prefix)
}

/// Strips the last or the first segment of `title` if that segment satisfies `is_site_name`.
fn strip_known_site_name<'a>(title: &'a str, is_site_name: &impl Fn(&str) -> bool) -> Option<&'a str> {
    SEPARATORS.iter().find_map(|separator| {
        let (before_last_segment, last_segment) = title.rsplit_once(separator)?;
        if is_site_name(last_segment) {
            return Some(before_last_segment);
        }
        let (first_segment, after_first_segment) = title.split_once(separator)?;
        is_site_name(first_segment).then_some(after_first_segment)
    })
}

/// Strips a short suffix that follows an unambiguous separator.
fn strip_assumed_site_name(title: &str) -> Option<&str> {
    UNAMBIGUOUS_SEPARATORS
        .iter()
        .filter_map(|separator| title.rsplit_once(separator))
        .find(|(_, suffix)| suffix.split(' ').count() <= MAX_ASSUMED_SITE_NAME_WORDS)
        .map(|(prefix, _)| prefix)
}

/// Returns whether `title` starts or ends with `segment`, delimited by a separator.
pub(super) fn has_outer_segment(title: &str, segment: &str) -> bool {
    SEPARATORS.iter().any(|separator| {
        title.strip_prefix(segment).is_some_and(|remainder| remainder.starts_with(separator))
            || title.strip_suffix(segment).is_some_and(|remainder| remainder.ends_with(separator))
    })
}

/// Returns whether `text` is a variant of `site_name`, which is a name or a host.
///
/// For example, `The Harbour News` matches `www.harbournews.example`.
pub(super) fn matches_site_name(site_name: &str, text: &str) -> bool {
    // A variant can be longer than `site_name` only by the affixes that `normalize_site_name` removes.
    if site_name.len() > MAX_SITE_NAME_BYTES || text.len() > site_name.len() + "The ".len() + " Blog".len() {
        return false;
    }
    let normalized_text = normalize_site_name(text);
    if normalized_text.is_empty() {
        return false;
    }
    let is_host = site_name.contains('.') && !site_name.contains(' ');
    let mut labels_without_tld = site_name.rsplit('.').skip(1);
    normalize_site_name(site_name) == normalized_text
        || (is_host && labels_without_tld.any(|label| normalize_site_name(label) == normalized_text))
}

/// Returns the letters and digits of `name` in lowercase, without a leading `the` or `www` or a trailing
/// `blog`.
fn normalize_site_name(name: &str) -> String {
    let alphanumeric: String =
        name.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let unprefixed =
        alphanumeric.strip_prefix("the").or(alphanumeric.strip_prefix("www")).unwrap_or(&alphanumeric);
    unprefixed.strip_suffix("blog").filter(|stem| !stem.is_empty()).unwrap_or(unprefixed).to_owned()
}
