//! The `--jsonl` filter: converts the HTML field of each input record in parallel, and preserves the record order.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Write};

use anyhow::{Context, Result, anyhow};
use downspout::Page;

use super::warc;
use crate::config::{Config, JsonlTask};
use crate::input::{Input, InputKind, Reader};
use crate::jsonl::object::{JsonObject, decode_string};
use crate::jsonl::pipeline::{WorkerOutput, process_in_order};
use crate::jsonl::record::{ConvertedPage, check_repeated_fields, write_error_record};
use crate::messages;

/// The capacity of the input buffer, and therefore the approximate size of a batch of short lines.
const READ_BUFFER_BYTES: usize = 256 << 10;

/// Converts the input of `task`. An invalid record produces an error record, and does not make the run fail.
pub fn run(task: JsonlTask) -> Result<()> {
    let JsonlTask { source, target, config, html_field } = task;
    let batches = match source.open(InputKind::JsonLines)? {
        Input::Text(reader) => LineBatches::new(reader, config.max_record_size),
        Input::Warc(file) => return warc::run(file, &source, &target, &config),
    };
    let thread_count = config.thread_count;
    let converter = RecordConverter { config, html_field, source_name: source.to_string() };
    let stats = target.write_with(|output| {
        let convert_batch = move |batch, output: &mut WorkerOutput| converter.convert_batch(batch, output);
        let (stats, batches) = process_in_order(batches, thread_count, convert_batch, output, &target)?;
        match batches.read_error {
            Some(cause) => Err(source.wrap_read_error(cause)),
            None => Ok(stats),
        }
    })?;
    // The exit status remains 0, because frameworks such as Spark discard all output of a filter that fails.
    if stats.error_records > 0 {
        messages::print_message(stats.format_error_records());
    }
    Ok(())
}

/// Converts input lines to output records. The worker threads share one instance.
struct RecordConverter {
    config: Config,
    html_field: String,
    /// The name of the input in warnings.
    source_name: String,
}

impl RecordConverter {
    fn convert_batch(&self, batch: Vec<Line>, output: &mut WorkerOutput) -> io::Result<()> {
        for line in batch {
            match line.content {
                Ok(bytes) => self.convert_line(line.number, &bytes, output)?,
                Err(error) => write_line_error(line.number, JsonObject::default(), &error, output)?,
            }
        }
        Ok(())
    }

    /// Writes the output records for the input line `bytes`, or an error record if the line is invalid.
    fn convert_line(&self, line_number: u64, bytes: &[u8], output: &mut WorkerOutput) -> io::Result<()> {
        // A line with invalid UTF-8 is still parsed, so that its error record keeps the fields that identify it.
        let (text, is_valid_utf8) = match str::from_utf8(bytes) {
            Ok(text) => (Cow::Borrowed(text), true),
            Err(_) => (String::from_utf8_lossy(bytes), false),
        };
        // In concatenated files, any line can start with a byte order mark.
        let json = text.trim_start_matches('\u{FEFF}').trim_ascii_end();
        if json.is_empty() {
            return output.write_all(b"\n");
        }
        let mut record: JsonObject = match serde_json::from_str(json).context("not a JSON object") {
            Ok(record) => record,
            Err(error) => return write_line_error(line_number, JsonObject::default(), &error, output),
        };
        let field_check = check_repeated_fields(&record, &self.html_field, &self.config);
        // An output record has a `markdown` field only if the conversion succeeded.
        if self.html_field != "markdown" {
            record.remove("markdown");
        }
        if !is_valid_utf8 {
            return write_line_error(line_number, record, &anyhow!("not valid UTF-8"), output);
        }
        let html = match field_check.and_then(|()| self.decode_html_field(&record)) {
            Ok(html) => html,
            Err(error) => return write_line_error(line_number, record, &error, output),
        };

        let mut queue_warning = |warning: String| {
            let location = format_args!("{}, line {line_number}", self.source_name);
            output.queue_message(messages::format_warning(location, warning));
        };
        let page = build_page(&record).unwrap_or_else(|error| {
            queue_warning(format!("ignoring `url`: {error}"));
            Page::new()
        });
        // A JSON string is already decoded, so any `<meta>` charset in the HTML must be overridden.
        let page = page.charset("utf-8").map_err(io::Error::other)?;
        let converted = match ConvertedPage::convert(page, html.as_bytes(), &record, &self.config) {
            Ok(converted) => converted,
            Err(error) => return write_line_error(line_number, record, &error, output),
        };
        for warning in self.config.collect_warnings(&converted.summary) {
            queue_warning(warning.to_string());
        }
        converted.write_records(record, &self.html_field, output)
    }

