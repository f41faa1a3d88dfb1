//! The enumerated options, [`Mode`] and [`Tables`], and their names.

use std::fmt;
use std::str::FromStr;

use crate::error::OptionError;

/// How much of a page is kept.
///
/// ```
/// use downspout::{Mode, Options, to_markdown_with};
///
/// let page = "<nav>Menu</nav><p>Tides<p hidden>Draft";
/// let convert = |mode| to_markdown_with(page, &Options::new().mode(mode));
/// assert_eq!(convert(Mode::Balanced), "Menu\n\nTides\n\nDraft\n");
/// assert_eq!(convert(Mode::Minimal), "Tides\n\nDraft\n");
/// assert_eq!(convert(Mode::Agent), "Tides\n");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Mode {
    /// All of the page's text.
    #[default]
    Balanced,
    /// All text outside `nav`, `header`, `footer` and `aside`.
    Minimal,
    /// For language models and search indexes: no boilerplate, hidden text, controls or `data:`
    /// images. Implies [`rich`](crate::Options::rich).
    Agent,
    /// Only the main content, such as the article or the thread, written as in agent mode. A model
    /// selects the content, so this mode can lose text. Output is buffered until the page ends or fills five
    /// times the [window](crate::Options::window).
    Main,
}

/// How to write a table that GFM cannot express directly.
///
/// ```
/// use downspout::{Options, Tables, to_markdown_with};
///
/// let page = "<table><tr><th>Rye<td>5</table>";
/// let convert = |tables| to_markdown_with(page, &Options::new().tables(tables));
/// assert_eq!(convert(Tables::Strict), "Rye\n\n5\n");
/// assert_eq!(convert(Tables::Grid), "|  |  |\n| --- | --- |\n| Rye | 5 |\n");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Tables {
    /// A table with a caption, row headers or several header rows is written as paragraphs.
    Strict,
    /// Such a table keeps its grid. Only layout tables are written as paragraphs.
    Grid,
}

/// Implements `ALL`, `as_str`, `Display` and `FromStr` for an enum, from one list of variant names.
/// Parsing fails with the [`OptionError`] variant that has the same name as the enum.
macro_rules! impl_names {
    ($type:ident { $($variant:ident => $name:literal),* }) => {
        impl $type {
            /// All variants, in declaration order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Returns the variant's lowercase name, which [`str::parse`] accepts.
            #[must_use]
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl FromStr for $type {
            type Err = OptionError;

            fn from_str(name: &str) -> Result<Self, OptionError> {
                let variant = Self::ALL.iter().find(|variant| variant.as_str() == name);
                variant.copied().ok_or_else(|| OptionError::$type(name.to_owned()))
            }
        }
    };
}

impl_names!(Mode { Balanced => "balanced", Minimal => "minimal", Agent => "agent", Main => "main" });
impl_names!(Tables { Strict => "strict", Grid => "grid" });
