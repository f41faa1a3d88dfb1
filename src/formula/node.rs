//! The MathML tree. A node keeps only the attributes that TeX can express.

use crate::html::{StartTag, contains_token, decode_attribute_value};

/// The TeX command for a `mathvariant`, such as `\mathbf`, or `None` for the default font.
pub(super) type Font = Option<&'static str>;

/// A MathML element.
pub(super) struct Node {
    pub(super) kind: NodeKind,
    pub(super) font: Font,
    /// The content of a token element, or of stray text.
    pub(super) text: String,
    pub(super) children: Vec<Node>,
}

#[derive(PartialEq)]
pub(super) enum NodeKind {
    // The token elements, which contain text.
    Identifier,
    Number,
    Operator,
    Text,

    /// Text outside a token element, where MathML does not allow any.
    StrayText,
    /// An `mrow`, or any element that has no TeX equivalent.
    Row,
    /// A `semantics` or an `maction`, of which only the first child is rendered.
    Alternatives,
    /// An `mspace`, with the closest TeX spacing command.
    Space(&'static str),
    Fraction {
        has_bar: bool,
    },
    /// An `mroot`, whose children are the radicand and the index.
    Root,
    /// An element whose whole content is the argument of this command, such as `\sqrt`.
    Enclosed(&'static str),
    Fenced {
        open: String,
        close: String,
        separators: String,
    },
    Sub,
    Sup,
    SubSup,
    Under,
    Over,
    UnderOver,
    Multiscripts,
    /// The child of `Multiscripts` that precedes the scripts which are rendered before the base.
    Prescripts,
    Table,
    TableRow {
        has_label: bool,
    },
    Cell,
}

/// Maps each `mathvariant` value to a TeX command.
#[rustfmt::skip]
const FONT_COMMANDS: [(&str, &str); 13] = [
    ("normal", r"\mathrm"), ("italic", r"\mathit"), ("bold", r"\mathbf"), ("bold-italic", r"\boldsymbol"),
    ("double-struck", r"\mathbb"), ("script", r"\mathcal"), ("bold-script", r"\mathcal"), ("fraktur", r"\mathfrak"),
    ("bold-fraktur", r"\mathfrak"), ("sans-serif", r"\mathsf"), ("bold-sans-serif", r"\mathsf"),
    ("sans-serif-italic", r"\mathsf"), ("monospace", r"\mathtt"),
];

/// Maps the `notation` values of `menclose` to a TeX command. The first matching entry applies.
#[rustfmt::skip]
const NOTATION_COMMANDS: [(&[&str], &str); 7] = [
    (&["box", "roundedbox", "circle"], r"\boxed"), (&["radical"], r"\sqrt"), (&["updiagonalstrike"], r"\cancel"),
    (&["downdiagonalstrike"], r"\bcancel"), (&["horizontalstrike"], r"\cancel"), (&["top", "longdiv"], r"\overline"),
    (&["bottom"], r"\underline"),
];

impl Node {
    pub(super) fn new(kind: NodeKind) -> Self {
        Self { kind, font: None, text: String::new(), children: Vec::new() }
    }

    pub(super) fn from_start_tag(start_tag: &StartTag) -> Self {
        let attributes = start_tag.attributes;
        let decode_attribute_or =
            |name, default| decode_attribute_value(attributes.get(name).unwrap_or(default)).trim().to_owned();
        let kind = match start_tag.local_name().to_ascii_lowercase().as_str() {
            "mi" => NodeKind::Identifier,
            "mn" => NodeKind::Number,
            "mo" => NodeKind::Operator,
            "mtext" | "ms" => NodeKind::Text,
            "semantics" | "maction" => NodeKind::Alternatives,
            "mspace" => NodeKind::Space(select_space_command(attributes.get("width").unwrap_or(""))),
            "mfrac" => NodeKind::Fraction {
                has_bar: attributes.get("linethickness").and_then(parse_length_value) != Some(0.0),
            },
            "mroot" => NodeKind::Root,
            "msqrt" => NodeKind::Enclosed(r"\sqrt"),
            "mphantom" => NodeKind::Enclosed(r"\phantom"),
            "menclose" => NOTATION_COMMANDS
                .iter()
                .find(|(notations, _)| contains_token(attributes.get("notation"), notations))
                .map_or(NodeKind::Row, |(_, command)| NodeKind::Enclosed(command)),
            "mfenced" => NodeKind::Fenced {
                open: decode_attribute_or("open", "("),
                close: decode_attribute_or("close", ")"),
                separators: decode_attribute_or("separators", ","),
            },
            "msub" => NodeKind::Sub,
            "msup" => NodeKind::Sup,
            "msubsup" => NodeKind::SubSup,
            "munder" => NodeKind::Under,
            "mover" => NodeKind::Over,
            "munderover" => NodeKind::UnderOver,
            "mmultiscripts" => NodeKind::Multiscripts,
            "mprescripts" => NodeKind::Prescripts,
            "mtable" => NodeKind::Table,
            "mtr" => NodeKind::TableRow { has_label: false },
            "mlabeledtr" => NodeKind::TableRow { has_label: true },
            "mtd" => NodeKind::Cell,
            _ => NodeKind::Row,
        };
        let font = FONT_COMMANDS
            .iter()
            .find(|(variant, _)| attributes.has_value("mathvariant", variant))
            .map(|(_, command)| *command);
        Self { font, ..Self::new(kind) }
    }

    pub(super) fn is_token(&self) -> bool {
        matches!(self.kind, NodeKind::Identifier | NodeKind::Number | NodeKind::Operator | NodeKind::Text)
    }

    /// Descends through rows that have a single child and no font. Returns the first other node, which may be `self`.
    pub(super) fn skip_wrapper_rows(&self) -> &Self {
        match (&self.kind, &self.children[..]) {
            (NodeKind::Row, [only_child]) if self.font.is_none() => only_child.skip_wrapper_rows(),
            _ => self,
        }
    }

    /// Returns the trimmed text if the node is an operator or an identifier, possibly inside wrapper rows.
    pub(super) fn as_symbol(&self) -> Option<&str> {
        let node = self.skip_wrapper_rows();
        matches!(node.kind, NodeKind::Operator | NodeKind::Identifier).then(|| node.text.trim())
    }
}

/// Returns the numeric part of a `length` such as `0.5em`.
fn parse_length_value(length: &str) -> Option<f32> {
    length.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').parse().ok()
}

/// Returns the TeX spacing command that is closest to `width`, or an empty string. Any unit other than `em` is treated
/// as points, at 10 points per em.
fn select_space_command(width: &str) -> &'static str {
    let units_per_em = if width.ends_with("em") { 1.0 } else { 10.0 };
    match parse_length_value(width).map(|value| value / units_per_em) {
        Some(1.5..) => r"\qquad",
        Some(0.7..) => r"\quad",
        Some(0.25..) => r"\;",
        Some(0.1..) => r"\,",
        None if width.ends_with("mathspace") && !width.starts_with("negative") => r"\,",
        _ => "",
    }
}
