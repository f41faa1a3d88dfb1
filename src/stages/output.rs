//! The final stage, which converts resolved events to either one Markdown text or a sequence of chunks.

use url::Url;

use crate::event::resolved::{Event, Sink};
use crate::event::{Output, Stage};
use crate::options::{OutputKind, Policy};
use crate::stages::chunk::Chunker;
use crate::stages::markdown::Writer;
use crate::summary::Summary;

/// Selects the writer or the chunker at run time. A type parameter would instead compile every preceding
/// stage twice.
#[expect(clippy::large_enum_variant, reason = "the large `Writer` variant is the common case")]
pub(crate) enum OutputStage {
    Writer(Writer),
    Chunker(Box<Chunker>),
}

impl OutputStage {
    pub(crate) fn new(output_kind: OutputKind, page_url: Option<&Url>, policy: Policy) -> Self {
        match output_kind {
            OutputKind::Markdown | OutputKind::MarkdownWithMetadata => Self::Writer(Writer::new(policy)),
            OutputKind::Chunks(options) => {
                Self::Chunker(Box::new(Chunker::new(options, page_url.cloned(), policy)))
            }
        }
    }
}

/// Evaluates `$call` with `$stage` bound to the writer or the chunker inside `$output_stage`.
macro_rules! delegate {
    ($output_stage:expr, $stage:ident => $call:expr) => {
        match $output_stage {
            OutputStage::Writer($stage) => $call,
            OutputStage::Chunker($stage) => $call,
        }
    };
}

impl Sink for OutputStage {
    fn push_text(&mut self, text: &str) {
        delegate!(self, stage => stage.push_text(text));
    }

    #[inline]
    fn push_event(&mut self, event: Event) {
        delegate!(self, stage => stage.push_event(event));
    }

    fn is_full(&self) -> bool {
        delegate!(self, stage => stage.is_full())
    }
}

impl Stage for OutputStage {
    fn finish(&mut self) {
        delegate!(self, stage => stage.finish());
    }

    fn pull_output(&mut self, output: &mut Output) {
        delegate!(self, stage => stage.pull_output(output));
    }

    fn update_summary(&self, summary: &mut Summary) {
        delegate!(self, stage => stage.update_summary(summary));
    }
}
