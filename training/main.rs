//! The sampler: converts pages in main mode and writes the model's inputs or outputs for `train.py`.
//!
//! `training tokens|features|markdown MODEL` reads the path of a page from each line of standard input. For each
//! page, it writes a line with the byte count of the output, followed by the output.
//!
//! `training feature-count` prints the number of features per block.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::{env, fs};

use downspout::training::{FEATURE_COUNT, Sample, record_sample, set_model};
use downspout::{Mode, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.as_slice() {
        [command] if command == "feature-count" => println!("{FEATURE_COUNT}"),
        [output_kind, model_path] => {
            set_model(fs::read(model_path)?.leak());
            write_outputs(output_kind)?;
        }
        _ => return Err("usage: training feature-count | training tokens|features|markdown MODEL".into()),
    }
    Ok(())
}

fn write_outputs(output_kind: &str) -> Result<(), Box<dyn Error>> {
    let options = Options::new().mode(Mode::Main);
    let mut stdout = BufWriter::new(io::stdout().lock());
    for page_path in io::stdin().lines() {
        let html_bytes = fs::read(page_path?)?;
        let convert_page = || downspout::to_markdown_with(&String::from_utf8_lossy(&html_bytes), &options);
        let output = match output_kind {
            "tokens" => serialize_tokens(&record_sample(convert_page))?,
            "features" => record_sample(convert_page).features,
            "markdown" => convert_page().into_bytes(),
            _ => return Err(format!("expected tokens, features or markdown, got {output_kind:?}").into()),
        };
        writeln!(stdout, "{}", output.len())?;
        stdout.write_all(&output)?;
    }
    Ok(stdout.flush()?)
}

/// Returns the elements and blocks of `sample` as JSON, with an array of fields for each.
fn serialize_tokens(sample: &Sample) -> serde_json::Result<Vec<u8>> {
    let elements: Vec<_> =
        sample.elements.iter().map(|element| (element.parent_index, &element.tokens)).collect();
    let blocks: Vec<_> =
        sample.blocks.iter().map(|block| (block.element_index, &block.tokens, &block.text)).collect();
    serde_json::to_vec(&(elements, blocks))
}
