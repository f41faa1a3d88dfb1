//! Detection of input formats, and parsing of `Content-Type`.

use downspout::{Format, Options, Page};

/// Returns the format of `input`, after asserting that no prefix of `input` is detected as another format.
fn detect_format(input: &[u8]) -> Format {
    let format = Format::detect(input);
    for length in 0..=input.len() {
        let actual = Format::detect_prefix(&input[..length]);
        assert!(
            actual.is_none_or(|actual| actual == format),
            "{}: {actual:?}",
            input[..length].escape_ascii()
        );
    }
    let (actual, prefix) = Format::read_prefix(input).unwrap();
    assert!(actual == format && input.starts_with(&prefix));
    format
}

#[test]
fn known_formats_are_named() {
    let build_zip = |name: &str| [&b"PK\x03\x04"[..], &[0; 26], name.as_bytes(), &[1; 1100]].concat();
    for (input, expected) in [
        (&b"%PDF-1.4\n1 0 obj"[..], "a PDF document"),
        (b"\xEF\xBB\xBF\r\n %PDF-1.7 \r%\xE2\xE3", "a PDF document"),
        (b"GIF89a\x10\0\x10\0", "a GIF image"),
        (b"\n\x89PNG\r\n\x1A\n", "a PNG image"),
        (b"wOF2\0\x01\0\0", "a WOFF font"),
        (b"filedesc://a.arc 0.0.0.0 20080101000000 text/plain 68\n", "an ARC file"),
        (b"\x04\x22\x4D\x18\x64\x40", "an LZ4 file"),
        (b"WARC/0.17\r\n", "a WARC file"),
        (b"\x53\x2A\x4D\x18\0\0\0\0", "a Zstandard file"),
        (&build_zip("archive/data.warc.gz"), "a WACZ file"),
        (&build_zip("datapackage.json"), "a WACZ file"),
        (&build_zip("word/document.xml"), "a ZIP archive or an office document"),
        (b"MIME-Version: 1.0\r\nContent-Type:\r\n Multipart/Related;", "an MHTML archive"),
        (b"\xFF\xFE\0\0<\0\0\0", "UTF-32 text"),
        (b"<\0p\0>\0", "UTF-16 text without a byte order mark"),
    ] {
        assert_eq!(detect_format(input).to_string(), expected, "{}", input.escape_ascii());
    }
    assert!(Format::Wacz.describe_mismatch("HTML").contains("not HTML; unpack it"));
}

#[test]
fn text_that_starts_with_a_signature_is_text() {
    let padded_page = format!("{}<p>Tides", " ".repeat(1100));
    for text in [
        "",
        "GIF89a",
        "GIF89a\nis the second version of the format, from 1989.",
        "%PDF-1.4 is the first line of the file",
        "WARC/1.1 is the current version",
        "RIFF or WEBP? Both are containers for media.",
        "filedesc://name starts an ARC file\n20080101000000",
        "PAR1 is a receptor",
        "Subject: what is multipart/related?\n\nContent-Type: multipart/related",
        "謟 in UTF-16 has the magic number of gzip",
        &padded_page,
    ] {
        let utf16: Vec<_> = "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).collect();
        let little_endian: Vec<_> = utf16.iter().flat_map(|unit| unit.to_le_bytes()).collect();
        let big_endian: Vec<_> = utf16.iter().flat_map(|unit| unit.to_be_bytes()).collect();
        for input in [text.as_bytes(), &little_endian, &big_endian] {
            assert_eq!(detect_format(input), Format::Text, "{text}");
        }
    }
    assert_eq!(detect_format(b"\x1F\x8B \0"), Format::Text);
}

#[test]
fn content_type_is_parsed_as_in_the_fetch_standard() {
    for (content_type, expected_charset) in [
        ("text/html ; charset=gbk", "GBK"),
        ("\tTEXT/HTML;;x; CHARSET=gbk ;", "GBK"),
        ("text/html;charset=gbk;charset=big5", "GBK"),
        ("text/html;charset=;charset=gbk", "GBK"),
        ("text/html;charset=\"\";charset=gbk", "UTF-8"),
        ("text/html;charset =gbk", "UTF-8"),
        ("text/html;charset=\"g\\bk\"junk", "GBK"),
        ("text/html;charset=\"gbk", "GBK"),
        ("text/html;x=\"a;charset=big5,\\\"\";charset=gbk", "GBK"),
        ("text/html;x=\", text/plain;charset=gbk", "UTF-8"),
        ("text/html;charset=gbk, text/html", "GBK"),
        ("text/html;charset=big5, text/html;charset=gbk", "GBK"),
        ("text/html;charset=gbk, text/html;charset=big5, text/html", "GBK"),
        ("text/plain;charset=gbk, text/html", "UTF-8"),
        ("text/html;charset=gbk, */*, invalid,", "GBK"),
    ] {
        let page = Page::new().media_type(content_type).unwrap();
        let summary = page.convert(&b"Tides"[..], Vec::new(), &Options::new()).unwrap();
        assert_eq!(summary.charset, expected_charset, "{content_type}");
    }
    for content_type in ["", "html", "text/", "text /html", "*/*", "\"text/html\""] {
        assert!(Page::new().media_type(content_type).is_err(), "{content_type}");
    }
}
