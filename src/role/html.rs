//! The roles of standard HTML and MathML elements.

use super::types::Role;
use crate::event::Emphasis;
use crate::event::unresolved::{RowGroupKind, SupSub};
use crate::html::{
    Attributes, Namespace, StartTag, Tag, TagFlags, TagName, contains_token, parse_integer, style,
};

const TEX_ENCODINGS: [&str; 5] = ["application/x-tex", "application/x-latex", "text/x-tex", "tex", "latex"];

/// Returns the role that the HTML or MathML standard gives the element.
#[inline(always)]
pub(crate) fn get_native_role(start_tag: &StartTag, namespace: Namespace) -> Role {
    match namespace {
        Namespace::Html => get_html_role(start_tag),
        Namespace::MathMl => get_mathml_role(start_tag.tag(), start_tag.attributes),
        Namespace::Svg => Role::Inline,
    }
}

#[inline(always)]
fn get_html_role(start_tag: &StartTag) -> Role {
    use Tag::*;
    match start_tag.tag() {
        H1 => Role::Heading(1),
        H2 => Role::Heading(2),
        H3 => Role::Heading(3),
        H4 => Role::Heading(4),
        H5 => Role::Heading(5),
        H6 => Role::Heading(6),
        Blockquote => Role::Quote,
        Ul | Ol | Menu | Dir => Role::List,
        Li => Role::Item,
        Hr => Role::ThematicBreak,
        Pre | Listing | Xmp | Plaintext => Role::CodeBlock,
        Table => Role::Table,
        Caption => Role::Caption,
        Thead => Role::RowGroup(RowGroupKind::Head),
        Tbody => Role::RowGroup(RowGroupKind::Body),
        Tfoot => Role::RowGroup(RowGroupKind::Foot),
        Tr => Role::Row,
        Td | Th => Role::Cell,
        B | Strong if !cancels_bold(start_tag.attributes) => Role::Emphasis(Emphasis::Bold),
        I | Em if !style::has_declaration(start_tag.attributes, "font-style", "normal") => {
            Role::Emphasis(Emphasis::Italic)
        }
        Del | S | Strike => Role::Emphasis(Emphasis::Strikethrough),
        Code => Role::Code,
        Sup => Role::SupSub(SupSub::Superscript),
        Sub => Role::SupSub(SupSub::Subscript),
        Rt => Role::SupSub(SupSub::RubyText),
        Rp => Role::RubyParenthesis,
        Noscript => Role::Noscript,
        A => Role::Link,
        Br => Role::LineBreak,
        Img => Role::Image,
        Picture => Role::Picture,
        Source => Role::PictureSource,
        Input => Role::Input,
        Button => Role::Button,
        Select | Option | Optgroup | Textarea => Role::SpaceSeparated,
        // A `template` is only visible as a shadow root. A browser renders the following text in its slots, so
        // that text is not adjacent to the template's own text.
        Template => Role::SpaceSeparated,

        Other => get_prefixed_role(start_tag),
        other if other.has_any_flag(TagFlags::BLOCK) => Role::Block,
        _ => Role::Inline,
    }
}

/// Returns the role of an element with an unknown name. XHTML can give MathML a prefix, as in `mml:math`.
#[inline(never)]
fn get_prefixed_role(start_tag: &StartTag) -> Role {
    if !start_tag.raw_name.contains(':') {
        return Role::Inline;
    }
    get_mathml_role(TagName::parse(start_tag.local_name()).0.tag, start_tag.attributes)
}

fn get_mathml_role(tag: Tag, attributes: Attributes) -> Role {
    match tag {
        Tag::Math => Role::Formula,
        Tag::Annotation if contains_token(attributes.get("encoding"), &TEX_ENCODINGS) => Role::TexAnnotation,
        Tag::Annotation | Tag::AnnotationXml => Role::Duplicate,
        // When a formula is written as plain text, the two numbers of a fraction must not be concatenated.
        Tag::Mn => Role::SpaceSeparated,
        _ => Role::Inline,
    }
}

/// Returns whether an inline style sets a normal font weight. Google Docs wraps all copied content in
/// `<b style="font-weight:normal">`.
fn cancels_bold(attributes: Attributes) -> bool {
    style::get_property(attributes, "font-weight").is_some_and(|weight| {
        weight.eq_ignore_ascii_case("normal") || parse_integer(weight).is_some_and(|weight| weight <= 500)
    })
}
