//! Maps `<meta>` names and microdata properties to metadata sources.

use super::sources::MetadataSource;
use super::strings::copy_as_lowercase;
use crate::html::{Attributes, contains_token};

/// A longer `<meta>` name is not a source.
const MAX_META_NAME_BYTES: usize = 32;

/// The values of the microdata `itemprop` attribute.
const MICRODATA_PROPERTIES: &[(MetadataSource, &[&str])] = &[
    (MetadataSource::MicrodataAuthor, &["author", "creator"]),
    (MetadataSource::MicrodataDate, &["datePublished", "dateCreated"]),
    (MetadataSource::StructuredDataTitle, &["headline"]),
    (MetadataSource::Publisher, &["publisher"]),
    (MetadataSource::MicrodataImage, &["image"]),
    (MetadataSource::MicrodataPrice, &["price", "lowPrice"]),
    (MetadataSource::MicrodataCurrency, &["priceCurrency"]),
];

/// Returns the source that matches a `<meta>` element with these `attributes`.
pub(super) fn find_meta_source(attributes: Attributes) -> Option<MetadataSource> {
    attributes
        .get_all(&["name", "property", "http-equiv"])
        .flat_map(str::split_ascii_whitespace)
        .find_map(classify_meta_name)
}

/// Returns the source for the `<meta>` name `name`, ignoring case.
fn classify_meta_name(name: &str) -> Option<MetadataSource> {
    let mut buffer = [0; MAX_META_NAME_BYTES];
    let lowercase_name = copy_as_lowercase(name.as_bytes(), &mut buffer)?;
    Some(match str::from_utf8(lowercase_name).ok()? {
        "og:title" | "twitter:title" | "citation_title" | "dc.title" => MetadataSource::MetaTitle,
        "description" => MetadataSource::MetaDescription,
        "og:description" | "twitter:description" | "dc.description" | "dcterms.description" => {
            MetadataSource::MetaSocialDescription
        }
        "og:url" => MetadataSource::MetaUrl,
        "content-language" | "language" | "dc.language" | "dcterms.language" => MetadataSource::MetaLang,
        "og:locale" => MetadataSource::MetaLocale,
        "citation_author" => MetadataSource::MetaCitationAuthor,
        "author" => MetadataSource::MetaAuthor,
        "article:author"
        | "og:article:author"
        | "parsely-author"
        | "sailthru.author"
        | "byl"
        | "article:author_name"
        | "authors" => MetadataSource::MetaArticleAuthor,
        "dc.creator" | "dcterms.creator" => MetadataSource::MetaCreator,
        "article:published_time"
        | "og:article:published_time"
        | "og:published_time"
        | "article:published"
        | "datepublished"
        | "citation_publication_date"
        | "citation_date"
        | "dc.date.issued"
        | "dcterms.issued"
        | "parsely-pub-date"
        | "sailthru.date"
        | "pubdate"
        | "publishdate"
        | "publish-date"
        | "publish_date"
        | "published_time"
        | "published-date"
        | "published_date"
        | "publication_date"
        | "publisheddate"
        | "published"
        | "og:pubdate"
        | "og:release_date"
        | "article:published_date" => MetadataSource::MetaPublicationDate,
        "date" | "dc.date" | "dcterms.date" | "dc.date.created" | "dcterms.created" | "created"
        | "ms.date" => MetadataSource::MetaGenericDate,
        "og:site_name" => MetadataSource::MetaSiteName,
        "application-name" | "dc.publisher" | "citation_journal_title" => MetadataSource::Publisher,
        "og:image" | "og:image:url" | "og:image:secure_url" => MetadataSource::MetaImage,
        "twitter:image" | "twitter:image:src" => MetadataSource::PreviewImage,
        "product:price:amount" | "og:price:amount" => MetadataSource::MetaPrice,
        "product:price:currency" | "og:price:currency" => MetadataSource::MetaCurrency,
        _ => return None,
    })
}

/// Returns the source that matches one of the property names in the attribute value `itemprop`.
pub(super) fn find_microdata_source(itemprop: &str) -> Option<MetadataSource> {
    MICRODATA_PROPERTIES
        .iter()
        .find(|(_, properties)| contains_token(Some(itemprop), properties))
        .map(|&(source, _)| source)
}

/// Returns whether the microdata type `itemtype` is a user's response to the page, such as a comment.
pub(super) fn is_response_type(itemtype: &str) -> bool {
    ["Review", "Comment", "Answer"].iter().any(|suffix| itemtype.ends_with(suffix))
}
