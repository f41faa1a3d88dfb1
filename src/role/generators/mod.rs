//! Tables of the markup conventions of site generators, editors and highlighters.
//!
//! To support another generator, add a rule to one of the two tables, and a fixture. If two rules with the same
//! kind of effect match an element, the first applies. In the tables, each helper function is a constructor that
//! is named after the rule that it creates.

mod common;
mod rich;

use super::rule::GeneratorRule;

pub(super) const RULE_COUNT: usize = common::RULES.len() + rich::RULES.len();

/// Returns the rule at `index` in the concatenation of both tables.
pub(super) fn get_rule(index: usize) -> &'static GeneratorRule {
    common::RULES.get(index).unwrap_or_else(|| &rich::RULES[index - common::RULES.len()])
}
