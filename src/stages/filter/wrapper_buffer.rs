//! Delays the input of the [`Filter`] until [`WrapperTree`] has decided whether to restore a wrapper.
//!
//! Unlike a lookahead pass, this buffers elements and not events. A wrapper that stays dropped therefore has
//! no effect on the state of later stages, such as footnote numbers or the front matter.

use std::ops::Range;

use super::sink::FilteredElementSink;
use super::stage::{self, Filter};
use super::wrapper_context::{ElementKind, TextContext, WrapperKind};
use super::wrapper_tree::{PAGE_INDEX, WrapperTree};
use crate::event::{ElementSink, Output, Stage};
use crate::html::{Attribute, Attributes, Namespace, StartTag, Tag, TagFlags, TagName};
use crate::limits::Window;
use crate::metadata::Metadata;
use crate::options::Policy;
use crate::summary::Summary;

/// The number of bytes that one [`Call`] counts towards the window, excluding its strings.
const CALL_SIZE_BYTES: usize = 32;

/// The per-element state of the buffer and of the stages after it.
#[derive(Clone, Copy)]
pub(crate) struct Frame<F> {
    handle: Handle<F>,
    /// The id of the innermost wrapper, which may be the element itself, or 0 if there is none.
    wrapper_id: u32,
    context: TextContext,
    /// The element's tag, if it is a wrapper.
    wrapper_tag: Option<Tag>,
    /// Whether [`WrapperTree::try_open_main`] accepted the element.
    is_main: bool,
}

/// A reference to a frame of the filter.
#[derive(Clone, Copy)]
enum Handle<F> {
    Direct(F),
    /// The id of an element that was opened while buffering. Its frame exists only after the replay.
    Deferred(u32),
}

/// A buffered call of an [`ElementSink`] method. The ranges index the storage of [`WrapperBuffer`].
enum Call<F> {
    Open {
        id: u32,
        name: TagName,
        raw_name: Range<usize>,
        /// The source text of the tag starts where `raw_name` ends.
        source_end: usize,
        attributes: Range<usize>,
        is_self_closing: bool,
        namespace: Namespace,
        wrapper: Option<(WrapperKind, usize)>,
        parent: Handle<F>,
    },
    Text(Range<usize>, Handle<F>),
    Close(Handle<F>),
    CloseEarly(u32),
    Reparent(u32, Handle<F>),
}

/// An [`ElementSink`] that forwards its calls to a [`Filter`], and buffers them while a wrapper is undecided.
pub(crate) struct WrapperBuffer<S: FilteredElementSink> {
    filter: Filter<S>,
    policy: Policy,
    window: Window,
    wrappers: WrapperTree,
    /// The number of wrappers in earlier buffers. A wrapper's id is this offset plus its index.
    wrapper_id_offset: u32,
    last_wrapper_id: u32,
    last_element_id: u32,
    /// The most recent end tag, unless a wrapper has opened or closed since.
    end_tag: Option<Tag>,
    /// Whether the page has had an `h1`, an `article` or a `main`.
    has_article_markup: bool,
    calls: Vec<Call<FilterFrame<S>>>,
    strings: String,
    attributes: Vec<Attribute>,
    /// The frames of the deferred elements that have been replayed and are still open, by id.
    deferred_frames: Vec<(u32, FilterFrame<S>)>,
}

type FilterFrame<S> = stage::Frame<<S as FilteredElementSink>::Frame>;
type FilterHandle<S> = Handle<FilterFrame<S>>;

impl<S: FilteredElementSink> WrapperBuffer<S> {
    pub(crate) fn new(policy: Policy, filter: Filter<S>) -> Self {
        Self {
            filter,
            policy,
            window: policy.window,
            wrappers: WrapperTree::new(),
            wrapper_id_offset: 0,
            last_wrapper_id: 0,
            last_element_id: 0,
            end_tag: None,
            has_article_markup: false,
            calls: Vec::new(),
            strings: String::new(),
            attributes: Vec::new(),
            deferred_frames: Vec::new(),
        }
    }

    fn is_buffering(&self) -> bool {
        !self.calls.is_empty()
    }

    fn buffered_bytes(&self) -> usize {
        self.strings.len() + size_of_val(&self.attributes[..]) + self.calls.len() * CALL_SIZE_BYTES
    }

    /// Returns the index in `wrappers` for `wrapper_id`. A decided wrapper counts as part of the page.
    fn get_wrapper_index(&self, wrapper_id: u32) -> usize {
        wrapper_id.saturating_sub(self.wrapper_id_offset) as usize
    }

    fn push_string(&mut self, string: &str) -> Range<usize> {
        let start = self.strings.len();
        self.strings.push_str(string);
        start..self.strings.len()
    }

