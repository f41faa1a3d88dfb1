//! Applies the crate's content negotiation to header fields, which are passed as alternating names and values.

use downspout::negotiation::Preference;
use http::{HeaderMap, HeaderName, Request, Response, StatusCode};
use wasm_bindgen::prelude::*;

/// The content codings that `fetch` decodes on every supported platform.
const DECODED_CODINGS: [&str; 2] = ["gzip", "br"];

#[wasm_bindgen(js_name = rewriteRequest)]
pub fn rewrite_request(method: &str, request_fields: Vec<String>) -> Result<Vec<String>, JsError> {
    let (preference, mut headers) = parse_request(method, &request_fields)?;
    preference.rewrite_request(&mut headers);
    Ok(flatten_headers(&headers))
}

#[wasm_bindgen(js_name = rewriteResponse)]
pub fn rewrite_response(
    method: &str,
    request_fields: Vec<String>,
    status: u16,
    response_fields: Vec<String>,
) -> Result<RewrittenResponse, JsError> {
    let (preference, _) = parse_request(method, &request_fields)?;
    let (mut response, ()) = Response::new(()).into_parts();
    response.status = StatusCode::from_u16(status)?;
    response.headers = parse_headers(&response_fields)?;
    let needs_conversion = preference.rewrite_response(&mut response, &DECODED_CODINGS);
    Ok(RewrittenResponse { fields: flatten_headers(&response.headers), needs_conversion })
}

#[wasm_bindgen(getter_with_clone)]
pub struct RewrittenResponse {
    #[wasm_bindgen(readonly)]
    pub fields: Vec<String>,
    #[wasm_bindgen(readonly, js_name = needsConversion)]
    pub needs_conversion: bool,
}

fn parse_request(method: &str, fields: &[String]) -> Result<(Preference, HeaderMap), JsError> {
    let (mut request, ()) = Request::builder().method(method).body(())?.into_parts();
    request.headers = parse_headers(fields)?;
    Ok((Preference::from_request(&request), request.headers))
}

/// Omits a field whose value contains a control character, which `fetch` allows and RFC 9110 does not.
fn parse_headers(fields: &[String]) -> Result<HeaderMap, JsError> {
    let mut headers = HeaderMap::new();
    for [name, value] in fields.as_chunks().0 {
        if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.parse()) {
            headers.try_append(name, value)?;
        }
    }
    Ok(headers)
}

fn flatten_headers(headers: &HeaderMap) -> Vec<String> {
    headers
        .iter()
        .flat_map(|(name, value)| [name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()])
        .collect()
}
