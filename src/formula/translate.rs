//! Translates MathML to the subset of TeX that both KaTeX and MathJax support.
//!
//! Subscripts and superscripts are always enclosed in braces. Throughout this module, `font` is the font that the
//! nodes inherit, and a `None` node is a required child that is missing from the MathML.

use super::node::{Font, Node, NodeKind};
use super::symbols;
use super::writer::TexWriter;
use crate::text::is_blank;

/// The nodes that are attached below and above a base: as subscript and superscript, or stacked vertically.
#[derive(Clone, Copy)]
struct Scripts<'a> {
    lower: Option<&'a Node>,
    upper: Option<&'a Node>,
}

impl<'a> Scripts<'a> {
    /// Uses the first of `nodes` as the lower script, and the second as the upper script.
    fn from_pair(nodes: &'a [Node]) -> Self {
        Self { lower: nodes.first(), upper: nodes.get(1) }
    }
}

/// Returns the TeX for the children of `root`.
pub(super) fn translate_mathml(root: &Node) -> String {
    let mut writer = TexWriter::default();
    write_row(&mut writer, trim_space_nodes(&root.children), root.font);
    writer.into_string()
}

fn write_node(writer: &mut TexWriter, node: &Node, inherited_font: Font) {
    let font = node.font.or(inherited_font);
    let children = &node.children[..];
    let consumed_child_count = match &node.kind {
        NodeKind::Identifier | NodeKind::Number | NodeKind::Operator => {
            return writer.write_token(&node.text, font);
        }
        NodeKind::Text | NodeKind::StrayText => return writer.write_text(&node.text, font),
        NodeKind::Alternatives => return write_row(writer, &children[..children.len().min(1)], font),
        NodeKind::Enclosed(command) => {
            writer.write_tex(command);
            return writer.write_group(|writer| write_row(writer, children, font));
        }
        NodeKind::Multiscripts => return write_multiscripts(writer, children, font),
        NodeKind::Fenced { open, close, separators } => {
            return write_fenced(writer, open, close, |writer| {
                write_separated_nodes(writer, children, separators, font)
            });
        }
        NodeKind::Table => return write_table(writer, children, font),
        NodeKind::Row | NodeKind::Cell | NodeKind::Prescripts | NodeKind::TableRow { .. } => 0,
        NodeKind::Space(command) => {
            writer.write_tex(command);
            0
        }
        NodeKind::Fraction { has_bar } => {
            writer.write_tex(if *has_bar { r"\frac" } else { r"\genfrac{}{}{0pt}{}" });
            write_argument(writer, children.first(), font);
            write_argument(writer, children.get(1), font);
            2
        }
        NodeKind::Root => {
            write_root(writer, children.first(), children.get(1), font);
            2
        }
        NodeKind::Sub | NodeKind::Under => {
            write_script_element(writer, node, Scripts { lower: children.get(1), upper: None }, font);
            2
        }
        NodeKind::Sup | NodeKind::Over => {
            write_script_element(writer, node, Scripts { lower: None, upper: children.get(1) }, font);
            2
        }
        NodeKind::SubSup | NodeKind::UnderOver => {
            write_script_element(
                writer,
                node,
                Scripts { lower: children.get(1), upper: children.get(2) },
                font,
            );
            3
        }
    };
    // The remaining children follow as a row, so an element with too many children loses no content.
    write_row(writer, children.get(consumed_child_count..).unwrap_or_default(), font);
}

/// Writes `nodes` in sequence. Brackets around a table or a binomial coefficient are written together with it.
fn write_row(writer: &mut TexWriter, mut nodes: &[Node], font: Font) {
    while let [first, following @ ..] = nodes {
        let open = first.as_symbol().filter(|symbol| symbols::is_opening_bracket(symbol));
        let content = following.first().map(Node::skip_wrapper_rows);
        let close =
            following.get(1).and_then(Node::as_symbol).filter(|symbol| symbols::is_closing_bracket(symbol));
        nodes = match (open, content, close) {
            (
                Some("("),
                Some(Node { kind: NodeKind::Fraction { has_bar: false }, children, .. }),
                Some(")"),
            ) if children.len() == 2 => {
                writer.write_tex(r"\binom");
                write_argument(writer, children.first(), font);
                write_argument(writer, children.last(), font);
                &following[2..]
            }
            // Brackets stretch to the height of a table, as they do in MathML.
            (Some(open), Some(table @ Node { kind: NodeKind::Table, .. }), Some(close)) => {
                write_fenced(writer, open, close, |writer| write_node(writer, table, font));
                &following[2..]
            }
            // A piecewise definition has no closing brace.
            (Some("{"), Some(table @ Node { kind: NodeKind::Table, .. }), None) => {
                write_fenced(writer, "{", "", |writer| write_node(writer, table, font));
                &following[1..]
            }
            _ => {
                write_node(writer, first, font);
                following
            }
        };
    }
}

