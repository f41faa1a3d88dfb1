//! The [`Filter`] stage, which classifies each element when it opens and forwards it with its visibility.

use super::boilerplate;
use super::disclosure::DisclosureTracker;
use super::dropped_text::{DroppedTextCounts, classify_text_location};
use super::matcher::{MatchFlags, SelectorMatcher};
use super::sink::{ElementVisibility, FilteredElementSink};
use super::state::{DropReason, ElementFlags, ElementState};
use super::wrapper_context::WrapperKind;
use crate::event::{ElementSink, Output, Stage};
use crate::html::{Namespace, StartTag, Tag, TagFlags, contains_token};
use crate::metadata::Metadata;
use crate::options::{Action, Element, Options, Policy, Rule};
use crate::role::{self, ElementContext, Role};
use crate::summary::Summary;

/// An [`ElementSink`] that forwards each element to a [`FilteredElementSink`], together with its visibility.
pub(crate) struct Filter<S> {
    sink: S,
    policy: Policy,
    /// Whether `Options::select` has any selectors. If not, the whole document is selected.
    has_selection: bool,
    /// Whether only [`get_intrinsic_drop_reason`](Self::get_intrinsic_drop_reason) can drop an element.
    keeps_all_content: bool,
    /// `None` if the options contain no selectors.
    matcher: Option<Box<SelectorMatcher>>,
    rules: Vec<Rule>,
    /// The number of outermost selected elements that were kept.
    selected_element_count: u64,
    dropped_text_counts: DroppedTextCounts,
    disclosures: DisclosureTracker,
}

/// The per-element state of the filter and of the stages after it.
#[derive(Clone, Copy)]
pub(crate) struct Frame<F> {
    state: ElementState,
    sink_frame: F,
}

impl<S: FilteredElementSink> Filter<S> {
    pub(crate) fn new(policy: Policy, options: &Options, sink: S) -> Self {
        let matcher = SelectorMatcher::new(options);
        Self {
            sink,
            policy,
            has_selection: !options.select.is_empty(),
            keeps_all_content: matcher.is_none()
                && options.rules.is_empty()
                && !(policy.drops_shell || policy.drops_boilerplate || policy.reads_noscript),
            matcher,
            rules: options.rules.clone(),
            selected_element_count: 0,
            dropped_text_counts: DroppedTextCounts::default(),
            disclosures: DisclosureTracker::default(),
        }
    }

    /// Matches an element against the caller's selectors and rules. Returns the match flags, and the action
    /// of the first rule that applies. [`Action::Drop`] is returned as [`MatchFlags::EXCLUDED`] instead.
    fn match_caller_rules(
        &mut self,
        start_tag: &StartTag,
        parent: ElementState,
    ) -> (MatchFlags, Option<Action>) {
        if parent.is_subtree_dropped() {
            return (MatchFlags::empty(), None);
        }
        let (match_flags, matched_rule_index) = match &mut self.matcher {
            Some(matcher) => matcher.open_element(start_tag),
            None => (MatchFlags::empty(), None),
        };
        let action = self.rules.iter().enumerate().find_map(|(index, rule)| match rule {
            Rule::Selector(_, role) => (matched_rule_index == Some(index)).then_some(Action::As(*role)),
            Rule::Closure(closure) => closure(&Element(start_tag)),
        });
        match action {
            Some(Action::Drop) => (match_flags | MatchFlags::EXCLUDED, None),
            action => (match_flags, action),
        }
    }

