//! Checks that the result does not depend on how the input is split into slices.

#![no_main]

use std::iter;

use downspout_fuzz::{FuzzConfig, convert_slices};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((config, &[first_slice_size, slice_size, ref bytes @ ..])) = FuzzConfig::parse(data) else {
        return;
    };
    let html = config.generate_html(bytes);
    let options = config.to_options();
    let (first_slice, remainder) = html.split_at(html.len().min(first_slice_size.into()));
    let slices = iter::once(first_slice).chain(remainder.chunks(usize::from(slice_size).max(1)));

    let expected = convert_slices([&html[..]], &options).map_err(|error| error.to_string());
    let actual = convert_slices(slices, &options).map_err(|error| error.to_string());
    assert_eq!(actual, expected);
});
