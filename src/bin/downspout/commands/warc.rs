//! Converts the HTML pages in a WARC file to JSON Lines, in parallel.

use std::io::{self, Write};

use anyhow::Result;
use downspout::warc::{Archive, Record, RecordError};

use crate::config::Config;
use crate::input::{Reader, Source};
use crate::jsonl::object::JsonObject;
use crate::jsonl::pipeline::{WorkerOutput, process_in_order};
use crate::jsonl::record::{ConvertedPage, check_repeated_fields, write_error_record};
use crate::messages;
use crate::output::Target;
use crate::stats::Stats;

/// The total payload size at which a batch is complete. Records are batched because dispatching a small page to a
/// worker costs more than converting the page.
const TARGET_BATCH_BYTES: usize = 256 << 10;
const MAX_BATCH_RECORDS: usize = 64;

/// The result of converting a WARC file.
pub struct ArchiveOutcome {
    pub stats: Stats,
    /// The error that stopped reading before the end of the file. The records that were written before the error are
    /// valid, so the output is kept.
    pub read_error: Option<anyhow::Error>,
}

/// Converts a WARC file that is the only input, and prints the statistics.
pub fn run(file: Reader, source: &Source, target: &Target, config: &Config) -> Result<()> {
    let outcome = target.write_with(|output| convert_archive(file, source, output, target, config))?;
    messages::print_message(outcome.stats);
    outcome.read_error.map_or(Ok(()), Err)
}

/// Converts the WARC file `file`, and writes the output records to `output`. `source` and `target` identify `file` and
/// `output` in error messages.
pub fn convert_archive(
    file: Reader,
    source: &Source,
    output: &mut dyn Write,
    target: &Target,
    config: &Config,
) -> Result<ArchiveOutcome> {
    let archive = Archive::new(file).map_err(|cause| source.wrap_read_error(cause))?;
    let batches =
        RecordBatches { archive: archive.max_record_size(config.max_record_size), read_error: None };
    let worker_config = Config { includes_metadata: true, ..config.clone() };
    let convert_batch = move |batch: Vec<Record>, output: &mut WorkerOutput| {
        batch.iter().try_for_each(|record| convert_record(record, &worker_config, output))
    };
    let (stats, batches) = process_in_order(batches, config.thread_count, convert_batch, output, target)?;
    Ok(ArchiveOutcome {
        stats: Stats { skipped_records: batches.archive.skipped(), ..stats },
        read_error: batches.read_error.map(|cause| source.wrap_read_error(cause)),
    })
}

/// Writes the output records for `record`, or an error record if decoding or conversion fails.
fn convert_record(record: &Record, config: &Config, output: &mut WorkerOutput) -> io::Result<()> {
    let mut fields = JsonObject::default();
    fields.push("url", &record.url);
    fields.push("date", &record.date);
    fields.push("id", &record.id);
    fields.push("status", record.status);
    let (page, html) = match record.decode() {
        Ok(decoded) => decoded,
        Err(RecordError::TooLarge(limit)) => {
            return write_error_record(fields, &messages::make_record_size_error(limit).to_string(), output);
        }
        Err(error) => return write_error_record(fields, &error.to_string(), output),
    };
    let converted = match check_repeated_fields(&fields, "markdown", config)
        .and_then(|()| ConvertedPage::convert(page, &html, &fields, config))
    {
        Ok(converted) => converted,
        Err(error) => return write_error_record(fields, &error.to_string(), output),
    };
    // Warnings are written as a field, because a crawl produces too many for standard error.
    let mut warnings: Vec<_> = record.warning().into_iter().map(str::to_owned).collect();
    warnings.extend(config.collect_warnings(&converted.summary).iter().map(ToString::to_string));
    if !warnings.is_empty() {
        fields.push("warning", warnings.join("; "));
    }
    converted.write_records(fields, "markdown", output)
}

/// An iterator that groups the records of `archive` into batches.
struct RecordBatches {
    archive: Archive,
    /// The error that ended the iteration, if any.
    read_error: Option<io::Error>,
}

impl Iterator for RecordBatches {
    type Item = Vec<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        while batch_bytes < TARGET_BATCH_BYTES && batch.len() < MAX_BATCH_RECORDS {
            match self.archive.next() {
                Some(Ok(record)) => {
                    batch_bytes += record.size();
                    batch.push(record);
                }
                Some(Err(error)) => self.read_error = Some(error),
                None => break,
            }
        }
        if batch.is_empty() { None } else { Some(batch) }
    }
}
