//! Opens an input, decompresses it, and rejects unsupported formats.

mod probe;

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use downspout::Format;

use self::probe::probe_format;
use crate::messages::DisplayPath;
use crate::paths;

pub type Reader = Box<dyn Read + Send>;

/// An open input.
pub enum Input {
    /// Decompressed HTML or JSON Lines.
    Text(Reader),
    /// A WARC file, which is still compressed because its reader verifies the checksums.
    Warc(Reader),
}

/// The expected content of a text input.
#[derive(Clone, Copy, PartialEq)]
pub enum InputKind {
    Html,
    /// HTML whose charset is specified with `--encoding` or `--default-encoding`, so UTF-16 does not need a byte order mark.
    HtmlWithExplicitCharset,
    JsonLines,
}

/// The location of an input. `Display` formats it for messages.
pub enum Source {
    Stdin,
    File(PathBuf),
}

impl Source {
    /// Returns the source for an `INPUT` argument. `None` and `-` denote standard input.
    pub fn from_argument(argument: Option<PathBuf>) -> Self {
        argument.filter(|path| path != Path::new("-")).map_or(Self::Stdin, Self::File)
    }

    /// Returns the source as it was written on the command line.
    pub fn as_argument(&self) -> Cow<'_, str> {
        match self {
            Self::Stdin => "-".into(),
            Self::File(path) => path.to_string_lossy(),
        }
    }

    /// Returns whether the file extension is `.xhtml`, ignoring any compression extension.
    pub fn is_xhtml(&self) -> bool {
        matches!(self, Self::File(path) if paths::has_extension(&paths::strip_compression_extension(path), "xhtml"))
    }

    /// Opens and decompresses the source. If the content is neither text nor WARC, returns an error that names the
    /// detected format.
    pub fn open(&self, kind: InputKind) -> Result<Input> {
        let (format, reader) = self.open_decompressed(kind).map_err(|cause| self.wrap_read_error(cause))?;
        match format {
            Format::Text => Ok(Input::Text(reader)),
            Format::Warc => Ok(Input::Warc(reader)),
            Format::Utf16WithoutBom { label } => match kind {
                InputKind::HtmlWithExplicitCharset => Ok(Input::Text(reader)),
                InputKind::Html => bail!(
                    "{self}: the input appears to be UTF-16 without a byte order mark; pass --default-encoding {label}"
                ),
                InputKind::JsonLines => bail!("{self}: the input appears to be UTF-16, not UTF-8"),
            },
            Format::Gzip | Format::Zstd => {
                bail!("{self}: the input is {format} inside a compressed file, not HTML")
            }
            _ => bail!("{self}: {}", format.describe_mismatch("HTML")),
        }
    }

    /// Opens the source. Returns the format of its content under at most one layer of compression, and a reader, which
    /// is decompressed unless the format is WARC.
    fn open_decompressed(&self, kind: InputKind) -> io::Result<(Format, Reader)> {
        let raw: Reader = match self {
            Self::Stdin => Box::new(io::stdin()),
            Self::File(path) => Box::new(File::open(path)?),
        };
        probe_format(raw, kind == InputKind::JsonLines)
    }

    /// Returns `cause` with the context "cannot read" and the name of this source.
    pub fn wrap_read_error(&self, cause: io::Error) -> anyhow::Error {
        anyhow::Error::new(cause).context(format!("cannot read {self}"))
    }
}

impl Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stdin => formatter.write_str("standard input"),
            Self::File(path) => DisplayPath(path).fmt(formatter),
        }
    }
}
