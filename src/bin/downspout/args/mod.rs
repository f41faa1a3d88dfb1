//! The command-line flags as clap parses them. The `config` module validates and resolves them.
//!
//! The doc comment of each flag is its `--help` text.

mod conversion;

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use clap_complete::Shell;
use downspout::warc::Archive;

pub use self::conversion::ConversionArgs;

pub const USAGE: &str = "\
downspout [OPTIONS] [FILE] [-o FILE]
       downspout [OPTIONS] -o DIR INPUT...
       downspout [OPTIONS] --jsonl [FILE] [-o FILE]
       downspout serve ...";

pub const EPILOGUE: &str = "\
Examples:
  downspout page.html
  curl -s https://example.org/ | downspout --mode agent
  downspout --select main --exclude .ad page.html -o page.md
  downspout -o markdown/ site/
  downspout --chunks 1500 site/ -o chunks.jsonl
  downspout --chunks 256 --tokenizer tokenizer.json --chunk-overlap 32 site/
  downspout --mode main crawl.warc.gz -o pages.jsonl
  downspout --jsonl crawl.jsonl.gz -o markdown.jsonl

Exit status:
  0  Success (with --jsonl or WARC input, even if some records have an `error` field)
  1  A page could not be read, converted or written, or a WARC file is truncated
  2  Invalid arguments";

/// The arguments of `downspout` without a subcommand.
#[derive(Args)]
pub struct MainArgs {
    /// HTML or WARC files, optionally compressed, or directories of HTML files; `-` or none reads standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Write to this file, or to this directory when converting multiple files
    #[arg(short, long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub output: Option<PathBuf>,
    /// Number of worker threads [default: one per core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// Also follow symbolic links that point outside an input directory
    #[arg(long)]
    pub follow_links: bool,
    /// Do not rewrite links between the converted pages to point to the .md files
    #[arg(long)]
    pub no_relink: bool,
    /// Print the completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<Shell>,
    /// Print the man page of downspout or of a subcommand
    #[arg(long, value_name = "COMMAND", value_parser = ["serve"], exclusive = true)]
    pub man: Option<Option<String>>,
    #[command(flatten)]
    pub conversion: ConversionArgs,
    #[command(flatten)]
    pub json_lines: JsonLinesArgs,
}

/// The flags for JSON Lines input and output.
#[derive(Args)]
#[command(next_help_heading = "JSON Lines")]
pub struct JsonLinesArgs {
    /// Split the Markdown into chunks of at most SIZE characters or tokens, and write one JSON line per chunk
    #[arg(long, value_name = "SIZE", conflicts_with = "front_matter")]
    pub chunks: Option<usize>,
    /// Start each chunk with up to N characters or tokens of the previous chunk, in whole sentences, rows or lines
    #[arg(long, value_name = "N", default_value_t = 0, requires = "chunks")]
    pub chunk_overlap: usize,
    /// Measure chunks in the tokens of this Hugging Face tokenizer.json
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, requires = "chunks")]
    pub tokenizer: Option<PathBuf>,
    /// Read one JSON object per line, and write each object with its `html` field replaced by `markdown`
    #[arg(long, conflicts_with = "encoding")]
    pub jsonl: bool,
    /// With --jsonl, the name of the field that contains the HTML
    #[arg(long, value_name = "NAME", default_value = "html", requires = "jsonl")]
    pub html_field: String,
    /// With --jsonl or --chunks, add metadata fields such as title and author (always added for WARC input)
    #[arg(long)]
    pub metadata: bool,
    /// With --jsonl or WARC input, the maximum record size; a larger record is written with an `error` field
    #[arg(long, value_name = "BYTES", default_value_t = Archive::DEFAULT_MAX_RECORD_SIZE)]
    pub max_record_size: u64,
}
