//! Writes the output records for a page: one record with its Markdown, one record per chunk, or an error record.
//!
//! The converter produces the *content fields*: `markdown`, preceded by the other fields of a chunk with `--chunks`.
//! They are written as one line per record, without braces, and a template adds the record's other fields to each line.

use std::io::{self, BufWriter, Read, Write};

use anyhow::bail;
use downspout::{Chunk, Chunks, Error, Metadata, Page, Summary};
use serde_json::json;

use super::object::{EscapingWriter, JsonObject};
use super::pipeline::{OUTPUT_BATCH_BYTES, WorkerOutput};
use crate::config::Config;
use crate::input::Source;
use crate::messages;
use crate::stats::Stats;

/// The maximum total size of the input fields that each chunk of a record repeats. It keeps the size of the output
/// linear in the size of the record.
const MAX_REPEATED_BYTES: usize = 16 << 10;
/// The fields of a chunk that an input record must not have.
const RESERVED_CHUNK_FIELDS: [&str; 4] = ["chunk", "headings", "anchor", "markdown"];

/// A page that has been converted successfully, but not yet written.
///
/// Output cannot be retracted, so the conversion must finish before the caller can choose between a `markdown` record
/// and an `error` record.
pub struct ConvertedPage<'a> {
    page: Page,
    html: &'a [u8],
    config: &'a Config,
    optional_fields: OptionalFields,
    /// The content fields, or `None` if they were too large to buffer. In that case, the page is converted a second
    /// time, directly into the output.
    content_fields: Option<Vec<u8>>,
    metadata: Metadata,
    pub summary: Summary,
}

impl<'a> ConvertedPage<'a> {
    /// Converts `html` for a record that has `fields`. Returns an error if a tag exceeds `--max-tag-size`, or if the
    /// page needs an explicit charset.
    pub fn convert(
        page: Page,
        html: &'a [u8],
        fields: &JsonObject,
        config: &'a Config,
    ) -> anyhow::Result<Self> {
        let mut optional_fields = OptionalFields::missing_from(fields);
        // The metadata includes the title.
        optional_fields.writes_title &= !config.includes_metadata;
        let mut buffer = BoundedBuffer::new(OUTPUT_BATCH_BYTES.max(2 * html.len()));
        let (metadata, mut summary) = write_content_fields(&page, html, config, optional_fields, &mut buffer)
            .map_err(messages::add_flag_hint)?;
        if config.includes_metadata {
            summary = summary.with_output(metadata.iter().map(|(_, value)| value));
        }
        messages::check_charset(&summary)?;
        Ok(Self { page, html, config, optional_fields, content_fields: buffer.bytes, metadata, summary })
    }

    /// Writes the output records, each of which consists of `fields` and the content fields. The content fields
    /// replace the field `replaced_name`, or come last if that field is absent.
    pub fn write_records(
        self,
        mut fields: JsonObject,
        replaced_name: &str,
        output: &mut WorkerOutput,
    ) -> io::Result<()> {
        if self.config.includes_metadata {
            insert_metadata_fields(&mut fields, replaced_name, &self.metadata);
        }
        output.add_stats(Stats::from_summary(&self.summary));
        let template = fields.into_template(replaced_name);
        let mut writer = template.wrap_writer(output);
        if let Some(content_fields) = &self.content_fields {
            writer.write_all(content_fields)?;
        } else {
            write_content_fields(&self.page, self.html, self.config, self.optional_fields, &mut writer)?;
        }
        Ok(())
    }
}

/// Writes a record that consists of `fields` and an `error` field with the value `message`.
pub fn write_error_record(fields: JsonObject, message: &str, output: &mut WorkerOutput) -> io::Result<()> {
    output.add_stats(Stats { error_records: 1, ..Stats::default() });
    let template = fields.into_template("error");
    writeln!(template.wrap_writer(output), "\"error\":{}", json!(message))
}

/// Writes one record for each of `chunks` as it is produced, with a `source` field that identifies the input.
pub fn write_chunk_records(
    mut chunks: Chunks<impl Read>,
    source: &Source,
    config: &Config,
    output: &mut dyn Write,
) -> Result<Summary, Error> {
    let mut fields = JsonObject::default();
    fields.push("source", source.as_argument());
    // The page's head has been read once the first chunk is complete.
    let first_chunk = chunks.next();
    let metadata = if config.includes_metadata { chunks.metadata() } else { Metadata::default() };
    insert_metadata_fields(&mut fields, "markdown", &metadata);
    let optional_fields = OptionalFields::missing_from(&fields);
    let template = fields.into_template("markdown");
    let mut output = BufWriter::new(output);
    let all_chunks = first_chunk.into_iter().chain(&mut chunks);
    write_chunk_fields(all_chunks, optional_fields, &mut template.wrap_writer(&mut output))?;
    output.flush().map_err(Error::Write)?;
    Ok(chunks.summary().with_output(metadata.iter().map(|(_, value)| value)))
}

