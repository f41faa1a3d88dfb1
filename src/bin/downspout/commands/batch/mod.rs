//! Converts multiple files in parallel, into a directory or into a single JSON Lines output.

mod plan;
mod relink;
mod urls;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use downspout::{OptionError, Page};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use url::Url;

use self::plan::{PAGE_EXTENSIONS, Plan, PlannedFile};
use self::relink::{LinkBase, LinkRewriter};
use super::{single, warc};
use crate::config::{BatchTask, Config, Destination};
use crate::input::{Input, Source};
use crate::jsonl::pipeline::{WorkerOutput, process_in_order};
use crate::messages::{self, DisplayPath};
use crate::output::Target;
use crate::paths::{self, CanonicalPath};
use crate::stats::Stats;

/// The result of converting one input file.
#[derive(Default)]
struct FileOutcome {
    stats: Stats,
    /// The warnings and errors for standard error.
    messages: Vec<String>,
}

impl FileOutcome {
    fn from_error(error: anyhow::Error) -> Self {
        Self { stats: Stats { failed_inputs: 1, ..Stats::default() }, messages: vec![format!("{error:#}")] }
    }
}

/// Converts all inputs of `task`, and prints the statistics. An input that fails does not stop the run, but makes the
/// returned exit status a failure.
pub fn run(task: BatchTask) -> Result<ExitCode> {
    let start_time = Instant::now();
    let plan = Plan::new(&task);
    ensure!(!plan.files.is_empty(), "found no pages (.{})", PAGE_EXTENSIONS.join(", ."));
    let mut stats = plan.stats;
    stats += match task.destination {
        Destination::Directory(directory) => {
            convert_to_directory(&plan, &directory, task.rewrites_links, task.directory_url, task.config)?
        }
        Destination::JsonLines(target) => {
            convert_to_jsonl(plan.files, target, task.directory_url, task.config)?
        }
    };
    messages::print_message(format_args!("{stats}, in {:.2} s", start_time.elapsed().as_secs_f64()));
    Ok(if stats.failed_inputs == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Converts each file of `plan` to a separate file in `directory`. Writes nothing if any output path has a conflict.
fn convert_to_directory(
    plan: &Plan,
    directory: &Path,
    rewrites_links: bool,
    directory_url: Option<Url>,
    config: Config,
) -> Result<Stats> {
    rayon::ThreadPoolBuilder::new().num_threads(config.thread_count).build_global()?;
    let conflicts = plan.find_conflicts();
    if !conflicts.is_empty() {
        for conflict in &conflicts {
            messages::print_message(conflict);
        }
        bail!("the output paths conflict, so nothing was written");
    }
    fs::create_dir_all(directory)
        .with_context(|| format!("cannot create the directory {}", DisplayPath(directory)))?;

    let link_rewriter = rewrites_links.then(|| Arc::new(LinkRewriter::new(&plan.files)));
    // If there are fewer files than threads, each file is converted on multiple threads.
    let file_config = Config { thread_count: config.thread_count.div_ceil(plan.files.len()), ..config };
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} pages, {eta} left")?;
    let progress_bar = ProgressBar::new(plan.files.len() as u64).with_style(style);
    let process_file = |file| {
        let outcome = convert_to_file(file, directory_url.as_ref(), link_rewriter.clone(), &file_config)
            .unwrap_or_else(FileOutcome::from_error);
        progress_bar.inc(1);
        for message in &outcome.messages {
            progress_bar.suspend(|| messages::print_message(message));
        }
        outcome.stats
    };
    // Page sizes vary widely, so each file is a separate unit of work that an idle thread can steal.
    let stats = plan.files.par_iter().with_max_len(1).map(process_file).sum();
    progress_bar.finish_and_clear();
    Ok(stats)
}

/// Converts `file.input` to `file.output`, and creates any missing parent directories.
fn convert_to_file(
    file: &PlannedFile,
    directory_url: Option<&Url>,
    link_rewriter: Option<Arc<LinkRewriter>>,
    config: &Config,
) -> Result<FileOutcome> {
    let source = Source::File(file.input.clone());
    let target = Target::File(file.output.clone());
    let directory = paths::get_parent_directory(&file.output);
    // The check is cheap, whereas even a redundant `mkdir` locks the parent directory against the other threads.
    if !directory.is_dir() {
        fs::create_dir_all(directory).map_err(|cause| target.wrap_write_error(cause))?;
    }
    let mut page = build_page(file, directory_url)?;
    if let Some(link_rewriter) = link_rewriter {
        let base = LinkBase::new(file);
        page = page.map_links(move |url| link_rewriter.rewrite_url(&base, url));
    }
    let input = source.open(config.input_kind)?;
    target.write_with(|output| convert_input(page, input, &source, output, &target, config))
}

/// Converts `files`, and writes all their output records to `target`, in input order.
fn convert_to_jsonl(
    files: Vec<PlannedFile>,
    target: Target,
    directory_url: Option<Url>,
    config: Config,
) -> Result<Stats> {
    if let Target::File(output_path) = &target {
        let output_path = CanonicalPath::new(output_path);
        let overwrites_input = files.iter().any(|file| CanonicalPath::new(&file.input) == output_path);
        ensure!(!overwrites_input, "{target}: the output would overwrite an input");
    }
    // A single WARC file keeps all threads busy, so WARC files are converted one at a time.
    let has_warc_file = files.iter().any(|file| paths::has_warc_extension(&file.input));
    let concurrent_file_count = if has_warc_file { 1 } else { config.thread_count };
    let file_config = Config { thread_count: if has_warc_file { config.thread_count } else { 1 }, ..config };
    let worker_target = target.clone();
    let process_file = move |file: PlannedFile, output: &mut WorkerOutput| {
        let outcome = convert_to_records(&file, directory_url.as_ref(), output, &worker_target, &file_config)
            .unwrap_or_else(|error| {
                output.discard_output();
                FileOutcome::from_error(error)
            });
        output.add_stats(outcome.stats);
        for message in outcome.messages {
            output.queue_message(message);
        }
        Ok(())
    };
    let (stats, _) = target.write_with(|output| {
        process_in_order(files.into_iter(), concurrent_file_count, process_file, output, &target)
    })?;
    Ok(stats)
}

/// Converts `file` to JSON Lines records. Fails for an HTML page without `--chunks`, whose output would be plain
/// Markdown.
fn convert_to_records(
    file: &PlannedFile,
    directory_url: Option<&Url>,
    output: &mut WorkerOutput,
    target: &Target,
    config: &Config,
) -> Result<FileOutcome> {
    let source = Source::File(file.input.clone());
    let input = source.open(config.input_kind)?;
    let produces_records = config.chunk_options.is_some() || matches!(input, Input::Warc(_));
    ensure!(produces_records, "{source}: the input is not a WARC file");
    convert_input(build_page(file, directory_url)?, input, &source, output, target, config)
}

/// Returns the [`Page`] for `file`, which has a URL if its input directory has one.
fn build_page(file: &PlannedFile, directory_url: Option<&Url>) -> Result<Page, OptionError> {
    directory_url.map_or(Ok(Page::new()), |url| Page::new().url(&urls::build_page_url(url, file)))
}

/// Converts an HTML page or a WARC file, and writes the result to `output`. `page` applies only to HTML input.
fn convert_input(
    page: Page,
    input: Input,
    source: &Source,
    output: &mut (dyn Write + Send),
    target: &Target,
    config: &Config,
) -> Result<FileOutcome> {
    match input {
        Input::Text(html) => {
            let summary = single::convert_page(page, html, source, output, target, config)?;
            let warnings = config.collect_warnings(&summary);
            let messages = warnings.iter().map(|warning| messages::format_warning(source, warning)).collect();
            Ok(FileOutcome { stats: Stats::from_summary(&summary), messages })
        }
        Input::Warc(file) => {
            let archive_outcome = warc::convert_archive(file, source, output, target, config)?;
            let mut outcome = archive_outcome.read_error.map(FileOutcome::from_error).unwrap_or_default();
            outcome.stats += archive_outcome.stats;
            Ok(outcome)
        }
    }
}
