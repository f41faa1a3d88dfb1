//! Plain-text utilities that several stages share, so that they all classify characters the same way.

mod characters;
mod hidden;
pub(crate) mod markers;
pub(crate) mod scan;

pub(crate) use self::characters::{
    ASCII_LOWERCASE_BIT, IRREGULAR_WHITESPACE, collapse_whitespace, find_irregular_whitespace, is_blank,
    is_collapsible_whitespace, is_invisible, is_line_numbers, is_sentence_terminator,
    may_be_irregular_whitespace, split_by_size, split_invisible, split_line_numbers,
};
pub(crate) use self::hidden::{HiddenCharacterFilter, remove_hidden_characters};
