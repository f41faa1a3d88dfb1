//! The lookahead stage: converts unresolved events to resolved events by making the decisions that depend
//! on later input.
//!
//! Each kind of decision is a [`LookaheadPass`](super::pass::LookaheadPass). A pass forwards events until
//! one requires a decision. It then buffers events until the outcome is known, rewrites them, and flushes
//! them. If the buffer exceeds the window first, the pass *commits*: it decides based on the input so far.
//!
//! The passes run in the order of this table. Passes 1 to 5 drop content, 6 to 8 separate or move it, 9 to 12
//! rewrite the content of blocks, and 13 to 17 restructure blocks. List spacing is last because it counts
//! the blocks that all other passes produce.
//!
//! | # | Pass | Events consumed | Guarantee to later passes |
//! | --- | --- | --- | --- |
//! | 1 | [`NoscriptPass`] | `NoscriptStart`, `NoscriptEnd` | A `<noscript>` that contains only a notice or a tracker is dropped. |
//! | 2 | [`ContentExtractor`] | `ElementStart`, `ElementName`, `ElementEnd` | In main mode, only the main content remains. |
//! | 3 | [`FormulaVariantPass`] | `FormulaVariantStart`, `FormulaVariantEnd` | Only the best non-empty variant of each formula remains. |
//! | 4 | [`RedundantTextPass`] | `RedundantStart`, `RedundantEnd` | Text that duplicates Markdown syntax is dropped. |
//! | 5 | [`RepeatedImagePass`] | none | In agent mode, no image repeats the preceding image. |
//! | 6 | [`AnnotationPass`] | `AnnotationStart`, `AnnotationEnd` | Tooltips and screen reader text are separated from the adjacent text. |
//! | 7 | [`FootnotePlacementPass`] | none | Footnote definitions are outside paragraphs and outside all containers except lists. |
//! | 8 | [`TabLabelPass`] | `TabStart`, `TabEnd`, `PanelStart`, `PanelEnd` | Each tab label is a paragraph, directly before its panel if it has one. |
//! | 9 | [`CodeBlockPass`] | `Start(CodeBlock)`, `Language` | Each code block is non-blank, and starts with a `Fence` that none of its lines can close. |
//! | 10 | [`LinkPass`] | `LinkLabel` | Empty links contain their label, headings have no permalink symbol, and no link covers only part of a code span. |
//! | 11 | [`SupSubPass`] | `SupSubStart`, `SupSubEnd` | Superscripts, subscripts and ruby text are ordinary inline content. |
//! | 12 | [`MathDelimiterPass`] | none | An inline formula that precedes a digit has the layout `BeforeDigit`. |
//! | 13 | [`TablePass`] | `Start` and `End` of `Caption` and `RowGroup` | Each table has a header row, no spanning cells and no nested table. |
//! | 14 | [`FlatListPass`] | none | Adjacent flat lists are merged or nested according to their levels. |
//! | 15 | [`ListItemPass`] | none | Each item is in a list, and each nested list is in an item. |
//! | 16 | [`NestedCalloutPass`] | none | Outside tables, each callout is at the top level. |
//! | 17 | [`ListSpacingPass`] | none | Each list has its spacing, and each reversed list its first number. |
//!
//! A pass consumes its events even after a commit, but its guarantee may then hold only in part.
//!
//! The last pass feeds a [`BackpressureBuffer`], whose [`Resolver`](resolver::Resolver) converts the
//! remaining events. In debug builds, the resolver panics on an event that a pass should have consumed.

mod annotation;
mod backpressure;
mod code_block;
mod flat_list;
mod footnote_placement;
mod formula_variant;
mod item_marker;
mod link;
mod list_end;
mod list_item;
mod list_spacing;
mod math_delimiter;
mod nested_callout;
mod noscript;
mod redundancy;
mod redundant_text;
mod repeated_image;
mod resolver;
mod sup_sub;
mod tab_label;
mod table;

use self::annotation::AnnotationPass;
use self::backpressure::BackpressureBuffer;
use self::code_block::CodeBlockPass;
use self::flat_list::FlatListPass;
use self::footnote_placement::FootnotePlacementPass;
use self::formula_variant::FormulaVariantPass;
use self::link::LinkPass;
use self::list_item::ListItemPass;
use self::list_spacing::ListSpacingPass;
use self::math_delimiter::MathDelimiterPass;
use self::nested_callout::NestedCalloutPass;
use self::noscript::NoscriptPass;
use self::redundant_text::RedundantTextPass;
use self::repeated_image::RepeatedImagePass;
use self::sup_sub::SupSubPass;
use self::tab_label::TabLabelPass;
use self::table::TablePass;
use crate::event::resolved;
use crate::options::Policy;
use crate::stages::extraction::ContentExtractor;
use crate::stages::pass::BoundedPass;

/// Expands `A, B; Last` to the type `BoundedPass<A, BoundedPass<B, Last>>`.
macro_rules! nest_types {
    (; $last:ty) => { $last };
    ($pass:ty $(, $rest:ty)*; $last:ty) => { BoundedPass<$pass, nest_types!($($rest),*; $last)> };
}

/// Expands a list of `(pass, window)` pairs to a value of the type that `nest_types!` produces.
macro_rules! nest_values {
    (; $last:expr) => { $last };
    (($pass:expr, $window:expr) $(, $rest:tt)*; $last:expr) => {
        BoundedPass::new($pass, $window, nest_values!($($rest),*; $last))
    };
}

/// Defines [`Lookahead`] and [`build_passes`] from one list of `constructor => window` entries.
macro_rules! define_passes {
    (|$policy:ident| $($pass:ident::$constructor:ident($($argument:expr)?) => $window:expr,)+) => {
        /// The lookahead stage, which sends resolved events to `S`.
        pub(crate) type Lookahead<S> = nest_types!($($pass),+; BackpressureBuffer<S>);

        /// Creates all passes, and connects their output to `next`.
        pub(crate) fn build_passes<S: resolved::Sink>(next: S, $policy: Policy) -> Lookahead<S> {
            let last = BackpressureBuffer::new($policy, next);
            nest_values!($(($pass::$constructor($($argument)?), $window)),+; last)
        }
    };
}

// The passes, in execution order.
define_passes! { |policy|
    NoscriptPass::default() => policy.window,
    ContentExtractor::new(policy) => policy.extraction_window,
    FormulaVariantPass::default() => policy.window,
    RedundantTextPass::default() => policy.window,
    RepeatedImagePass::new(policy) => policy.window,
    AnnotationPass::default() => policy.window,
    FootnotePlacementPass::default() => policy.window,
    TabLabelPass::default() => policy.window,
    CodeBlockPass::default() => policy.window,
    LinkPass::new(policy) => policy.window,
    SupSubPass::default() => policy.window,
    MathDelimiterPass::default() => policy.window,
    TablePass::new(policy) => policy.window,
    FlatListPass::default() => policy.window,
    ListItemPass::default() => policy.window,
    NestedCalloutPass::default() => policy.window,
    ListSpacingPass::default() => policy.window,
}
