//! Tests `downspout serve` over loopback sockets. Each test drives both the client and the origin from
//! one thread, so that the order of events is deterministic.

#![cfg(feature = "serve")]

mod bodies;
mod caching;
mod clients;
mod codings;
mod compress;
mod connection;
mod forwarded_fields;
mod harness;
mod lifecycle;
mod limits;
mod log;
mod negotiation;
#[cfg(unix)]
mod nginx;
mod pool;
mod preconditions;
mod proxying;
