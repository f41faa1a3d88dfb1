//! Converts filtered elements to [unresolved events](crate::event::unresolved), according to their roles.
//!
//! [`SemanticAnalyzer`] classifies each element and dispatches on its role to an `open_*` handler. The handler
//! returns a `CloseAction`, which is stored in the element's `Frame` and selects the `close_*` handler that runs
//! when the element ends. Both handlers are in the same module.
//!
//! | Modules | Contents |
//! | --- | --- |
//! | `analyzer`, `dispatch`, `frame` | The stage, the dispatch on roles, and the state of each open element. |
//! | `code`, `embeds`, `footnotes`, `formulas`, `images`, `sections`, `styling`, `tables`, `user_rules` | Handlers with private state. |
//! | `annotations`, `blocks`, `inlines`, `tabs`, `terms` | Stateless handlers. |
//! | `context`, `depths`, `emitter`, `urls` | The state that all handlers share. |
//! | `tracking` | The removal of tracking parameters from URLs. |
//! | `page_metadata` | Metadata collection and front matter. |
//!
//! # Buffering
//!
//! The window bounds each of four buffers: a code gutter, a formula, a text run that may be TeX, and the registry
//! of footnote labels. All other buffers have small fixed limits.

mod analyzer;
mod annotations;
mod blocks;
mod code;
mod context;
mod depths;
mod dispatch;
mod embeds;
mod emitter;
mod footnote_registry;
mod footnotes;
mod formulas;
mod frame;
mod images;
mod inlines;
mod page_metadata;
mod sections;
mod styling;
mod tables;
mod tabs;
mod terms;
mod tracking;
mod urls;
mod user_rules;

pub(crate) use self::analyzer::SemanticAnalyzer;
pub(crate) use self::urls::UrlResolver;
