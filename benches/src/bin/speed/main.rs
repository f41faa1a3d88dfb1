//! Benchmarks downspout against other converters, in one process and on one core.

mod inputs;

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand, ValueEnum};
use downspout::{
    ChunkSize, Converter, MarkdownReader, Mode, Options, Tables, convert, to_chunks, to_markdown,
    to_markdown_with,
};
use downspout_benches::{Peer, run_no_op_handlers, stream_mdream};

/// Print throughput in MB/s, as a multiple of mdream's, and as a percentage of lol_html's with no-op handlers
#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    suite: Suite,
    /// The number of times each input is converted; the fastest time is reported
    #[arg(long, global = true, default_value_t = 9)]
    rounds: usize,
}

#[derive(Subcommand)]
enum Suite {
    /// Benchmark every converter on the .html files in each directory
    Pages {
        #[arg(required = true)]
        directories: Vec<PathBuf>,
        /// Skip every other converter except mdream
        #[arg(long)]
        quick: bool,
    },
    /// Compare with mdream on small pages, and on large pages that repeat one construct
    Shapes,
    /// Print MB/s for each mode through each library API, for interfaces.py
    Interfaces { directory: PathBuf },
}

/// A named function to be timed on inputs of type `T`.
struct Benchmark<'a, T> {
    name: String,
    run: Box<dyn Fn(&T) + 'a>,
}

impl<'a, T> Benchmark<'a, T> {
    fn new<R>(name: &str, function: impl Fn(&T) -> R + 'a) -> Self {
        let run = Box::new(move |input: &T| {
            black_box(function(black_box(input)));
        });
        Self { name: name.to_owned(), run }
    }
}

/// Returns the best time in seconds per call, indexed by benchmark and then by input.
///
/// The benchmarks are interleaved, so that noise affects them equally. Their order rotates each round, because the
/// first to run has a cold cache for the input.
fn measure_best_times<T>(
    benchmarks: &[Benchmark<T>],
    inputs: &[T],
    rounds: usize,
    repeat_count: usize,
) -> Vec<Vec<f64>> {
    let mut best_times = vec![vec![f64::MAX; inputs.len()]; benchmarks.len()];
    for round in 0..rounds {
        for (input_index, input) in inputs.iter().enumerate() {
            for position in 0..benchmarks.len() {
                let benchmark_index = (round + position) % benchmarks.len();
                let start = Instant::now();
                for _ in 0..repeat_count {
                    (benchmarks[benchmark_index].run)(input);
                }
                let seconds = start.elapsed().as_secs_f64() / repeat_count as f64;
                let best_time = &mut best_times[benchmark_index][input_index];
                *best_time = best_time.min(seconds);
            }
        }
    }
    best_times
}

fn convert_from_reader(html: &[u8], options: &Options) -> Vec<u8> {
    let mut markdown = Vec::new();
    convert(html, &mut markdown, options).expect("the input is within the limits");
    markdown
}

fn convert_in_slices(html: &str, slice_size: usize, options: &Options) -> io::Result<Vec<u8>> {
    let mut converter = Converter::new(Vec::new(), options);
    for slice in html.as_bytes().chunks(slice_size) {
        converter.write_all(slice)?;
    }
    Ok(converter.finish()?.0)
}

fn run_pages_suite(directory: &Path, rounds: usize, quick: bool) -> Result<()> {
    let (page_names, pages) = inputs::read_pages(directory)?;
    ensure!(!pages.is_empty(), "{} contains no .html files", directory.display());
    let agent_options = Options::new().mode(Mode::Agent);
    let main_options = Options::new().mode(Mode::Main);
    let grid_options = Options::new().tables(Tables::Grid);
    let rich_options = Options::new().rich(true);
    let mut benchmarks: Vec<Benchmark<String>> = vec![
        Benchmark::new("mdream", |html: &String| Peer::Mdream.convert(html)),
        Benchmark::new("lol_html, no-op handlers", |html: &String| run_no_op_handlers(html)),
        Benchmark::new("downspout to_markdown", |html: &String| to_markdown(html)),
        Benchmark::new("downspout convert", |html: &String| {
            convert_from_reader(html.as_bytes(), &Options::new())
        }),
        Benchmark::new("downspout agent mode", |html: &String| to_markdown_with(html, &agent_options)),
        Benchmark::new("downspout main mode", |html: &String| to_markdown_with(html, &main_options)),
        Benchmark::new("downspout --tables grid", |html: &String| to_markdown_with(html, &grid_options)),
        Benchmark::new("downspout --rich", |html: &String| to_markdown_with(html, &rich_options)),
        Benchmark::new("downspout 1 kB pushes", |html: &String| {
            convert_in_slices(html, 1000, &Options::new())
        }),
        Benchmark::new("mdream 1 kB pushes", |html: &String| {
            stream_mdream(html.as_bytes(), Vec::new(), 1000)
        }),
    ];
    let slow_peers = Peer::value_variants().iter().filter(|&&peer| !quick && peer != Peer::Mdream);
    benchmarks
        .extend(slow_peers.map(|peer| Benchmark::new(&peer.name(), |html: &String| peer.convert(html))));

    let megabytes = pages.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    println!("{}: {} pages, {megabytes:.1} MB", directory.display(), pages.len());
    println!("{:26}{:>8}{:>10}{:>10}  worst page", "", "MB/s", "x mdream", "of limit");
    let times = measure_best_times(&benchmarks, &pages, rounds, 1);
    // mdream is the first benchmark, and lol_html the second.
    let total_times: Vec<f64> = times.iter().map(|page_times| page_times.iter().sum()).collect();
    for (index, Benchmark { name, .. }) in benchmarks.iter().enumerate() {
        let speedups = times[0].iter().zip(&times[index]).map(|(mdream_time, time)| mdream_time / time);
        let (worst_speedup, worst_page) = speedups
            .zip(&page_names)
            .min_by(|(left, _), (right, _)| left.total_cmp(right))
            .expect("`pages` is not empty");
        println!(
            "{name:26}{:8.0}{:10.2}{:9.0}%  {worst_speedup:.2} {worst_page}",
            megabytes / total_times[index],
            total_times[0] / total_times[index],
            100.0 * total_times[1] / total_times[index]
        );
    }
    Ok(())
}