    /// Opens an element that may be dropped, or to which a caller's rule may apply.
    #[inline(never)]
    fn open_filtered_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        parent: Frame<S::Frame>,
    ) -> Frame<S::Frame> {
        let mut match_flags = MatchFlags::empty();
        if self.matcher.is_some() || !self.rules.is_empty() {
            let action;
            (match_flags, action) = self.match_caller_rules(start_tag, parent.state);
            if let Some(action) = action {
                return self.open_element_with_action(start_tag, match_flags, &action, parent);
            }
        }
        let aria_role = if self.policy.drops_boilerplate { start_tag.attributes.get("role") } else { None };
        let state = self.classify_element(start_tag, namespace, aria_role, match_flags, parent.state);
        self.forward_element(start_tag, namespace, state, None, parent)
    }

    /// Opens an element to which a caller's rule applies. `action` overrides the element's tag and ARIA role,
    /// but an element that is hidden by its attributes stays hidden.
    #[cold]
    fn open_element_with_action(
        &mut self,
        start_tag: &StartTag,
        match_flags: MatchFlags,
        action: &Action,
        parent: Frame<S::Frame>,
    ) -> Frame<S::Frame> {
        let new_tag = match (action, start_tag.tag()) {
            (Action::As(role), _) => role.tag(),
            (_, tag @ (Tag::Li | Tag::Td | Tag::Th | Tag::Head)) => tag,
            (_, tag) if tag.has_any_flag(TagFlags::BLOCK) => Tag::Div,
            _ => Tag::Span,
        };
        let becomes_inline =
            start_tag.tag().has_any_flag(TagFlags::BLOCK) && !new_tag.has_any_flag(TagFlags::BLOCK);
        let renamed_tag = StartTag { attributes: start_tag.attributes, ..StartTag::implied(new_tag) };
        let mut state = self.classify_element(&renamed_tag, Namespace::Html, None, match_flags, parent.state);
        // Other rules do not apply inside boilerplate, because a rule for `a` would restore every menu.
        if matches!(action, Action::As(role) if role.alert().is_some()) {
            state.flags |= ElementFlags::OVERRIDES_BOILERPLATE;
            state = state.inherit_from(parent.state);
        }
        // A browser renders the original block on separate lines, so its words must not join the adjacent
        // text.
        if becomes_inline && state.is_visible() {
            state.flags |= ElementFlags::SPACE_SEPARATED;
            self.sink.push_text(" ", parent.sink_frame);
        }
        self.forward_element(&renamed_tag, Namespace::Html, state, Some(action), parent)
    }

    /// Opens a wrapper that contains the page's article as an ordinary element. The caller's selectors and rules
    /// still apply to it.
    #[cold]
    pub(super) fn open_restored_element(
        &mut self,
        start_tag: &StartTag,
        kind: WrapperKind,
        parent: Frame<S::Frame>,
    ) -> Frame<S::Frame> {
        let (match_flags, action) = self.match_caller_rules(start_tag, parent.state);
        if let Some(action) = action {
            return self.open_element_with_action(start_tag, match_flags, &action, parent);
        }
        // The tag and the classes of an unclosed element describe only the start of its content.
        let restored_tag = if kind == WrapperKind::Shell { StartTag::implied(Tag::Div) } else { *start_tag };
        let bare_tag = StartTag::implied(restored_tag.tag());
        let state = self.classify_element(&bare_tag, Namespace::Html, None, match_flags, parent.state);
        self.forward_element(&restored_tag, Namespace::Html, state, None, parent)
    }

    /// Opens a classified element on the sink, and returns its frame.
    #[inline(always)]
    fn forward_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        mut state: ElementState,
        action: Option<&Action>,
        parent: Frame<S::Frame>,
    ) -> Frame<S::Frame> {
        state.text_location =
            classify_text_location(start_tag.tag(), state.local_drop_reason, parent.state.text_location);
        self.push_boundary_if_selection_root(state);
        let visibility = state.compute_visibility(parent.state);
        let sink_frame = self.sink.open_element(start_tag, namespace, visibility, action, parent.sink_frame);
        Frame { state, sink_frame }
    }

    /// Computes the state of an element from its tag, the policy, `match_flags` and `parent`. Counts the
    /// element if it is a selection root that is kept.
    #[inline(always)]
    fn classify_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        aria_role: Option<&str>,
        match_flags: MatchFlags,
        parent: ElementState,
    ) -> ElementState {
        let mut state = ElementState {
            local_drop_reason: self.get_intrinsic_drop_reason(start_tag, namespace),
            ..ElementState::default()
        };
        if parent.is_subtree_dropped() {
            return state.inherit_from(parent);
        }
        let tag = start_tag.tag();
        if self.policy.drops_shell && matches!(tag, Tag::Nav | Tag::Header | Tag::Footer | Tag::Aside) {
            state.local_drop_reason = state.local_drop_reason.max(Some(DropReason::Shell));
        } else if self.policy.drops_boilerplate && state.local_drop_reason.is_none() {
            (state.local_drop_reason, state.flags) =
                boilerplate::classify_element(start_tag, namespace, aria_role, parent.flags);
            if parent.flags.contains(ElementFlags::IN_ARTICLE) && parent.effective_drop_reason.is_none() {
                match state.local_drop_reason {
                    None => self.disclosures.record_control(start_tag),
                    Some(DropReason::Hidden) if self.disclosures.is_panel(start_tag) => {
                        (state.local_drop_reason, state.flags) = boilerplate::classify_element(
                            &StartTag::implied(tag),
                            namespace,
                            aria_role,
                            parent.flags,
                        );
                    }
                    Some(_) => {}
                }
            }
        } else if self.policy.is_rich && matches!(tag, Tag::Svg | Tag::Iframe | Tag::Object | Tag::Embed) {
            state.flags.set(ElementFlags::REPLACED, !match_flags.contains(MatchFlags::EXCLUDED));
        }
        state.flags.set(ElementFlags::OPEN_IN_MATCHER, match_flags.contains(MatchFlags::NEEDS_CLOSE));
        if match_flags.contains(MatchFlags::EXCLUDED) {
            state.local_drop_reason = state.local_drop_reason.max(Some(DropReason::Excluded));
        } else if match_flags.contains(MatchFlags::SELECTED) && !parent.flags.contains(ElementFlags::SELECTED)
        {
            state.flags |= ElementFlags::SELECTION_ROOT;
            let root_state = state.inherit_from(parent);
            if root_state.effective_drop_reason < Some(DropReason::Boilerplate)
                || root_state.compute_visibility(parent) == ElementVisibility::Replaced
            {
                self.selected_element_count += 1;
            }
        }
        state.inherit_from(parent)
    }

    /// Returns the reason to drop an element whose content is never document text, such as `script` or
    /// `template`.
    #[inline(always)]
    fn get_intrinsic_drop_reason(&self, start_tag: &StartTag, namespace: Namespace) -> Option<DropReason> {
        use Tag::*;
        match (namespace, start_tag.tag()) {
            // Browsers render the content of a declarative shadow root.
            (Namespace::Html, Template)
                if contains_token(start_tag.attributes.get("shadowrootmode"), &["open", "closed"]) =>
            {
                None
            }
            (Namespace::Svg, _) | (Namespace::Html, Template) => Some(DropReason::Inert),
            (Namespace::Html, Script)
                if role::has_role(start_tag, ElementContext::ANYWHERE, Role::TexScript) =>
            {
                None
            }
            (Namespace::Html, Noscript) if self.policy.reads_noscript => None,
            (_, Head | Title | Meta | Link | Base | Script | Style) => Some(DropReason::Unrendered),
            (_, Noscript | Noframes | Noembed | Iframe | Object | Embed) => Some(DropReason::Unrendered),
            _ => None,
        }
    }

    fn push_boundary_if_selection_root(&mut self, state: ElementState) {
        if state.is_selection_root() {
            self.sink.push_boundary();
        }
    }

    fn close_element_in_matcher(&mut self, state: ElementState) {
        if state.flags.contains(ElementFlags::OPEN_IN_MATCHER)
            && let Some(matcher) = &mut self.matcher
        {
            matcher.close_element();
        }
    }
}