    /// Returns the filter's frame for `handle`, whose element must have been replayed.
    #[inline]
    fn get_frame(&self, handle: FilterHandle<S>) -> FilterFrame<S> {
        match handle {
            Handle::Direct(frame) => frame,
            Handle::Deferred(id) => self
                .find_deferred_frame(id)
                .map_or_else(|| self.filter.document_frame(), |index| self.deferred_frames[index].1),
        }
    }

    fn find_deferred_frame(&self, id: u32) -> Option<usize> {
        self.deferred_frames.iter().rposition(|(frame_id, _)| *frame_id == id)
    }

    /// Like [`get_frame`](Self::get_frame), but invalidates `handle`.
    #[inline]
    fn take_frame(&mut self, handle: FilterHandle<S>) -> FilterFrame<S> {
        if let Handle::Deferred(id) = handle
            && let Some(index) = self.find_deferred_frame(id)
        {
            return self.deferred_frames.remove(index).1;
        }
        self.get_frame(handle)
    }

    /// Replaces the filter's frame for `handle` with `frame`, and returns the handle to use from now on.
    fn set_frame(&mut self, handle: FilterHandle<S>, frame: FilterFrame<S>) -> FilterHandle<S> {
        let Handle::Deferred(id) = handle else { return Handle::Direct(frame) };
        if let Some(index) = self.find_deferred_frame(id) {
            self.deferred_frames[index].1 = frame;
        }
        handle
    }

    /// Makes `handle` deferred, so that a buffered call can replace its frame. Returns the element's id.
    fn defer_handle(&mut self, handle: &mut FilterHandle<S>) -> u32 {
        match *handle {
            Handle::Deferred(id) => id,
            Handle::Direct(frame) => {
                self.last_element_id = self.last_element_id.wrapping_add(1);
                self.deferred_frames.push((self.last_element_id, frame));
                *handle = Handle::Deferred(self.last_element_id);
                self.last_element_id
            }
        }
    }

    fn forward_close_early(&mut self, handle: FilterHandle<S>) -> FilterHandle<S> {
        let frame = self.filter.close_element_early(self.get_frame(handle));
        self.set_frame(handle, frame)
    }

    fn forward_reparent(&mut self, handle: FilterHandle<S>, parent: FilterHandle<S>) -> FilterHandle<S> {
        let frame = self.filter.reparent_frame(self.get_frame(handle), self.get_frame(parent));
        self.set_frame(handle, frame)
    }

