//! The filter stage: determines the visibility of each element from its tag, the
//! [`Policy`](crate::options::Policy), and the caller's selectors and rules.
//!
//! The filter forwards every element, including dropped ones, with an [`ElementVisibility`]. The next stage
//! can therefore still read metadata and style sheets from content that is not converted.
//!
//! [`WrapperBuffer`] precedes the filter, and restores a dropped element that wraps the page's article.

mod boilerplate;
mod disclosure;
mod dropped_text;
mod matcher;
mod sink;
mod stage;
mod state;
mod wrapper_buffer;
mod wrapper_context;
mod wrapper_tree;

pub(crate) use self::sink::{ElementVisibility, FilteredElementSink};
pub(crate) use self::stage::Filter;
pub(crate) use self::wrapper_buffer::WrapperBuffer;