impl<S: FilteredElementSink> ElementSink for Filter<S> {
    type Frame = Frame<S::Frame>;

    fn document_frame(&self) -> Self::Frame {
        let flags = if self.has_selection { ElementFlags::empty() } else { ElementFlags::SELECTED };
        Frame {
            state: ElementState { flags, ..ElementState::default() },
            sink_frame: self.sink.document_frame(),
        }
    }

    #[inline]
    fn open_element(
        &mut self,
        start_tag: &StartTag,
        namespace: Namespace,
        parent: Self::Frame,
    ) -> Self::Frame {
        let inherits_parent_state = self.keeps_all_content
            && parent.state.is_visible()
            && self.get_intrinsic_drop_reason(start_tag, namespace).is_none();
        if !inherits_parent_state {
            return self.open_filtered_element(start_tag, namespace, parent);
        }
        Frame { sink_frame: self.sink.open_kept_element(start_tag, namespace, parent.sink_frame), ..parent }
    }

    #[inline(always)]
    fn push_text(&mut self, text: &str, parent: Self::Frame) {
        if let Some(location) = parent.state.text_location {
            self.dropped_text_counts.add_text(text, location);
        }
        if parent.state.is_visible() {
            self.sink.push_text(text, parent.sink_frame);
        } else {
            self.sink.push_hidden_text(text, parent.sink_frame);
        }
    }

