//! Parses and validates the CSS selectors in the options.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use cssparser::{ParseError, Parser, ParserInput, Token};

use crate::error::OptionError;
use crate::html::{Tag, TagFlags, TagName};

/// A selector that can be evaluated exactly on a stream.
#[derive(Clone)]
pub(crate) struct Selector {
    /// The original selector text.
    pub(crate) source: String,
    /// The selector with [`tag_suffix`](Self::tag_suffix) appended to each type selector.
    pub(crate) compiled: Arc<lol_html::Selector>,
    /// The lowercase identifiers in the selector: a superset of the element and attribute names that it tests.
    pub(crate) names: Vec<String>,
}

impl Selector {
    /// Returns the suffix that disguises `tag` for lol_html. lol_html parses the content of elements such as
    /// `noscript` as raw text, although the tree can have elements there, so it must not recognize those names.
    pub(crate) fn tag_suffix(tag: Tag) -> &'static str {
        if tag.has_any_flag(TagFlags::RAW_TEXT) { "\u{FFFF}" } else { "" }
    }
}

impl fmt::Debug for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.source.fmt(formatter)
    }
}

impl FromStr for Selector {
    type Err = OptionError;

    fn from_str(source: &str) -> Result<Self, OptionError> {
        let to_error = |reason: String| OptionError::Selector { selector: source.to_owned(), reason };
        let mut identifiers = Identifiers::default();
        let validation = validate_selector(
            &mut Parser::new(&mut ParserInput::new(source)),
            SelectorContext::TopLevel,
            &mut identifiers,
        );
        let mut suffixed = source.to_owned();
        for &(tag, end) in identifiers.elements.iter().rev() {
            suffixed.insert_str(end, Self::tag_suffix(tag));
        }
        let compiled = suffixed.parse::<lol_html::Selector>().map_err(|error| to_error(error.to_string()))?;
        validation.map_err(|reason| to_error(reason.to_owned()))?;
        Ok(Self { source: source.to_owned(), compiled: Arc::new(compiled), names: identifiers.names })
    }
}

/// The identifiers found in a selector.
#[derive(Default)]
struct Identifiers {
    names: Vec<String>,
    /// The tag and the end offset of each type selector.
    elements: Vec<(Tag, usize)>,
}

/// The part of a selector that is being parsed.
#[derive(Clone, Copy, PartialEq)]
enum SelectorContext {
    TopLevel,
    Negation,
    Arguments,
}

/// Adds the selector's identifiers to `identifiers`. Returns an error for syntax that lol_html accepts but
/// evaluates incorrectly.
fn validate_selector(
    css: &mut Parser,
    context: SelectorContext,
    identifiers: &mut Identifiers,
) -> Result<(), &'static str> {
    let mut simple_selector_count = 0;
    let mut after_sigil = false;
    while let Ok(token) = css.next().cloned() {
        let is_sigil = matches!(token, Token::Colon | Token::Delim('.'));
        simple_selector_count =
            if token == Token::Comma { 0 } else { simple_selector_count + usize::from(!after_sigil) };
        let can_name_element = !after_sigil && context != SelectorContext::Arguments;
        after_sigil = is_sigil;
        let is_negation = matches!(&token, Token::Function(name) if name.eq_ignore_ascii_case("not"));
        if context == SelectorContext::Negation && (simple_selector_count > 1 || is_negation) {
            return Err("`:not()` accepts only simple selectors, as in `:not(p, .x)`");
        }
        match token {
            Token::Ident(word) | Token::QuotedString(word) if word.contains('"') => {
                return Err("a value must not contain `\"`");
            }
            Token::Ident(name) => {
                identifiers.names.push(name.to_ascii_lowercase());
                if can_name_element {
                    identifiers.elements.push((TagName::parse(&name).0.tag, css.position().byte_index()));
                }
            }
            Token::Delim('.') => identifiers.names.push("class".to_owned()),
            Token::IDHash(_) => identifiers.names.push("id".to_owned()),
            Token::Delim('|') => return Err("namespaces are not supported"),
            Token::Function(_) | Token::SquareBracketBlock => {
                let nested_context =
                    if is_negation { SelectorContext::Negation } else { SelectorContext::Arguments };
                css.parse_nested_block(|css| {
                    Ok::<_, ParseError<()>>(validate_selector(css, nested_context, identifiers))
                })
                .unwrap_or(Err("malformed nested block"))?;
            }
            _ => {}
        }
    }
    Ok(())
}
