//! The table of metadata sources, with the field and the priority of each source.

use super::fields::MetadataField;

/// Generates `MetadataSource` and the mappings between sources and fields.
///
/// Each group has the form `Field => [Source, ...]` and lists the sources of one `MetadataField` from the
/// highest priority to the lowest. A field without a group is a compile error.
macro_rules! define_sources {
    ($($field:ident => [$($(#[$attribute:meta])* $source:ident,)+],)+) => {
        /// A construct in a page that provides a value for one [`MetadataField`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum MetadataSource {
            $($($(#[$attribute])* $source,)+)+
        }

        impl MetadataSource {
            /// The number of sources. Every discriminant is less than this.
            pub(super) const COUNT: usize = [$($(Self::$source,)+)+].len();

            /// Returns the field for which this source provides a value.
            pub(super) fn field(self) -> MetadataField {
                match self {
                    $($(Self::$source)|+ => MetadataField::$field,)+
                }
            }

            /// Returns the sources of `field`, from the highest priority to the lowest.
            pub(super) fn list_by_priority(field: MetadataField) -> &'static [Self] {
                match field {
                    $(MetadataField::$field => &[$(Self::$source),+],)+
                }
            }
        }
    };
}

define_sources! {
    Title => [
        /// An `<h1>` whose text matches one of the other title sources.
        Headline,
        /// The `<title>` element.
        TitleElement,
        /// The `headline` property, in JSON-LD or microdata.
        StructuredDataTitle,
        /// A `<meta>` such as `og:title`.
        MetaTitle,
        /// Another heading whose text is most of one of the other title sources.
        MatchingHeading,
    ],
    Description => [
        /// `<meta name="description">`.
        MetaDescription,
        /// A `<meta>` such as `og:description`.
        MetaSocialDescription,
        /// The `description` of a creative work in JSON-LD.
        JsonLdDescription,
    ],
    Url => [
        /// `<link rel="canonical">`.
        CanonicalLink,
        /// `<meta property="og:url">`. The base URL overrides it.
        MetaUrl,
    ],
    Lang => [
        /// The `lang` attribute of `<html>`.
        HtmlLang,
        /// A `<meta>` such as `content-language`.
        MetaLang,
        /// The `inLanguage` of a creative work in JSON-LD.
        JsonLdLang,
        /// `<meta property="og:locale">`.
        MetaLocale,
    ],
    Author => [
        /// The `author` of an article or another creative work in JSON-LD.
        JsonLdAuthor,
        /// `<meta name="citation_author">`.
        MetaCitationAuthor,
        /// A `<meta>` such as `article:author`.
        MetaArticleAuthor,
        /// The `author` property in microdata.
        MicrodataAuthor,
        /// The `author` of a web page in JSON-LD.
        JsonLdPageAuthor,
        /// `<meta name="author">`, which is often the same on every page of a site.
        MetaAuthor,
        /// A `<meta>` such as `dc.creator`.
        MetaCreator,
    ],
    Date => [
        /// The publication date of an article or another creative work in JSON-LD.
        JsonLdDate,
        /// A `<meta>` such as `article:published_time`.
        MetaPublicationDate,
        /// The `datePublished` or `dateCreated` property in microdata.
        MicrodataDate,
        /// The `datePublished` of a web page in JSON-LD.
        JsonLdPageDate,
        /// A `<meta>` such as `date`, which is not necessarily the publication date.
        MetaGenericDate,
    ],
    Site => [
        /// `<meta property="og:site_name">`.
        MetaSiteName,
        /// The `name` of a `WebSite` in JSON-LD.
        JsonLdSiteName,
        /// The publisher or application name, in a `<meta>`, JSON-LD or microdata.
        Publisher,
    ],
    Image => [
        /// `<meta property="og:image">`.
        MetaImage,
        /// The `image` of a creative work or a product in JSON-LD.
        JsonLdImage,
        /// `<meta name="twitter:image">` or `<link rel="image_src">`.
        PreviewImage,
        /// The `image` of a product in microdata.
        MicrodataImage,
    ],
    Price => [
        /// The price of a product's first offer in JSON-LD.
        JsonLdPrice,
        /// A `<meta>` such as `product:price:amount`.
        MetaPrice,
        /// The `price` of a product in microdata.
        MicrodataPrice,
    ],
    Currency => [
        /// The currency of `JsonLdPrice`.
        JsonLdCurrency,
        /// The currency of `MetaPrice`.
        MetaCurrency,
        /// The currency of `MicrodataPrice`.
        MicrodataCurrency,
    ],
}
