//! Input decoding and conversion helpers, shared by the fuzz targets.

#[path = "../../tests/library/oracle/mod.rs"]
pub mod oracle;

use downspout::{Action, Converter, Error, Mode, OptionError, Options, RoleName, Summary, Tables};

use crate::oracle::{FragmentSet, generate_tag_soup};

// The bits of `FuzzConfig::flags`.
const MODE_MASK: u16 = 0b11;
const GRID_TABLES: u16 = 1 << 2;
const KEEP_IDS: u16 = 1 << 3;
const FRONT_MATTER: u16 = 1 << 4;
const NO_LINKS: u16 = 1 << 5;
const NO_IMAGES: u16 = 1 << 6;
const SMALL_MAX_TAG_SIZE: u16 = 1 << 7;
const BASE_URL: u16 = 1 << 8;
const SELECT: u16 = 1 << 9;
const EXCLUDE: u16 = 1 << 10;
const SHIFT_JIS: u16 = 1 << 11;
const UTF_16: u16 = 1 << 12;
const RULES: u16 = 1 << 13;
const RICH: u16 = 1 << 14;
const RAW_INPUT: u16 = 1 << 15;

/// The conversion options and the input format, as encoded in the first three bytes of a fuzz input.
#[derive(Clone, Copy)]
pub struct FuzzConfig {
    window_byte: u8,
    flags: u16,
}

impl FuzzConfig {
    /// Returns the configuration at the start of `data` and the remaining bytes, or `None` if `data` is too short.
    pub fn parse(data: &[u8]) -> Option<(Self, &[u8])> {
        let (&[window_byte, low_flags, high_flags], remaining_bytes) = data.split_first_chunk()?;
        Some((Self { window_byte, flags: u16::from_le_bytes([low_flags, high_flags]) }, remaining_bytes))
    }

    /// Returns the conversion options that the window byte and the flags select.
    pub fn to_options(self) -> Options {
        let modes = [Mode::Balanced, Mode::Main, Mode::Minimal, Mode::Agent];
        let options = Options::new()
            .window(decode_window_size(self.window_byte))
            .mode(modes[usize::from(self.flags & MODE_MASK)])
            .tables(if self.has_flag(GRID_TABLES) { Tables::Grid } else { Tables::Strict })
            .rich(self.has_flag(RICH))
            .keep_ids(self.has_flag(KEEP_IDS))
            .front_matter(self.has_flag(FRONT_MATTER))
            .links(!self.has_flag(NO_LINKS))
            .images(!self.has_flag(NO_IMAGES))
            .max_tag_size(if self.has_flag(SMALL_MAX_TAG_SIZE) { 40 } else { Options::DEFAULT_MAX_TAG_SIZE });
        self.apply_fallible_options(options).expect("the option values are valid")
    }

    /// Returns whether the options include the rule that wraps each `u` element in square brackets.
    pub fn has_bracket_rule(self) -> bool {
        self.has_flag(RULES)
    }

    /// Returns the HTML to convert: either `bytes` unchanged, or tag soup generated from `bytes`.
    pub fn generate_html(self, bytes: &[u8]) -> Vec<u8> {
        if self.has_flag(RAW_INPUT) {
            return bytes.to_vec();
        }
        // Some inputs with `RICH` use the other fragments, to cover those combinations too.
        let fragment_set = match self.window_byte % 4 {
            1 => FragmentSet::Dollars,
            2.. if self.has_flag(RICH) => FragmentSet::Rich,
            _ => FragmentSet::All,
        };
        generate_tag_soup(bytes, fragment_set).into_bytes()
    }

    fn has_flag(self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    fn apply_fallible_options(self, mut options: Options) -> Result<Options, OptionError> {
        if self.has_flag(BASE_URL) {
            options = options.base_url("https://example.org/a/b")?;
        }
        if self.has_flag(SELECT) {
            options = options.select("p, li, td:nth-of-type(2), pre b, a[href^='/']")?;
        }
        if self.has_flag(EXCLUDE) {
            options = options.exclude("div > *:not(p), b i")?;
        }
        if self.has_flag(SHIFT_JIS) {
            options = options.encoding("shift_jis")?;
        }
        if self.has_flag(UTF_16) {
            options = options.encoding("utf-16le")?;
        }
        if self.has_flag(RULES) {
            options = options
                .rule(|element| element.is("u").then(|| Action::wrap("[", "]")))
                .treat_as("i", RoleName::Warning)?
                .treat_as("s, sup", RoleName::Td)?
                .treat_as("em", RoleName::Pre)?;
        }
        Ok(options)
    }
}

/// Returns a window size of under 256 bytes for half of the values of `byte`, and the default size for the others.
pub fn decode_window_size(byte: u8) -> usize {
    if byte < 128 { 2 * usize::from(byte) } else { Options::DEFAULT_WINDOW }
}

/// Converts a page by pushing each of `slices` to a [`Converter`]. Returns the Markdown and the summary.
///
/// # Errors
///
/// Returns [`Error::TagTooLarge`] if a tag exceeds the limit in `options`.
///
/// # Panics
///
/// Panics if the output is not valid UTF-8.
pub fn convert_slices<'a>(
    slices: impl IntoIterator<Item = &'a [u8]>,
    options: &Options,
) -> Result<(String, Summary), Error> {
    let mut converter = Converter::new(Vec::new(), options);
    for slice in slices {
        converter.push(slice)?;
    }
    let (markdown, summary) = converter.finish()?;
    Ok((String::from_utf8(markdown).expect("the Markdown is valid UTF-8"), summary))
}
