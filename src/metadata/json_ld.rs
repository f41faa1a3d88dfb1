//! Reads metadata from JSON-LD scripts that use the schema.org vocabulary.

use std::borrow::Cow;

use serde_json::Value;

use super::candidates::Candidates;
use super::json_repair::repair_json;
use super::sources::MetadataSource;
use crate::html::decode_attribute_value;

/// The suffixes of the types that describe a page's main creative work, as in `NewsArticle` and
/// `BlogPosting`.
const CREATIVE_WORK_TYPE_SUFFIXES: [&str; 8] =
    ["Article", "Posting", "Recipe", "HowTo", "Report", "Question", "Review", "Blog"];
const PRODUCT_TYPE_SUFFIXES: [&str; 2] = ["Product", "ProductGroup"];
/// A script is parsed only if it contains one of these substrings. This skips most long scripts, which list
/// links or questions.
const RELEVANT_SUBSTRINGS: [&str; 5] = ["\"author\"", "\"date", "\"headline\"", "WebSite\"", "Product"];
/// The maximum number of names read from one property.
const MAX_NAME_COUNT: usize = 100;
/// The maximum number of nodes read from one script.
const MAX_NODE_COUNT: usize = 256;

pub(super) fn is_json_ld_media_type(media_type: &str) -> bool {
    media_type.trim_ascii().eq_ignore_ascii_case("application/ld+json")
}

/// Parses `script` and adds its metadata to `candidates`. Ignores the text from the first syntax error that
/// [`repair_json`] does not fix.
pub(super) fn collect_candidates(script: &str, candidates: &mut Candidates) {
    if !RELEVANT_SUBSTRINGS.iter().any(|substring| script.contains(substring)) {
        return;
    }
    let roots = serde_json::from_str(script).map(|root| vec![root]).unwrap_or_else(|_| {
        let json = repair_json(script);
        let values = serde_json::Deserializer::from_slice(&json).into_iter::<Value>();
        values.take(MAX_NODE_COUNT).map_while(Result::ok).collect()
    });
    let mut graph = Graph { nodes: Vec::new() };
    roots.iter().for_each(|root| graph.collect_nodes(root));
    graph.add_candidates(candidates);
}

/// The objects in a script that describe the page itself.
struct Graph<'a> {
    nodes: Vec<&'a Value>,
}

impl<'a> Graph<'a> {
    /// Adds the objects in `value`. Follows only `@graph` and `mainEntity`, which excludes nested objects such as
    /// comments.
    fn collect_nodes(&mut self, value: &'a Value) {
        for node in iter_values(value).filter(|node| node.is_object()) {
            if self.nodes.len() < MAX_NODE_COUNT {
                self.nodes.push(node);
            }
            self.collect_nodes(&node["@graph"]);
            self.collect_nodes(&node["mainEntity"]);
        }
    }

    fn add_candidates(&self, candidates: &mut Candidates) {
        for work in
            self.iter_nodes(&CREATIVE_WORK_TYPE_SUFFIXES).filter(|work| !self.is_customer_review(work))
        {
            let date = get_text(&work["datePublished"]).or_else(|| get_text(&work["dateCreated"]));
            add_text(candidates, MetadataSource::StructuredDataTitle, get_text(&work["headline"]));
            add_text(candidates, MetadataSource::JsonLdDescription, get_text(&work["description"]));
            add_text(candidates, MetadataSource::JsonLdLang, get_text(&work["inLanguage"]));
            add_text(candidates, MetadataSource::JsonLdDate, date);
            add_text(candidates, MetadataSource::JsonLdImage, self.get_image_url(&work["image"]));
            self.add_names(candidates, MetadataSource::JsonLdAuthor, &work["author"]);
            self.add_names(candidates, MetadataSource::Publisher, &work["publisher"]);
        }
        for product in self.iter_nodes(&PRODUCT_TYPE_SUFFIXES) {
            add_text(candidates, MetadataSource::JsonLdImage, self.get_image_url(&product["image"]));
            let Some((price, currency)) = self.find_price(product) else { continue };
            candidates.products.add_json_ld_product(get_text(&product["name"]).unwrap_or(""));
            if candidates.get(MetadataSource::JsonLdPrice).is_none() {
                add_text(candidates, MetadataSource::JsonLdPrice, Some(&price));
                add_text(candidates, MetadataSource::JsonLdCurrency, currency);
            }
        }
        for page in self.iter_nodes(&["Page"]) {
            self.add_names(candidates, MetadataSource::JsonLdPageAuthor, &page["author"]);
            add_text(candidates, MetadataSource::JsonLdPageDate, get_text(&page["datePublished"]));
        }
        for site in self.iter_nodes(&["WebSite"]) {
            add_text(candidates, MetadataSource::JsonLdSiteName, get_text(&site["name"]));
        }
    }

