//! Custom rules: their input ([`Element`]) and their results ([`Action`], [`RoleName`]).

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::callback::Callback;
use super::selector::Selector;
use crate::error::OptionError;
use crate::event::Alert;
use crate::html::{StartTag, Tag, decode_attribute_value};

type Closure = dyn Fn(&Element) -> Option<Action> + Send + Sync;

/// A custom rule, from [`Options::treat_as`](crate::Options::treat_as) or [`Options::rule`](crate::Options::rule).
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Selector(Selector, RoleName),
    Closure(Callback<Closure>),
}

impl Rule {
    pub(crate) fn from_closure<F: Fn(&Element) -> Option<Action> + Send + Sync + 'static>(
        closure: F,
    ) -> Self {
        Self::Closure(Callback::<Closure>::new::<F>(Arc::new(closure)))
    }
}

/// The start tag of an element, as passed to a [rule](crate::Options::rule). The content is not available.
///
/// ```
/// use downspout::{Action, Options, to_markdown_with};
///
/// let options = Options::new().rule(|element| {
///     let user = element.attribute("data-user").filter(|user| user.chars().all(char::is_alphanumeric))?;
///     Some(Action::Replace(format!("@{user}")))
/// });
/// assert_eq!(to_markdown_with("Ask <b data-user=ops>the team</b>", &options), "Ask @ops\n");
/// ```
#[derive(Clone, Copy)]
pub struct Element<'a>(pub(crate) &'a StartTag<'a>);

impl<'a> Element<'a> {
    /// Returns the tag name, in lowercase.
    #[must_use]
    pub fn name(&self) -> Cow<'a, str> {
        to_lowercase(self.0.raw_name)
    }

    /// Returns whether the tag name equals `name`, ignoring ASCII case.
    #[must_use]
    pub fn is(&self, name: &str) -> bool {
        self.0.raw_name.eq_ignore_ascii_case(name)
    }

    /// Returns the value of the attribute `name`, with its character references decoded.
    #[must_use]
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        self.0.attributes.get(name).map(decode_attribute_value)
    }

    /// Returns the lowercase name and the decoded value of each attribute, in source order.
    pub fn attributes(&self) -> impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)> + use<'a> {
        self.0.attributes.iter().map(|(name, value)| (to_lowercase(name), decode_attribute_value(value)))
    }

    /// Returns whether the `class` attribute contains `class`.
    #[must_use]
    pub fn has_class(&self, class: &str) -> bool {
        self.attribute("class")
            .is_some_and(|classes| classes.split_ascii_whitespace().any(|token| token == class))
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let attributes: Vec<_> = self.attributes().collect();
        formatter.debug_tuple("Element").field(&self.name()).field(&attributes).finish()
    }
}

fn to_lowercase(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_ascii_lowercase().into()
    } else {
        name.into()
    }
}

/// The result of a [rule](crate::Options::rule): how to convert an element.
///
/// The Markdown of `Wrap` and `Replace` is not escaped. Attribute values are untrusted input, so a rule must
/// validate any value that it copies into that Markdown.
///
/// ```
/// use downspout::{Action, Options, to_markdown_with};
///
/// let options = Options::new().rule(|element| element.is("mark").then(|| Action::wrap("==", "==")));
/// assert_eq!(to_markdown_with("<mark>*new*</mark>", &options), "==\\*new\\*==\n");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Converts the element as another element, or as a callout.
    As(RoleName),
    /// Drops the element, including its content.
    Drop,
    /// Writes the element's escaped content between `before` and `after`. These replace the element's own
    /// markup, except that a list item or a table cell keeps its structure. They are omitted inside a code
    /// block, which cannot contain markup.
    Wrap {
        /// The Markdown before the content.
        before: String,
        /// The Markdown after the content.
        after: String,
    },
    /// Writes the given Markdown instead of the element.
    Replace(String),
}

impl Action {
    /// Creates an [`Action::Wrap`].
    #[must_use]
    pub fn wrap(before: impl Into<String>, after: impl Into<String>) -> Self {
        Self::Wrap { before: before.into(), after: after.into() }
    }
}

macro_rules! role_names {
    (elements: $($element:ident)*; callouts: $($callout:ident)*;) => {
        /// A role for [`Options::treat_as`](crate::Options::treat_as): an element name or a kind of callout.
        ///
        /// ```
        /// use downspout::RoleName;
        ///
        /// assert_eq!("h2".parse(), Ok(RoleName::H2));
        /// assert!("chapter".parse::<RoleName>().is_err());
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum RoleName {
            $(#[doc = "The element of this name."] $element,)*
            $(#[doc = "A callout of this kind."] $callout,)*
        }

        impl RoleName {
            pub(crate) const ALL: &[Self] = &[$(Self::$element,)* $(Self::$callout,)*];

            /// Returns the tag that an element with this role is converted as.
            pub(crate) fn tag(self) -> Tag {
                match self {
                    $(Self::$element => Tag::$element,)*
                    $(Self::$callout)|* => Tag::Div,
                }
            }

            /// Returns the kind of callout, if this role is a callout.
            pub(crate) fn alert(self) -> Option<Alert> {
                match self {
                    $(Self::$callout => Some(Alert::$callout),)*
                    _ => None,
                }
            }
        }
    };
}

role_names! {
    elements:
        H1 H2 H3 H4 H5 H6 P Div Blockquote Pre Hr Ul Ol Li Dl Dt Dd Details Summary Figure Figcaption
        Table Caption Thead Tbody Tfoot Tr Th Td Main Article Section Nav Header Footer Aside
        Span Strong B Em I Del S Code Kbd Samp Tt Q Sup Sub A Img Br;
    callouts: Note Tip Important Warning Caution;
}

impl fmt::Display for RoleName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.alert().map_or(self.tag().as_str(), Alert::name).to_ascii_lowercase())
    }
}

impl FromStr for RoleName {
    type Err = OptionError;

    /// Parses `name`, ignoring ASCII case. Common callout synonyms, such as `danger`, are accepted.
    fn from_str(name: &str) -> Result<Self, OptionError> {
        let alert = Alert::from_name(name);
        let matches_name = |role: &&Self| {
            role.alert() == alert && (alert.is_some() || role.tag().as_str().eq_ignore_ascii_case(name))
        };
        Self::ALL.iter().find(matches_name).copied().ok_or_else(|| OptionError::Role(name.to_owned()))
    }
}
