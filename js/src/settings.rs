//! Builds the crate's options from JavaScript values.

use std::mem::take;

use downspout::{ChunkOptions, ChunkSize, Options, Page};
use wasm_bindgen::prelude::*;

use crate::errors::{OptionError, Result, TypeError, from_option_error};

#[wasm_bindgen]
extern "C" {
    /// A function that never throws.
    #[wasm_bindgen(typescript_type = "(text: string) => number")]
    pub type LengthFunction;
    #[wasm_bindgen(method)]
    fn call(this: &LengthFunction, receiver: &JsValue, text: &str) -> f64;
}

/// The options and the page of one conversion. They are unspecified after a setter has failed.
#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Settings {
    pub(crate) options: Options,
    pub(crate) page: Page,
    /// `None` if the output is Markdown.
    pub(crate) chunk_options: Option<ChunkOptions>,
}

#[wasm_bindgen]
impl Settings {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the option `name`. For `select` and `exclude`, adds one selector.
    #[wasm_bindgen(js_name = setOption)]
    pub fn set_option(&mut self, name: &str, value: &JsValue) -> Result<()> {
        let string = || extract_string(name, value);
        let boolean = || value.as_bool().ok_or_else(|| new_type_error(name, "a boolean", value));
        let options = take(&mut self.options);
        self.options = match name {
            "mode" => string()?.parse().map(|mode| options.mode(mode)),
            "tables" => string()?.parse().map(|tables| options.tables(tables)),
            "rich" => Ok(options.rich(boolean()?)),
            "dropShell" => Ok(options.drop_shell(boolean()?)),
            "frontMatter" => Ok(options.front_matter(boolean()?)),
            "keepIds" => Ok(options.keep_ids(boolean()?)),
            "links" => Ok(options.links(boolean()?)),
            "images" => Ok(options.images(boolean()?)),
            "window" => Ok(options.window(extract_size(name, value)?)),
            "maxTagSize" => Ok(options.max_tag_size(extract_size(name, value)?)),
            "baseUrl" => options.base_url(&string()?),
            "encoding" => options.encoding(&string()?),
            "defaultEncoding" => options.default_encoding(&string()?),
            "select" => options.select(&string()?),
            "exclude" => options.exclude(&string()?),
            _ => return Err(TypeError::new(&format!("{name}: unknown option")).into()),
        }
        .map_err(|error| from_option_error(name, &error))?;
        Ok(())
    }

    #[wasm_bindgen(js_name = setUrl)]
    pub fn set_url(&mut self, url: &JsValue) -> Result<()> {
        let page = take(&mut self.page).url(&extract_string("url", url)?);
        self.page = page.map_err(|error| from_option_error("url", &error))?;
        Ok(())
    }

    #[wasm_bindgen(js_name = setContentType)]
    pub fn set_content_type(&mut self, content_type: &JsValue) -> Result<()> {
        let page = take(&mut self.page).media_type(&extract_string("contentType", content_type)?);
        self.page = page.map_err(|error| from_option_error("contentType", &error))?;
        Ok(())
    }

    /// Adds one entry of `treatAs`.
    #[wasm_bindgen(js_name = addRule)]
    pub fn add_rule(&mut self, selector: &JsValue, role: &JsValue) -> Result<()> {
        let (selector, role) = (extract_string("treatAs", selector)?, extract_string("treatAs", role)?);
        let options = role.parse().and_then(|role| take(&mut self.options).treat_as(&selector, role));
        self.options = options.map_err(|error| from_option_error("treatAs", &error))?;
        Ok(())
    }

    /// Selects chunks as the output.
    #[wasm_bindgen(js_name = setChunkOptions)]
    pub fn set_chunk_options(
        &mut self,
        size: &JsValue,
        overlap: &JsValue,
        length_function: Option<LengthFunction>,
    ) -> Result<()> {
        let size = ChunkSize::new(extract_size("size", size)?);
        let mut options = ChunkOptions::new(size.map_err(|error| from_option_error("size", &error))?)
            .overlap(extract_size("overlap", overlap)?)
            .map_err(|error| from_option_error("overlap", &error))?;
        if let Some(function) = length_function {
            options = options.length_function(move |text| function.call(&JsValue::UNDEFINED, text) as usize);
        }
        self.chunk_options = Some(options);
        Ok(())
    }
}

impl Settings {
    /// Returns the settings for a string that is pushed as UTF-8. As in [`Page::to_markdown`], no other charset
    /// applies and the tag size is unlimited.
    pub(crate) fn to_text_settings(&self) -> Result<Self> {
        let Self { options, page, chunk_options } = self.clone();
        let page = page.charset("utf-8").map_err(JsError::from)?;
        Ok(Self { options: options.max_tag_size(usize::MAX), page, chunk_options })
    }
}

fn extract_string(name: &str, value: &JsValue) -> Result<String> {
    value.as_string().ok_or_else(|| new_type_error(name, "a string", value))
}

/// Returns `value` if it is a non-negative integer or `Infinity`, saturated at `usize::MAX`.
fn extract_size(name: &str, value: &JsValue) -> Result<usize> {
    let number = value.as_f64().ok_or_else(|| new_type_error(name, "a number", value))?;
    if number >= 0.0 && number.trunc() == number {
        Ok(number as usize)
    } else {
        Err(OptionError::new(&format!("{name}: expected a non-negative integer, got {number}")).into())
    }
}

fn new_type_error(name: &str, expected: &str, value: &JsValue) -> JsValue {
    let actual = value.js_typeof().as_string().unwrap_or_default();
    TypeError::new(&format!("{name}: expected {expected}, got {actual}")).into()
}
