//! The tree stage: the HTML standard's [tree construction], adapted to streaming.
//!
//! No tree is built. The stage opens and closes elements on an [`ElementSink`](crate::event::ElementSink)
//! with the nesting that a browser would produce, and stores nothing about closed elements.
//!
//! - [`builder`] has the state, including the [`stack`] of open elements and the [`active_formatting`] list.
//! - [`dispatch`] selects the rules for each token.
//! - [`body`], [`table`], [`foreign`] and [`adoption_agency`] implement those rules.
//!
//! # Differences from the standard
//!
//! - Emitted nodes cannot be moved or changed. This affects foster parenting ([`table`]), misnested
//!   formatting ([`adoption_agency`]), and the attributes of a second `<html>` or `<body>` tag, which are
//!   ignored.
//! - The stack ([`eviction`]) and the list of active formatting elements are bounded.
//! - Most insertion modes are derived from the open elements instead of being stored. Table parts directly
//!   inside a `template` are ignored.
//! - XHTML is parsed by the same rules, with support for self-closing tags and CDATA sections.
//!
//! [tree construction]: https://html.spec.whatwg.org/multipage/parsing.html#tree-construction

mod active_formatting;
mod adoption_agency;
mod body;
mod builder;
mod dispatch;
mod doctype;
mod eviction;
mod foreign;
mod node;
mod stack;
mod table;

pub(crate) use self::builder::TreeBuilder;
