//! The lookahead pass of main mode, which buffers a window of the page and emits only its main content.

use super::features::FeatureExtractor;
use super::model::Model;
use super::page_fields::PageFields;
use super::recorder::Recorder;
use super::replay::Replayer;
use super::selection;
use crate::event::unresolved::{Event, Sink};
use crate::options::Policy;
use crate::stages::pass::LookaheadPass;
use crate::summary::Summary;

/// The lookahead pass that extracts the main content. It consumes `ElementStart`, `ElementName` and
/// `ElementEnd`.
pub(crate) struct ContentExtractor {
    /// `None` outside main mode, where the pass handles no events.
    state: Option<Box<ExtractorState>>,
}

struct ExtractorState {
    model: Model,
    recorder: Recorder,
    replayer: Replayer,
    fields: PageFields,
    is_front_matter_pending: bool,
    /// If the previous window ended within a block or a data table, whether that block or table was kept.
    was_split_content_kept: Option<bool>,
    outcome: ExtractionOutcome,
}

/// The combined result of all windows processed so far.
#[derive(Clone, Copy, PartialEq)]
enum ExtractionOutcome {
    /// No window had any blocks.
    Empty,
    /// At least one window had main content.
    ContentFound,
    /// No block was classified as main content, so all blocks were kept.
    NoContentFound,
}

impl ContentExtractor {
    pub(crate) fn new(policy: Policy) -> Self {
        Self { state: policy.extracts_main_content.then(|| Box::new(ExtractorState::new(policy))) }
    }
}

impl ExtractorState {
    fn new(policy: Policy) -> Self {
        #[cfg(feature = "training")]
        let model = super::training::get_active_model();
        #[cfg(not(feature = "training"))]
        let model = const { Model::from_bytes(super::model::BUILT_IN_BYTES) };
        Self {
            model,
            recorder: Recorder::new(model),
            replayer: Replayer::default(),
            fields: PageFields::default(),
            is_front_matter_pending: policy.writes_front_matter,
            was_split_content_kept: None,
            outcome: ExtractionOutcome::Empty,
        }
    }

    /// Classifies the blocks of the current window, emits the kept blocks to `next` and starts a new window.
    fn flush_window(&mut self, next: &mut impl Sink) {
        if std::mem::take(&mut self.is_front_matter_pending) {
            self.fields.emit_front_matter(next);
        }
        let splits_content = self.recorder.finish_window(&self.fields);
        let keep_mask = self.classify_blocks();
        if keep_mask.is_some() {
            self.outcome = ExtractionOutcome::ContentFound;
        } else if self.outcome == ExtractionOutcome::Empty && !self.recorder.tree.blocks.is_empty() {
            self.outcome = ExtractionOutcome::NoContentFound;
        }
        self.was_split_content_kept = match &keep_mask {
            _ if !splits_content => None,
            Some(keep_mask) => keep_mask.last().copied(),
            None => Some(true),
        };
        self.replayer.replay_window(&mut self.recorder, keep_mask.as_deref(), next);
        self.recorder.start_window();
    }

    /// Returns whether each block of the finished window is kept, or `None` if the window has no main
    /// content.
    fn classify_blocks(&self) -> Option<Vec<bool>> {
        let tree = &self.recorder.tree;
        let features = FeatureExtractor::new(tree);
        #[cfg(feature = "training")]
        super::training::record_window(&self.recorder.events, tree, &features);
        let mut keep_mask = selection::select_blocks(tree, features.predict_probabilities(self.model))?;
        // The remainder of a split block or table gets the same decision as its part in the previous window.
        if let Some(was_kept) = self.was_split_content_kept {
            let leading_table = tree.data_tables.first().filter(|table| table.start == 0);
            let remainder_block_count = leading_table.map_or(1, |table| table.end);
            for is_kept in keep_mask.iter_mut().take(remainder_block_count) {
                *is_kept = was_kept;
            }
        }
        Some(keep_mask)
    }
}

impl LookaheadPass for ContentExtractor {
    fn handles_event(&self, _event: &Event<&str>) -> bool {
        self.state.is_some()
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.state.is_some()
    }

    fn process_event(&mut self, event: &Event<&str>, _next: &mut impl Sink) {
        let Some(state) = &mut self.state else { return };
        match *event {
            Event::Field(field, value) => state.fields.set(field, value),
            Event::ElementStart { tag, level } => state.recorder.open_element(tag, level),
            Event::ElementName(name) => state.recorder.add_element_name(name),
            Event::ElementEnd { level } => state.recorder.close_elements(level),
            _ => state.recorder.push_event(event),
        }
    }

    fn process_text(&mut self, text: &str, _next: &mut impl Sink) {
        if let Some(state) = &mut self.state {
            state.recorder.push_text(text);
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        self.state.as_ref().map(|state| state.recorder.buffered_bytes())
    }

    fn commit(&mut self, next: &mut impl Sink) {
        let Some(state) = &mut self.state else { return };
        state.recorder.tree.has_next_window = true;
        state.flush_window(next);
        state.recorder.tree.has_previous_window = true;
        state.recorder.tree.has_next_window = false;
    }

    fn finish(&mut self, next: &mut impl Sink) {
        if let Some(state) = &mut self.state {
            state.flush_window(next);
        }
    }

    fn update_summary(&self, summary: &mut Summary) {
        summary.no_main_content =
            self.state.as_ref().is_some_and(|state| state.outcome == ExtractionOutcome::NoContentFound);
    }
}
