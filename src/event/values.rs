//! Value types that unresolved and resolved events share.

/// Whether a list has blank lines between its items (loose) or not (tight).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ListSpacing {
    Tight,
    Loose,
}

/// The horizontal alignment of a table column or cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Align {
    Left,
    Center,
    Right,
}

/// The kind of a callout. The variants are GitHub's alert types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alert {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
}

impl Alert {
    /// The names that site generators use for each kind. The first entry for a kind is its canonical name.
    const NAMES: [(&str, Self); 12] = [
        ("Note", Self::Note),
        ("Info", Self::Note),
        ("Information", Self::Note),
        ("Tip", Self::Tip),
        ("Hint", Self::Tip),
        ("Important", Self::Important),
        ("Warning", Self::Warning),
        ("Attention", Self::Warning),
        ("Caution", Self::Caution),
        ("Danger", Self::Caution),
        ("Error", Self::Caution),
        ("Failure", Self::Caution),
    ];

    /// Returns the kind that has `name` as its canonical name or as a synonym, ignoring ASCII case.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .find(|(candidate, _)| candidate.eq_ignore_ascii_case(name))
            .map(|&(_, alert)| alert)
    }

    /// Returns the canonical name, such as `Note`.
    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(_, alert)| *alert == self).map_or("", |(name, _)| name)
    }
}
