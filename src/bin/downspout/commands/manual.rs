//! Prints shell completions and man pages, which are generated from the clap definition of the command.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::output::Target;

pub fn print_completions(mut command: Command, shell: Shell) -> Result<()> {
    // `generate` panics on a write error, so it writes to a `Vec`, which cannot fail.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    write_to_stdout(&script)
}

/// Prints the man page of `subcommand`, or of `root_command` if `subcommand` is `None`.
pub fn print_man_page(mut root_command: Command, subcommand: Option<&str>) -> Result<()> {
    root_command.build();
    let command = subcommand.and_then(|name| root_command.find_subcommand(name)).unwrap_or(&root_command);
    let mut man_page = Vec::new();
    Man::new(command.clone()).render(&mut man_page)?;
    write_to_stdout(&man_page)
}

fn write_to_stdout(bytes: &[u8]) -> Result<()> {
    let target = Target::Stdout;
    target.write_with(|output| output.write_all(bytes).map_err(|cause| target.wrap_write_error(cause)))
}
