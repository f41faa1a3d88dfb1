//! Runs another converter as a command, so that external tools can measure it.

use std::io::{self, Write};

use clap::Parser;
use downspout_benches::{Peer, stream_mdream};

/// Convert standard input with another converter, streaming if that converter supports it
#[derive(Parser)]
struct Args {
    /// The converter to run
    peer: Peer,
}

fn main() -> io::Result<()> {
    let input = io::stdin().lock();
    let mut output = io::stdout().lock();
    match Args::parse().peer {
        Peer::Mdream => stream_mdream(input, output, 64 << 10),
        peer => {
            let html = io::read_to_string(input)?;
            output.write_all(peer.convert(html.trim_start_matches('\u{FEFF}')).as_bytes())
        }
    }
}
