//! Converts a single input, which is an HTML page or a WARC file.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use downspout::{Error, Page, Summary, Threads};

use super::warc;
use crate::config::{Config, SingleTask};
use crate::input::{Input, Reader, Source};
use crate::jsonl::record::write_chunk_records;
use crate::messages;
use crate::output::Target;

/// Converts the input of `task`, and prints any warnings.
pub fn run(task: SingleTask) -> Result<()> {
    let SingleTask { source, target, config } = &task;
    let html = match source.open(config.input_kind)? {
        Input::Text(html) => html,
        Input::Warc(file) => return warc::run(file, source, target, config),
    };
    let summary =
        target.write_with(|output| convert_page(Page::new(), html, source, output, target, config))?;
    for warning in config.collect_warnings(&summary) {
        messages::print_warning(source, warning);
    }
    Ok(())
}

/// Converts `html`, which was opened from `source`, and writes the Markdown or the chunk records to `output`. `target`
/// identifies `output` in error messages.
pub fn convert_page(
    page: Page,
    html: Reader,
    source: &Source,
    output: &mut (dyn Write + Send),
    target: &Target,
    config: &Config,
) -> Result<Summary> {
    ensure!(
        config.chunk_options.is_some() || !config.includes_metadata,
        "{source}: --metadata requires JSON Lines output; for Markdown, use --front-matter"
    );
    let page = if source.is_xhtml() { page.media_type("application/xhtml+xml")? } else { page };
    let result = match &config.chunk_options {
        Some(chunk_options) => {
            write_chunk_records(page.chunks(html, chunk_options, &config.options), source, config, output)
        }
        None => {
            let threads = Threads::new(config.thread_count.min(config.core_count));
            page.convert_parallel(html, output, &config.options, threads)
        }
    };
    let summary = result.map_err(|error| match error {
        Error::Read(cause) => source.wrap_read_error(cause),
        Error::Write(cause) => target.wrap_write_error(cause),
        other => messages::add_flag_hint(other).context(source.to_string()),
    })?;
    messages::check_charset(&summary).with_context(|| source.to_string())?;
    Ok(summary)
}
