//! The `downspout` command.
//!
//! [`args`] declares the flags, [`config`] resolves them into a [`Task`], and a module in [`commands`] runs the task.
//! The reverse proxy, [`serve`], is a subcommand with separate flags.

// The groups are ordered from high level to low level: no module imports from an earlier group.
mod commands;
#[cfg_attr(not(feature = "serve"), path = "without_serve.rs")]
mod serve;

mod jsonl;

mod args;
mod config;

mod input;
mod output;
mod stats;

mod messages;
mod paths;
#[cfg(unix)]
mod signals;

mod escape;

use std::io::{self, Write};
use std::process::{self, ExitCode};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::args::MainArgs;
use crate::config::Task;
use crate::serve::ServeArgs;

/// The exit status for invalid arguments. clap uses the same status for parse errors.
const USAGE_ERROR_STATUS: u8 = 2;

/// Convert HTML to Markdown as a stream
#[derive(Parser)]
#[command(version, override_usage = args::USAGE, after_help = args::EPILOGUE, max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
struct Cli {
    #[command(flatten)]
    args: MainArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a reverse proxy that responds with Markdown (requires the cargo feature `serve`)
    Serve(Box<ServeArgs>),
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| exit_with_parse_error(&error));
    let result = match cli.command {
        Some(Command::Serve(args)) => serve::run(*args).map(|()| ExitCode::SUCCESS),
        None => match Task::from_args(cli.args) {
            Ok(task) => run_task(task),
            Err(error) => {
                messages::print_error(&error);
                return ExitCode::from(USAGE_ERROR_STATUS);
            }
        },
    };
    match result {
        Ok(status) => status,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            messages::print_error(&error);
            ExitCode::FAILURE
        }
    }
}

/// Prints `error` and exits. clap quotes arguments verbatim, and a glob can pass any file name as an argument.
fn exit_with_parse_error(error: &clap::Error) -> ! {
    let message = error.render().to_string();
    let escaped_message: String = message.split_terminator('\n').map(escape::format_line).collect();
    if !error.use_stderr() || escaped_message == message {
        error.exit();
    }
    let _ = io::stderr().write_all(escaped_message.as_bytes());
    process::exit(USAGE_ERROR_STATUS.into())
}

/// Runs `task` and returns the exit status.
fn run_task(task: Task) -> Result<ExitCode> {
    match task {
        Task::Batch(task) => return commands::batch::run(task),
        Task::Single(task) => commands::single::run(task)?,
        Task::Jsonl(task) => commands::jsonl::run(task)?,
        Task::Completions(shell) => commands::manual::print_completions(Cli::command(), shell)?,
        Task::ManPage { subcommand } => {
            commands::manual::print_man_page(Cli::command(), subcommand.as_deref())?
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns whether `error` means that the reader of the output closed the pipe early, as `head` does.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