/// With `--chunks`, returns an error if the chunks of a record cannot repeat its `fields` other than `replaced_name`.
pub fn check_repeated_fields(
    fields: &JsonObject,
    replaced_name: &str,
    config: &Config,
) -> anyhow::Result<()> {
    if config.chunk_options.is_none() {
        return Ok(());
    }
    let iter_repeated = || fields.iter_sizes().filter(|&(name, _)| name != replaced_name);
    if let Some((name, _)) = iter_repeated().find(|(name, _)| RESERVED_CHUNK_FIELDS.contains(name)) {
        bail!("the field `{name}` would be overwritten by the chunk field of the same name; rename it");
    }
    let total_bytes: usize = iter_repeated().map(|(_, size)| size).sum();
    if total_bytes > MAX_REPEATED_BYTES
        && let Some((name, size)) = iter_repeated().max_by_key(|&(_, size)| size)
    {
        bail!(
            "the fields that each chunk repeats have {total_bytes} bytes, which exceeds the limit of \
             {MAX_REPEATED_BYTES}; the largest is `{name}`, with {size} bytes"
        );
    }
    Ok(())
}

/// Inserts each entry of `metadata` into `fields` before the field `next_name`. Never replaces an existing field.
fn insert_metadata_fields(fields: &mut JsonObject, next_name: &str, metadata: &Metadata) {
    for (name, value) in metadata.iter() {
        // In a crawl record, `url` and `date` are the URL and the time of the fetch.
        let name = match name {
            "url" => "canonical_url",
            "date" => "published",
            other => other,
        };
        if fields.get(name).is_none() {
            fields.insert_before(next_name, name, value);
        }
    }
}

/// Converts `html`, and writes one line of content fields for the page, or one line per chunk. The returned metadata
/// may be empty unless `config.includes_metadata` is set.
fn write_content_fields(
    page: &Page,
    html: &[u8],
    config: &Config,
    optional_fields: OptionalFields,
    output: &mut dyn Write,
) -> Result<(Metadata, Summary), Error> {
    if let Some(chunk_options) = &config.chunk_options {
        let mut chunks = page.chunks(html, chunk_options, &config.options);
        write_chunk_fields(&mut chunks, optional_fields, output)?;
        return Ok((chunks.metadata(), chunks.summary()));
    }
    write!(output, "\"markdown\":\"").map_err(Error::Write)?;
    let markdown_writer = EscapingWriter(&mut *output);
    let (metadata, summary) = if config.includes_metadata {
        let document = page.convert_document(html, markdown_writer, &config.options)?;
        (document.metadata, document.summary)
    } else {
        (Metadata::default(), page.convert(html, markdown_writer, &config.options)?)
    };
    writeln!(output, "\"").map_err(Error::Write)?;
    Ok((metadata, summary))
}

/// Writes and flushes one line of content fields for each of `chunks`.
fn write_chunk_fields(
    chunks: impl Iterator<Item = Result<Chunk, Error>>,
    optional_fields: OptionalFields,
    output: &mut dyn Write,
) -> Result<(), Error> {
    for (index, chunk) in chunks.enumerate() {
        let mut chunk = chunk?;
        chunk.link = chunk.link.filter(|_| optional_fields.writes_link);
        chunk.title = chunk.title.filter(|_| optional_fields.writes_title);
        let object = serde_json::to_string(&chunk).map_err(|error| Error::Write(error.into()))?;
        // A line has no braces.
        let line = format!("\"chunk\":{index},{}\n", &object[1..object.len() - 1]);
        output.write_all(line.as_bytes()).map_err(Error::Write)?;
        output.flush().map_err(Error::Write)?;
    }
    Ok(())
}

/// Specifies whether a chunk writes the fields for which the record's own value takes precedence.
#[derive(Clone, Copy)]
struct OptionalFields {
    writes_link: bool,
    writes_title: bool,
}

impl OptionalFields {
    fn missing_from(fields: &JsonObject) -> Self {
        Self { writes_link: fields.get("link").is_none(), writes_title: fields.get("title").is_none() }
    }
}

/// A writer that buffers up to `max_length` bytes, and discards everything once that limit is exceeded.
struct BoundedBuffer {
    /// The written bytes, or `None` after an overflow.
    bytes: Option<Vec<u8>>,
    max_length: usize,
}

impl BoundedBuffer {
    fn new(max_length: usize) -> Self {
        Self { bytes: Some(Vec::new()), max_length }
    }
}

impl Write for BoundedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.bytes {
            Some(buffer) if buffer.len() + bytes.len() <= self.max_length => buffer.extend_from_slice(bytes),
            _ => self.bytes = None,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
