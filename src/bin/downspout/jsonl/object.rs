//! A JSON object that preserves the order and source text of its fields, and writers that stream new fields into it.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use serde::Serialize;
use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::ser::{Formatter, Serializer};
use serde_json::value::RawValue;

use crate::escape;

/// A JSON object whose keys and values are stored as source text, so that they are written back verbatim.
#[derive(Default)]
pub struct JsonObject<'a> {
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    /// The decoded value of `raw_key`.
    name: String,
    /// The key as JSON text, including quotes and escapes.
    raw_key: Cow<'a, str>,
    value: Cow<'a, RawValue>,
}

impl JsonObject<'_> {
    /// Returns the value of the field `name`. If the name is duplicated, returns the last value, as most JSON parsers do.
    pub fn get(&self, name: &str) -> Option<&RawValue> {
        self.fields.iter().rfind(|field| field.name == name).map(|field| &*field.value)
    }

    /// Returns the name of each field, with the size of its key and its value as JSON, in bytes.
    pub fn iter_sizes(&self) -> impl Iterator<Item = (&str, usize)> {
        self.fields.iter().map(|field| (field.name.as_str(), field.raw_key.len() + field.value.get().len()))
    }

    /// Removes every field that is named `name`.
    pub fn remove(&mut self, name: &str) {
        self.fields.retain(|field| field.name != name);
    }

    /// Appends a field. `name` must not need JSON escaping.
    pub fn push(&mut self, name: &str, value: impl Serialize) {
        if let Some(field) = Field::new(name, value) {
            self.fields.push(field);
        }
    }

    /// Inserts a field before the field `next_name`, or at the end if that field is absent. `name` must not need JSON
    /// escaping.
    pub fn insert_before(&mut self, next_name: &str, name: &str, value: impl Serialize) {
        if let Some(field) = Field::new(name, value) {
            self.fields.insert(self.find_insertion_index(next_name), field);
        }
    }

    /// Returns the index of the first field that is named `name`, or the field count if there is none.
    fn find_insertion_index(&self, name: &str) -> usize {
        self.fields.iter().position(|field| field.name == name).unwrap_or(self.fields.len())
    }

    /// Serializes the object as a template in which new fields replace every field that is named `replaced_name`. If
    /// there is no such field, the new fields come last.
    pub(super) fn into_template(mut self, replaced_name: &str) -> ObjectTemplate {
        let index = self.find_insertion_index(replaced_name);
        self.remove(replaced_name);
        let mut prefix = String::from("{");
        for field in &self.fields[..index] {
            prefix.extend([&field.raw_key, ":", field.value.get(), ","]);
        }
        let mut suffix = String::new();
        for field in &self.fields[index..] {
            suffix.extend([",", &field.raw_key, ":", field.value.get()]);
        }
        suffix.push('}');
        // A carriage return can only be whitespace between tokens, but many readers would split the line there.
        ObjectTemplate { prefix: prefix.replace('\r', " "), suffix: suffix.replace('\r', " ") }
    }
}

impl Field<'_> {
    /// Returns `None` if `value` cannot be serialized, which never happens for a string or a number.
    fn new(name: &str, value: impl Serialize) -> Option<Self> {
        let value = Cow::Owned(serde_json::value::to_raw_value(&value).ok()?);
        Some(Self { name: name.to_owned(), raw_key: format!("\"{name}\"").into(), value })
    }
}

impl<'a> Deserialize<'a> for JsonObject<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for JsonObject<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, _>()? {
            let name = decode_string(key).unwrap_or_default();
            self.fields.push(Field { name, raw_key: key.get().into(), value: Cow::Borrowed(value) });
        }
        Ok(self)
    }
}

/// Decodes the JSON string `value`, and replaces each lone surrogate with U+FFFD. Returns `None` if `value` is not a
/// string.
pub fn decode_string(value: &RawValue) -> Option<String> {
    // serde_json rejects a lone surrogate when it deserializes a `str`, but preserves it when it deserializes bytes.
    value.deserialize_bytes(LossyStringVisitor).ok()
}

struct LossyStringVisitor;

impl Visitor<'_> for LossyStringVisitor {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<String, E> {
        /// The first of the three bytes that encode a surrogate. `utf8_chunks` reports each of them separately.
        const SURROGATE_LEAD_BYTE: u8 = 0xED;

        // Fast path: `from_utf8` is many times faster than `utf8_chunks`.
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(text.to_owned());
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid() == [SURROGATE_LEAD_BYTE] {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(text)
    }
}

/// A serialized JSON object that is split at the position where new fields are inserted.
pub(super) struct ObjectTemplate {
    /// The opening brace, and the fields before the position, each followed by a comma.
    prefix: String,
    /// The fields after the position, each preceded by a comma, and the closing brace.
    suffix: String,
}

impl ObjectTemplate {
    pub(super) fn wrap_writer<'a>(&'a self, output: &'a mut dyn Write) -> TemplateWriter<'a> {
        TemplateWriter { template: self, output, is_line_start: true }
    }
}

/// A writer that turns each line of comma-separated fields into a JSON object, by enclosing the line in a template.
/// Every output record passes through it, so it also applies [`escape::write_json`].
pub(super) struct TemplateWriter<'a> {
    template: &'a ObjectTemplate,
    output: &'a mut dyn Write,
    is_line_start: bool,
}

impl Write for TemplateWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_line_start {
            self.is_line_start = false;
            escape::write_json(self.template.prefix.as_bytes(), self.output)?;
        }
        // JSON escapes newlines within strings, so every newline byte ends a line.
        let Some(newline_index) = memchr::memchr(b'\n', bytes) else {
            escape::write_json(bytes, self.output)?;
            return Ok(bytes.len());
        };
        self.is_line_start = true;
        escape::write_json(&bytes[..newline_index], self.output)?;
        escape::write_json(self.template.suffix.as_bytes(), self.output)?;
        self.output.write_all(b"\n")?;
        Ok(newline_index + 1)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// A writer that escapes its input as the content of a JSON string, without the enclosing quotes. Each write must be
/// valid UTF-8.
pub(super) struct EscapingWriter<'a>(pub &'a mut dyn Write);

impl Write for EscapingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        text.serialize(&mut Serializer::with_formatter(&mut *self.0, UnquotedFormatter))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A JSON formatter that omits the quotes around strings.
struct UnquotedFormatter;

impl Formatter for UnquotedFormatter {
    fn begin_string<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        Ok(())
    }

    fn end_string<W: Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        Ok(())
    }
}
