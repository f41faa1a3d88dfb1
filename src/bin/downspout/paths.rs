//! Path helpers: canonicalization of paths that may not exist yet, and file extension checks.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// A comparison key that is equal for any two paths that resolve to the same directory entry.
///
/// Hard links to one file are not equal, because writing an output replaces one directory entry and leaves the other
/// links unchanged.
#[derive(PartialEq, Eq, Hash)]
pub struct CanonicalPath(OsString);

impl CanonicalPath {
    pub fn new(path: &Path) -> Self {
        let mut path = resolve_symlinks(path).into_os_string();
        // The default file systems of Windows and macOS are case-insensitive.
        if cfg!(any(windows, target_os = "macos")) {
            path.make_ascii_lowercase();
        }
        Self(path)
    }
}

/// Returns `path` with every symbolic link resolved. Unlike [`Path::canonicalize`], accepts nonexistent paths and
/// dangling links.
pub fn resolve_symlinks(path: &Path) -> PathBuf {
    match path.canonicalize() {
        Ok(canonical) => return canonical,
        // Opening `path` fails with the same error, which is reported then. This arm also ends the recursion on a
        // symbolic link loop.
        Err(error) if error.kind() != ErrorKind::NotFound => return path.to_owned(),
        Err(_) => {}
    }
    let directory = get_parent_directory(path);
    match (path.read_link(), path.components().next_back()) {
        (Ok(link_target), _) => resolve_symlinks(&directory.join(link_target)),
        (_, Some(Component::Normal(name))) => resolve_symlinks(directory).join(name),
        (_, Some(Component::ParentDir)) => get_parent_directory(&resolve_symlinks(directory)).to_owned(),
        _ => path.to_owned(),
    }
}

/// Returns the parent of `path`, or `.` if `path` has no parent component.
pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns `path` without a trailing `.gz` or `.zst`. The extension is kept if the file name would become `.` or `..`.
pub fn strip_compression_extension(path: &Path) -> PathBuf {
    let is_compressed = has_extension(path, "gz") || has_extension(path, "zst");
    match path.file_stem() {
        Some(stem) if is_compressed && stem != "." && stem != ".." => path.with_file_name(stem),
        _ => path.to_owned(),
    }
}

/// Returns whether `path` ends in `.warc`, `.warc.gz` or `.warc.zst`.
pub fn has_warc_extension(path: &Path) -> bool {
    has_extension(&strip_compression_extension(path), "warc")
}

/// Returns whether the last extension of `path` is `extension`, ignoring ASCII case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
