//! Serializes results as the JSON of the types in `lib/types.ts`.

use downspout::{Chunk, Metadata, Summary};
use serde_json::{Map, Value, json};

pub fn serialize_chunk(chunk: &Chunk) -> String {
    let Chunk { markdown, headings, anchor, link, title, .. } = chunk;
    json!({ "markdown": markdown, "headings": headings, "anchor": anchor, "link": link, "title": title })
        .to_string()
}

pub fn serialize_report(metadata: &Metadata, summary: &Summary) -> String {
    let mut fields: Map<_, _> =
        Metadata::FIELD_NAMES.iter().map(|&name| (name.into(), Value::Null)).collect();
    fields.extend(metadata.iter().map(|(name, value)| (name.into(), value.into())));
    json!({
        "metadata": fields,
        "summary": {
            "bytesIn": summary.bytes_in,
            "bytesOut": summary.bytes_out,
            "charset": summary.charset,
            "badBytes": summary.bad_bytes,
            "isExact": summary.is_exact(),
            "selected": summary.selected,
            "noMainContent": summary.no_main_content,
            "unwrittenText": summary.unwritten_text.map(|location| location.to_string()),
            "windowCommits": summary.window_commits,
            "flattened": summary.flattened,
            "repeatsOmitted": summary.repeats_omitted,
            "valuesCut": summary.values_cut,
        },
    })
    .to_string()
}
