//! The generator rules that recognize document structure, for `--rich`.
//!
//! They apply only in [`Context::RICH`], or in a context that another rule or a custom rule has established.

use crate::event::Emphasis::{Bold, Italic};
use crate::event::unresolved::RedundantKind::{
    Backlink, BacklinkSymbol, ControlLabel, FootnoteMarker, ItemMarker, Permalink,
};
use crate::event::unresolved::{CellKind, CheckboxState};
use crate::html::Tag::{self, *};
use crate::role::rule::AttributeMatcher::{
    Attribute, Class, ClassContains, ClassPrefix, NumberedValue, Style, StyleContains, Token, ValuePrefix,
};
use crate::role::rule::{AttributeMatcher, GeneratorRule};
use crate::role::types::RuleEffect::{self, ChildContext, Language, LanguageIfKnown, Redundant};
use crate::role::types::{ElementContext as Context, Role};

const ANY: &[Tag] = &[];
const CONTAINER: &[Tag] = &[Div, Aside, Section, Figure, Blockquote, Details, P];
const LIST: &[Tag] = &[Ul, Ol];
const GENERIC: &[Tag] = &[Div, Span, P, Section, Article, Other];

const fn rule(
    effect: RuleEffect,
    tags: &'static [Tag],
    matchers: &'static [AttributeMatcher],
) -> GeneratorRule {
    GeneratorRule { tags, matchers, context: Context::RICH, effect }
}

const fn role(role: Role, tags: &'static [Tag], matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    rule(RuleEffect::Role(role), tags, matchers)
}

const fn footnote_reference(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::FootnoteReference, &[A], matchers)
}

const fn callout(tags: &'static [Tag], matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    rule(RuleEffect::Callout, tags, matchers)
}

const fn callout_title(tags: &'static [Tag], matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::CalloutTitle, tags, matchers).within(Context::CALLOUT_START)
}

const fn backlink(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    rule(Redundant(Backlink), ANY, matchers).within(Context::FOOTNOTE)
}

