//! Reads the HTML pages in a WARC file (ISO 28500), the format in which crawlers store fetched resources.
//!
//! Iterating over an [`Archive`] is cheap compared with decoding and converting, so each [`Record`] can be sent to
//! another thread for that work.
//!
//! ```
//! use downspout::{Options, warc::Archive};
//!
//! let file = "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.org/\r\n\
//!     Content-Type: application/http\r\nContent-Length: 67\r\n\r\n\
//!     HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<a href=tides>Tides</a>\r\n\r\n";
//! let mut markdown = Vec::new();
//! for record in Archive::new(file.as_bytes())? {
//!     let record = record?;
//!     let (page, html) = record.decode()?;
//!     page.convert(&html[..], &mut markdown, &Options::new())?;
//!     assert_eq!(record.warning(), None);
//! }
//! assert_eq!(markdown, b"[Tides](https://example.org/tides)\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod block;
mod coding;
mod error;
mod payload;
mod pushback;
mod record;
mod response;
mod sniff;
mod verification;

pub use self::archive::Archive;
pub use self::error::RecordError;
pub use self::record::Record;
