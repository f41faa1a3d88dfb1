//! Checks that parallel conversion has the same result as sequential conversion, for any small block size.

#![no_main]

use downspout::{Error, Page, Summary, Threads, convert};
use downspout_fuzz::FuzzConfig;

/// Combines the `result` of a conversion with its output, in a form that implements `PartialEq`.
fn make_comparable(result: Result<Summary, Error>, markdown: Vec<u8>) -> Result<(String, Summary), String> {
    let summary = result.map_err(|error| error.to_string())?;
    Ok((String::from_utf8(markdown).expect("the Markdown is valid UTF-8"), summary))
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((config, &[block_size, ref bytes @ ..])) = FuzzConfig::parse(data) else { return };
    let html = config.generate_html(bytes);
    let options = config.to_options();

    let mut markdown = Vec::new();
    let result = convert(&html[..], &mut markdown, &options);
    let expected = make_comparable(result, markdown);

    let mut markdown = Vec::new();
    let threads = Threads::new(2).block_size(block_size.into());
    let result = Page::new().convert_parallel(&html[..], &mut markdown, &options, threads);
    assert_eq!(make_comparable(result, markdown), expected);
});