    /// Returns the HTML in `record`, or an error if the HTML field is missing or is not a string.
    fn decode_html_field(&self, record: &JsonObject) -> Result<String> {
        let name = &self.html_field;
        let value = record.get(name).with_context(|| format!("missing field `{name}`"))?;
        decode_string(value).with_context(|| format!("`{name}` is not a string"))
    }
}

/// Writes `record` with an `error` field that contains `line_number` and `error`.
fn write_line_error(
    line_number: u64,
    record: JsonObject,
    error: &anyhow::Error,
    output: &mut WorkerOutput,
) -> io::Result<()> {
    write_error_record(record, &format!("line {line_number}: {error:#}"), output)
}

/// Returns a [`Page`] with the `url` field of `record` as its URL. A missing, `null` or empty `url` is ignored, and any
/// other value that is not a valid base URL is an error.
fn build_page(record: &JsonObject) -> Result<Page> {
    let Some(value) = record.get("url").filter(|value| !matches!(value.get(), "null" | r#""""#)) else {
        return Ok(Page::new());
    };
    let url = decode_string(value).context("the value is not a string")?;
    Ok(Page::new().url(&url)?)
}

struct Line {
    /// The 1-based line number.
    number: u64,
    /// The line without its newline, or an error if the line exceeds `--max-record-size`.
    content: Result<Vec<u8>>,
}

/// An iterator that splits the input into batches of lines.
///
/// A batch is one line, followed by all complete lines that are already buffered, so a complete line never waits for
/// more input. The part of a line that exceeds `max_line_bytes` is skipped without being stored.
struct LineBatches {
    input: BufReader<Reader>,
    max_line_bytes: u64,
    line_count: u64,
    /// The error that ended the iteration, if any.
    read_error: Option<io::Error>,
}

impl LineBatches {
    fn new(input: Reader, max_line_bytes: u64) -> Self {
        let input = BufReader::with_capacity(READ_BUFFER_BYTES, input);
        Self { input, max_line_bytes, line_count: 0, read_error: None }
    }

    /// Returns the next batch, or `None` at the end of the input.
    fn read_batch(&mut self) -> io::Result<Option<Vec<Line>>> {
        if self.input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut batch = vec![self.read_line()?];
        while self.input.buffer().contains(&b'\n') {
            batch.push(self.read_line()?);
        }
        Ok(Some(batch))
    }

    fn read_line(&mut self) -> io::Result<Line> {
        let mut bytes = Vec::new();
        self.input.by_ref().take(self.max_line_bytes.saturating_add(1)).read_until(b'\n', &mut bytes)?;
        bytes.pop_if(|last_byte| *last_byte == b'\n');
        let content = if bytes.len() as u64 <= self.max_line_bytes {
            Ok(bytes)
        } else {
            self.input.skip_until(b'\n')?;
            Err(messages::make_record_size_error(self.max_line_bytes))
        };
        self.line_count += 1;
        Ok(Line { number: self.line_count, content })
    }
}

impl Iterator for LineBatches {
    type Item = Vec<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.read_batch() {
            Ok(batch) => batch,
            Err(error) => {
                self.read_error = Some(error);
                None
            }
        }
    }
}
