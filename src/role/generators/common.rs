//! The generator rules that apply in every mode.

use crate::event::unresolved::FormulaVariant::{Preview, Rendering};
use crate::html::Tag::{self, *};
use crate::role::rule::AttributeMatcher::{
    Attribute, Class, ClassContains, ClassPrefix, Style, Token, ValuePrefix,
};
use crate::role::rule::{AttributeMatcher, GeneratorRule};
use crate::role::types::RuleEffect::{self, ImageSet, ImageUrl, Language, LanguageIfKnown, Tex};
use crate::role::types::{AnnotationHint, ElementContext as Context, Role};

const CODE: &[Tag] = &[Pre, Code, Listing, Xmp, Plaintext];
const CODE_WRAPPER: &[Tag] = &[Div, Figure];
const PHRASE: &[Tag] = &[Span, A, Label, Small, Sup, Em, I, B, Strong, Other];
const FORMULA: &[Tag] = &[Span, Div, Section, Img, Math];

const fn rule(
    effect: RuleEffect,
    tags: &'static [Tag],
    matchers: &'static [AttributeMatcher],
) -> GeneratorRule {
    GeneratorRule { tags, matchers, context: Context::ANYWHERE, effect }
}

const fn role(role: Role, tags: &'static [Tag], matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    rule(RuleEffect::Role(role), tags, matchers)
}

const fn gutter(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::Gutter, &[Span, Div, Td, A], matchers).within(Context::NEAR_CODE)
}

const fn content_aside(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::ContentAside, &[Aside], matchers).within(Context::DROP_CANDIDATE)
}

const fn collapsed(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::Collapsed, &[], matchers).within(Context::DROP_CANDIDATE)
}

const fn post(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::Post, &[Div, Li, Section], matchers).within(Context::POST_CANDIDATE)
}

const fn author(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    role(Role::Author, &[], matchers).within(Context::POST_ASIDE)
}

const fn screen_reader_text(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    rule(RuleEffect::Annotation(AnnotationHint::ScreenReaderText), PHRASE, matchers)
        .within(Context::ANNOTATION)
}

const fn tooltip(matchers: &'static [AttributeMatcher]) -> GeneratorRule {
    rule(RuleEffect::Annotation(AnnotationHint::Tooltip), &[], matchers).within(Context::ANNOTATION)
}

