//! The records that an [`Archive`](super::Archive) yields.

use std::borrow::Cow;
use std::sync::OnceLock;

use fastwarc::warc::header::HeaderMap;

use super::error::RecordError;
use super::payload::Payload;
use crate::options::Page;

/// A `response` or `resource` record with an HTML payload, or an unreadable record that may have contained HTML.
///
/// For an unreadable record, any field may be `None`, and [`decode`](Self::decode) returns the error.
#[derive(Debug)]
#[non_exhaustive]
pub struct Record {
    /// The value of `WARC-Target-URI`.
    pub url: Option<String>,
    /// The value of `WARC-Date`: the time at which the page was fetched.
    pub date: Option<String>,
    /// The value of `WARC-Record-ID`, such as `<urn:uuid:…>`.
    pub id: Option<String>,
    /// The HTTP status code. Error responses such as 404 are included if their payload is HTML. A `resource`
    /// record has no status.
    pub status: Option<u16>,
    pub(super) payload: Result<Payload, RecordError>,
    /// The value of [`warning`](Self::warning), which is known once the payload has been decoded.
    warning: OnceLock<Option<String>>,
}

impl Record {
    pub(super) fn new(
        warc_header: &HeaderMap,
        status: Option<u16>,
        payload: Result<Payload, RecordError>,
    ) -> Self {
        // The WARC 1.0 grammar encloses the URI in angle brackets, and some versions of wget write them.
        let url = warc_header
            .get("WARC-Target-URI")
            .map(|uri| uri.trim_start_matches('<').trim_end_matches('>').to_owned());
        let date = warc_header.get("WARC-Date").map(Cow::into_owned);
        let id = warc_header.get("WARC-Record-ID").map(Cow::into_owned);
        Self { url, date, id, status, payload, warning: OnceLock::new() }
    }

    /// Returns the size in bytes of the payload as stored, before decoding. Returns 0 if no payload was retained.
    pub fn size(&self) -> usize {
        self.payload.as_ref().map_or(0, |payload| payload.bytes.len())
    }

    /// Decodes the transfer and content codings of the payload. Returns a [`Page`] with the URL, media type and
    /// charset of the response, and the HTML bytes. If the payload is truncated, they are the part that is present, and
    /// [`warning`](Self::warning) reports that.
    ///
    /// # Errors
    ///
    /// Returns a [`RecordError`] if the record is unreadable, or if the payload is not HTML or exceeds
    /// [`Archive::max_record_size`](super::Archive::max_record_size).
    pub fn decode(&self) -> Result<(Page, Cow<'_, [u8]>), RecordError> {
        let (mut page, body) = self.payload.as_ref().map_err(Clone::clone)?.decode()?;
        page.is_complete = body.truncation_reason.is_none();
        self.warning
            .get_or_init(|| body.truncation_reason.map(|reason| RecordError::Truncated(reason).to_string()));
        // A target URI that is not a valid base URL is ignored.
        let page_with_url = self.url.as_ref().and_then(|url| page.clone().url(url).ok());
        Ok((page_with_url.unwrap_or(page), body.bytes))
    }

    /// Returns a message if [`decode`](Self::decode) succeeds, but the payload is truncated or is marked as truncated.
    /// Decodes the payload, unless `decode` has already succeeded.
    pub fn warning(&self) -> Option<&str> {
        if self.warning.get().is_none() {
            _ = self.decode();
        }
        self.warning.get()?.as_deref()
    }
}