    fn iter_nodes(&self, type_suffixes: &[&str]) -> impl Iterator<Item = &'a Value> {
        self.nodes.iter().copied().filter(move |node| has_type_suffix(node, type_suffixes))
    }

    /// Returns whether `work` is a review of the page's subject, as opposed to the page itself.
    fn is_customer_review(&self, work: &Value) -> bool {
        let is_review = |node: &Value| has_type_suffix(node, &["Review"]);
        let is_page_itself =
            ["headline", "publisher", "mainEntityOfPage"].iter().any(|key| !work[key].is_null());
        is_review(work)
            && !is_page_itself
            && (work["itemReviewed"]["@type"].is_null()
                || self.iter_nodes(&["Product", "ProductGroup", "Review"]).nth(1).is_some())
    }

    /// Returns the node that `entity` refers to if it has only an `@id` and a `@type`, or else `entity`.
    fn resolve_reference(&self, entity: &'a Value) -> &'a Value {
        let is_reference = |node: &Value| {
            node.as_object().is_some_and(|object| object.keys().all(|key| key == "@id" || key == "@type"))
        };
        if !entity["@id"].is_string() || !is_reference(entity) {
            return entity;
        }
        self.nodes.iter().find(|node| node["@id"] == entity["@id"] && !is_reference(node)).unwrap_or(&entity)
    }

    /// Adds the names of the people or organizations in `property`, unless `source` already has a value.
    fn add_names(&self, candidates: &mut Candidates, source: MetadataSource, property: &'a Value) {
        if candidates.get(source).is_some() {
            return;
        }
        for entity in iter_values(property).take(MAX_NAME_COUNT).map(|entity| self.resolve_reference(entity))
        {
            if let Some(name) = get_text(entity) {
                add_text(candidates, source, Some(name));
            } else if get_text(&entity["name"]).is_some() {
                let names = iter_values(&entity["name"]).filter_map(Value::as_str);
                for name in get_text(&entity["name"]).into_iter().chain(names.take(MAX_NAME_COUNT)) {
                    add_text(candidates, source, Some(name));
                }
            } else {
                let parts = ["givenName", "additionalName", "familyName"].map(|key| get_text(&entity[key]));
                add_text(
                    candidates,
                    source,
                    Some(&parts.into_iter().flatten().collect::<Vec<_>>().join(" ")),
                );
            }
        }
    }

    fn get_image_url(&self, property: &'a Value) -> Option<&'a str> {
        let image = self.resolve_reference(iter_values(property).next()?);
        [image, &image["contentUrl"], &image["url"]].into_iter().find_map(get_text)
    }

    /// Returns the price and the currency of the first offer of `product` or of its first variant.
    fn find_price(&self, product: &'a Value) -> Option<(Cow<'a, str>, Option<&'a str>)> {
        let variants =
            iter_values(&product["hasVariant"]).take(1).map(|variant| self.resolve_reference(variant));
        let offers =
            [product].into_iter().chain(variants).flat_map(|product| iter_values(&product["offers"]));
        offers.map(|offer| self.resolve_reference(offer)).find_map(|offer| {
            // A specification with a `priceType` is a list price or a former price.
            let specifications = iter_values(&offer["priceSpecification"]).filter(|node| {
                get_text(&node["priceType"]).is_none_or(|price_type| price_type.ends_with("SalePrice"))
            });
            [offer].into_iter().chain(specifications).chain(iter_values(&offer["offers"])).find_map(|node| {
                let price =
                    [&node["price"], &node["lowPrice"]].into_iter().find_map(|price| match price {
                        Value::Number(number) => Some(number.to_string().into()),
                        _ => get_text(price).map(Cow::Borrowed),
                    })?;
                Some((price, get_text(&node["priceCurrency"]).or_else(|| get_text(&offer["priceCurrency"]))))
            })
        })
    }
}

/// Adds `text` as a candidate. Many generators escape the strings in a script as if they were HTML.
fn add_text(candidates: &mut Candidates, source: MetadataSource, text: Option<&str>) {
    if let Some(text) = text {
        candidates.add_value(source, &decode_attribute_value(text));
    }
}

/// Returns the values of `property`, which JSON-LD allows to be a single value or an array.
fn iter_values(property: &Value) -> impl Iterator<Item = &Value> {
    property.as_array().map_or(std::slice::from_ref(property), Vec::as_slice).iter()
}

/// Returns the first value of `property` that is a non-blank string, or a value object with such a string.
fn get_text(property: &Value) -> Option<&str> {
    let mut texts =
        iter_values(property).filter_map(|value| value.as_str().or_else(|| value["@value"].as_str()));
    texts.find(|text| !text.trim().is_empty())
}

/// Returns whether any `@type` of `node` ends with one of `suffixes`.
fn has_type_suffix(node: &Value, suffixes: &[&str]) -> bool {
    iter_values(&node["@type"])
        .filter_map(Value::as_str)
        .any(|type_name| suffixes.iter().any(|suffix| type_name.ends_with(suffix)))
}