/// Writes `node` in braces.
fn write_argument(writer: &mut TexWriter, node: Option<&Node>, font: Font) {
    writer.write_group(|writer| {
        if let Some(node) = node {
            write_node(writer, node, font);
        }
    });
}

/// Removes leading and trailing `mspace` nodes. At either end of a formula or a cell, they only affect layout.
fn trim_space_nodes(mut nodes: &[Node]) -> &[Node] {
    let is_space = |node: &Node| matches!(node.kind, NodeKind::Space(_)) && node.children.is_empty();
    while let [first, remainder @ ..] = nodes
        && is_space(first)
    {
        nodes = remainder;
    }
    while let [remainder @ .., last] = nodes
        && is_space(last)
    {
        nodes = remainder;
    }
    nodes
}

/// Writes `\sqrt[index]{radicand}`.
fn write_root(writer: &mut TexWriter, radicand: Option<&Node>, index: Option<&Node>, font: Font) {
    writer.write_tex(r"\sqrt[");
    match index.map(Node::skip_wrapper_rows) {
        Some(index @ Node { kind: NodeKind::Number | NodeKind::Identifier, .. }) => {
            write_node(writer, index, font)
        }
        // Without braces, a `]` inside the index would end the optional argument.
        index => write_argument(writer, index, font),
    }
    writer.write_tex("]");
    write_argument(writer, radicand, font);
}

/// Writes an `element` such as `msub` or `mover`, whose first child is the base for `scripts`.
fn write_script_element(writer: &mut TexWriter, element: &Node, scripts: Scripts, font: Font) {
    let base = element.children.first();
    let is_stacked = matches!(element.kind, NodeKind::Under | NodeKind::Over | NodeKind::UnderOver)
        && !base.is_some_and(has_limits);
    if is_stacked {
        write_stacked_scripts(writer, base, scripts, font);
    } else {
        write_base_with_scripts(writer, base, scripts, font);
    }
}

/// Writes `base_{lower}^{upper}`, with braces around `base` unless it is an atom.
fn write_base_with_scripts(writer: &mut TexWriter, base: Option<&Node>, scripts: Scripts, font: Font) {
    match base {
        Some(base) if is_atom(base) => write_node(writer, base, font),
        _ => write_argument(writer, base, font),
    }
    write_scripts(writer, scripts, font);
}

/// Returns whether scripts can be attached to the TeX for `base` without braces around it.
fn is_atom(base: &Node) -> bool {
    let node = base.skip_wrapper_rows();
    match node.kind {
        NodeKind::Fenced { .. } | NodeKind::Enclosed(_) => true,
        NodeKind::Under | NodeKind::Over => has_horizontal_brace(base),
        // After a prime, `^` would be a second superscript. An invisible operator produces no TeX to attach to.
        _ => {
            node.is_token()
                && node.text.trim_end().ends_with(|c| c != '\'' && symbols::get_command(c) != Some(""))
                && !is_blank(&node.text)
        }
    }
}

/// Writes `_{lower}^{upper}`, and omits a script that is missing or empty.
fn write_scripts(writer: &mut TexWriter, scripts: Scripts, font: Font) {
    let is_empty = |script: &Node| script.kind == NodeKind::Row && script.children.is_empty();
    for (operator, script) in [("_", scripts.lower), ("^", scripts.upper)] {
        if script.is_some_and(|script| !is_empty(script)) {
            writer.write_tex(operator);
            write_argument(writer, script, font);
        }
    }
}

/// Returns whether TeX uses `_` and `^` for the content below and above `base`, as it does for `\sum`.
fn has_limits(base: &Node) -> bool {
    base.as_symbol().is_some_and(symbols::is_operator_with_limits) || has_horizontal_brace(base)
}

/// Returns whether `node` has a horizontal brace below or above it. The label of such a brace is written as a script.
fn has_horizontal_brace(node: &Node) -> bool {
    let node = node.skip_wrapper_rows();
    matches!(node.kind, NodeKind::Under | NodeKind::Over)
        && node.children.len() == 2
        && matches!(node.children[1].as_symbol(), Some("⏞" | "⏟" | "︷" | "︸"))
}

