//! `downspout serve`: a reverse proxy that consists of the Markdown layer on top of an HTTP client.
//!
//! [`Server`] accepts a request and passes it through the layer to [`Upstream`], which forwards it to
//! the origin.

mod access_log;
mod args;
mod client_socket;
mod connector;
mod drain;
mod error;
mod forwarded;
mod hop_by_hop;
mod idle_timeout;
mod limits;
mod location;
mod log;
mod origin;
mod pool;
mod server;
mod upstream;

use std::io::{self, Write};

use anyhow::Context;
use tokio::runtime;
use tower_layer::Layer;

pub use args::ServeArgs;
use drain::Drain;
use log::Logger;
use server::Server;
use upstream::Upstream;

/// The number of task polls after which tokio checks for I/O events. One poll of a conversion is
/// comparatively long, so the default of 61 would delay new requests while a huge page is converted.
const EVENT_INTERVAL_TICKS: u32 = 4;

/// Runs the proxy until SIGTERM or Ctrl-C, and then drains the in-flight requests.
///
/// # Errors
///
/// Fails if startup fails, for example because a flag is invalid or the listen address is in use.
pub fn run(args: ServeArgs) -> anyhow::Result<()> {
    let runtime =
        runtime::Builder::new_multi_thread().event_interval(EVENT_INTERVAL_TICKS).enable_all().build()?;
    let logger = Logger::install_global()?;
    let result = runtime.block_on(run_proxy(args));
    logger.flush_and_stop();
    result
}

async fn run_proxy(args: ServeArgs) -> anyhow::Result<()> {
    let drain = Drain::default();
    let timeouts = args.timeouts;
    let layer = args.build_layer()?;
    let service = layer.layer(Upstream::new(args.upstream, args.forwarding, timeouts, drain.clone())?);
    let listener =
        server::bind_listener(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
    let max_connections = args.limits.raise_descriptor_limit();
    let server = Server::new(service, max_connections, timeouts.idle, drain.clone());
    let shutdown_signal = register_shutdown_signal().context("cannot install the signal handlers")?;
    writeln!(io::stdout(), "listening on http://{}", listener.local_addr()?)?;
    tokio::select! {
        () = server.accept_connections(listener) => {}
        () = shutdown_signal => {}
    }
    drain.drain_tasks(timeouts.drain).await;
    Ok(())
}

/// Returns a future that completes on SIGTERM or SIGINT. A signal that the parent process set to be
/// ignored remains ignored.
#[cfg(unix)]
fn register_shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use std::task::Poll;

    use tokio::signal::unix::{SignalKind, signal};

    let mut signal_streams = [SignalKind::terminate(), SignalKind::interrupt()]
        .into_iter()
        .filter(|kind| !crate::signals::is_ignored(kind.as_raw_value()))
        .map(signal)
        .collect::<io::Result<Vec<_>>>()?;
    Ok(std::future::poll_fn(move |cx| {
        let is_signalled = signal_streams.iter_mut().any(|signal| signal.poll_recv(cx).is_ready());
        if is_signalled { Poll::Ready(()) } else { Poll::Pending }
    }))
}

/// Returns a future that completes on Ctrl-C.
#[cfg(windows)]
fn register_shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
