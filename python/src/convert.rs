//! Converts a page that is in memory.

use downspout::{Converter, Metadata, Summary};
use pyo3::prelude::*;

use crate::chunking::ChunkOptions;
use crate::errors::{ConversionError, check_charset};
use crate::format::check_html;
use crate::input::{Html, as_text};
use crate::options::{Options, Page};
use crate::results::{ChunkFields, ConversionResult, build_result, into_string, to_chunk_fields};

#[pyfunction]
pub fn to_markdown(html: &Bound<PyAny>, page: &Page, options: &Options) -> PyResult<String> {
    let source = Html::from_object(html)?;
    check_html(&source, page, options)?;
    html.py().detach(|| match &source {
        Html::Text(text) => Ok(page.0.to_markdown(as_text(text), &options.0).0),
        Html::Bytes(bytes) => {
            let mut markdown = Vec::new();
            check_charset(
                page.0.convert(&bytes[..], &mut markdown, &options.0).map_err(ConversionError::from)?,
            )?;
            Ok(into_string(markdown))
        }
    })
}

#[pyfunction]
pub fn to_document(
    html: &Bound<PyAny>,
    page: &Page,
    options: &Options,
) -> PyResult<ConversionResult<String>> {
    let source = Html::from_object(html)?;
    check_html(&source, page, options)?;
    html.py().detach(|| match &source {
        Html::Text(text) => {
            let document = page.0.to_document(as_text(text), &options.0);
            Ok(build_result(document.markdown, &document.metadata, document.summary))
        }
        Html::Bytes(bytes) => Ok(convert_to_document(&page.0, bytes, &options.0)?),
    })
}

#[pyfunction]
pub fn to_chunks(
    html: &Bound<PyAny>,
    page: &Page,
    options: &Options,
    chunk_options: &ChunkOptions,
) -> PyResult<Vec<ChunkFields>> {
    let source = Html::from_object(html)?;
    check_html(&source, page, options)?;
    let size = &chunk_options.options;
    let chunks = html.py().detach(|| match &source {
        Html::Text(text) => {
            Ok(page.0.to_chunks(as_text(text), size, &options.0).into_iter().map(to_chunk_fields).collect())
        }
        Html::Bytes(bytes) => Ok(convert_to_chunks(&page.0, bytes, size, &options.0)?.0),
    });
    chunk_options.check_exception(html.py())?;
    chunks
}

pub fn convert_to_document(
    page: &downspout::Page,
    html: &[u8],
    options: &downspout::Options,
) -> Result<ConversionResult<String>, ConversionError> {
    let mut converter = Converter::for_page(Vec::new(), page, options);
    converter.push(html)?;
    finish(converter)
}

pub fn finish(converter: Converter<Vec<u8>>) -> Result<ConversionResult<String>, ConversionError> {
    let document = converter.finish_document()?;
    Ok(build_result(into_string(document.markdown), &document.metadata, check_charset(document.summary)?))
}

pub fn convert_to_chunks(
    page: &downspout::Page,
    html: &[u8],
    size: &downspout::ChunkOptions,
    options: &downspout::Options,
) -> Result<(Vec<ChunkFields>, Metadata, Summary), ConversionError> {
    let mut chunks = page.chunks(html, size, options);
    let fields = chunks.by_ref().map(|chunk| chunk.map(to_chunk_fields)).collect::<Result<_, _>>()?;
    Ok((fields, chunks.metadata(), check_charset(chunks.summary())?))
}
