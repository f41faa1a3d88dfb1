//! Validates the parsed flags, and resolves them into the [`Task`] to run and its [`Config`].

use std::num::NonZero;
use std::path::{self, Path, PathBuf};
use std::thread;

use anyhow::{Result, anyhow, bail, ensure};
use clap_complete::Shell;
use downspout::{ChunkOptions, ChunkSize, Options, Summary, tokenizers};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use url::Url;

use crate::args::{JsonLinesArgs, MainArgs};
use crate::input::{InputKind, Source};
use crate::messages::Warning;
use crate::output::Target;
use crate::paths::{self, CanonicalPath};

/// The upper bound on `--jobs`, per core. A few extra threads hide disk latency, but hundreds would spend their time
/// on work stealing.
const MAX_THREADS_PER_CORE: usize = 8;

/// The operation that the arguments select.
pub enum Task {
    Single(SingleTask),
    Batch(BatchTask),
    Jsonl(JsonlTask),
    Completions(Shell),
    ManPage { subcommand: Option<String> },
}

/// The conversion of one HTML or WARC input.
pub struct SingleTask {
    pub source: Source,
    pub target: Target,
    pub config: Config,
}

/// The conversion of multiple files, or of any input into a directory.
pub struct BatchTask {
    /// The files and directories on the command line.
    pub inputs: Vec<PathBuf>,
    pub destination: Destination,
    pub config: Config,
    pub symlink_policy: SymlinkPolicy,
    /// Whether links between the converted pages are rewritten to point to the Markdown files.
    pub rewrites_links: bool,
    /// The URL of each input directory, and of the directory of each file in `inputs`.
    pub directory_url: Option<Url>,
}

/// The conversion of the HTML field in each record of a JSON Lines input.
pub struct JsonlTask {
    pub source: Source,
    pub target: Target,
    pub config: Config,
    /// The name of the field that contains the HTML.
    pub html_field: String,
}

/// The output of a [`BatchTask`].
pub enum Destination {
    /// A directory that receives one output file per input file.
    Directory(PathBuf),
    /// A single JSON Lines output that receives the records of all input files, in input order.
    JsonLines(Target),
}

/// Specifies which symbolic links in an input directory are followed.
#[derive(Clone, Copy, PartialEq)]
pub enum SymlinkPolicy {
    /// Follows only links whose target is inside the directory. Otherwise, an untrusted directory could cause any of
    /// the user's files to be copied into the output.
    FollowInternal,
    FollowAll,
}

/// The configuration that applies to every page of a task.
#[derive(Clone)]
pub struct Config {
    pub options: Options,
    /// The expected content of an HTML input. `--jsonl` does not use this field.
    pub input_kind: InputKind,
    /// The value of `--chunks` and the related flags. If it is set, each page is written as one JSON line per chunk.
    pub chunk_options: Option<ChunkOptions>,
    /// Whether output records include the page's metadata as fields.
    pub includes_metadata: bool,
    /// The maximum size in bytes of a JSON Lines record or a WARC payload.
    pub max_record_size: u64,
    /// Whether `--select` was passed.
    pub has_select_flag: bool,
    /// The number of worker threads.
    pub thread_count: usize,
    pub core_count: usize,
}

impl Task {
    /// Returns the task that `args` select, or an error if the arguments are invalid. Reads no input.
    pub fn from_args(args: MainArgs) -> Result<Self> {
        if let Some(shell) = args.completions {
            return Ok(Self::Completions(shell));
        }
        if let Some(subcommand) = args.man {
            return Ok(Self::ManPage { subcommand });
        }

        let config = Config::from_args(&args)?;
        let has_directory = args.inputs.iter().chain(&args.output).any(|path| is_directory_argument(path));
        if args.inputs.len() > 1 || has_directory {
            return BatchTask::from_args(args, config).map(Self::Batch);
        }
        let source = Source::from_argument(args.inputs.into_iter().next());
        let target = Target::from_argument(args.output);
        if let (Source::File(input), Target::File(output)) = (&source, &target) {
            let overwrites_input = input.is_file() && CanonicalPath::new(input) == CanonicalPath::new(output);
            ensure!(!overwrites_input, "{target}: the output would overwrite the input");
        }
        Ok(if args.json_lines.jsonl {
            Self::Jsonl(JsonlTask { source, target, config, html_field: args.json_lines.html_field })
        } else {
            Self::Single(SingleTask { source, target, config })
        })
    }
}

