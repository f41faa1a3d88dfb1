//! Adds the page's title and URL to each chunk, so that the chunk can be cited.

use url::Url;

use crate::chunk::Chunk;
use crate::metadata::MetadataField;

pub(super) struct PageOrigin {
    /// The URL from the caller, or else the canonical URL that the page declares.
    url: Option<Url>,
    title: Option<String>,
}

impl PageOrigin {
    pub(super) fn new(url: Option<Url>) -> Self {
        Self { url, title: None }
    }

    /// Records a front matter entry.
    pub(super) fn set_field(&mut self, field: MetadataField, value: &str) {
        match field {
            MetadataField::Title => self.title = Some(value.to_owned()),
            MetadataField::Url if self.url.is_none() => {
                self.url = Url::parse(value).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            }
            _ => {}
        }
    }

    /// Sets the `title` and the `link` of `chunk`.
    pub(super) fn annotate_chunk(&self, chunk: &mut Chunk) {
        chunk.title.clone_from(&self.title);
        chunk.link = self.url.clone().map(|mut url| {
            url.set_fragment(chunk.anchor.as_deref());
            url.into()
        });
    }
}