    fn ignores_raw_text(&self, frame: Self::Frame) -> bool {
        !frame.state.is_visible()
            && frame.state.text_location.is_none()
            && self.sink.ignores_hidden_text(frame.sink_frame)
    }

    #[inline]
    fn close_element(&mut self, frame: Self::Frame) {
        if frame.state.flags.contains(ElementFlags::SPACE_SEPARATED) {
            self.sink.push_text(" ", frame.sink_frame);
        }
        self.sink.close_element(frame.sink_frame);
        self.push_boundary_if_selection_root(frame.state);
        self.close_element_in_matcher(frame.state);
    }

    fn close_element_early(&mut self, mut frame: Self::Frame) -> Self::Frame {
        frame.sink_frame = self.sink.close_element_early(frame.sink_frame);
        self.push_boundary_if_selection_root(frame.state);
        // The element has ended, so it must neither drop nor select the rest of its open descendants.
        frame.state.local_drop_reason = None;
        frame.state.flags -= ElementFlags::SELECTION_ROOT;
        frame
    }

    fn reparent_frame(&mut self, frame: Self::Frame, parent: Self::Frame) -> Self::Frame {
        Frame {
            state: frame.state.inherit_from(parent.state),
            sink_frame: self.sink.reparent_frame(frame.sink_frame, parent.sink_frame),
        }
    }

    fn hides_content(&mut self, frame: Self::Frame, parent: Self::Frame) -> bool {
        frame.state.local_drop_reason > parent.state.effective_drop_reason
            || self.sink.hides_content(frame.sink_frame)
    }

    fn try_evict_frame(&mut self, frame: Self::Frame) -> bool {
        let is_evicted = !frame.state.is_selection_root() && self.sink.try_evict_frame(frame.sink_frame);
        // The matcher can only close its innermost element, which is at least as deep as the evicted element.
        // Closing that element instead keeps the outer elements paired with their end tags.
        if is_evicted {
            self.close_element_in_matcher(frame.state);
        }
        is_evicted
    }
}

impl<S: FilteredElementSink> Stage for Filter<S> {
    fn finish(&mut self) {
        self.sink.finish();
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.sink.pull_output(output);
    }

    fn metadata(&self) -> Metadata {
        self.sink.metadata()
    }

    fn update_summary(&self, summary: &mut Summary) {
        summary.selected += self.selected_element_count;
        if let Some(matcher) = &self.matcher {
            summary.flattened += matcher.approximated_element_count;
        }
        summary.unwritten_text = self.dropped_text_counts.find_largest_location();
        self.sink.update_summary(summary);
    }
}
