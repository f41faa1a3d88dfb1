//! Extracts a page's metadata: its title, author, publication date and similar fields.
//!
//! A page can declare the same field in several ways, so extraction has three steps:
//!
//! 1. `collector` receives the page's elements and text, and detects declared values with the help of `markup` and
//!    `json_ld`. In main mode, `visible` also finds bylines and dates, with the help of `hints`, `labels` and
//!    `dateline`.
//! 2. `candidates` stores one declared value per source, and `mentions` stores the visible values. `author`, `date`,
//!    `language` and `price` normalize them.
//! 3. `resolve` selects one value per field, with the help of `title`.
//!
//! To add a field, add a row to the table in `fields`, list its sources in the table in `sources`, and detect
//! those sources, usually with a row in `markup`.

mod author;
mod candidates;
mod collector;
mod date;
mod dateline;
mod fields;
mod hints;
mod json_ld;
mod json_repair;
mod labels;
mod language;
mod markup;
mod mentions;
mod month;
mod price;
mod product;
mod resolve;
mod sources;
mod strings;
mod title;
mod visible;

pub(crate) use self::collector::{CollectionScope, MetadataCollector};
pub use self::fields::Metadata;
pub(crate) use self::fields::MetadataField;
