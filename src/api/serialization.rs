//! `Serialize` for the types that omit their unset fields, as front matter and the CLI's JSON do.
//!
//! `skip_serializing_if` would also omit them in a binary format such as postcard, which identifies a field by its
//! index and so could not deserialize the result.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::chunk::Chunk;
use crate::metadata::Metadata;

impl Serialize for Metadata {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = select_fields(self.fields().map(|(field, value)| (field.name(), value)), &serializer);
        let mut output = serializer.serialize_struct("Metadata", fields.len())?;
        fields.iter().try_for_each(|(name, value)| output.serialize_field(name, value))?;
        output.end()
    }
}

impl Serialize for Chunk {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { headings, anchor, link, title, markdown } = self;
        let fields = [("anchor", anchor.as_deref()), ("link", link.as_deref()), ("title", title.as_deref())];
        let fields = select_fields(fields, &serializer);
        let mut output = serializer.serialize_struct("Chunk", fields.len() + 2)?;
        output.serialize_field("headings", headings)?;
        fields.iter().try_for_each(|(name, value)| output.serialize_field(name, value))?;
        output.serialize_field("markdown", markdown)?;
        output.end()
    }
}

/// The name and the value of an optional field.
type Field<'a> = (&'static str, Option<&'a str>);

/// Returns the `fields` that are set if `serializer` is human-readable, and all of them otherwise.
fn select_fields<'a>(
    fields: impl IntoIterator<Item = Field<'a>>,
    serializer: &impl Serializer,
) -> Vec<Field<'a>> {
    fields.into_iter().filter(|(_, value)| value.is_some() || !serializer.is_human_readable()).collect()
}
