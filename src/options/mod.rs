//! The configuration of a conversion: [`Options`], which many pages share, and a [`Page`] for each input.
//!
//! The stages never test the mode. They read the [`Policy`] that is derived from the options.

mod builder;
mod callback;
mod chunk_options;
mod chunk_size;
mod mode;
mod page;
mod policy;
mod rules;
mod selector;

pub use self::builder::Options;
pub use self::chunk_options::ChunkOptions;
pub(crate) use self::chunk_options::LengthFunction;
pub use self::chunk_size::ChunkSize;
pub use self::mode::{Mode, Tables};
pub use self::page::Page;
pub(crate) use self::page::UrlMap;
pub(crate) use self::policy::{ImagePolicy, OutputKind, Policy};
pub(crate) use self::rules::Rule;
pub use self::rules::{Action, Element, RoleName};
pub(crate) use self::selector::Selector;