fn run_shapes_suite(rounds: usize) {
    let benchmarks = [
        Benchmark::new("mdream", |input: &inputs::Input| Peer::Mdream.convert(&input.text)),
        Benchmark::new("to_markdown", |input: &inputs::Input| to_markdown(&input.text)),
        Benchmark::new("convert", |input: &inputs::Input| convert_from_reader(&input.bytes, &Options::new())),
        Benchmark::new("lol_html", |input: &inputs::Input| run_no_op_handlers(&input.text)),
    ];
    let headers = benchmarks[1..].iter().map(|benchmark| format!("{:>12} x mdream", benchmark.name));
    println!("{:26}{:>12}{}", "", "mdream MB/s", headers.collect::<String>());
    for input in inputs::generate_shapes() {
        let repeat_count = (100_000 / input.text.len()).max(1);
        let times =
            measure_best_times(&benchmarks, std::slice::from_ref(&input), rounds, repeat_count).concat();
        let speed = input.text.len() as f64 / 1e6 / times[0];
        let ratios = times[1..].iter().map(|time| format!("{:21.2}", times[0] / time));
        println!("{:26}{speed:12.0}{}", input.name, ratios.collect::<String>());
    }
}

fn run_interfaces_suite(directory: &Path, rounds: usize) -> Result<()> {
    let (_, pages) = inputs::read_pages(directory)?;
    let chunk_size = ChunkSize::new(1500)?;
    // In the same order as `MODES` in interfaces.py.
    let column_options = [
        Options::new().mode(Mode::Balanced),
        Options::new().mode(Mode::Minimal),
        Options::new().rich(true),
        Options::new().mode(Mode::Agent),
        Options::new().mode(Mode::Main),
    ];
    /// The name of an API, and a function that calls the API and returns the length of its output.
    type Interface<'a> = (&'a str, &'a dyn Fn(&str, &Options) -> usize);
    let interfaces: [Interface; 6] = [
        ("mdream", &|html, _| Peer::Mdream.convert(html).len()),
        ("to_markdown", &|html, options| to_markdown_with(html, options).len()),
        ("convert", &|html, options| convert_from_reader(html.as_bytes(), options).len()),
        ("MarkdownReader", &|html, options| {
            let mut markdown = Vec::new();
            MarkdownReader::new(html.as_bytes(), options)
                .read_to_end(&mut markdown)
                .expect("the input is within the limits")
        }),
        ("pushes of 1 kB", &|html, options| {
            convert_in_slices(html, 1000, options).expect("writing to a `Vec` cannot fail").len()
        }),
        ("to_chunks", &|html, options| to_chunks(html, chunk_size, options).len()),
    ];
    let megabytes = pages.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    for (name, run) in interfaces {
        let benchmarks = column_options.each_ref().map(|options| {
            Benchmark::new(name, move |pages: &Vec<String>| {
                pages.iter().map(|html| run(html, options)).sum::<usize>()
            })
        });
        let times = measure_best_times(&benchmarks, std::slice::from_ref(&pages), rounds, 1).concat();
        let speeds: Vec<_> = times.iter().map(|time| format!("{:8.1}", megabytes / time)).collect();
        println!("{name:28} {}", speeds.join(" "));
    }
    Ok(())
}

fn main() -> Result<()> {
    let Args { suite, rounds } = Args::parse();
    match suite {
        Suite::Pages { directories, quick } => {
            for directory in &directories {
                run_pages_suite(directory, rounds, quick)?;
            }
        }
        Suite::Shapes => run_shapes_suite(rounds),
        Suite::Interfaces { directory } => run_interfaces_suite(&directory, rounds)?,
    }
    Ok(())
}
