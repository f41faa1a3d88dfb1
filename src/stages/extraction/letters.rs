//! Classifies letters without the standard library's Unicode tables, whose lookups cost hundreds of instructions.

/// The inclusive ranges of the most frequent letters that are lowercase or have no case.
const COMMON_LETTER_RANGES: &[(char, char)] = &[
    // Latin, Greek and Cyrillic
    ('a', 'z'),
    ('ß', 'ö'),
    ('ø', 'ÿ'),
    ('ά', 'ώ'),
    ('а', 'џ'),
    // Hebrew and Arabic
    ('\u{5D0}', '\u{5EA}'),
    ('\u{620}', '\u{657}'),
    ('\u{66E}', '\u{6D3}'),
    // Devanagari and Thai
    ('\u{900}', '\u{93B}'),
    ('\u{93D}', '\u{94C}'),
    ('\u{E01}', '\u{E3A}'),
    ('\u{E40}', '\u{E46}'),
    // Hiragana and katakana
    ('ぁ', 'ゖ'),
    ('ァ', 'ヺ'),
    ('ー', 'ヿ'),
];

/// Whether each code point is in `COMMON_LETTER_RANGES`.
static IS_COMMON_LETTER: [bool; 'ヿ' as usize + 1] = {
    let mut table = [false; _];
    let mut ranges = COMMON_LETTER_RANGES;
    while let [(first, last), following_ranges @ ..] = ranges {
        let mut code_point = *first as usize;
        while code_point <= *last as usize {
            table[code_point] = true;
            code_point += 1;
        }
        ranges = following_ranges;
    }
    table
};

/// Returns `true` for the most frequent letters that are lowercase or have no case, except for ideographs.
#[inline]
pub(super) fn is_common_letter(character: char) -> bool {
    IS_COMMON_LETTER.get(character as usize) == Some(&true)
}

/// Returns whether `character` is a Han ideograph or a Hangul syllable. Such text is split into bigrams, because
/// spaces do not delimit its words.
pub(super) fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_letters_are_alphabetic_and_not_uppercase() {
        for letter in (char::MIN..=char::MAX).filter(|&character| is_common_letter(character)) {
            assert!(letter.is_alphabetic() && !letter.is_uppercase(), "{letter:?}");
            assert!(letter.to_lowercase().eq([letter]), "{letter:?}");
        }
    }
}
