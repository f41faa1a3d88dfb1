//! Extracts the expected visible text from HTML, using html5ever.

use std::ops::Range;

use scraper::{ElementRef, Html, Node};

use super::visible_text::{IMAGE_PLACEHOLDER, Style, VisibleText};

const BLOCK_ELEMENTS: &str = "address article aside blockquote br caption center dd details dialog dir div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol p plaintext pre \
    search section summary table td th tr ul xmp";
/// Elements whose content is not converted.
const DROPPED_ELEMENTS: &str =
    "head title script style template svg object iframe noscript noframes noembed frameset";
/// Elements and attributes for which the converter adds, drops or repeats text.
const TEXT_CHANGING_NAMES: &str =
    "sup sub rt rp math input select picture aria-label aria-hidden colspan rowspan class style srcset";

/// Returns whether `name` is in the whitespace-separated list `names`.
fn is_listed(name: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|listed_name| listed_name == name)
}

/// The visible text of a page, and the properties of its tables that affect the comparison.
#[derive(Default)]
pub(super) struct ParsedPage {
    pub(super) text: VisibleText,
    /// Whether table content may be displayed out of source order. The converter can move such content only
    /// while the table is buffered.
    pub(super) may_reorder: bool,
    /// Whether a table contains a list. In a cell, list markers are written as text.
    pub(super) has_list_in_table: bool,
    /// The table cells that contain no nested table.
    pub(super) cells: Vec<Cell>,
}

pub(super) struct Cell {
    /// The indices of the cell's content in [`VisibleText::characters`].
    pub(super) character_range: Range<usize>,
    /// Whether the cell is in a `thead` or `tfoot`, which may be moved.
    pub(super) may_move: bool,
}

/// Returns whether `html` may contain a tag that the HTML standard handles as "any other end tag". This includes
/// the end tag of a formatting element after three more elements of that name have opened (the Noah's Ark clause).
fn has_other_end_tag(html: &str) -> bool {
    html.split("</").skip(1).filter_map(|rest| rest.split(['>', '/', ' ']).next()).any(|name| {
        let is_formatting =
            is_listed(name, "a b i s em code font") && html.matches(&format!("<{name}")).count() <= 3;
        !(is_formatting || is_listed(name, BLOCK_ELEMENTS) || is_listed(name, DROPPED_ELEMENTS))
    })
}

/// Parses `html`. Returns `None` if the converter changes the page's text by design, or if html5ever is not a
/// reliable reference for the page.
pub(super) fn parse_page(html: &str) -> Option<ParsedPage> {
    let lowercase_html = html.to_ascii_lowercase();
    let contains_any = |tags: &[&str]| tags.iter().any(|tag| lowercase_html.contains(tag));
    // An XML declaration selects the XHTML syntax, which html5ever does not parse.
    if html.contains("<?xml") {
        return None;
    }
    // Unlike the standard and browsers, html5ever allows these tags to close an element outside the SVG.
    if contains_any(&["<svg"])
        && contains_any(&["<foreignobject", "<title", "<desc"])
        && (contains_any(&["<li", "<dd", "<dt"]) || has_other_end_tag(&lowercase_html))
    {
        return None;
    }
    // The converter builds no table parts directly inside a `template`, but they can affect where the template ends.
    if contains_any(&["<template"])
        && contains_any(&["<col", "<tr", "<td", "<th", "<tbody", "<tfoot", "<caption"])
    {
        return None;
    }
    let mut page = ParsedPage::default();
    page.visit_element(Html::parse_document(html).root_element(), &Style::default())?;
    Some(page)
}

impl ParsedPage {
    /// Appends the visible text of `element`. Returns `None` if the page cannot be checked.
    fn visit_element(&mut self, element: ElementRef, parent_style: &Style) -> Option<()> {
        let name = element.value().name();
        // The adoption agency algorithm stops after eight iterations, which can leave an `svg` open around
        // later text.
        if name == "svg" && element.ancestors().count() > 10 {
            return None;
        }
        if is_listed(name, DROPPED_ELEMENTS) {
            return Some(());
        }
        let has_text_changing_attribute = element
            .value()
            .attrs()
            .any(|(name, _)| is_listed(name, TEXT_CHANGING_NAMES) || name.starts_with("data-"));
        let may_be_permalink = name == "a" && element.text().any(|text| text.contains(['¶', '§', '#', '🔗']));
        if has_text_changing_attribute || is_listed(name, TEXT_CHANGING_NAMES) || may_be_permalink {
            return None;
        }
        let has_ancestor = |names| {
            element
                .ancestors()
                .filter_map(ElementRef::wrap)
                .any(|ancestor| is_listed(ancestor.value().name(), names))
        };
        // Foster-parented content is inserted immediately before its table.
        self.may_reorder |=
            is_listed(name, "thead tfoot") || (name == "table" && element.prev_sibling().is_some());
        self.has_list_in_table |= is_listed(name, "li ul ol menu dir") && has_ancestor("table");
        let start_index = self.text.characters.len();
        let style = compute_style(element, parent_style);
        // A `pre` inside a heading becomes a code span, not a code block.
        let is_in_code_block = || style.block_path.split('#').next().is_some_and(|path| path.contains('`'));
        if name == "img" && is_in_code_block() {
            self.text.push_text(element.attr("alt").unwrap_or(""), &style);
        } else if name == "img" {
            element.attr("src").filter(|source| source.starts_with('/'))?;
            self.text.push_text(IMAGE_PLACEHOLDER, &Style { code: false, ..style.clone() });
        }
        let is_block = is_listed(name, BLOCK_ELEMENTS);
        if is_block {
            self.text.end_word();
        }
        for child in element.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) => self.text.push_text(text, &style),
                (_, Some(child)) => self.visit_element(child, &style)?,
                _ => {}
            }
        }
        if is_block {
            self.text.end_word();
        }
        if is_listed(name, "td th")
            && !element.descendent_elements().any(|descendant| descendant.value().name() == "table")
        {
            self.cells.push(Cell {
                character_range: start_index..self.text.characters.len(),
                may_move: has_ancestor("thead tfoot"),
            });
        }
        Some(())
    }
}

/// Returns the style of the text inside `element`.
fn compute_style(element: ElementRef, parent_style: &Style) -> Style {
    let mut style = parent_style.clone();
    let parent = element.parent().and_then(ElementRef::wrap);
    match element.value().name() {
        "b" | "strong" => style.bold = true,
        "i" | "em" => style.italic = true,
        "s" | "del" | "strike" => style.strikethrough = true,
        "code" => style.code = true,
        "a" => style.link_url = element.attr("href").unwrap_or("").to_owned(),
        "blockquote" => style.block_path.push('>'),
        "li" => style.block_path.push(if parent.is_some_and(|list| list.value().name() == "ol") {
            '1'
        } else {
            '-'
        }),
        "pre" | "listing" | "xmp" | "plaintext" => {
            style = Style { block_path: style.block_path + "`", ..Style::default() }
        }
        "td" | "th" => style.block_path += &"|".repeat(1 + element.prev_siblings().count()),
        name => {
            if let Some(index) =
                ["h1", "h2", "h3", "h4", "h5", "h6"].iter().position(|heading| *heading == name)
            {
                style.block_path += &"#".repeat(index + 1);
            }
        }
    }
    style
}
