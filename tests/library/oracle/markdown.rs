//! Extracts the actual visible text from Markdown using pulldown-cmark, and configures both Markdown parsers.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::visible_text::{IMAGE_PLACEHOLDER, Style, VisibleText};

/// The pulldown-cmark extensions that the GFM specification defines. Footnotes are not among them.
pub(super) const GFM_EXTENSIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);

/// Returns comrak options with the extensions that GitHub enables.
pub(super) fn make_github_options() -> comrak::Options<'static> {
    let mut options = comrak::Options::default();
    options.extension.alerts = true;
    options.extension.autolink = true;
    options.extension.footnotes = true;
    options.extension.strikethrough = true;
    options.extension.table = true;
    options.extension.tasklist = true;
    options
}

fn parse_with_footnotes(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, GFM_EXTENSIONS | Options::ENABLE_FOOTNOTES)
}

/// Returns whether `markdown` contains a footnote definition.
pub fn has_footnote_definition(markdown: &str) -> bool {
    parse_with_footnotes(markdown).any(|event| matches!(event, Event::Start(Tag::FootnoteDefinition(_))))
}

/// Returns the visible text of `markdown`. It includes every footnote definition in source order, even if the
/// definition has no reference, as in a chunk.
pub(super) fn extract_visible_text(markdown: &str) -> VisibleText {
    let mut visible_text = VisibleText::default();
    let mut style_stack = vec![Style::default()];
    let mut list_markers = Vec::new();
    let mut column_number = 0;
    let mut image_depth = 0;
    for event in parse_with_footnotes(markdown) {
        let mut style = style_stack.last().cloned().unwrap_or_default();
        match event {
            Event::Start(tag) => {
                let is_inline = matches!(
                    tag,
                    Tag::Strong | Tag::Emphasis | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
                );
                if !is_inline {
                    visible_text.end_word();
                }
                match tag {
                    Tag::Strong => style.bold = true,
                    Tag::Emphasis => style.italic = true,
                    Tag::Strikethrough => style.strikethrough = true,
                    Tag::Link { link_type, dest_url, .. } => {
                        assert_eq!(link_type, LinkType::Inline, "{markdown:?}");
                        style.link_url = dest_url.into_string();
                    }
                    Tag::Image { .. } => {
                        visible_text.push_text(IMAGE_PLACEHOLDER, &style);
                        image_depth += 1;
                    }
                    Tag::BlockQuote(_) => style.block_path.push('>'),
                    Tag::List(start) => list_markers.push(if start.is_some() { '1' } else { '-' }),
                    Tag::Item => {
                        style.block_path.push(*list_markers.last().expect("an item is always inside a list"))
                    }
                    Tag::Heading { level, .. } => style.block_path += &"#".repeat(level as usize),
                    Tag::CodeBlock(_) => style.block_path.push('`'),
                    Tag::TableHead | Tag::TableRow => column_number = 0,
                    Tag::TableCell => {
                        column_number += 1;
                        style.block_path += &"|".repeat(column_number);
                    }
                    _ => {}
                }
                style_stack.push(style);
            }
            Event::End(tag) => {
                style_stack.pop();
                match tag {
                    TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link => {}
                    TagEnd::Image => image_depth -= 1,
                    TagEnd::List(_) => {
                        list_markers.pop();
                    }
                    _ => visible_text.end_word(),
                }
            }
            Event::Text(text) if image_depth == 0 => visible_text.push_text(&text, &style),
            // Alt text is not visible.
            Event::Text(_) => {}
            Event::Code(text) => visible_text.push_text(&text, &Style { code: true, ..style }),
            _ => visible_text.end_word(),
        }
    }
    visible_text
}
