//! Classifies elements. Both HTML semantics and the conventions of site generators map to a [`Role`], and the
//! stages act on the role instead of the tag name.

mod classify;
mod css;
mod generators;
mod html;
mod languages;
mod lookup;
mod rule;
mod sections;
mod types;

pub(crate) use self::classify::{Classification, has_role, is_callout};
pub(crate) use self::css::{StyleChange, StyleSheet, TextStyles};
pub(crate) use self::html::get_native_role;
pub(crate) use self::lookup::match_rules;
pub(crate) use self::sections::{SectionRole, get_section_role, is_section};
pub(crate) use self::types::{AnnotationHint, ElementContext, Role, RuleEffect, TabPart};
