//! Builds the crate's options from keyword arguments.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyString};

use crate::errors;

#[pyclass(frozen, subclass, module = "downspout._native")]
pub struct Options(pub downspout::Options);

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (**keywords))]
    fn new(keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut options = downspout::Options::new();
        for (name, value) in keywords.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
            let name: &str = name.extract()?;
            options = apply_keyword(options, name, &value)
                .map_err(|error| prefix_keyword(name, error, value.py()))?;
        }
        Ok(Self(options))
    }
}

fn apply_keyword(
    options: downspout::Options,
    name: &str,
    value: &Bound<PyAny>,
) -> PyResult<downspout::Options> {
    match name {
        "mode" => value.extract::<&str>()?.parse().map(|mode| options.mode(mode)),
        "tables" => value.extract::<&str>()?.parse().map(|tables| options.tables(tables)),
        "rich" => Ok(options.rich(value.extract()?)),
        "drop_shell" => Ok(options.drop_shell(value.extract()?)),
        "front_matter" => Ok(options.front_matter(value.extract()?)),
        "keep_ids" => Ok(options.keep_ids(value.extract()?)),
        "links" => Ok(options.links(value.extract()?)),
        "images" => Ok(options.images(value.extract()?)),
        "window" => Ok(options.window(value.extract()?)),
        "max_tag_size" => Ok(options.max_tag_size(value.extract()?)),
        "base_url" => options.base_url(value.extract()?),
        "encoding" => options.encoding(value.extract()?),
        "default_encoding" => options.default_encoding(value.extract()?),
        "select" => extract_selectors(value)?.iter().try_fold(options, |options, css| options.select(css)),
        "exclude" => extract_selectors(value)?.iter().try_fold(options, |options, css| options.exclude(css)),
        "treat_as" => {
            let rules: Vec<(String, String)> = value.cast::<PyMapping>()?.items()?.extract()?;
            rules.iter().try_fold(options, |options, (css, role)| options.treat_as(css, role.parse()?))
        }
        _ => return Err(PyTypeError::new_err("unknown option")),
    }
    .map_err(errors::from_option_error)
}

fn extract_selectors(value: &Bound<PyAny>) -> PyResult<Vec<String>> {
    if value.is_instance_of::<PyString>() { Ok(vec![value.extract()?]) } else { value.extract() }
}

/// Returns an exception of the same type as `error`, with `keyword` prefixed to its message.
fn prefix_keyword(keyword: &str, error: PyErr, py: Python) -> PyErr {
    PyErr::from_type(error.get_type(py), format!("{keyword}: {}", error.value(py)))
}

/// The validated URL and content type of one page.
#[pyclass(frozen, module = "downspout._native")]
pub struct Page(pub downspout::Page);

#[pymethods]
impl Page {
    #[new]
    fn new(url: Option<&str>, content_type: Option<&str>) -> PyResult<Self> {
        let mut page = downspout::Page::new();
        if let Some(url) = url {
            page = page.url(url).map_err(errors::from_option_error)?;
        }
        if let Some(content_type) = content_type {
            page = page.media_type(content_type).map_err(errors::from_option_error)?;
        }
        Ok(Self(page))
    }
}
