//! The stub that replaces the `serve` module in a build without the cargo feature `serve`.

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::Args;

/// Accepts any arguments, including `--help`, so that every invocation reaches the error in [`run`].
#[derive(Args, Debug)]
#[command(disable_help_flag = true)]
pub struct ServeArgs {
    #[arg(hide = true, allow_hyphen_values = true)]
    _ignored: Vec<OsString>,
}

pub fn run(_: ServeArgs) -> Result<()> {
    bail!("this build does not include `serve`; reinstall with `cargo install downspout --features serve`")
}
