//! Maps the crate's errors to JavaScript errors, whose messages name JavaScript's options.

use downspout::{Error, Summary};
use wasm_bindgen::prelude::*;

pub type Result<T> = std::result::Result<T, JsValue>;

#[wasm_bindgen]
extern "C" {
    pub type TypeError;
    #[wasm_bindgen(constructor)]
    pub fn new(message: &str) -> TypeError;
}

#[wasm_bindgen(raw_module = "./errors.js")]
extern "C" {
    pub type CharsetError;
    #[wasm_bindgen(constructor)]
    pub fn new(message: &str) -> CharsetError;

    pub type FormatError;
    #[wasm_bindgen(constructor)]
    pub fn new(message: &str) -> FormatError;

    pub type LimitError;
    #[wasm_bindgen(constructor)]
    pub fn new(message: &str) -> LimitError;

    pub type OptionError;
    #[wasm_bindgen(constructor)]
    pub fn new(message: &str) -> OptionError;
}

pub fn from_option_error(option_name: &str, error: &downspout::OptionError) -> JsValue {
    OptionError::new(&format!("{option_name}: {error}")).into()
}

pub fn from_conversion_error(error: Error) -> JsValue {
    match error {
        Error::TagTooLarge { offset, limit } => LimitError::new(&format!(
            "the tag or comment at byte {offset} exceeds the limit of {limit} bytes; increase maxTagSize"
        ))
        .into(),
        other => JsError::from(other).into(),
    }
}

/// Returns an error if the page is not valid UTF-8 and declares no charset.
pub fn check_charset(summary: &Summary) -> Result<()> {
    if summary.needs_charset() {
        let message = "the page is not valid UTF-8 and declares no charset; \
                       specify one, as in defaultEncoding: \"windows-1252\"";
        return Err(CharsetError::new(message).into());
    }
    Ok(())
}
