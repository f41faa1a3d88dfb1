//! The table of metadata fields, from which [`Metadata`] and [`MetadataField`] are generated.

/// Generates `Metadata`, `MetadataField` and all code that enumerates the fields.
///
/// Each row has the form `name => Variant`. `name` is both the struct field and the front matter key, and
/// `Variant` is the `MetadataField` variant. The row order is the front matter order.
macro_rules! define_metadata {
    (
        $(#[$struct_attribute:meta])*
        pub struct Metadata {
            $($(#[$field_attribute:meta])* $name:ident => $variant:ident,)+
        }
    ) => {
        $(#[$struct_attribute])*
        pub struct Metadata {
            $($(#[$field_attribute])* pub $name: Option<String>,)+
        }

        impl Metadata {
            /// The names of all fields, in front matter order.
            #[doc(hidden)]
            pub const FIELD_NAMES: &[&str] = &[$(stringify!($name)),+];

            /// Creates a `Metadata` by calling `get_value` once for each field.
            pub(super) fn from_fn(mut get_value: impl FnMut(MetadataField) -> Option<String>) -> Self {
                Self { $($name: get_value(MetadataField::$variant),)+ }
            }

            /// Returns every field with its value, including unset fields, in front matter order.
            pub(crate) fn fields(&self) -> impl Iterator<Item = (MetadataField, Option<&str>)> {
                [$((MetadataField::$variant, self.$name.as_deref()),)+].into_iter()
            }

            /// Returns `self` with `transform` applied to each field that is set. `None` unsets the field.
            pub(super) fn map_values(self, transform: impl Fn(String) -> Option<String>) -> Self {
                Self { $($name: self.$name.and_then(&transform),)+ }
            }

            /// Returns `self` with each unset field filled in from `fallback`.
            pub(super) fn merge_missing_fields(self, fallback: Self) -> Self {
                Self { $($name: self.$name.or(fallback.$name),)+ }
            }
        }

        /// Identifies one field of [`Metadata`].
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum MetadataField {
            $($variant,)+
        }

        impl MetadataField {
            /// All fields in front matter order, which is also the order of their discriminants.
            pub(crate) const ALL: [Self; Metadata::FIELD_NAMES.len()] = [$(Self::$variant),+];

            /// Returns the field's front matter key.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)+
                }
            }
        }
    };
}

define_metadata! {
    /// The metadata of a page: the fields of its [front matter](crate::Options::front_matter).
    ///
    /// A streaming conversion may have to write the front matter before the page declares a field. Such a
    /// field is missing from the front matter, but is present here.
    ///
    /// ```
    /// use downspout::{Options, Page};
    ///
    /// let html = r#"<title>Tides | Harbour News</title><meta property="og:site_name" content="Harbour News">
    ///     <meta property="article:published_time" content="2031-05-04T06:00Z">"#;
    /// let metadata = Page::new().to_document(html, &Options::new()).metadata;
    /// assert_eq!(metadata.title.as_deref(), Some("Tides"));
    /// assert_eq!(metadata.date.as_deref(), Some("2031-05-04"));
    /// ```
    #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
    #[cfg_attr(feature = "serde", derive(serde::Deserialize))]
    #[non_exhaustive]
    pub struct Metadata {
        /// The page title, without the site name.
        title => Title,
        /// The summary that the page declares.
        description => Description,
        /// The canonical URL, or the base URL if the page declares no canonical URL.
        url => Url,
        /// The language tag, such as `de-AT`.
        lang => Lang,
        /// The author's name. Multiple names are joined with commas.
        author => Author,
        /// The publication date, in the format `2031-05-04`.
        date => Date,
        /// The site name.
        site => Site,
        /// The URL of the lead image.
        image => Image,
        /// The price of the page's only product, as a decimal number such as `1299.00`.
        price => Price,
        /// The ISO 4217 code of the currency of `price`, such as `EUR`.
        currency => Currency,
    }
}

impl Metadata {
    /// Returns the front matter key and the value of each field that is set, in front matter order.
    ///
    /// ```
    /// let document = downspout::Page::new().to_document("<title>Tides</title>", &Default::default());
    /// assert_eq!(document.metadata.iter().collect::<Vec<_>>(), [("title", "Tides")]);
    /// ```
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.fields().filter_map(|(field, value)| Some((field.name(), value?)))
    }
}
