//! The attributes of a start tag, stored as byte ranges into the tag's source text.
//!
//! Values are returned undecoded, so that only the callers that need a decoded value pay for
//! [`decode_attribute_value`](super::decode_attribute_value).

use std::ops::Range;

use crate::text::ASCII_LOWERCASE_BIT;

/// The byte ranges of an attribute's name and value, relative to the `<` of its tag.
#[derive(Clone)]
pub(crate) struct Attribute {
    pub(crate) name: Range<usize>,
    pub(crate) value: Range<usize>,
}

/// A borrowed view of the attributes of one start tag. Names are compared ASCII case-insensitively.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attributes<'a> {
    /// The source text of the whole tag.
    source: &'a str,
    list: &'a [Attribute],
    /// A Bloom filter that has the [`hash_to_bit`] of each name set. Most lookups are for absent names,
    /// and the filter rejects most of those without scanning `list`.
    name_filter: u64,
}

impl<'a> Attributes<'a> {
    /// Creates a view of the attributes in `list`, whose ranges index the tag's `source`.
    pub(crate) fn new(source: &'a str, list: &'a [Attribute]) -> Self {
        let mut attributes = Self { source, list, name_filter: 0 };
        for attribute in list {
            attributes.name_filter |= hash_to_bit(attributes.get_name_bytes(attribute));
        }
        attributes
    }

    /// Returns the undecoded value of the first attribute called `name`.
    #[inline]
    pub(crate) fn get(self, name: &str) -> Option<&'a str> {
        if self.name_filter & hash_to_bit(name.as_bytes()) == 0 {
            return None;
        }
        let has_name = |attribute: &&Attribute| {
            attribute.name.len() == name.len()
                && self.get_name_bytes(attribute).eq_ignore_ascii_case(name.as_bytes())
        };
        self.source.get(self.list.iter().find(has_name)?.value.clone())
    }

    /// Returns the undecoded values of all attributes whose name is in `names`, in source order.
    #[inline]
    pub(crate) fn get_all(self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        let has_any_name = move |attribute: &&Attribute| {
            names.iter().any(|name| {
                attribute.name.len() == name.len()
                    && self.get_name_bytes(attribute).eq_ignore_ascii_case(name.as_bytes())
            })
        };
        self.list
            .iter()
            .filter(has_any_name)
            .filter_map(move |attribute| self.source.get(attribute.value.clone()))
    }

    pub(crate) fn contains(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Returns whether the attribute `name` has the undecoded value `value`, ignoring ASCII case.
    pub(crate) fn has_value(self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|actual| actual.eq_ignore_ascii_case(value))
    }

    /// Iterates over the `(name, value)` pairs. Names keep their case, and values are undecoded.
    pub(crate) fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let get_text = move |range: &Range<usize>| self.source.get(range.clone()).unwrap_or_default();
        self.list.iter().map(move |attribute| (get_text(&attribute.name), get_text(&attribute.value)))
    }

    /// Iterates like [`iter`](Self::iter), but over byte slices, which need no UTF-8 boundary checks.
    #[inline]
    pub(crate) fn iter_bytes(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.list
            .iter()
            .map(move |attribute| (self.get_name_bytes(attribute), self.get_value_bytes(attribute)))
    }

    /// Returns the number of bytes that an [`OwnedAttributes`] copy stores on the heap.
    pub(crate) fn byte_size(self) -> usize {
        if self.list.is_empty() { 0 } else { self.source.len() + size_of_val(self.list) }
    }

    /// Appends the two arguments from which [`new`](Self::new) recreates this view to `source` and `list`.
    pub(crate) fn append_to(self, source: &mut String, list: &mut Vec<Attribute>) {
        if !self.list.is_empty() {
            source.push_str(self.source);
            list.extend_from_slice(self.list);
        }
    }

    fn get_name_bytes(self, attribute: &Attribute) -> &'a [u8] {
        self.source.as_bytes().get(attribute.name.clone()).unwrap_or_default()
    }

    fn get_value_bytes(self, attribute: &Attribute) -> &'a [u8] {
        self.source.as_bytes().get(attribute.value.clone()).unwrap_or_default()
    }
}

/// Hashes the last byte and the length of `name` to a mask with one bit set, ignoring ASCII case.
#[inline]
fn hash_to_bit(name: &[u8]) -> u64 {
    let last_byte = name.last().unwrap_or(&0) | ASCII_LOWERCASE_BIT;
    1 << ((usize::from(last_byte) + 11 * name.len()) % 64)
}

/// An owned copy of [`Attributes`]. Two copies are equal if their tags have identical source text, or
/// if both are empty.
#[derive(Default)]
pub(crate) struct OwnedAttributes {
    source: String,
    list: Vec<Attribute>,
}

impl OwnedAttributes {
    /// Replaces the contents with a copy of `attributes`, reusing the existing allocations.
    pub(crate) fn copy_from(&mut self, attributes: Attributes) {
        let source = if attributes.list.is_empty() { "" } else { attributes.source };
        source.clone_into(&mut self.source);
        attributes.list.clone_into(&mut self.list);
    }

    /// Returns the [`Attributes::byte_size`] of the copied attributes.
    pub(crate) fn byte_size(&self) -> usize {
        self.source.len() + size_of_val(self.list.as_slice())
    }

    pub(crate) fn as_attributes(&self) -> Attributes<'_> {
        Attributes::new(&self.source, &self.list)
    }
}

impl PartialEq for OwnedAttributes {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}
