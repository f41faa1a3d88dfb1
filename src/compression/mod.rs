//! Decompression of files, and the content codings of HTTP bodies.

mod coding;
#[cfg(feature = "warc")]
mod file;
#[cfg(feature = "warc")]
mod member;
#[cfg(feature = "warc")]
mod recovery;
#[cfg(feature = "warc")]
mod rewind;

pub(crate) use self::coding::{Coding, ZSTD_WINDOW_LOG, is_zlib_header};
#[cfg(feature = "warc")]
pub(crate) use self::file::Decompressor;
#[cfg(feature = "warc")]
pub use self::file::decompress;
#[cfg(feature = "warc")]
pub(crate) use self::recovery::CorruptMember;
