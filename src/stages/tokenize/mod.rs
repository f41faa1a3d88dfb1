//! The tokenize stage: converts text to HTML tokens, as in the HTML standard's [tokenization].
//!
//! lol_html does the tokenizing, in two steps for each slice of the input:
//!
//! 1. [`recorder`] runs a lol_html rewriter, whose handlers record the byte range of each start tag, text
//!    run, comment and doctype.
//! 2. [`replay`] emits the recorded tokens to a [`TokenSink`](crate::html::TokenSink). It also parses what
//!    lol_html has no handler for: end tags ([`tag_scan`]) and character references ([`text_decoder`]).
//!
//! [`tokenizer`] drives both steps, and [`block`] runs the first step ahead of time on other threads. Long raw
//! text that the sink ignores is skipped instead ([`raw_text`]).
//!
//! Unlike the standard, this stage limits the length of a tag, the number of attributes in a tag and the
//! length of a character reference, and it reports no parse errors.
//!
//! [tokenization]: https://html.spec.whatwg.org/multipage/parsing.html#tokenization

mod block;
mod character_reference;
mod input;
mod raw_text;
mod recorder;
mod replay;
mod tag_scan;
mod text_decoder;
mod tokenizer;

pub(crate) use self::block::TokenizedBlock;
pub(crate) use self::tokenizer::{Progress, Tokenizer};