#[rustfmt::skip]
pub(super) const RULES: &[GeneratorRule] = &[
    // The language of code
    rule(Language, CODE, &[ClassPrefix("language-")]),                         // the HTML standard, Prism
    rule(Language, CODE, &[ClassPrefix("lang-")]),                             // highlight.js, Prettify
    rule(Language, CODE, &[Attribute("data-language")]),                       // Shiki
    rule(Language, CODE, &[Attribute("data-lang")]),                           // Hugo, Asciidoctor
    rule(Language, CODE, &[Attribute("data-code-language")]),                  // HTMLBook
    rule(Language, CODE, &[Attribute("data-enlighter-language")]),             // EnlighterJS
    rule(Language, CODE, &[ClassContains("brush:")]),                          // SyntaxHighlighter, MDN
    rule(Language, CODE, &[ClassPrefix("lang:")]),                             // Crayon
    rule(LanguageIfKnown, CODE, &[Attribute("lang")]),                         // GitHub, GitLab
    rule(LanguageIfKnown, CODE, &[ClassPrefix("highlight-")]),                 // Sphinx
    rule(LanguageIfKnown, CODE, &[Attribute("class")]),                        // pandoc, rustdoc
    rule(Language, CODE_WRAPPER, &[ClassPrefix("language-")]),                 // Jekyll
    rule(Language, CODE_WRAPPER, &[ClassPrefix("highlight-source-")]),         // GitHub
    rule(Language, CODE_WRAPPER, &[ClassPrefix("highlight-text-")]),           // GitHub
    rule(Language, CODE_WRAPPER, &[ClassPrefix("mw-highlight-lang-")]),        // MediaWiki
    rule(LanguageIfKnown, CODE_WRAPPER, &[ClassPrefix("highlight-")]),         // Sphinx

    // Code blocks and their line numbers
    role(Role::CodeBlock, &[Table], &[Class("js-file-line-container")]),       // GitHub: a row for each line
    gutter(&[Class("lineno")]),                                                // Pygments, Rouge
    gutter(&[Class("linenos")]),                                               // Pygments
    gutter(&[Class("gutter")]),                                                // Hexo, Octopress
    gutter(&[Class("rouge-gutter")]),                                          // Rouge
    gutter(&[Class("ln")]),                                                    // Chroma
    gutter(&[Class("lnt")]),                                                   // Chroma
    gutter(&[Class("line-number")]),                                           // Octopress, VitePress
    gutter(&[Class("linenumber")]),                                            // react-syntax-highlighter
    gutter(&[Class("line-numbers")]),                                          // CodeRay
    gutter(&[Class("blob-num")]),                                              // GitHub
    gutter(&[Class("hljs-ln-numbers")]),                                       // highlight.js
    gutter(&[Style("user-select", "none")]),                                   // Chroma, with inline styles
    // Docusaurus fills an empty line with a newline. Treating it as a gutter drops that whitespace.
    gutter(&[Class("plain"), Class("token"), Style("display", "inline-block")]),

    // Lazy-loaded images
    rule(ImageUrl, &[Img], &[Attribute("data-src")]),                          // lazysizes and many more
    rule(ImageUrl, &[Img], &[Attribute("data-original")]),                     // jQuery Lazy Load
    rule(ImageUrl, &[Img], &[Attribute("data-lazy-src")]),                     // WP Rocket, Jetpack
    rule(ImageSet, &[Img, Source], &[Attribute("data-srcset")]),               // lazysizes

    // Formulas
    rule(Tex, FORMULA, &[Attribute("data-tex")]),                              // Zhihu
    rule(Tex, FORMULA, &[Attribute("data-formula")]),                          // mdnice
    rule(Tex, FORMULA, &[Attribute("data-latex")]),                            // Tiptap
    role(Role::TexScript, &[Script], &[ValuePrefix("type", "math/tex")]),      // MathJax 2, kramdown
    role(Role::DelimitedTex, &[Span, Div, P], &[Class("math")]),               // Sphinx, pandoc
    role(Role::DelimitedTex, &[Span, Div, P], &[Class("arithmatex")]),         // MkDocs
    role(Role::DelimitedTex, &[Span, Div, P], &[Class("math-container")]),     // Stack Exchange

    // Alternative renderings of a formula
    role(Role::FormulaVariant(Preview), &[Span], &[Class("MathJax_Preview")]), // MathJax 2
    role(Role::FormulaVariant(Rendering), &[Span, Div], &[Class("MathJax")]),  // MathJax 2
    role(Role::FormulaVariant(Rendering), &[Span, Div], &[ClassPrefix("MathJax_")]), // MathJax 2
    role(Role::FormulaVariant(Rendering), &[Span, Div], &[Class("MJXc-display")]), // MathJax 2
    role(Role::FormulaImage, &[Span], &[Class("katex-html")]),                 // KaTeX
    role(Role::FormulaImage, &[Img], &[ClassPrefix("mwe-math-fallback")]),     // MediaWiki
    role(Role::FormulaRendering, &[Nobr, MjxMath], &[Token("aria-hidden", "true")]), // MathJax
    role(Role::FormulaRendering, &[Span], &[Class("mjx-math"), Token("aria-hidden", "true")]),

    // Asides that are part of the content
    content_aside(&[ClassContains("note")]),                                   // Sphinx, pandoc, Tufte CSS
    content_aside(&[Class("topic")]),                                          // Sphinx
    content_aside(&[ClassContains("admonition")]),                             // Sphinx, MyST
    content_aside(&[ClassContains("callout")]),                                // Ghost, Notion
    content_aside(&[Class("starlight-aside")]),                                // Starlight
    content_aside(&[Class("tip")]),
    content_aside(&[Class("warning")]),
    content_aside(&[Class("caution")]),
    content_aside(&[Class("important")]),
    content_aside(&[Token("role", "note")]),                                   // ARIA
    content_aside(&[ValuePrefix("role", "doc-")]),                             // DPUB-ARIA
    content_aside(&[Attribute("epub:type")]),                                  // EPUB

    // Posts, and the asides that name their authors
    post(&[ClassPrefix("post")]),
    post(&[ClassPrefix("comment")]),
    post(&[ClassPrefix("message")]),
    post(&[ClassPrefix("reply")]),
    post(&[ClassPrefix("forum-post")]),
    post(&[ValuePrefix("id", "post")]),
    author(&[ClassContains("author")]),                                        // Invision Community
    author(&[ClassContains("byline")]),
    author(&[ClassContains("poster")]),
    author(&[ClassContains("profile")]),
    author(&[ClassContains("user")]),
    author(&[ClassContains("member")]),
    author(&[ClassContains("vcard")]),                                         // microformats
    author(&[Token("itemprop", "author")]),                                    // schema.org
    author(&[Token("rel", "author")]),

    // Screen reader text and tooltips
    screen_reader_text(&[ClassContains("sr-only")]),                           // Bootstrap 4, Tailwind
    screen_reader_text(&[ClassContains("visually")]),                          // Bootstrap 5, Drupal, GOV.UK
    screen_reader_text(&[ClassPrefix("screen-reader")]),                       // WordPress
    screen_reader_text(&[ClassPrefix("screenreader")]),
    screen_reader_text(&[ClassPrefix("sronly")]),
    screen_reader_text(&[ClassPrefix("sr-text")]),
    screen_reader_text(&[ClassPrefix("assistive")]),
    screen_reader_text(&[ClassPrefix("a11y")]),
    screen_reader_text(&[Class("show-for-sr")]),                               // Foundation
    screen_reader_text(&[Class("element-invisible")]),                         // Drupal 7
    screen_reader_text(&[Class("offscreen")]),
    screen_reader_text(&[Class("off-screen")]),
    screen_reader_text(&[Class("a-offscreen")]),                               // Amazon
    tooltip(&[Token("role", "tooltip")]),                                      // ARIA
    tooltip(&[Class("popover-content")]),                                      // Bootstrap 3
    tooltip(&[Class("popover-body")]),                                         // Bootstrap
    tooltip(&[Class("popuptext")]),
    rule(RuleEffect::TooltipClass, &[Span, Div, Small, Em, I, Other], &[ClassContains("tooltip")]).within(Context::ANNOTATION),

    // Collapsed content, and the controls that expand it
    collapsed(&[Token("role", "tab")]),                                        // ARIA
    collapsed(&[Token("role", "tabpanel")]),                                   // ARIA
    collapsed(&[Token("role", "region")]),                                     // ARIA's accordion
    collapsed(&[ValuePrefix("id", "S:")]),                                     // React's streamed parts
    collapsed(&[Token("role", "doc-footnote")]),                               // pop-up footnotes
    collapsed(&[Token("epub:type", "footnote")]),
    collapsed(&[ClassContains("accordion")]),
    collapsed(&[ClassContains("collaps")]),                                    // Bootstrap, MediaWiki
    collapsed(&[ClassContains("tab-pane")]),                                   // Bootstrap
    collapsed(&[ClassContains("tabpanel")]),
    collapsed(&[ClassContains("tab-content")]),
    collapsed(&[ClassContains("faq")]),
    collapsed(&[ClassContains("answer")]),
    collapsed(&[ClassContains("spoiler")]),                                    // phpBB, XenForo
];
