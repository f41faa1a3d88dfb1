//! The content codings of HTTP (RFC 9110 §8.4).

/// The base-2 logarithm of the maximum Zstandard window size. RFC 9659 limits the window to 8 MiB in HTTP, whereas
/// the decoder's default limit is 128 MiB.
pub(crate) const ZSTD_WINDOW_LOG: u32 = 23;

/// A content coding that this crate can decode.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coding {
    Identity,
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    pub(crate) const ALL: [Self; 5] = [Self::Identity, Self::Gzip, Self::Deflate, Self::Brotli, Self::Zstd];

    /// Returns the tokens that identify this coding in a header field: the canonical name, followed by any aliases.
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::Identity => &["identity"],
            Self::Gzip => &["gzip", "x-gzip"],
            Self::Deflate => &["deflate"],
            Self::Brotli => &["br"],
            Self::Zstd => &["zstd"],
        }
    }
}

/// Returns whether `body` starts with a zlib header: the compression method is 8, and the first two bytes, read as a
/// big-endian integer, are a multiple of 31 (RFC 1950 §2.2).
///
/// Some servers send the `deflate` coding without its zlib wrapper (RFC 9110 §8.4.1.2).
pub(crate) fn is_zlib_header(body: &[u8]) -> bool {
    matches!(*body, [method, flags, ..] if method & 0x0F == 8 && u16::from_be_bytes([method, flags]) % 31 == 0)
}
