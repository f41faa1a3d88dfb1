//! The feature `serde`.

use downspout::{Chunk, ChunkSize, Document, Metadata, Mode, Options, Page, Summary, Tables, to_chunks};
use serde_json::json;

const HTML: &str = "<html lang=en><title>Tides</title><h1 id=top>June</h1><p>High water";

/// A value of each serializable type.
type Values = (Document, Vec<Chunk>, Vec<Mode>, Vec<Tables>);

#[test]
fn values_round_trip_in_text_and_binary_formats() {
    let mut document = Page::new().to_document(HTML, &Options::new());
    document.summary = downspout::convert(&b"caf\xE9 noir"[..], Vec::new(), &Options::new()).unwrap();
    assert!(document.summary.needs_charset());
    let chunks = to_chunks(HTML, ChunkSize::new(12).unwrap(), &Options::new());
    let expected: Values = (document, chunks, Mode::ALL.into(), Tables::ALL.into());
    let json = serde_json::to_vec(&expected).unwrap();
    assert_eq!(serde_json::from_reader::<_, Values>(json.as_slice()).unwrap(), expected);
    let binary = postcard::to_allocvec(&expected).unwrap();
    assert_eq!(postcard::from_bytes::<Values>(&binary).unwrap(), expected);
}

#[test]
fn json_has_front_matter_keys_and_omits_unset_fields() {
    let metadata = Page::new().to_document(HTML, &Options::new()).metadata;
    assert_eq!(json!(metadata), json!({"title": "Tides", "lang": "en"}));
    assert_eq!(serde_json::from_str::<Metadata>("{}").unwrap(), Metadata::default());
    assert_eq!(
        json!(to_chunks(HTML, ChunkSize::new(100).unwrap(), &Options::new())),
        json!([{"headings": ["June"], "anchor": "top", "title": "Tides", "markdown": "# June\n\nHigh water\n"}])
    );
}

#[test]
fn variants_have_their_option_names() {
    Mode::ALL.iter().for_each(|mode| assert_eq!(json!(mode), mode.as_str()));
    Tables::ALL.iter().for_each(|tables| assert_eq!(json!(tables), tables.as_str()));
}

#[test]
fn summary_has_stable_keys_and_rejects_unknown_charset() {
    let mut summary = json!(Page::new().to_markdown("\u{FEFF}<noscript>a", &Options::new()).1);
    let expected = json!({
        "bytes_in": 14, "bytes_out": 0, "charset": "UTF-8", "charset_source": "byte_order_mark", "bad_bytes": false,
        "window_commits": 0, "flattened": 0, "repeats_omitted": 0, "values_cut": 0, "selected": 0,
        "no_main_content": false, "unwritten_text": "noscript", "needs_charset": false,
    });
    assert_eq!(summary, expected);
    summary["charset"] = json!("klingon");
    assert_eq!(
        serde_json::from_value::<Summary>(summary).unwrap_err().to_string(),
        "unknown charset \"klingon\""
    );
}
