//! Determines the language and the fence length of each code block, and drops blank code blocks.

use crate::event::unresolved::{Container, ContainerKind, Event, Sink};
use crate::stages::pass::LookaheadPass;
use crate::summary::Summary;
use crate::text::is_blank;

const MIN_FENCE_LENGTH: u8 = 3;
/// cmark caps fence lengths at this value, so a line that starts with this many backticks would close any
/// fence. Such a line is indented, which prevents it from being a closing fence.
const MAX_FENCE_LENGTH: usize = 255;
/// The maximum indentation that is scanned for backticks. It far exceeds what a closing fence may have.
const MAX_INDENT_BYTES: usize = 32;

#[derive(Default)]
pub(crate) struct CodeBlockPass {
    state: State,
    language: String,
    /// A fence length that none of the lines so far can close.
    fence_length: u8,
    /// The code that is buffered in [`State::Buffering`].
    code: String,
    /// The indentation and backticks at the start of the current line, while more of them can follow.
    line_prefix: String,
    /// Whether the prefix of the current line is complete and has been emitted.
    is_after_line_prefix: bool,
    /// The number of lines that were indented because of `MAX_FENCE_LENGTH`.
    indented_line_count: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    Buffering,
    /// The block exceeded the window, and its `Fence` event has been emitted.
    Streaming,
}

impl CodeBlockPass {
    fn start_block(&mut self) {
        self.state = State::Buffering;
        self.language.clear();
        self.fence_length = MIN_FENCE_LENGTH;
        self.is_after_line_prefix = false;
    }

    fn end_block(&mut self, next: &mut impl Sink) {
        self.flush_line_prefix(next);
        if self.state == State::Buffering && !is_blank(&self.code) {
            self.commit(next);
        }
        if self.state == State::Streaming {
            next.push_event(&Event::End(ContainerKind::CodeBlock));
        } else {
            // The block is blank, but still separates the paragraphs around it.
            next.push_event(&Event::Boundary);
        }
        self.code.clear();
        self.state = State::Outside;
    }

    /// Buffers or forwards `code`, depending on the state.
    fn emit_code(&mut self, code: &str, next: &mut impl Sink) {
        if self.state == State::Buffering { self.code.push_str(code) } else { next.push_text(code) }
    }

    /// Emits `text` line by line, and collects the start of each line in `line_prefix`.
    fn scan_lines(&mut self, mut text: &str, next: &mut impl Sink) {
        while let Some(&first_byte) = text.as_bytes().first() {
            if !self.is_after_line_prefix {
                if self.can_extend_line_prefix(first_byte) {
                    self.line_prefix.push(first_byte.into());
                    text = &text[1..];
                    continue;
                }
                self.flush_line_prefix(next);
            }
            let line_length = memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |index| index + 1);
            let (line, rest) = text.split_at(line_length);
            self.emit_code(line, next);
            self.is_after_line_prefix = !line.ends_with('\n');
            text = rest;
        }
    }

    fn can_extend_line_prefix(&self, byte: u8) -> bool {
        match byte {
            b' ' | b'\t' => !self.line_prefix.ends_with('`') && self.line_prefix.len() < MAX_INDENT_BYTES,
            b'`' => self.count_prefix_backticks() < MAX_FENCE_LENGTH,
            _ => false,
        }
    }

    fn count_prefix_backticks(&self) -> usize {
        self.line_prefix.find('`').map_or(0, |index| self.line_prefix.len() - index)
    }

    /// Emits `line_prefix`, after lengthening the fence or indenting the line if the prefix could close the
    /// fence.
    fn flush_line_prefix(&mut self, next: &mut impl Sink) {
        if self.line_prefix.is_empty() {
            return;
        }
        match u8::try_from(self.count_prefix_backticks() + 1) {
            Ok(required_length) if required_length <= self.fence_length => {}
            Ok(required_length) => {
                self.fence_length = required_length;
                // The opening fence cannot be changed once emitted, so the code continues in a new block.
                if self.state == State::Streaming {
                    next.push_event(&Event::End(ContainerKind::CodeBlock));
                    next.push_event(&Event::Fence { language: &self.language, length: required_length });
                }
            }
            Err(_) => {
                self.emit_code("    ", next);
                self.indented_line_count += 1;
            }
        }
        // The string is moved back afterwards to reuse its allocation.
        let mut line_prefix = std::mem::take(&mut self.line_prefix);
        self.emit_code(&line_prefix, next);
        line_prefix.clear();
        self.line_prefix = line_prefix;
    }
}

impl LookaheadPass for CodeBlockPass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.state != State::Outside || matches!(event, Event::Start(Container::CodeBlock))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.state != State::Outside
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        match *event {
            Event::Start(Container::CodeBlock) => self.start_block(),
            Event::Language(language) => language.clone_into(&mut self.language),
            Event::End(ContainerKind::CodeBlock) => self.end_block(next),
            // A boundary ends the current line, unless that line is empty.
            Event::Boundary => {
                if self.is_after_line_prefix || !self.line_prefix.is_empty() {
                    self.scan_lines("\n", next);
                }
            }
            // A style that started before the block can end inside it.
            _ => next.push_event(event),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        self.scan_lines(text, next);
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (self.state == State::Buffering).then(|| self.code.len() + self.line_prefix.len())
    }

    fn commit(&mut self, next: &mut impl Sink) {
        next.push_event(&Event::Fence { language: &self.language, length: self.fence_length });
        next.push_text(&self.code);
        self.state = State::Streaming;
    }

    fn update_summary(&self, summary: &mut Summary) {
        summary.values_cut += self.indented_line_count;
    }
}