#[rustfmt::skip]
pub(super) const RULES: &[GeneratorRule] = &[
    // Footnote references. The element that a reference targets is the definition, so definitions need no rules.
    role(Role::Link, &[A], &[]).within(Context::FOOTNOTE_START),               // a backlink, not a reference
    footnote_reference(&[Token("role", "doc-noteref")]),                       // DPUB-ARIA, pandoc, Sphinx, Hugo
    footnote_reference(&[Token("epub:type", "noteref")]),                      // EPUB
    footnote_reference(&[Class("noteref")]),                                   // EPUB
    footnote_reference(&[Class("footnote-ref")]),                              // MkDocs, pandoc
    footnote_reference(&[Class("footnoteRef")]),                               // pandoc 1
    footnote_reference(&[Class("footnote-reference")]),                        // Docutils
    footnote_reference(&[Class("footnote-anchor")]),                           // Substack
    footnote_reference(&[Class("footnote")]),                                  // kramdown, Asciidoctor, DocBook
    footnote_reference(&[Class("sdfootnoteanc")]),                             // LibreOffice
    footnote_reference(&[Class("sdendnoteanc")]),                              // LibreOffice
    footnote_reference(&[Attribute("data-footnote-ref")]),                     // GitHub, remark
    footnote_reference(&[Token("rel", "footnote")]),                           // MultiMarkdown
    footnote_reference(&[NumberedValue("href", "#_ftn")]),                     // Word
    footnote_reference(&[NumberedValue("href", "#_edn")]),                     // Word
    footnote_reference(&[NumberedValue("href", "#ftnt")]),                     // Google Docs
    footnote_reference(&[NumberedValue("href", "#cmnt")]),                     // Google Docs' comments
    footnote_reference(&[NumberedValue("href", "#fn")]),                       // markdown-it, Redcarpet
    footnote_reference(&[ValuePrefix("href", "#fn:")]),                        // Markdown Extra
    footnote_reference(&[ValuePrefix("href", "#cite_note")]),                  // MediaWiki
    footnote_reference(&[]).within(Context::FOOTNOTE_REFERENCE),
    rule(ChildContext(Context::FOOTNOTE_REFERENCE), &[Sup], &[Class("reference")]), // MediaWiki
    rule(ChildContext(Context::FOOTNOTE_REFERENCE), &[Sup], &[ClassPrefix("footnote-ref")]), // markdown-it, mdBook
    rule(ChildContext(Context::FOOTNOTE_REFERENCE), &[Sup], &[Attribute("data-fn")]), // WordPress
    rule(ChildContext(Context::FOOTNOTE_REFERENCE), &[Sup], &[ValuePrefix("id", "fnref")]),

    // Inline footnotes, which are defined at their reference
    role(Role::InlineFootnote, &[Span], &[Class("ltx_role_footnote")]),        // LaTeXML
    role(Role::InlineFootnote, &[Span], &[Class("ltx_role_footnotetext")]),    // LaTeXML
    role(Role::InlineFootnote, &[Span], &[Class("ltx_role_thanks")]),          // LaTeXML
    role(Role::InlineFootnote, &[Span], &[Class("sidenote")]),                 // Tufte CSS
    role(Role::InlineFootnoteMarker, &[Sup], &[Class("ltx_note_mark")]),       // LaTeXML

    // Backlinks and repeated markers in a footnote definition
    backlink(&[Token("role", "doc-backlink")]),                                // DPUB-ARIA
    backlink(&[Token("epub:type", "backlink")]),                               // EPUB
    backlink(&[ClassContains("backref")]),                                     // MkDocs, GitHub, Docutils
    backlink(&[ClassContains("backlink")]),                                    // MediaWiki
    backlink(&[Token("rel", "mw:referencedBy")]),                              // MediaWiki's Parsoid
    backlink(&[Class("footnote-back")]),                                       // pandoc
    backlink(&[Class("reversefootnote")]),                                     // kramdown
    backlink(&[Attribute("data-footnote-backref")]),                           // GitHub, remark
    backlink(&[Class("ltx_note_type")]),                                       // LaTeXML
    backlink(&[ValuePrefix("href", "#cite_ref")]),                             // MediaWiki
    rule(Redundant(Backlink), &[Dt], &[Class("label")]).within(Context::FOOTNOTE_START), // Docutils
    rule(Redundant(FootnoteMarker), &[A, Sup, Em], &[]).within(Context::FOOTNOTE_START),
    rule(Redundant(FootnoteMarker), ANY, &[ClassContains("label")]).within(Context::FOOTNOTE_START), // Docutils, mdBook
    rule(Redundant(FootnoteMarker), ANY, &[Class("ltx_tag_note")]).within(Context::FOOTNOTE_START), // LaTeXML
    rule(Redundant(BacklinkSymbol), &[A], &[ValuePrefix("href", "#")]).within(Context::FOOTNOTE),
    role(Role::Layout, &[Table], &[Class("footnote"), Class("docutils")]),     // Docutils

    // Callouts. The kind comes from a word in `class` or in an attribute such as `data-callout`.
    callout(CONTAINER, &[Class("admonition")]),                                // Sphinx, MkDocs, mdBook
    callout(CONTAINER, &[Class("theme-admonition")]),                          // Docusaurus
    callout(CONTAINER, &[Class("starlight-aside")]),                           // Starlight
    callout(CONTAINER, &[Class("markdown-alert")]),                            // GitHub
    callout(CONTAINER, &[Class("admonitionblock")]),                           // Asciidoctor
    callout(CONTAINER, &[Class("confluence-information-macro")]),              // Confluence
    callout(CONTAINER, &[Class("callout")]),                                   // Notion, Quarto, Obsidian
    callout(CONTAINER, &[Class("kg-callout-card")]),                           // Ghost
    callout(CONTAINER, &[Class("custom-block")]),                              // VitePress
    callout(CONTAINER, &[Class("notecard")]),                                  // MDN
    callout(&[Div, Aside, Details, Dl], &[Class("note")]),                     // DocBook, pandoc, Doxygen
    callout(&[Div, Aside, Details, Dl], &[Class("tip")]),
    callout(&[Div, Aside, Details, Dl], &[Class("important")]),
    callout(&[Div, Aside, Details, Dl], &[Class("warning")]),
    callout(&[Div, Aside, Details, Dl], &[Class("caution")]),
    callout(&[Dl], &[Class("attention")]),                                     // Doxygen
    callout(&[Details], &[Class("info")]),                                     // MkDocs
    callout(&[Details], &[Class("example")]),                                  // MkDocs
    callout(&[Details], &[Class("question")]),                                 // MkDocs
    callout(&[Details], &[Class("failure")]),                                  // MkDocs
    callout(&[Div, Details], &[Class("danger")]),                              // Docutils, MkDocs
    callout(&[Div], &[Class("error")]),                                        // Docutils
    callout(&[Div], &[Class("aui-message")]),                                  // Confluence 5
    callout(&[Div], &[Attribute("data-panel-type")]),                          // Confluence Cloud
    rule(ChildContext(Context::LAYOUT), &[Div], &[Class("admonitionblock")]),  // Asciidoctor: a table
    callout_title(&[Summary, Dt], &[]),                                        // MkDocs, Doxygen
    callout_title(&[Div, P, H3, H4, H5], &[ClassContains("title")]),           // nearly all
    callout_title(&[Div], &[ClassPrefix("admonitionHeading")]),                // Docusaurus
    callout_title(&[Div], &[Class("admonition-heading")]),                     // Docusaurus 1
    role(Role::Icon, &[Img], &[Class("icon")]).within(Context::CALLOUT_START), // Notion
    rule(Redundant(ControlLabel), &[Span], &[Class("aui-icon")]).within(Context::CALLOUT_START), // Confluence

    // Tabs
    rule(RuleEffect::Tab, ANY, &[Token("role", "tab")]),                       // ARIA
    rule(RuleEffect::Tab, &[Label], &[]).within(Context::TAB_LIST),
    rule(ChildContext(Context::TAB_LIST), &[Div], &[Class("tabbed-labels")]),  // MkDocs
    rule(RuleEffect::TabPanel, ANY, &[Token("role", "tabpanel")]),             // ARIA
    rule(RuleEffect::TabPanel, &[Div], &[Class("tabbed-block")]),              // MkDocs
    rule(RuleEffect::TabPanel, &[Div], &[Class("tab-pane")]),                  // Bootstrap
    role(Role::Layout, &[Ul, Ol, Div, Nav], &[Token("role", "tablist")]),      // ARIA
    // These labels already precede their panels.
    role(Role::Inline, &[Label], &[]).within(Context::TAB_LIST),
    role(Role::Term, &[Label], &[ValuePrefix("for", "__tabbed_")]),            // MkDocs' older style
    role(Role::Term, &[Label], &[Class("sd-tab-label")]),                      // Sphinx Design
    role(Role::Term, &[Label], &[Class("tab-label")]),                         // Sphinx Inline Tabs

    // Terms and signatures
    role(Role::Signature, &[Dt], &[Class("sig")]),                             // Sphinx
    role(Role::Signature, &[Dt], &[]).within(Context::API),
    rule(ChildContext(Context::API), &[Dl], &[Class("function")]),             // Sphinx 1 to 3
    rule(ChildContext(Context::API), &[Dl], &[Class("method")]),
    rule(ChildContext(Context::API), &[Dl], &[Class("class")]),
    rule(ChildContext(Context::API), &[Dl], &[Class("attribute")]),
    role(Role::Signature, &[Div], &[Class("memproto")]),                       // Doxygen
    role(Role::Signature, &[Div], &[Class("member-signature")]),               // Javadoc
    role(Role::Signature, &[Div], &[Class("type-signature")]),                 // Javadoc
    role(Role::Signature, &[Div], &[Class("memberSignature")]),                // Javadoc 13
    role(Role::SignatureAnnotation, &[Span], &[Class("viewcode-link")]),       // Sphinx's `[source]`
    role(Role::Term, &[Dt, Summary], &[]),
    rule(Redundant(Permalink), &[A], &[ValuePrefix("href", "#")]).within(Context::TERM),
    rule(Redundant(Permalink), &[A], &[Class("headerlink")]),                  // Sphinx, MkDocs
    rule(Redundant(Permalink), &[Span], &[Class("permalink")]),                // Doxygen
    rule(Redundant(Permalink), &[Div], &[Class("ltx_listing_data")]),          // LaTeXML

    // Code with no `pre`
    role(Role::Listing, &[Div], &[Class("fragment")]),                         // Doxygen
    role(Role::Listing, &[Div], &[Class("ltx_lstlisting")]),                   // LaTeXML
    role(Role::CodeLine, &[Div], &[Class("line")]).within(Context::LISTING),
    role(Role::CodeLine, &[Div], &[Class("ltx_listingline")]).within(Context::LISTING),
    // Doxygen appends a copy of the documentation of each linked symbol to a listing, for use as a tooltip.
    rule(ChildContext(Context::CODE_TOOLTIP), &[Div], &[Class("ttc"), Attribute("id")]).within(Context::LISTING),
    role(Role::Duplicate, &[Div], &[Class("ttname")]).within(Context::CODE_TOOLTIP),
    role(Role::Duplicate, &[Div], &[Class("ttdeci")]).within(Context::CODE_TOOLTIP),
    role(Role::Duplicate, &[Div], &[Class("ttdoc")]).within(Context::CODE_TOOLTIP),
    role(Role::Duplicate, &[Div], &[Class("ttdef")]).within(Context::CODE_TOOLTIP),
    rule(Language, &[Div], &[ClassPrefix("ltx_lst_language_")]),               // LaTeXML
    role(Role::StyledCodeBlock, &[Div], &[Class("syntaxhighlighter")]),        // SyntaxHighlighter
    rule(LanguageIfKnown, &[Div], &[Class("syntaxhighlighter")]),              // SyntaxHighlighter
    rule(Redundant(ControlLabel), &[Div], &[Class("toolbar")]).within(Context::STYLED_CODE), // SyntaxHighlighter
    role(Role::Gutter, &[Td, Code], &[Class("number")]).within(Context::STYLED_CODE), // SyntaxHighlighter 2
    role(Role::StyledCodeBlock, &[Div], &[Style("--en-codeblock", "true")]),   // Evernote
    role(Role::StyledCodeBlock, &[Div], &[Style("-en-codeblock", "true")]),    // Evernote 6
    rule(Language, &[Div], &[StyleContains("--en-syntaxLanguage", "")]),       // Evernote
    rule(Language, &[Pre], &[ValuePrefix("data-syntaxhighlighter-params", "brush:")]), // Confluence

    // Phrases
    role(Role::Code, &[Tt, Kbd, Samp], &[]),
    role(Role::Quotation, &[Q], &[]),
    role(Role::Emphasis(Bold), &[Span], &[Class("ltx_font_bold")]),            // LaTeXML
    role(Role::Emphasis(Italic), &[Span], &[Class("ltx_font_italic")]),        // LaTeXML

    // Google Docs sets `white-space: pre-wrap` on all copied content, but uses `br` for line breaks.
    role(Role::CollapsesNewlines, &[B, Span], &[ValuePrefix("id", "docs-internal-guid")]),

    // Headings and lists made of generic elements
    role(Role::Heading(1), &[Div], &[Class("headertitle")]),                   // Doxygen
    rule(RuleEffect::Heading, GENERIC, &[Token("role", "heading")]),           // ARIA
    role(Role::List, GENERIC, &[Token("role", "list")]),
    role(Role::Item, GENERIC, &[Token("role", "listitem")]),

    // Lists that are only styled as lists, or that are split into fragments
    rule(RuleEffect::FlatItem, &[P], &[StyleContains("mso-list", "level")]),   // Word
    rule(RuleEffect::FlatList, LIST, &[ClassPrefix("lst-kix_")]),              // Google Docs
    role(Role::FlatList(0), LIST, &[Class("bulleted-list")]),                  // Notion
    role(Role::FlatList(0), LIST, &[Class("numbered-list")]),                  // Notion
    role(Role::FlatList(0), LIST, &[Class("to-do-list")]),                     // Notion
    role(Role::FlatList(0), LIST, &[Class("toggle")]),                         // Notion
    rule(Redundant(ItemMarker), &[Span], &[Style("mso-list", "Ignore")]).within(Context::ITEM_START), // Word
    rule(Redundant(ItemMarker), &[Span], &[Class("ltx_tag_item")]).within(Context::ITEM_START), // LaTeXML
    role(Role::Checkbox(CheckboxState::Checked), &[Div], &[Class("checkbox-on")]).within(Context::ITEM_START), // Notion
    role(Role::Checkbox(CheckboxState::Unchecked), &[Div], &[Class("checkbox-off")]).within(Context::ITEM_START), // Notion
    role(Role::Task(CheckboxState::Checked), &[Li], &[Style("--en-checked", "true")]), // Evernote
    role(Role::Task(CheckboxState::Unchecked), &[Li], &[Style("--en-checked", "false")]), // Evernote
    role(Role::Task(CheckboxState::Checked), &[Li], &[Attribute("data-inline-task-id"), Class("checked")]), // Confluence
    role(Role::Task(CheckboxState::Unchecked), &[Li], &[Attribute("data-inline-task-id")]), // Confluence
    role(Role::Task(CheckboxState::Checked), &[Li], &[Token("aria-checked", "true"), Token("role", "checkbox")]), // Google Docs
    role(Role::Task(CheckboxState::Unchecked), &[Li], &[Token("aria-checked", "false"), Token("role", "checkbox")]),

    // Layout lists and layout tables
    role(Role::Layout, &[Ul], &[ClassPrefix("blockList")]),                    // Javadoc 8 to 13
    role(Role::Layout, &[Ul], &[Class("block-list")]),                         // Javadoc
    role(Role::Layout, &[Ul], &[Class("summary-list")]),                       // Javadoc
    role(Role::Layout, &[Ul], &[Class("details-list")]),                       // Javadoc
    role(Role::Layout, &[Ul], &[Class("member-list")]),                        // Javadoc
    role(Role::Layout, &[Table], &[Class("ltx_eqn_table")]),                   // LaTeXML
    role(Role::SpaceSeparated, &[Td], &[Class("ltx_eqn_cell")]),               // LaTeXML: a row is one line
    role(Role::SpaceSeparated, &[Td], &[Class("ltx_td")]).within(Context::EQUATION),
    rule(ChildContext(Context::EQUATION), &[Tr], &[Class("ltx_eqn_row")]),
    role(Role::Layout, &[Table], &[Class("memberdecls")]),                     // Doxygen
    role(Role::SpaceSeparated, &[Td], &[ClassPrefix("memItem")]),              // Doxygen
    role(Role::SpaceSeparated, &[Td], &[ClassPrefix("memTemplItem")]),         // Doxygen
    rule(ChildContext(Context::LAYOUT), &[Div], &[Class("navheader")]),        // DocBook
    rule(ChildContext(Context::LAYOUT), &[Div], &[Class("navfooter")]),        // DocBook
    role(Role::Block, &[Li, Table], &[]).within(Context::LAYOUT),

    // Tables that are laid out with CSS grid
    role(Role::CssGrid(2), &[Div], &[Class("two-column-summary")]),            // Javadoc
    role(Role::CssGrid(3), &[Div], &[Class("three-column-summary")]),          // Javadoc
    role(Role::CssGrid(4), &[Div], &[Class("four-column-summary")]),           // Javadoc
    role(Role::CssCell(CellKind::Header), &[Div], &[Class("table-header")]).within(Context::CSS_GRID),
    role(Role::CssCell(CellKind::Data), &[Div], &[]).within(Context::CSS_GRID),

    // Embeds and icons
    role(Role::Embed, &[Video, Audio], &[]),
    role(Role::Emoji, &[Img], &[Class("emoji")]),                              // WordPress, GitHub, Discourse
    role(Role::Emoji, &[Img], &[Class("wp-smiley")]),                          // WordPress
    role(Role::Emoji, &[Img], &[Class("twemoji")]),                            // MkDocs
    role(Role::Emoji, &[Img], &[Class("emojione")]),                           // MkDocs, Mastodon
    role(Role::Emoji, &[Img], &[Class("gemoji")]),                             // MkDocs
    role(Role::Emoji, &[Img], &[Class("smilie--emoji")]),                      // XenForo
    role(Role::Emoji, &[Img], &[Attribute("data-emoji")]),                     // Gmail
];
