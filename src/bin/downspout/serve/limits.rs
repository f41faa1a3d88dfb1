//! The proxy's resource limits and timeouts, and their flags.

use std::num::NonZero;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;

/// The buffer size of a connection in each direction, which is also the maximum size of a message head.
pub const MAX_BUFFER_BYTES: usize = 64 << 10;

/// The maximum number of fields in a message head. Real sites exceed hyper's default of 100.
pub const MAX_HEADER_FIELDS: usize = 1000;

/// The client socket, the origin socket, and a second origin socket that is pooled or still connecting.
const DESCRIPTORS_PER_CONNECTION: u64 = 3;

/// The file descriptors for the standard streams, the listener, the runtime and DNS lookups.
const RESERVED_DESCRIPTORS: u64 = 64;

/// The maximum of every timeout flag, which prevents deadlines from overflowing `Instant`.
const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Maximum number of concurrent client connections; further clients wait to be accepted
    #[arg(long, value_name = "N", default_value = "2048")]
    max_connections: NonZero<u16>,
    /// Maximum number of concurrent conversions; further conversions are queued, and get 503 on timeout
    #[arg(long, value_name = "N", default_value = "32")]
    pub max_conversions: NonZero<u16>,
}

impl LimitArgs {
    /// Raises the process's file descriptor limit as needed for `--max-connections`. Returns the number
    /// of connections that the resulting limit allows, which is at most `--max-connections`.
    pub fn raise_descriptor_limit(self) -> u16 {
        let max_connections = self.max_connections.get();
        let required_descriptors =
            u64::from(max_connections) * DESCRIPTORS_PER_CONNECTION + RESERVED_DESCRIPTORS;
        let descriptor_limit = rlimit::increase_nofile_limit(required_descriptors).unwrap_or_else(|error| {
            tracing::warn!("cannot raise the open file limit to {required_descriptors}: {error}");
            required_descriptors
        });
        if descriptor_limit >= required_descriptors {
            return max_connections;
        }
        let connection_limit =
            (descriptor_limit.saturating_sub(RESERVED_DESCRIPTORS) / DESCRIPTORS_PER_CONNECTION).max(1);
        tracing::warn!(
            "the open file limit of {descriptor_limit} allows only {connection_limit} concurrent connections"
        );
        connection_limit.try_into().unwrap_or(max_connections)
    }
}

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Timeouts")]
pub struct TimeoutArgs {
    /// Timeout for connecting to the upstream
    #[arg(long = "connect-timeout", value_name = "SECONDS", value_parser = parse_seconds, default_value = "10")]
    pub connect: Duration,
    /// Timeout for receiving the upstream's response head
    #[arg(long = "header-timeout", value_name = "SECONDS", value_parser = parse_seconds, default_value = "60")]
    pub header: Duration,
    /// Timeout for a conversion that is queued because of --max-conversions
    #[arg(long = "queue-timeout", value_name = "SECONDS", value_parser = parse_seconds, default_value = "10")]
    pub queue: Duration,
    /// Timeout for a stalled upstream body, and for a client that neither sends a request nor reads
    #[arg(long = "idle-timeout", value_name = "SECONDS", value_parser = parse_seconds, default_value = "75")]
    pub idle: Duration,
    /// Timeout for in-flight requests after SIGTERM or Ctrl-C
    #[arg(long = "drain-timeout", value_name = "SECONDS", value_parser = parse_seconds, default_value = "25")]
    pub drain: Duration,
}

/// Parses a timeout in seconds, which may be fractional.
fn parse_seconds(text: &str) -> anyhow::Result<Duration> {
    let timeout = Duration::try_from_secs_f64(text.parse()?)?;
    ensure!(
        !timeout.is_zero() && timeout <= MAX_TIMEOUT,
        "timeout must be greater than 0 and at most one year"
    );
    Ok(timeout)
}
