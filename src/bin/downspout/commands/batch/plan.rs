//! Finds the input files of a batch and computes their output paths, before any output is written.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use crate::config::{BatchTask, Destination, SymlinkPolicy};
use crate::input::Source;
use crate::messages::{self, DisplayPath};
use crate::paths::{self, CanonicalPath};
use crate::stats::Stats;

/// The extensions that identify a page in an input directory. They are matched case-insensitively, and may be followed
/// by `.gz` or `.zst`.
pub const PAGE_EXTENSIONS: [&str; 3] = ["html", "htm", "xhtml"];

/// An input file and its output path.
pub struct PlannedFile {
    pub input: PathBuf,
    /// The output path. It is unused if the destination is a single JSON Lines output.
    pub output: PathBuf,
    /// The number of components of `input` below its input directory, or 1 for a file on the command line.
    pub depth: usize,
}

/// The files that a batch converts.
pub struct Plan {
    pub files: Vec<PlannedFile>,
    /// The counts of skipped and unreadable directory entries. The errors have already been printed.
    pub stats: Stats,
    output_directory: PathBuf,
    /// The extension of the output file for an HTML input.
    page_output_extension: &'static str,
}

impl Plan {
    /// Collects the files of `task`, traversing each input directory recursively in file name order.
    pub fn new(task: &BatchTask) -> Self {
        let output_directory = match &task.destination {
            Destination::Directory(directory) => directory.clone(),
            Destination::JsonLines(_) => PathBuf::new(),
        };
        let page_output_extension = if task.config.chunk_options.is_some() { "jsonl" } else { "md" };
        let mut plan =
            Self { files: Vec::new(), stats: Stats::default(), output_directory, page_output_extension };
        for input in &task.inputs {
            if input.is_dir() {
                plan.add_directory(input, task.symlink_policy);
            } else {
                let output = plan.compute_output_path(Path::new(input.file_name().unwrap_or_default()));
                plan.files.push(PlannedFile { input: input.clone(), output, depth: 1 });
            }
        }
        plan
    }

    fn add_directory(&mut self, directory: &Path, symlink_policy: SymlinkPolicy) {
        let root = paths::resolve_symlinks(directory);
        let is_external_symlink = |entry: &DirEntry| {
            entry.path_is_symlink() && !paths::resolve_symlinks(entry.path()).starts_with(&root)
        };
        let mut entries = WalkDir::new(directory).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry)
                    if symlink_policy == SymlinkPolicy::FollowInternal && is_external_symlink(&entry) =>
                {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    if entry.file_type().is_dir() || has_page_extension(entry.path()) {
                        messages::print_warning(
                            DisplayPath(entry.path()),
                            "skipping a symbolic link that points outside the input directory; \
                             pass --follow-links to follow it",
                        );
                    }
                    self.stats.skipped_files += 1;
                }
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && has_page_extension(entry.path()) => {
                    let input = entry.into_path();
                    let relative_path: PathBuf = input.iter().skip(directory.iter().count()).collect();
                    let output = self.compute_output_path(&relative_path);
                    self.files.push(PlannedFile { input, output, depth: relative_path.iter().count() });
                }
                Ok(_) => self.stats.skipped_files += 1,
                Err(error) => {
                    let path = error.path().unwrap_or(directory).to_owned();
                    self.handle_traversal_error(path, error.into_io_error());
                }
            }
        }
    }

    /// Returns the output path for the input at `relative_path`, which is relative to its input directory.
    fn compute_output_path(&self, relative_path: &Path) -> PathBuf {
        let extension =
            if paths::has_warc_extension(relative_path) { "jsonl" } else { self.page_output_extension };
        let mut output_path = paths::strip_compression_extension(relative_path);
        // `Path::with_extension` would turn `..html` into `..`.
        output_path.set_extension(extension);
        self.output_directory.join(output_path)
    }

    /// Reports or counts the entry at `path`, which could not be traversed. `cause` is `None` for a symbolic link loop.
    fn handle_traversal_error(&mut self, path: PathBuf, cause: Option<io::Error>) {
        match cause {
            None => {
                messages::print_warning(
                    DisplayPath(&path),
                    "skipping a symbolic link to an ancestor directory",
                );
            }
            Some(_) if !has_page_extension(&path) && !path.is_dir() => self.stats.skipped_files += 1,
            Some(cause) => {
                messages::print_error(&Source::File(path).wrap_read_error(cause));
                self.stats.failed_inputs += 1;
            }
        }
    }

    /// Returns a conflict for each output that would overwrite an input or another output, directly or through
    /// symbolic links.
    pub fn find_conflicts(&self) -> Vec<Conflict<'_>> {
        let (input_paths, output_paths): (Vec<_>, Vec<_>) = self
            .files
            .par_iter()
            .map(|file| (CanonicalPath::new(&file.input), CanonicalPath::new(&file.output)))
            .unzip();
        let input_paths: HashSet<_> = input_paths.iter().collect();
        let mut files_by_output = HashMap::with_capacity(output_paths.len());
        let mut conflicts = Vec::new();
        for (file, output_path) in self.files.iter().zip(&output_paths) {
            if input_paths.contains(output_path) {
                conflicts.push(Conflict::OverwritesInput(file));
            } else if let Some(earlier_file) = files_by_output.insert(output_path, file) {
                conflicts.push(Conflict::SameOutput(earlier_file, file));
            }
        }
        conflicts
    }
}

/// An output path that cannot be written without losing data.
pub enum Conflict<'a> {
    SameOutput(&'a PlannedFile, &'a PlannedFile),
    OverwritesInput(&'a PlannedFile),
}

impl Display for Conflict<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SameOutput(first, second) => write!(
                formatter,
                "{} and {} would both be written to {}",
                DisplayPath(&first.input),
                DisplayPath(&second.input),
                DisplayPath(&second.output)
            ),
            Self::OverwritesInput(file) => write!(
                formatter,
                "{} would be written to {}, which is an input",
                DisplayPath(&file.input),
                DisplayPath(&file.output)
            ),
        }
    }
}

fn has_page_extension(path: &Path) -> bool {
    let path = paths::strip_compression_extension(path);
    PAGE_EXTENSIONS.iter().any(|extension| paths::has_extension(&path, extension))
}