    /// Updates `frame`, a copy of the parent's, for `start_tag`. Returns the kind and the index of the wrapper
    /// that the element opens, if any.
    fn classify_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        frame: &mut Frame<FilterFrame<S>>,
    ) -> Option<(WrapperKind, usize)> {
        self.has_article_markup |= matches!(start_tag.tag(), Tag::H1 | Tag::Article | Tag::Main);
        let parent_index = self.get_wrapper_index(frame.wrapper_id);
        if start_tag.tag().has_any_flag(TagFlags::BLOCK) || start_tag.tag() == Tag::Br {
            self.wrappers.add_block(parent_index);
        }
        let kind = match frame.context.enter_element(start_tag, namespace) {
            ElementKind::Other => return None,
            // The filter keeps a `main` in any wrapper, so its text belongs to the page.
            ElementKind::Main => {
                frame.wrapper_id = 0;
                frame.is_main = self.wrappers.try_open_main();
                return None;
            }
            ElementKind::Wrapper(kind) => kind,
        };
        let stays_dropped = match kind {
            WrapperKind::Hidden => self.wrappers.has_content(parent_index),
            WrapperKind::Shell => self.policy.drops_shell,
        };
        if stays_dropped || self.last_wrapper_id == u32::MAX {
            frame.context |= TextContext::DROPPED;
            return None;
        }
        self.last_wrapper_id += 1;
        self.end_tag = None;
        frame.wrapper_id = self.last_wrapper_id;
        frame.wrapper_tag = Some(start_tag.tag());
        Some((kind, self.wrappers.open_wrapper(kind, parent_index)))
    }

    /// Returns whether calls are buffered, or whether the page still lacks the content that decides its wrappers.
    #[inline]
    fn is_tracking_content(&self) -> bool {
        self.policy.drops_boilerplate && (self.is_buffering() || !self.wrappers.has_content(PAGE_INDEX))
    }

    /// Returns whether `start_tag` can affect a wrapper. Once the page has content, only a shell element or a `main`
    /// can start buffering.
    #[inline(always)]
    fn needs_classification(&self, start_tag: &StartTag) -> bool {
        self.policy.drops_boilerplate
            && (self.is_tracking_content()
                || matches!(start_tag.tag(), Tag::Aside | Tag::Nav | Tag::Header | Tag::Article | Tag::Main)
                || start_tag.attributes.has_value("role", "main"))
    }

    /// Records an element in `wrappers`, and then buffers or forwards its start.
    #[inline(never)]
    fn open_tracked_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        parent: Frame<FilterFrame<S>>,
    ) -> Frame<FilterFrame<S>> {
        let mut frame = Frame { wrapper_tag: None, is_main: false, ..parent };
        let wrapper = if self.needs_classification(start_tag) {
            self.classify_element(start_tag, namespace, &mut frame)
        } else {
            None
        };
        if wrapper.is_none() && !self.is_buffering() {
            let parent = self.get_frame(parent.handle);
            frame.handle = Handle::Direct(self.filter.open_element(start_tag, namespace, parent));
            return frame;
        }
        self.last_element_id = self.last_element_id.wrapping_add(1);
        let raw_name = self.push_string(start_tag.raw_name);
        let attribute_start = self.attributes.len();
        start_tag.attributes.append_to(&mut self.strings, &mut self.attributes);
        self.calls.push(Call::Open {
            id: self.last_element_id,
            name: start_tag.name,
            raw_name,
            source_end: self.strings.len(),
            attributes: attribute_start..self.attributes.len(),
            is_self_closing: start_tag.is_self_closing,
            namespace,
            wrapper,
            parent: parent.handle,
        });
        frame.handle = Handle::Deferred(self.last_element_id);
        self.flush_if_due();
        frame
    }

    /// Records `text` in `wrappers`, and then buffers or forwards it.
    #[inline(never)]
    fn push_tracked_text(&mut self, mut text: &str, parent: Frame<FilterFrame<S>>) {
        while self.is_buffering() {
            // The call counts towards the window before its text does.
            self.buffer_text("", parent.handle);
            let (fragment, rest) = self.window.split_to_fit(self.buffered_bytes(), text);
            self.wrappers.add_text(self.get_wrapper_index(parent.wrapper_id), fragment, parent.context);
            self.buffer_text(fragment, parent.handle);
            self.flush_if_due();
            if rest.is_empty() {
                return;
            }
            text = rest;
        }
        self.wrappers.add_text(PAGE_INDEX, text, parent.context);
        self.filter.push_text(text, self.get_frame(parent.handle));
    }

    /// Records the end of an element in `wrappers`, and then buffers or forwards it.
    #[inline(never)]
    fn close_tracked_element(&mut self, frame: Frame<FilterFrame<S>>) {
        if frame.is_main {
            self.wrappers.close_main();
        }
        if !self.is_buffering() {
            let frame = self.take_frame(frame.handle);
            return self.filter.close_element(frame);
        }
        let index = self.get_wrapper_index(frame.wrapper_id);
        if frame.wrapper_tag.is_some() && index != PAGE_INDEX {
            let has_end_tag = self.end_tag.take_if(|tag| Some(*tag) == frame.wrapper_tag).is_some();
            self.wrappers.close_wrapper(index, has_end_tag);
        }
        self.calls.push(Call::Close(frame.handle));
        self.flush_if_due();
    }

    /// Buffers `text`. Adjacent fragments share a call, so the buffer size does not depend on the split.
    fn buffer_text(&mut self, text: &str, parent: FilterHandle<S>) {
        let range = self.push_string(text);
        match self.calls.last_mut() {
            Some(Call::Text(last_range, _)) => last_range.end = range.end,
            _ => self.calls.push(Call::Text(range, parent)),
        }
    }

    /// Flushes the buffer if all wrappers are decided, or commits if it exceeds the window.
    #[inline]
    fn flush_if_due(&mut self) {
        if !self.wrappers.is_undecided() {
            self.flush();
        } else if self.window.check_overflow(self.buffered_bytes()) {
            // Visible content may still follow, so hidden text needs more evidence than at the end of the page.
            self.commit(self.has_article_markup);
        }
    }

    /// Decides based on the input so far. A hidden wrapper stays dropped unless `may_restore_hidden` is set.
    #[cold]
    fn commit(&mut self, may_restore_hidden: bool) {
        self.wrappers.close_all_wrappers();
        if may_restore_hidden {
            self.wrappers.restore_article();
        }
        self.flush();
    }

    /// Flushes the buffer, because an eviction needs the filter's frames.
    fn commit_for_eviction(&mut self) {
        if self.is_buffering() {
            self.commit(false);
        }
    }

    /// Replays the buffered calls, and empties the buffer.
    #[inline(never)]
    fn flush(&mut self) {
        let mut calls = std::mem::take(&mut self.calls);
        for call in calls.drain(..) {
            match call {
                Call::Open {
                    id,
                    name,
                    raw_name,
                    source_end,
                    attributes,
                    is_self_closing,
                    namespace,
                    wrapper,
                    parent,
                } => {
                    let parent = self.get_frame(parent);
                    let attributes = Attributes::new(
                        &self.strings[raw_name.end..source_end],
                        &self.attributes[attributes],
                    );
                    let start_tag =
                        StartTag { name, raw_name: &self.strings[raw_name], attributes, is_self_closing };
                    let frame = match wrapper {
                        Some((kind, index)) if self.wrappers.is_restored(index) => {
                            self.filter.open_restored_element(&start_tag, kind, parent)
                        }
                        _ => self.filter.open_element(&start_tag, namespace, parent),
                    };
                    self.deferred_frames.push((id, frame));
                }
                Call::Text(range, parent) => {
                    self.filter.push_text(&self.strings[range], self.get_frame(parent))
                }
                Call::Close(handle) => {
                    let frame = self.take_frame(handle);
                    self.filter.close_element(frame);
                }
                Call::CloseEarly(id) => _ = self.forward_close_early(Handle::Deferred(id)),
                Call::Reparent(id, parent) => _ = self.forward_reparent(Handle::Deferred(id), parent),
            }
        }
        self.calls = calls;
        self.strings.clear();
        self.attributes.clear();
        self.wrappers.clear_wrappers();
        self.wrapper_id_offset = self.last_wrapper_id;
    }
}