impl BatchTask {
    fn from_args(args: MainArgs, config: Config) -> Result<Self> {
        ensure!(!args.json_lines.jsonl, "--jsonl does not accept multiple inputs or directories");
        let writes_chunks = config.chunk_options.is_some();
        let writes_jsonl = writes_chunks || args.inputs.iter().all(|input| paths::has_warc_extension(input));
        let destination = match Target::from_argument(args.output) {
            Target::Stdout if writes_jsonl => Destination::JsonLines(Target::Stdout),
            Target::Stdout => bail!("converting multiple pages requires an output directory; pass -o DIR"),
            Target::File(path) if writes_jsonl && is_file_argument(&path) => {
                Destination::JsonLines(Target::File(path))
            }
            Target::File(path) => Destination::Directory(path),
        };
        let reads_stdin = args.inputs.is_empty() || args.inputs.iter().any(|input| input == Path::new("-"));
        ensure!(
            !reads_stdin,
            "cannot derive an output file name for standard input; convert it separately with -o FILE"
        );
        let symlink_policy =
            if args.follow_links { SymlinkPolicy::FollowAll } else { SymlinkPolicy::FollowInternal };
        let base_url = args.conversion.base_url.as_deref().map(Url::parse).transpose()?;
        let rewrites_links = !args.no_relink && !writes_chunks && base_url.is_none();
        // For a single file, `--base-url` is the URL of the page itself.
        let directory_url = base_url.filter(|_| !matches!(&args.inputs[..], [input] if !input.is_dir()));
        Ok(Self { inputs: args.inputs, destination, config, symlink_policy, rewrites_links, directory_url })
    }
}

impl Config {
    fn from_args(args: &MainArgs) -> Result<Self> {
        let core_count = thread::available_parallelism().map_or(1, NonZero::get);
        let default_encoding =
            args.conversion.default_encoding.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
        let accepts_utf16 = args.conversion.encoding.is_some()
            || [Some(UTF_16LE), Some(UTF_16BE)].contains(&default_encoding);
        Ok(Self {
            options: args.conversion.apply(Options::new())?,
            input_kind: if accepts_utf16 { InputKind::HtmlWithExplicitCharset } else { InputKind::Html },
            chunk_options: build_chunk_options(&args.json_lines)?,
            includes_metadata: args.json_lines.metadata,
            max_record_size: args.json_lines.max_record_size,
            has_select_flag: !args.conversion.select.is_empty(),
            thread_count: args.jobs.map_or(core_count, NonZero::get).min(core_count * MAX_THREADS_PER_CORE),
            core_count,
        })
    }

    /// Returns the warnings for a successful conversion that used this configuration and produced `summary`.
    pub fn collect_warnings(&self, summary: &Summary) -> Vec<Warning> {
        let mut warnings = Vec::new();
        if summary.bad_bytes {
            warnings.push(Warning::InvalidBytes { charset: summary.charset });
        }
        // Only the most specific explanation for missing content is reported.
        if self.has_select_flag && summary.selected == 0 {
            warnings.push(Warning::NothingSelected);
        } else if let Some(location) = summary.unwritten_text {
            warnings.push(Warning::EmptyOutput(location));
        } else if summary.no_main_content {
            warnings.push(Warning::NoMainContent);
        }
        warnings
    }
}

/// Returns the chunk options that `args` specify, or `None` without `--chunks`. Loads the tokenizer.
fn build_chunk_options(args: &JsonLinesArgs) -> Result<Option<ChunkOptions>> {
    let Some(size) = args.chunks else { return Ok(None) };
    let options = ChunkOptions::new(ChunkSize::new(size)?).overlap(args.chunk_overlap)?;
    let Some(path) = &args.tokenizer else { return Ok(Some(options)) };
    let tokenizer = tokenizers::from_file(path)
        .map_err(|error| anyhow!("{}: cannot load the tokenizer: {error}", path.display()))?;
    Ok(Some(options.tokenizer(tokenizer)))
}

/// Returns whether `path` is an existing directory or ends in a path separator.
fn is_directory_argument(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(path::is_separator)
}

/// Returns whether `path` is not a directory argument, and either exists or has a file extension.
fn is_file_argument(path: &Path) -> bool {
    !is_directory_argument(path) && (path.extension().is_some() || path.exists())
}
