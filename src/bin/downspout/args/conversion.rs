//! The flags that correspond to the library's [`Options`]. The main command and `serve` share them.

use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use downspout::{Mode, OptionError, Options, Tables};

#[derive(Args, Debug)]
#[command(next_help_heading = "Conversion")]
pub struct ConversionArgs {
    /// Which parts of the page to keep
    #[arg(long, value_parser = build_choice_parser(Mode::ALL, Mode::as_str, describe_mode))]
    mode: Option<Mode>,
    /// Also convert footnotes, callouts, tabs and the structure of office documents (default in agent and main mode)
    #[arg(long, overrides_with = "no_rich")]
    rich: bool,
    /// Disable --rich, and classify elements by tag name only
    #[arg(long)]
    no_rich: bool,
    /// Treat matching elements as another element or as a callout, such as .title=h2 (repeatable)
    #[arg(long = "as", value_name = "CSS=ROLE", value_parser = parse_rule)]
    rules: Vec<RuleArg>,
    /// How to convert a table that GFM cannot represent exactly
    #[arg(long, value_name = "STYLE", value_parser = build_choice_parser(Tables::ALL, Tables::as_str, describe_tables))]
    tables: Option<Tables>,
    /// Drop nav, header, footer and aside, in any mode
    #[arg(long)]
    drop_shell: bool,
    /// Keep only the elements that match this selector (repeatable)
    #[arg(long, value_name = "CSS")]
    pub select: Vec<String>,
    /// Drop the elements that match this selector (repeatable)
    #[arg(long, value_name = "CSS")]
    exclude: Vec<String>,
    /// Resolve relative URLs against this URL; for a directory or multiple files, the URL of the directory
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Write the title, author, date and other metadata as YAML front matter
    #[arg(long)]
    front_matter: bool,
    /// Write an anchor for each id, so that fragment links work
    #[arg(long)]
    keep_ids: bool,
    /// Write the text of each link without its URL
    #[arg(long)]
    no_links: bool,
    /// Write the alt text of each image without its URL
    #[arg(long)]
    no_images: bool,
    /// Charset of the input, such as windows-1252; overrides the charset that the page declares
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
    /// Charset of the pages that declare none, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "LABEL")]
    pub default_encoding: Option<String>,
    /// Maximum size of the lookahead buffer for a list, table or code block
    #[arg(long, value_name = "BYTES", default_value_t = Options::DEFAULT_WINDOW)]
    window: usize,
    /// Maximum size of a single tag or comment; a page that exceeds it is rejected
    #[arg(long, value_name = "BYTES", default_value_t = Options::DEFAULT_MAX_TAG_SIZE)]
    max_tag_size: usize,
}

/// The value of one `--as CSS=ROLE` flag.
#[derive(Clone, Debug)]
struct RuleArg {
    selector: String,
    role: String,
}

impl ConversionArgs {
    /// Returns `defaults` with the flags applied. Fails if a URL, charset label, role or selector is invalid.
    pub fn apply(&self, defaults: Options) -> Result<Options, OptionError> {
        let mut options = defaults
            .drop_shell(self.drop_shell)
            .keep_ids(self.keep_ids)
            .links(!self.no_links)
            .images(!self.no_images)
            .window(self.window)
            .max_tag_size(self.max_tag_size);
        if self.front_matter {
            options = options.front_matter(true);
        }
        if let Some(mode) = self.mode {
            options = options.mode(mode);
        }
        if self.rich || self.no_rich {
            options = options.rich(self.rich);
        }
        if let Some(tables) = self.tables {
            options = options.tables(tables);
        }
        if let Some(url) = &self.base_url {
            options = options.base_url(url)?;
        }
        if let Some(label) = &self.encoding {
            options = options.encoding(label)?;
        }
        if let Some(label) = &self.default_encoding {
            options = options.default_encoding(label)?;
        }
        for rule in &self.rules {
            options = options.treat_as(&rule.selector, rule.role.trim().parse()?)?;
        }
        for selector in &self.select {
            options = options.select(selector)?;
        }
        for selector in &self.exclude {
            options = options.exclude(selector)?;
        }
        Ok(options)
    }
}

/// Splits `argument` into a selector and a role at the last `=`. An `=` within an attribute selector, such as
/// `[lang=en]`, is not a separator.
fn parse_rule(argument: &str) -> Result<RuleArg, &'static str> {
    let (selector, role) = argument
        .rsplit_once('=')
        .filter(|(_, role)| !role.contains(']'))
        .ok_or("missing role; expected CSS=ROLE, such as .title=h2")?;
    Ok(RuleArg { selector: selector.to_owned(), role: role.to_owned() })
}

/// Returns a parser that accepts the names of `values`, and lists each with its description in the help text.
fn build_choice_parser<T>(
    values: &'static [T],
    get_name: fn(T) -> &'static str,
    describe: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T>
where
    T: Copy + FromStr<Err = OptionError> + Send + Sync,
{
    let choices = values.iter().map(|&value| PossibleValue::new(get_name(value)).help(describe(value)));
    PossibleValuesParser::new(choices).try_map(|name| name.parse::<T>())
}

fn describe_mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Balanced => "All text on the page (default)",
        Mode::Minimal => "Everything except nav, header, footer and aside",
        Mode::Agent => "For language models: drops boilerplate, hidden text and controls, and enables --rich",
        Mode::Main => "Only the main content, such as an article or a forum thread; may drop relevant text",
        _ => "",
    }
}

fn describe_tables(tables: Tables) -> &'static str {
    match tables {
        Tables::Strict => "Write the cells as paragraphs (default without --rich)",
        Tables::Grid => "Keep the grid, except for layout tables",
        _ => "",
    }
}