impl<S: FilteredElementSink> ElementSink for WrapperBuffer<S> {
    type Frame = Frame<FilterFrame<S>>;

    fn document_frame(&self) -> Self::Frame {
        let handle = Handle::Direct(self.filter.document_frame());
        Frame { handle, wrapper_id: 0, context: TextContext::empty(), wrapper_tag: None, is_main: false }
    }

    #[inline]
    fn open_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        parent: Self::Frame,
    ) -> Self::Frame {
        match parent.handle {
            Handle::Direct(filter_parent) if !self.needs_classification(start_tag) => {
                let handle = Handle::Direct(self.filter.open_element(start_tag, namespace, filter_parent));
                Frame { handle, wrapper_tag: None, is_main: false, ..parent }
            }
            _ => self.open_tracked_element(start_tag, namespace, parent),
        }
    }

    #[inline]
    fn push_text(&mut self, text: &str, parent: Self::Frame) {
        match parent.handle {
            Handle::Direct(filter_parent) if !self.is_tracking_content() => {
                self.filter.push_text(text, filter_parent);
            }
            _ => self.push_tracked_text(text, parent),
        }
    }

    fn ignores_raw_text(&self, frame: Self::Frame) -> bool {
        // The filter has not classified a buffered element yet.
        !self.is_buffering() && self.filter.ignores_raw_text(self.get_frame(frame.handle))
    }

    #[inline]
    fn announce_end_tag(&mut self, tag: Tag) {
        self.end_tag = Some(tag);
    }

    #[inline]
    fn close_element(&mut self, frame: Self::Frame) {
        match frame.handle {
            Handle::Direct(filter_frame) if !frame.is_main && !self.is_buffering() => {
                self.filter.close_element(filter_frame);
            }
            _ => self.close_tracked_element(frame),
        }
    }

    fn close_element_early(&mut self, mut frame: Self::Frame) -> Self::Frame {
        if self.is_buffering() {
            let id = self.defer_handle(&mut frame.handle);
            self.calls.push(Call::CloseEarly(id));
            self.flush_if_due();
        } else {
            frame.handle = self.forward_close_early(frame.handle);
        }
        frame
    }

    fn reparent_frame(&mut self, mut frame: Self::Frame, parent: Self::Frame) -> Self::Frame {
        // The ancestor that has ended may be a link or a dropped element. If it is not, counting too much text
        // as visible is the safe error.
        frame.context -= (TextContext::LABEL | TextContext::DROPPED) - parent.context;
        if self.is_buffering() {
            let id = self.defer_handle(&mut frame.handle);
            self.calls.push(Call::Reparent(id, parent.handle));
            self.flush_if_due();
        } else {
            frame.handle = self.forward_reparent(frame.handle, parent.handle);
        }
        frame
    }

    fn hides_content(&mut self, frame: Self::Frame, parent: Self::Frame) -> bool {
        self.commit_for_eviction();
        self.filter.hides_content(self.get_frame(frame.handle), self.get_frame(parent.handle))
    }

    fn try_evict_frame(&mut self, frame: Self::Frame) -> bool {
        self.commit_for_eviction();
        let is_evicted = self.filter.try_evict_frame(self.get_frame(frame.handle));
        if is_evicted {
            self.take_frame(frame.handle);
        }
        is_evicted
    }
}

impl<S: FilteredElementSink> Stage for WrapperBuffer<S> {
    fn finish(&mut self) {
        self.commit(true);
        self.filter.finish();
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.filter.pull_output(output);
    }

    fn metadata(&self) -> Metadata {
        self.filter.metadata()
    }

    fn update_summary(&self, summary: &mut Summary) {
        self.window.update_summary(summary);
        self.filter.update_summary(summary);
    }
}
