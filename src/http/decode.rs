//! Decodes a content coding, and tolerates the same malformed bodies as browsers do.

use std::io::{self, Cursor};
use std::pin::Pin;

use async_compression::tokio::bufread::{
    BrotliDecoder, DeflateDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder,
};
use async_compression::zstd::DParameter;
use async_stream::try_stream;
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio::io::{AsyncBufRead, AsyncRead, AsyncReadExt};
use tokio_util::io::{ReaderStream, StreamReader};

use super::coop::{self, YIELD_INTERVAL_BYTES};
use crate::compression::{Coding, ZSTD_WINDOW_LOG, is_zlib_header};

/// The length of the prefix that identifies the format of a compressed member.
const SIGNATURE_BYTES: u64 = 2;

/// Returns the decoded content of `encoded`, in chunks of at most [`YIELD_INTERVAL_BYTES`].
///
/// A truncated or corrupt body yields an error. An empty body decodes to empty content, and padding
/// after the last member is ignored.
pub(super) fn decode_content(
    coding: Coding,
    encoded: impl Stream<Item = io::Result<Bytes>> + Send,
) -> impl Stream<Item = io::Result<Bytes>> + Send {
    // Any amount of input can decode to no output, so the encoded stream needs yield points too.
    let encoded = coop::insert_yield_points(encoded);
    match coding {
        Coding::Identity => encoded.left_stream(),
        _ => decompress_members(coding, Box::pin(encoded.fuse())).right_stream(),
    }
}

/// Decompresses each member of `encoded` in order. A gzip or zstd body may consist of several
/// independently compressed members, which zstd calls frames.
fn decompress_members(
    coding: Coding,
    encoded: impl Stream<Item = io::Result<Bytes>> + Send + Unpin,
) -> impl Stream<Item = io::Result<Bytes>> + Send {
    try_stream! {
        let mut reader = StreamReader::new(encoded);
        let mut signature = read_signature(&mut reader).await?;
        while !signature.is_empty() {
            let decoder = create_member_decoder(coding, signature, &mut reader);
            for await chunk in ReaderStream::with_capacity(decoder, YIELD_INTERVAL_BYTES) {
                yield chunk?;
            }
            signature = read_signature(&mut reader).await?;
            if !is_member_signature(coding, &signature) {
                break;
            }
        }
        // Drain the padding, because only the end of the body shows that the response is complete.
        let mut padding = reader.into_inner();
        while padding.try_next().await?.is_some() {}
    }
}

/// Reads [`SIGNATURE_BYTES`] from `reader`, or fewer at the end of the body.
async fn read_signature(reader: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut signature = Vec::new();
    reader.take(SIGNATURE_BYTES).read_to_end(&mut signature).await?;
    Ok(signature)
}

/// Returns a decoder for the single member that starts with `signature` and continues in `remainder`.
fn create_member_decoder<'a>(
    coding: Coding,
    signature: Vec<u8>,
    remainder: impl AsyncBufRead + Send + 'a,
) -> Pin<Box<dyn AsyncRead + Send + 'a>> {
    let is_zlib = is_zlib_header(&signature);
    let member = Cursor::new(signature).chain(remainder);
    match coding {
        Coding::Identity => Box::pin(member),
        Coding::Gzip => Box::pin(GzipDecoder::new(member)),
        Coding::Deflate if is_zlib => Box::pin(ZlibDecoder::new(member)),
        Coding::Deflate => Box::pin(DeflateDecoder::new(member)),
        Coding::Brotli => Box::pin(BrotliDecoder::new(member)),
        Coding::Zstd => {
            Box::pin(ZstdDecoder::with_params(member, &[DParameter::window_log_max(ZSTD_WINDOW_LOG)]))
        }
    }
}

/// Returns whether `signature` starts another member, as opposed to padding. A lone first byte matches
/// too, so that a body truncated within a signature fails to decode.
fn is_member_signature(coding: Coding, signature: &[u8]) -> bool {
    match (coding, signature) {
        (Coding::Gzip, [0x1F] | [0x1F, 0x8B]) => true,
        // The last two patterns match a skippable frame (RFC 8878 §3.1.2).
        (Coding::Zstd, [0x28] | [0x28, 0xB5] | [0x50..=0x5F] | [0x50..=0x5F, 0x2A]) => true,
        _ => false,
    }
}
