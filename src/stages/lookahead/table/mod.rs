//! Converts each HTML table to a Markdown table, to paragraphs or to a list.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`pass`] | The state machine that processes table events. |
//! | [`grid`] | Buffers rows, and assigns their cells to columns. |
//! | [`shape`] | Classifies the buffered rows, to select the output form. |
//! | [`financial`] | Removes the spacer and symbol columns of financial tables. |
//! | [`emit`] | Emits the buffered rows in each output form. |

mod emit;
mod financial;
mod grid;
mod pass;
mod shape;

pub(super) use self::pass::TablePass;
