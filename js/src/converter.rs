//! Converts a page. A [`Converter`] receives it in slices, so neither the page nor its output accumulates in the module.

use std::io::{self, Write};

use downspout::{ChunkConverter, Metadata, Summary};
use wasm_bindgen::prelude::*;

use crate::errors::{Result, check_charset, from_conversion_error};
use crate::format::FormatCheck;
use crate::results::{serialize_chunk, serialize_report};
use crate::settings::Settings;

#[wasm_bindgen]
extern "C" {
    /// Receives Markdown in complete UTF-8 characters, or the JSON of one chunk. `bytes` is a view of the module's
    /// memory, and is valid only during the call.
    #[wasm_bindgen(typescript_type = "(bytes: Uint8Array) => void")]
    pub type Sink;
    #[wasm_bindgen(method)]
    fn call(this: &Sink, receiver: &JsValue, bytes: &[u8]);
}

impl Sink {
    fn send(&self, bytes: &[u8]) {
        self.call(&JsValue::UNDEFINED, bytes);
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

enum Pipeline {
    Markdown(Box<downspout::Converter<Sink>>),
    Chunks(ChunkConverter, Sink),
}

impl Pipeline {
    fn new(Settings { options, page, chunk_options }: &Settings, sink: Sink) -> Self {
        match chunk_options {
            None => Self::Markdown(Box::new(downspout::Converter::for_page(sink, page, options))),
            Some(chunk_options) => Self::Chunks(ChunkConverter::for_page(chunk_options, page, options), sink),
        }
    }

    fn push(&mut self, html: &[u8]) -> Result<()> {
        match self {
            Self::Markdown(converter) => converter.push(html),
            Self::Chunks(converter, sink) => {
                converter.push(html, |chunk| sink.send(serialize_chunk(&chunk).as_bytes()))
            }
        }
        .map_err(from_conversion_error)
    }

    fn finish(self) -> Result<(Metadata, Summary)> {
        match self {
            Self::Markdown(converter) => {
                converter.finish_document().map(|document| (document.metadata, document.summary))
            }
            Self::Chunks(converter, sink) => {
                converter.finish(|chunk| sink.send(serialize_chunk(&chunk).as_bytes()))
            }
        }
        .map_err(from_conversion_error)
    }
}

#[wasm_bindgen]
pub struct Converter {
    /// `None` for a string, and once the input is known to be HTML.
    format_check: Option<FormatCheck>,
    pipeline: Pipeline,
}

#[wasm_bindgen]
impl Converter {
    /// `is_text` is whether the input is a string, encoded as UTF-8.
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &Settings, is_text: bool, sink: Sink) -> Result<Self> {
        Ok(if is_text {
            Self { format_check: None, pipeline: Pipeline::new(&settings.to_text_settings()?, sink) }
        } else {
            Self { format_check: Some(FormatCheck::new(settings)), pipeline: Pipeline::new(settings, sink) }
        })
    }

    pub fn push(&mut self, html: &[u8]) -> Result<()> {
        let Some(format_check) = &mut self.format_check else { return self.pipeline.push(html) };
        let Some(prefix) = format_check.push(html)? else { return Ok(()) };
        self.format_check = None;
        self.pipeline.push(&prefix)
    }

    /// Ends the input and frees the converter. Returns the JSON of the metadata and the summary, if `needs_report`.
    pub fn finish(mut self, needs_report: bool) -> Result<Option<String>> {
        if let Some(format_check) = self.format_check {
            self.pipeline.push(&format_check.finish()?)?;
        }
        let (metadata, summary) = self.pipeline.finish()?;
        check_charset(&summary)?;
        Ok(needs_report.then(|| serialize_report(&metadata, &summary)))
    }
}

/// Converts a whole string. This is faster than a [`Converter`], which validates the UTF-8 and collects metadata.
#[wasm_bindgen(js_name = convertText)]
pub fn convert_text(html: &str, settings: &Settings) -> String {
    settings.page.to_markdown(html, &settings.options).0
}
