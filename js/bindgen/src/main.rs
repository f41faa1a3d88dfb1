//! Usage: `bindgen MODULE OUTPUT_DIRECTORY`. Runs wasm-bindgen as a library, so that `Cargo.lock` pins its version and
//! nothing has to be installed.

use std::env::args_os;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [module, output_directory] = &args_os().skip(1).collect::<Vec<_>>()[..] else {
        bail!("usage: bindgen MODULE OUTPUT_DIRECTORY");
    };
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .reset_state_function(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(output_directory)
}
