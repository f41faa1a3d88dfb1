//! Converts the pages in a WARC file, one record at a time.

use std::sync::{Mutex, PoisonError};

use downspout::warc::{self, Record, RecordError};
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::chunking::ChunkOptions;
use crate::convert::{convert_to_chunks, convert_to_document};
use crate::errors::{self, check_charset};
use crate::input::IteratorReader;
use crate::options::Options;
use crate::results::{ChunkFields, ConversionResult, build_result};

#[pyclass(frozen, module = "downspout._native")]
pub struct Archive {
    records: Mutex<warc::Archive>,
    options: downspout::Options,
    chunk_options: Option<ChunkOptions>,
}

/// A record's URL, date, id, HTTP status, warning and conversion result.
type RecordFields = (Option<String>, Option<String>, Option<String>, Option<u16>, Option<String>, Outcome);

#[derive(IntoPyObject)]
enum Outcome {
    Markdown(ConversionResult<String>),
    Chunks(ConversionResult<Vec<ChunkFields>>),
    Error(String),
}

#[pymethods]
impl Archive {
    #[new]
    fn new(
        py: Python,
        fragments: Py<PyIterator>,
        options: &Options,
        chunk_options: Option<&ChunkOptions>,
        max_record_size: Option<u64>,
    ) -> PyResult<Self> {
        let records = py
            .detach(|| warc::Archive::new(IteratorReader::new(fragments)))
            .map_err(errors::from_archive_error)?;
        let records =
            records.max_record_size(max_record_size.unwrap_or(warc::Archive::DEFAULT_MAX_RECORD_SIZE));
        Ok(Self {
            records: Mutex::new(records),
            options: options.0.clone(),
            chunk_options: chunk_options.cloned(),
        })
    }

    /// Reads and converts the next record. The lock covers only the read, so threads convert in parallel.
    fn read(&self, py: Python) -> PyResult<Option<RecordFields>> {
        let fields = py.detach(|| {
            let record = self.records.lock().unwrap_or_else(PoisonError::into_inner).next();
            Ok(record.transpose().map_err(errors::from_archive_error)?.map(|record| {
                let outcome = self.convert(&record).unwrap_or_else(Outcome::Error);
                let warning = record.warning().map(str::to_owned);
                (record.url, record.date, record.id, record.status, warning, outcome)
            }))
        });
        if let Some(chunk_options) = &self.chunk_options {
            chunk_options.check_exception(py)?;
        }
        fields
    }

    fn skipped(&self, py: Python) -> u64 {
        py.detach(|| self.records.lock().unwrap_or_else(PoisonError::into_inner).skipped())
    }
}

impl Archive {
    fn convert(&self, record: &Record) -> Result<Outcome, String> {
        let (page, html) = record.decode().map_err(|error| match error {
            RecordError::TooLarge(limit) => {
                format!("the record exceeds the limit of {limit} bytes; increase max_record_size")
            }
            other => other.to_string(),
        })?;
        let outcome = match &self.chunk_options {
            Some(chunk_options) => convert_to_chunks(&page, &html, &chunk_options.options, &self.options)
                .and_then(|(chunks, metadata, summary)| {
                    let summary = summary.with_output(metadata.iter().map(|(_, value)| value));
                    Ok(Outcome::Chunks(build_result(chunks, &metadata, check_charset(summary)?)))
                }),
            None => convert_to_document(&page, &html, &self.options).map(Outcome::Markdown),
        };
        outcome.map_err(|error| error.to_string())
    }
}
