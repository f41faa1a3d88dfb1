//! The HTML types that all stages share (tag names, attributes and tokens), and parsers for attribute
//! values, inline styles, URLs and `Content-Type`.

mod attributes;
mod content_type;
mod name;
pub(crate) mod style;
mod tags;
mod token;
mod url;
mod values;
mod visibility;

pub(crate) use self::attributes::{Attribute, Attributes, OwnedAttributes};
pub(crate) use self::content_type::ContentType;
#[cfg(feature = "negotiation")]
pub(crate) use self::content_type::HTML_MEDIA_TYPES;
pub(crate) use self::name::TagName;
pub(crate) use self::tags::{Tag, TagFlags};
pub(crate) use self::token::{Namespace, StartTag, Syntax, TokenSink, TokenizerState};
pub(crate) use self::url::{Scheme, can_be_base, parse_base_url, trim_url};
pub(crate) use self::values::{
    contains_token, decode_attribute_value, for_each_identifier_word, parse_integer,
};
pub(crate) use self::visibility::{is_hidden, is_one_pixel};