/// Writes `scripts` directly below and above `base`: as accents if possible, or else with `\underset` and `\overset`.
fn write_stacked_scripts(writer: &mut TexWriter, base: Option<&Node>, scripts: Scripts, font: Font) {
    if let Some(upper) = scripts.upper {
        let is_wide = base.and_then(Node::as_symbol).is_none_or(|symbol| symbol.chars().count() > 1);
        match upper.as_symbol().and_then(|symbol| symbols::get_over_accent(symbol, is_wide)) {
            Some(accent) => writer.write_tex(accent),
            None => {
                writer.write_tex(r"\overset");
                write_argument(writer, Some(upper), font);
            }
        }
        writer.write_group(|writer| {
            write_stacked_scripts(writer, base, Scripts { upper: None, ..scripts }, font)
        });
    } else if let Some(lower) = scripts.lower {
        match lower.as_symbol().and_then(symbols::get_under_accent) {
            Some(accent) => writer.write_tex(accent),
            None => {
                writer.write_tex(r"\underset");
                write_argument(writer, Some(lower), font);
            }
        }
        write_argument(writer, base, font);
    } else if let Some(base) = base {
        write_node(writer, base, font);
    }
}

/// Writes an `mmultiscripts`. Its `children` are the base, the pairs of postscripts, and optionally `mprescripts`
/// followed by the pairs of prescripts.
fn write_multiscripts(writer: &mut TexWriter, children: &[Node], font: Font) {
    let script_nodes = children.get(1..).unwrap_or_default();
    let mut groups = script_nodes.splitn(2, |node| node.kind == NodeKind::Prescripts);
    let postscripts = groups.next().unwrap_or_default();
    let prescripts = groups.next().unwrap_or_default();
    write_script_pairs(writer, prescripts, font);
    write_base_with_scripts(writer, children.first(), Scripts::from_pair(postscripts), font);
    write_script_pairs(writer, postscripts.get(2..).unwrap_or_default(), font);
}

/// Writes each pair of `nodes` as the subscript and superscript of an empty base.
fn write_script_pairs(writer: &mut TexWriter, nodes: &[Node], font: Font) {
    for pair in nodes.chunks(2) {
        writer.write_tex("{}");
        write_scripts(writer, Scripts::from_pair(pair), font);
    }
}

/// Writes the brackets `open` and `close` around the output of `write_content`. Uses `\left` and `\right` if both
/// brackets can stretch.
fn write_fenced(writer: &mut TexWriter, open: &str, close: &str, write_content: impl FnOnce(&mut TexWriter)) {
    match (symbols::get_stretchy_delimiter(open), symbols::get_stretchy_delimiter(close)) {
        (Some(left_delimiter), Some(right_delimiter)) => {
            writer.write_tex(&format!(r"\left{left_delimiter}"));
            write_content(writer);
            writer.write_tex(&format!(r"\right{right_delimiter}"));
        }
        _ => writer.write_group(|writer| {
            writer.write_token(open, None);
            write_content(writer);
            writer.write_token(close, None);
        }),
    }
}

/// Writes `nodes` with one character of `separators` between each two. The last separator is repeated as needed.
fn write_separated_nodes(writer: &mut TexWriter, nodes: &[Node], separators: &str, font: Font) {
    let mut separators = separators.chars().filter(|c| !c.is_whitespace());
    let mut separator: Option<char> = None;
    for node in nodes {
        if let Some(separator) = separator {
            writer.write_token(separator.encode_utf8(&mut [0; 4]), None);
        }
        write_node(writer, node, font);
        separator = separators.next().or(separator);
    }
}

/// Writes `rows` as a `matrix` environment.
fn write_table(writer: &mut TexWriter, rows: &[Node], font: Font) {
    writer.write_tex(r"\begin{matrix}");
    for (index, row) in rows.iter().enumerate() {
        let row_tex = translate_table_row(row, font);
        if index > 0 {
            writer.write_verbatim(r"\\");
        }
        // After `\\`, TeX would parse `[` or `*` as an option of that command.
        if row_tex.starts_with(['[', '*']) {
            writer.write_verbatim("{}");
        }
        writer.write_verbatim(&row_tex);
    }
    writer.write_tex(r"\end{matrix}");
}

/// Returns the cells of `row`, separated by `&` and without trailing empty cells. A node that is not a table row is
/// treated as a single cell.
fn translate_table_row(row: &Node, font: Font) -> String {
    // The label is the first child in MathML, but is rendered last.
    let (label, cells) = match row.kind {
        NodeKind::TableRow { has_label } => {
            row.children.split_at(usize::from(has_label).min(row.children.len()))
        }
        _ => (&[][..], std::slice::from_ref(row)),
    };
    let mut writer = TexWriter::default();
    for cell in cells.iter().chain(label) {
        match cell.kind {
            NodeKind::Cell => write_row(&mut writer, trim_space_nodes(&cell.children), cell.font.or(font)),
            _ => write_node(&mut writer, cell, font),
        }
        writer.write_tex("&");
    }
    let mut row_tex = writer.into_string();
    while row_tex.ends_with('&') && !row_tex.ends_with(r"\&") {
        row_tex.pop();
    }
    row_tex
}
