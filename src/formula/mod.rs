//! Produces the TeX for a formula: the page's own TeX if there is any, and otherwise a translation of its MathML.

mod collector;
mod node;
mod source;
mod symbols;
mod translate;
mod writer;

pub(crate) use self::collector::{Formula, FormulaCollector};
pub(crate) use self::source::{DelimitedTex, may_start_delimited_tex, normalize_tex, strip_delimiters};
