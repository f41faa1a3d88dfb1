//! The WebAssembly module of the npm package. It only marshals values: `lib/index.ts` defines the API, and the
//! `downspout` crate implements the conversion.
//!
//! A JavaScript exception that passes through Rust frames runs no destructors. This crate therefore reads only
//! primitive values, and never calls the user's getters or callbacks directly.

mod converter;
mod errors;
mod format;
mod negotiation;
mod results;
mod settings;
