//! Selects the value of each metadata field from its candidates.

use url::Url;

use super::candidates::Candidates;
use super::fields::{Metadata, MetadataField};
use super::sources::MetadataSource;
use super::visible::VisibleText;
use super::{author, date, title};

/// Returns the best value for each field. `resolve_url` resolves a URL against the base URL, or returns the base URL
/// for `None`.
///
/// A field without a specific rule gets its highest-priority candidate.
pub(super) fn resolve_metadata(
    candidates: &Candidates,
    visible_text: &VisibleText,
    resolve_url: impl Fn(Option<&str>) -> Option<String>,
) -> Metadata {
    let mut page_url = resolve_url(candidates.get(MetadataSource::CanonicalLink))
        .or_else(|| candidates.get(MetadataSource::MetaUrl).map(str::to_owned));
    let parsed_url = page_url.as_deref().and_then(|url| Url::parse(url).ok());
    let host = parsed_url.as_ref().and_then(Url::host_str);
    let offer = select_offer(candidates);
    Metadata::from_fn(|field| match field {
        MetadataField::Title => title::select_title(candidates, host).map(str::to_owned),
        MetadataField::Url => page_url.take(),
        MetadataField::Author => select_author(candidates, visible_text, host),
        MetadataField::Date => select_date(candidates, visible_text, parsed_url.as_ref().map(Url::path)),
        MetadataField::Image => {
            let image_url = resolve_url(Some(candidates.iter_values(field).next()?))?;
            // Without a base URL, `image_url` may still be relative.
            let absolute_url = parsed_url.as_ref().and_then(|page_url| page_url.join(&image_url).ok());
            Some(absolute_url.map_or(image_url, String::from))
        }
        MetadataField::Price => offer.map(|(price, _)| price.to_owned()),
        MetadataField::Currency => offer?.1.map(str::to_owned),
        _ => candidates.iter_values(field).next().map(str::to_owned),
    })
}

/// Returns the highest-priority authors, preferring those that are not a site name or a placeholder.
///
/// Many sites declare the site name as the author in `<head>`, and name the writer only in the byline.
fn select_author(candidates: &Candidates, visible_text: &VisibleText, host: Option<&str>) -> Option<String> {
    // On a product page, a byline names the brand or a customer.
    let ranked_names =
        if select_offer(candidates).is_some() { Vec::new() } else { visible_text.rank_authors() };
    let visible_names = ranked_names.iter().map(|names| names.value);
    let mut name_lists = candidates.iter_values(MetadataField::Author).chain(visible_names);
    let is_specific = |name: &str| {
        candidates.is_specific_author(name) && !host.is_some_and(|host| title::matches_site_name(host, name))
    };
    let specific_names =
        name_lists.clone().find(|names| names.split(author::NAME_SEPARATOR).any(is_specific));
    Some(specific_names.or_else(|| name_lists.next())?.replace(author::NAME_SEPARATOR, ", "))
}

/// Returns the publication date. A declared date has priority, and the date near the headline decides between
/// declared dates that differ.
fn select_date(
    candidates: &Candidates,
    visible_text: &VisibleText,
    url_path: Option<&str>,
) -> Option<String> {
    let visible_date = visible_text.rank_dates().first().copied();
    let near_date = visible_date.filter(|date| date.is_near_headline());
    let declared_dates = || candidates.iter_entries(MetadataField::Date);
    let first_date = declared_dates().next();
    // Time zones and print editions shift a date by one day, which does not make the first date wrong.
    let confirmed_date = declared_dates()
        .find(|&(_, date)| near_date.is_some_and(|near| near.value == date))
        .filter(|&(_, date)| first_date.is_some_and(|(_, first)| !date::are_consecutive_days(first, date)));
    let date = match (confirmed_date.or(first_date), near_date) {
        // A generic date that is later than the visible date is the last modification.
        (Some((MetadataSource::MetaGenericDate, date)), Some(near)) if near.is_reliable() => {
            date.min(near.value)
        }
        (Some((_, date)), _) => date,
        (None, Some(near)) => near.value,
        (None, None) => match url_path.and_then(date::find_date_in_url_path) {
            Some(url_date) => return Some(url_date.to_string()),
            None => visible_date?.value,
        },
    };
    Some(date.to_owned())
}

/// Returns the price and the currency of the page's product, both from the same syntax.
fn select_offer(candidates: &Candidates) -> Option<(&str, Option<&str>)> {
    let products = &candidates.products;
    candidates.iter_entries(MetadataField::Price).find_map(|(source, price)| {
        let (currency_source, has_several_products) = match source {
            MetadataSource::JsonLdPrice => {
                (MetadataSource::JsonLdCurrency, products.has_several_in_json_ld())
            }
            MetadataSource::MicrodataPrice => {
                (MetadataSource::MicrodataCurrency, products.has_several_in_microdata())
            }
            _ => (MetadataSource::MetaCurrency, false),
        };
        (!has_several_products).then(|| (price, candidates.get(currency_source)))
    })
}
