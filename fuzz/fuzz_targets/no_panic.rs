//! Checks that no input and no combination of options causes a panic, or produces raw HTML or a script URL.

#![no_main]

use downspout_fuzz::oracle::assert_inert;
use downspout_fuzz::{FuzzConfig, convert_slices};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((config, bytes)) = FuzzConfig::parse(data) else { return };
    let html = config.generate_html(bytes);
    if let Ok((markdown, _)) = convert_slices([&html[..]], &config.to_options()) {
        assert_inert(&markdown);
    }
});
