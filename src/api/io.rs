//! Connects the engine to `Read` and `Write`.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};

use crate::engine::Engine;
use crate::error::Error;

/// Pulls all available Markdown from `engine` and writes it to `writer`.
pub(crate) fn drain_markdown(engine: &mut Engine, writer: &mut dyn Write) -> Result<(), Error> {
    while let Some(markdown) = engine.pull_markdown()? {
        writer.write_all(markdown.as_bytes()).map_err(Error::Write)?;
    }
    Ok(())
}

/// Passes on the bytes of each `read` call immediately, without waiting for its buffer to fill.
pub(crate) struct SliceReader<R>(BufReader<R>);

impl<R: Read> SliceReader<R> {
    pub(crate) fn new(reader: R, max_slice_bytes: usize) -> Self {
        Self(BufReader::with_capacity(max_slice_bytes, reader))
    }

    /// Reads once and passes the bytes to `consume`. Returns `false` at the end of the input.
    pub(crate) fn read_slice(&mut self, consume: impl FnOnce(&[u8])) -> Result<bool, Error> {
        let length = loop {
            match self.0.fill_buf() {
                Ok(bytes) => break bytes.len(),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::Read(error)),
            }
        };
        consume(self.0.buffer());
        self.0.consume(length);
        Ok(length > 0)
    }
}
