//! Normalizes prices and currency codes.

/// The number of digits between two group separators.
const DIGIT_GROUP_LENGTH: usize = 3;

/// Returns the amount in `value`, such as `1.299,00 €`, as a decimal number such as `1299.00`.
///
/// Returns `None` if `value` has several numbers, or is zero, which shops declare for an unknown price.
pub(super) fn normalize_price(value: &str) -> Option<String> {
    let amount = value.trim_matches(|character: char| !character.is_ascii_digit());
    let is_separator = |character: char| character.is_whitespace() || ".,'’".contains(character);
    let (integer, fraction) = match amount.rfind(['.', ',']).map(|index| amount.split_at(index)) {
        Some((integer, fraction)) => {
            let (separator, digits) = fraction.split_at(1);
            // schema.org prescribes a decimal point, so `1.299` is grouped only in a formatted price.
            let is_machine_readable = separator == "." && amount == value.trim();
            let is_grouped = integer.contains(separator)
                || (digits.len() == DIGIT_GROUP_LENGTH
                    && !integer.contains(is_separator)
                    && !is_machine_readable);
            if is_grouped { (amount, None) } else { (integer, Some(digits)) }
        }
        None => (amount, None),
    };
    // The Indian numbering system has groups of two digits, except for the last.
    let has_valid_groups = integer.split(is_separator).skip(1).all(|group| matches!(group.len(), 2 | 3))
        && integer.rsplit_once(is_separator).is_none_or(|(_, group)| group.len() == DIGIT_GROUP_LENGTH);
    let integer = integer.replace(is_separator, "");
    let digits = || integer.bytes().chain(fraction.unwrap_or("").bytes());
    let is_valid = has_valid_groups
        && !value.trim_start().starts_with(['-', '.'])
        && digits().all(|byte| byte.is_ascii_digit())
        && digits().any(|byte| byte != b'0');
    is_valid.then(|| fraction.map_or_else(|| integer.clone(), |fraction| format!("{integer}.{fraction}")))
}

/// Returns `value` in uppercase if it has the form of an ISO 4217 code.
pub(super) fn normalize_currency(value: &str) -> Option<String> {
    let code = value.trim();
    (code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic()))
        .then(|| code.to_ascii_uppercase())
}
