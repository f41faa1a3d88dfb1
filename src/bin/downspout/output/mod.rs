//! Opens the output. A regular file is written atomically, and any other output is written in place.

mod atomic_file;

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::atomic_file::AtomicFile;
use crate::messages::DisplayPath;

/// The location of an output. `Display` formats it for messages.
#[derive(Clone)]
pub enum Target {
    Stdout,
    File(PathBuf),
}

/// An open [`Target`].
enum Output {
    /// A pipe, a device or an inherited file descriptor, which can only be written in place.
    Stream(Box<dyn Write + Send>),
    Atomic(AtomicFile),
}

impl Target {
    /// Returns the target for an `--output` argument. `None`, `-` and `/dev/stdout` denote standard output.
    pub fn from_argument(argument: Option<PathBuf>) -> Self {
        let is_stdout = |path: &Path| path == Path::new("-") || path == Path::new("/dev/stdout");
        argument.filter(|path| !is_stdout(path)).map_or(Self::Stdout, Self::File)
    }

    /// Opens the target, calls `write` with an unbuffered writer, and returns the result. A regular file is created
    /// or replaced only if `write` succeeds.
    pub fn write_with<T>(&self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        match self.open().map_err(|cause| self.wrap_write_error(cause))? {
            Output::Stream(mut stream) => write(&mut stream),
            Output::Atomic(mut file) => {
                let value = write(file.as_file_mut())?;
                file.commit().map_err(|cause| self.wrap_write_error(cause))?;
                Ok(value)
            }
        }
    }

    fn open(&self) -> io::Result<Output> {
        let Self::File(path) = self else {
            return Ok(Output::Stream(Box::new(open_stdout()?)));
        };
        // Opening in append mode does not modify the file, and fails in the same cases as the shell's `>`, such as
        // for a read-only file.
        let existing_file = match File::options().append(true).open(path) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return AtomicFile::new(path).map(Output::Atomic);
            }
            Err(error) => return Err(error),
        };
        let metadata = existing_file.metadata()?;
        if metadata.is_file() && !is_descriptor_path(path) {
            AtomicFile::with_metadata(path, &metadata).map(Output::Atomic)
        } else {
            Ok(Output::Stream(Box::new(existing_file)))
        }
    }

    /// Returns `cause` with the context "cannot write" and the name of this target.
    pub fn wrap_write_error(&self, cause: io::Error) -> anyhow::Error {
        anyhow::Error::new(cause).context(format!("cannot write {self}"))
    }
}

impl Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stdout => formatter.write_str("standard output"),
            Self::File(path) => DisplayPath(path).fmt(formatter),
        }
    }
}

/// Returns whether `path` refers to an inherited file descriptor. Such a file must not be replaced, because the
/// process that opened the descriptor would continue to write to the old file.
fn is_descriptor_path(path: &Path) -> bool {
    ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix))
}

/// Returns an unbuffered duplicate of standard output. `Stdout` is line-buffered, and would split each write at its
/// last newline.
#[cfg(unix)]
fn open_stdout() -> io::Result<File> {
    use std::os::fd::AsFd;
    io::stdout().as_fd().try_clone_to_owned().map(File::from)
}

/// Returns `Stdout`, which is the only writer that can write UTF-8 to a Windows console.
#[cfg(not(unix))]
fn open_stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}
