//! The baseline for the proxy's throughput: the library alone, with the proxy's options.

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;

use clap::Parser;
use downspout::{Converter, Mode, Options};

/// Convert one page repeatedly, so that proxy/measure.py can measure the CPU time
#[derive(Parser)]
struct Args {
    /// The HTML file to convert
    page: PathBuf,
    /// The number of conversions
    repeat_count: u32,
}

fn main() -> anyhow::Result<()> {
    let Args { page, repeat_count } = Args::parse();
    let html = fs::read(page)?;
    let options = Options::new().mode(Mode::Agent).front_matter(true).encoding("utf-8")?;
    for _ in 0..repeat_count {
        let mut converter = Converter::new(Vec::new(), &options);
        converter.push(&html)?;
        black_box(converter.finish()?);
    }
    Ok(())
}
