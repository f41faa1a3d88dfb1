//! The decode stage: determines the document's charset, and decodes its bytes to UTF-8.
//!
//! The first of these sources that is present determines the charset: a byte order mark, the caller, a
//! `<meta>` element, an XML declaration, the caller's default. Otherwise the charset is UTF-8.
//!
//! This follows the HTML standard's [encoding sniffing algorithm], with two deliberate differences. The
//! default does not depend on the locale or on a statistical guess. And a document is never parsed again
//! after a late `<meta>`, because output cannot be retracted. The search for a `<meta>` is extended instead.
//!
//! [encoding sniffing algorithm]: https://html.spec.whatwg.org/multipage/parsing.html#encoding-sniffing-algorithm

mod decoder;
mod sniffer;

pub(crate) use self::decoder::Decoder;
