//! Charset detection and decoding.

use downspout::{CharsetSource, ChunkSize, Converter, OptionError, Options, Page, to_markdown};
use encoding_rs::{Encoding, GBK, ISO_2022_JP, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};

use crate::helpers::{convert_and_cross_check, convert_slices};

/// Asserts that `html` converts to `expected_markdown` with no invalid bytes, and that the summary reports
/// `charset` and `source`.
#[track_caller]
fn assert_decodes(
    html: &[u8],
    options: &Options,
    expected_markdown: &str,
    charset: &str,
    source: CharsetSource,
) {
    let (markdown, summary) = convert_and_cross_check(html, options);
    assert_eq!(
        (markdown.as_str(), summary.charset, summary.charset_source, summary.bad_bytes),
        (expected_markdown, charset, source, false)
    );
}

/// Encodes `text` as UTF-16, in the byte order of `to_bytes`.
fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn meta_in_head_sets_charset() {
    let long_style = format!("<style>{}</style><meta charset=windows-1251>", "p{}".repeat(700));
    let long_noscript =
        format!("<noscript>{}<iframe></noscript><meta charset=gbk>", "Enable scripts. ".repeat(99));
    let cases: [(&str, &'static Encoding, &str); 11] = [
        ("<head><noscript><meta charset=gbk></noscript></head>", GBK, "茶"),
        (&long_noscript, GBK, "茶"),
        ("<meta charset=\"iso-8859-1\">", WINDOWS_1252, "café “x”"),
        (
            "<META HTTP-EQUIV=Content-Type CONTENT='text/html; CHARSET = \"Shift_JIS\"'>",
            SHIFT_JIS,
            "表の能面",
        ),
        ("<meta charset=iso-2022-jp>", ISO_2022_JP, "表の能面"),
        (&long_style, WINDOWS_1251, "Море"),
        ("<title>茶</title><!-- <meta charset=big5> --><meta charset=gbk>", GBK, "茶"),
        ("<script>'<meta charset=big5>'</script><meta charset=nonsense><meta charset=gbk>", GBK, "茶"),
        ("<head><div></div></head><body><meta charset=gbk>", GBK, "茶"),
        ("<meta charset=utf-16>", UTF_8, "茶"),
        ("<meta charset=x-user-defined>", WINDOWS_1252, "é"),
    ];
    for (head, charset, text) in cases {
        let html = format!("{head}<p>{text}");
        assert_decodes(
            &charset.encode(&html).0,
            &Options::new(),
            &format!("{text}\n"),
            charset.name(),
            CharsetSource::Meta,
        );
    }
}

#[test]
fn meta_applies_within_first_kibibyte_or_before_any_text() {
    let meta = "<meta charset=windows-1251>";
    let options = Options::new().window(0);
    let make_comment = |length| format!("<!--{}-->", "x".repeat(length));
    let pages_with_early_meta = [
        format!("<p>Да{}{meta}", make_comment(980)),
        format!("<title>Да</title>{}<br>{meta}Да", make_comment(5000)),
    ];
    for html in pages_with_early_meta {
        assert_decodes(&WINDOWS_1251.encode(&html).0, &options, "Да\n", "windows-1251", CharsetSource::Meta);
    }
    let page_with_late_meta = format!("<p>Да{}{meta}", make_comment(1000));
    assert_decodes(page_with_late_meta.as_bytes(), &options, "Да\n", "UTF-8", CharsetSource::Default);
}

#[test]
fn meta_sniffing_buffers_a_bounded_amount_of_non_ascii_input() {
    let make_page = |title: &str| format!("<title>{title}</title><meta charset=gbk>").into_bytes();
    let get_charset_and_commit_count = |html: Vec<u8>| {
        let summary = convert_slices(html.chunks(5000), &Options::new()).1;
        (summary.charset, summary.window_commits)
    };
    assert_eq!(get_charset_and_commit_count(make_page(&"e".repeat(1_200_000))), ("GBK", 0));
    assert_eq!(get_charset_and_commit_count(make_page(&"é".repeat(600_000))), ("UTF-8", 1));
}

#[test]
fn xml_declaration_sets_charset_unless_meta_is_present() {
    let options = Options::new();
    let source = CharsetSource::XmlDeclaration;
    assert_decodes(
        b"<?xml version='1.0' encoding='ISO-8859-1'?><p>caf\xE9",
        &options,
        "café\n",
        "windows-1252",
        source,
    );
    let html = "<?xml version='1.0' encoding='UTF-16'?><p>café";
    assert_decodes(html.as_bytes(), &options, "café\n", "UTF-8", source);
    assert_decodes(&encode_utf16(html, u16::to_le_bytes), &options, "café\n", "UTF-16LE", source);
    assert_decodes(&encode_utf16(html, u16::to_be_bytes), &options, "café\n", "UTF-16BE", source);
    let page_with_declaration_and_meta = "<?xml version='1.0' encoding='latin1'?><meta charset=utf-8>café";
    assert_decodes(
        page_with_declaration_and_meta.as_bytes(),
        &options,
        "café\n",
        "UTF-8",
        CharsetSource::Meta,
    );
}

#[test]
fn caller_encoding_overrides_meta_and_bom_overrides_both() {
    let options = Options::new().encoding("latin1").unwrap();
    assert_decodes(b"<meta charset=utf-8>caf\xE9", &options, "café\n", "windows-1252", CharsetSource::Caller);
    let html = "\u{FEFF}<meta charset=gbk>茶 é";
    for (bytes, charset) in [
        (html.into(), "UTF-8"),
        (encode_utf16(html, u16::to_le_bytes), "UTF-16LE"),
        (encode_utf16(html, u16::to_be_bytes), "UTF-16BE"),
    ] {
        assert_decodes(&bytes, &options, "茶 é\n", charset, CharsetSource::ByteOrderMark);
    }
}

#[test]
fn string_input_ignores_declared_charset() {
    assert_eq!(to_markdown("\u{FEFF}<meta charset=gbk>é"), "é\n");
}

#[test]
fn invalid_bytes_are_replaced_and_reported() {
    let (markdown, summary) = convert_and_cross_check(b"caf\xE9 noir", &Options::new());
    assert_eq!((markdown.as_str(), summary.bad_bytes), ("caf\u{FFFD} noir\n", true));
}

#[test]
fn truncated_final_character_is_replaced() {
    assert_decodes(&"a茶".as_bytes()[..3], &Options::new(), "a\u{FFFD}\n", "UTF-8", CharsetSource::Default);
}

#[test]
fn unknown_encoding_label_is_rejected() {
    assert_eq!(Options::new().encoding("klingon").unwrap_err(), OptionError::Encoding("klingon".to_owned()));
}

#[test]
fn default_encoding_has_lowest_precedence() {
    let options = Options::new().default_encoding("latin1").unwrap();
    assert_decodes(b"caf\xE9", &options, "café\n", "windows-1252", CharsetSource::CallerDefault);
    assert_decodes("café".as_bytes(), &options, "cafÃ©\n", "windows-1252", CharsetSource::CallerDefault);
    for (prefix, source) in [
        ("\u{FEFF}", CharsetSource::ByteOrderMark),
        ("<meta charset=utf-8>", CharsetSource::Meta),
        ("<?xml version='1.0' encoding='utf-8'?>", CharsetSource::XmlDeclaration),
    ] {
        assert_decodes(format!("{prefix}café").as_bytes(), &options, "café\n", "UTF-8", source);
    }
    let options = options.encoding("utf-8").unwrap();
    assert_decodes("café".as_bytes(), &options, "café\n", "UTF-8", CharsetSource::Caller);
}

#[test]
fn default_encoding_may_be_incompatible_with_ascii() {
    let source = CharsetSource::CallerDefault;
    let options = Options::new().default_encoding("utf-16le").unwrap();
    assert_decodes(&encode_utf16("<p>a茶", u16::to_le_bytes), &options, "a茶\n", "UTF-16LE", source);
    assert_decodes("<meta charset=utf-8>茶".as_bytes(), &options, "茶\n", "UTF-8", CharsetSource::Meta);
    let options = Options::new().default_encoding("iso-2022-jp").unwrap();
    assert_decodes(&ISO_2022_JP.encode("<p>a茶").0, &options, "a茶\n", "ISO-2022-JP", source);
}

#[test]
fn charset_is_needed_only_if_invalid_byte_reaches_output() {
    let options = Options::new().base_url("https://example.org/").unwrap();
    let cases: [(&[u8], bool); 9] = [
        (b"caf\xE9 noir", true),
        (b"<img src=a alt='\xE9'>", true),
        (b"<a href='caf\xE9'>a</a>", true),
        (b"<meta charset=utf-8>caf\xE9 noir", false),
        (b"a<!-- \xE9 -->", false),
        (b"a<script>'\xE9'</script>", false),
        (b"<p class='\xE9'>a", false),
        (b"<meta name=description content='\xE9'>a", false),
        ("a\u{FFFD} &#0; <a href=%EF%BF%BD>b</a>".as_bytes(), false),
    ];
    for (html, expected) in cases {
        let mut chunks = Page::new().chunks(html, ChunkSize::new(99).unwrap(), &options);
        assert_eq!(chunks.by_ref().count(), 1);
        for summary in [convert_and_cross_check(html, &options).1, chunks.summary()] {
            assert_eq!(summary.needs_charset(), expected, "{}", html.escape_ascii());
        }
    }
}

#[test]
fn invalid_byte_in_returned_metadata_needs_charset() {
    let mut converter = Converter::new(Vec::new(), &Options::new());
    converter.push(b"<title>Caf\xE9</title>Menu").unwrap();
    assert!(converter.finish_document().unwrap().summary.needs_charset());
}

#[test]
fn invalid_byte_in_title_needs_charset_only_for_chunks() {
    let html = b"<title>Caf\xE9</title>Menu";
    let mut chunks = Page::new().chunks(&html[..], ChunkSize::new(99).unwrap(), &Options::new());
    assert_eq!(chunks.by_ref().count(), 1);
    assert!(chunks.summary().needs_charset());
    assert!(!convert_and_cross_check(html, &Options::new()).1.needs_charset());
}
