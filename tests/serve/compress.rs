//! Builds compressed response bodies for the origin.

use std::mem;

use async_compression::tokio::write::{BrotliEncoder, DeflateEncoder, GzipEncoder, ZlibEncoder, ZstdEncoder};
use tokio::io::{AsyncWrite, AsyncWriteExt};

/// Compresses `chunks` as one stream, and returns the bytes that were flushed after each chunk. The last
/// element includes the end of the stream. An unknown `coding` leaves the chunks uncompressed.
pub fn compress_chunks<const N: usize>(coding: &str, chunks: [&str; N]) -> [Vec<u8>; N] {
    match coding {
        "gzip" => encode_chunks(GzipEncoder::new(Vec::new()), GzipEncoder::get_mut, chunks),
        "deflate" => encode_chunks(ZlibEncoder::new(Vec::new()), ZlibEncoder::get_mut, chunks),
        "raw deflate" => encode_chunks(DeflateEncoder::new(Vec::new()), DeflateEncoder::get_mut, chunks),
        "br" => encode_chunks(BrotliEncoder::new(Vec::new()), BrotliEncoder::get_mut, chunks),
        "zstd" => encode_chunks(ZstdEncoder::new(Vec::new()), ZstdEncoder::get_mut, chunks),
        _ => chunks.map(Vec::from),
    }
}

#[tokio::main(flavor = "current_thread")]
async fn encode_chunks<E: AsyncWrite + Unpin, const N: usize>(
    mut encoder: E,
    get_output: fn(&mut E) -> &mut Vec<u8>,
    chunks: [&str; N],
) -> [Vec<u8>; N] {
    let mut flushed = Vec::new();
    for (index, chunk) in chunks.into_iter().enumerate() {
        encoder.write_all(chunk.as_bytes()).await.unwrap();
        if index + 1 < N {
            encoder.flush().await.unwrap();
        } else {
            encoder.shutdown().await.unwrap();
        }
        flushed.push(mem::take(get_output(&mut encoder)));
    }
    flushed.try_into().unwrap()
}

/// Returns a gzip body that decodes to `prefix`, `megabytes` MB of repeated `filler`, and `suffix`. For
/// speed, one megabyte is compressed once and repeated as separate gzip members.
pub fn build_large_gzip_body(prefix: &str, filler: &str, megabytes: usize, suffix: &str) -> Vec<u8> {
    let megabyte = filler.repeat(1_000_000 / filler.len());
    let [[prefix], [megabyte], [suffix]] =
        [prefix, &megabyte, suffix].map(|text| compress_chunks("gzip", [text]));
    [prefix, megabyte.repeat(megabytes), suffix].concat()
}
