//! The counters of a run that converts multiple pages.

use std::fmt::{self, Display};
use std::iter::Sum;
use std::ops::AddAssign;

use downspout::Summary;
use indicatif::DecimalBytes;

use crate::messages::Pluralized;

/// Counters that are summed over all inputs. They are displayed as the summary line at the end of the run.
#[derive(Clone, Copy, Default)]
pub struct Stats {
    pub converted_pages: u64,
    /// The number of pages, WARC files and directories that failed. A nonzero count makes the exit status 1.
    pub failed_inputs: u64,
    /// The number of records that were written with an `error` field. They do not affect the exit status.
    pub error_records: u64,
    /// The number of entries in input directories that are not pages, or are symbolic links that were not followed.
    pub skipped_files: u64,
    /// The number of WARC records that are not HTML responses.
    pub skipped_records: u64,
    pub bytes_in: u64,
    pub bytes_out: u64,
}

impl Stats {
    /// Returns the counters for one converted page.
    pub fn from_summary(summary: &Summary) -> Self {
        Self {
            converted_pages: 1,
            bytes_in: summary.bytes_in,
            bytes_out: summary.bytes_out,
            ..Self::default()
        }
    }

    /// Returns the phrase that reports `error_records`.
    pub fn format_error_records(&self) -> String {
        format!("{} written with an `error` field", Pluralized(self.error_records, "record"))
    }
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.converted_pages += other.converted_pages;
        self.failed_inputs += other.failed_inputs;
        self.error_records += other.error_records;
        self.skipped_files += other.skipped_files;
        self.skipped_records += other.skipped_records;
        self.bytes_in += other.bytes_in;
        self.bytes_out += other.bytes_out;
    }
}

impl Sum for Stats {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        let mut total = Self::default();
        for stats in items {
            total += stats;
        }
        total
    }
}

impl Display for Stats {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "converted {} ({} to {})",
            Pluralized(self.converted_pages, "page"),
            DecimalBytes(self.bytes_in),
            DecimalBytes(self.bytes_out)
        )?;
        if self.failed_inputs > 0 {
            write!(formatter, ", {} failed", self.failed_inputs)?;
        }
        if self.error_records > 0 {
            write!(formatter, ", {}", self.format_error_records())?;
        }
        if self.skipped_files > 0 {
            write!(formatter, ", skipped {}", Pluralized(self.skipped_files, "other file"))?;
        }
        if self.skipped_records > 0 {
            write!(formatter, ", skipped {}", Pluralized(self.skipped_records, "other record"))?;
        }
        Ok(())
    }
}
