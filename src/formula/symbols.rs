//! Maps mathematical characters to TeX commands.

use super::node::Font;

/// The function names that are TeX commands, such as `sin` for `\sin`.
#[rustfmt::skip]
pub(super) const FUNCTION_NAMES: &[&str] = &[
    "arccos", "arcsin", "arctan", "arg", "cos", "cosh", "cot", "coth", "csc", "deg", "det", "dim", "exp", "gcd",
    "hom", "inf", "ker", "lg", "lim", "liminf", "limsup", "ln", "log", "max", "min", "Pr", "sec", "sin", "sinh",
    "sup", "tan", "tanh",
];

/// Returns the TeX for `character` in math mode, or `None` if it is written unchanged. KaTeX and MathJax accept any
/// character that has no command.
#[rustfmt::skip]
pub(super) fn get_command(character: char) -> Option<&'static str> {
    Some(match character {
        // Reserved characters
        '{' => r"\{", '}' => r"\}", '$' => r"\$", '&' => r"\&", '#' => r"\#", '%' => r"\%", '_' => r"\_",
        '\\' => r"\backslash", '^' => r"\hat{}", '~' => r"\sim",
        // Greek
        'α' => r"\alpha", 'β' => r"\beta", 'γ' => r"\gamma", 'δ' => r"\delta", 'ε' => r"\varepsilon",
        'ϵ' => r"\epsilon", 'ζ' => r"\zeta", 'η' => r"\eta", 'θ' => r"\theta", 'ϑ' => r"\vartheta",
        'ι' => r"\iota", 'κ' => r"\kappa", 'ϰ' => r"\varkappa", 'λ' => r"\lambda", 'μ' => r"\mu",
        'µ' => r"\mu", 'ν' => r"\nu", 'ξ' => r"\xi", 'ο' => "o", 'π' => r"\pi", 'ϖ' => r"\varpi",
        'ρ' => r"\rho", 'ϱ' => r"\varrho", 'σ' => r"\sigma", 'ς' => r"\varsigma", 'τ' => r"\tau",
        'υ' => r"\upsilon", 'φ' => r"\varphi", 'ϕ' => r"\phi", 'χ' => r"\chi", 'ψ' => r"\psi",
        'ω' => r"\omega",
        'Γ' => r"\Gamma", 'Δ' => r"\Delta", '∆' => r"\Delta", 'Θ' => r"\Theta", 'Λ' => r"\Lambda",
        'Ξ' => r"\Xi", 'Π' => r"\Pi", 'Σ' => r"\Sigma", 'Υ' => r"\Upsilon", 'ϒ' => r"\Upsilon",
        'Φ' => r"\Phi", 'Ψ' => r"\Psi", 'Ω' => r"\Omega",
        // Other letters and symbols
        'ℏ' => r"\hbar", 'ℓ' => r"\ell", '℘' => r"\wp", 'ℜ' => r"\Re", 'ℑ' => r"\Im", 'ℵ' => r"\aleph",
        'ℶ' => r"\beth", 'ı' => r"\imath", 'ȷ' => r"\jmath", 'ⅆ' => "d", 'ⅇ' => "e", 'ⅈ' => "i", 'ⅅ' => "D",
        '∂' => r"\partial", '∇' => r"\nabla", '∞' => r"\infty", '∅' => r"\emptyset", '⌀' => r"\varnothing",
        '∀' => r"\forall", '∃' => r"\exists", '∄' => r"\nexists", '¬' => r"\neg", '⊤' => r"\top",
        '⊥' => r"\perp", '⟂' => r"\perp", '∠' => r"\angle", '△' => r"\triangle", '□' => r"\square",
        '■' => r"\blacksquare", '∎' => r"\blacksquare", '◊' => r"\lozenge", '✓' => r"\checkmark",
        '♭' => r"\flat", '♯' => r"\sharp", '♮' => r"\natural", '√' => r"\surd", '°' => r"{}^{\circ}",
        '′' => r"\prime", '″' => r"\prime\prime", '‴' => r"\prime\prime\prime", '’' => "'",
        '…' => r"\ldots", '⋯' => r"\cdots", '⋮' => r"\vdots", '⋱' => r"\ddots", '∴' => r"\therefore",
        '∵' => r"\because",
        // Operators
        '−' => "-", '‐' => "-", '–' => "-", '±' => r"\pm", '∓' => r"\mp", '×' => r"\times",
        '⨯' => r"\times", '÷' => r"\div", '∕' => "/", '⁄' => "/", '·' => r"\cdot", '⋅' => r"\cdot",
        '∗' => r"\ast", '⋆' => r"\star", '∘' => r"\circ", '◦' => r"\circ", '•' => r"\bullet",
        '∙' => r"\bullet", '⊕' => r"\oplus", '⊖' => r"\ominus", '⊗' => r"\otimes", '⊘' => r"\oslash",
        '⊙' => r"\odot", '∩' => r"\cap", '∪' => r"\cup", '⊎' => r"\uplus", '⊓' => r"\sqcap",
        '⊔' => r"\sqcup", '∧' => r"\wedge", '∨' => r"\vee", '∖' => r"\setminus", '≀' => r"\wr",
        '⋄' => r"\diamond", '†' => r"\dagger", '‡' => r"\ddagger", '⋉' => r"\ltimes", '⋊' => r"\rtimes",
        '◁' => r"\triangleleft", '▷' => r"\triangleright",
        // Relations
        '≤' => r"\leq", '≥' => r"\geq", '⩽' => r"\leqslant", '⩾' => r"\geqslant", '≦' => r"\leqq",
        '≧' => r"\geqq", '≠' => r"\neq", '≡' => r"\equiv", '≢' => r"\not\equiv", '≈' => r"\approx",
        '≉' => r"\not\approx", '∼' => r"\sim", '≁' => r"\nsim", '≃' => r"\simeq", '≅' => r"\cong",
        '≇' => r"\ncong", '≍' => r"\asymp", '≐' => r"\doteq", '≔' => ":=", '≜' => r"\triangleq", '∶' => ":",
        '∝' => r"\propto", '≪' => r"\ll", '≫' => r"\gg", '≲' => r"\lesssim", '≳' => r"\gtrsim",
        '≮' => r"\nless", '≯' => r"\ngtr", '≰' => r"\nleq", '≱' => r"\ngeq", '≺' => r"\prec",
        '≻' => r"\succ", '⪯' => r"\preceq", '⪰' => r"\succeq", '∈' => r"\in", '∊' => r"\in",
        '∉' => r"\notin", '∋' => r"\ni", '⊂' => r"\subset", '⊃' => r"\supset", '⊆' => r"\subseteq",
        '⊇' => r"\supseteq", '⊄' => r"\not\subset", '⊈' => r"\nsubseteq", '⊊' => r"\subsetneq",
        '⊋' => r"\supsetneq", '⊑' => r"\sqsubseteq", '⊒' => r"\sqsupseteq", '⊢' => r"\vdash",
        '⊣' => r"\dashv", '⊨' => r"\vDash", '⊧' => r"\models", '∣' => r"\mid", '∤' => r"\nmid",
        '∥' => r"\parallel", '∦' => r"\nparallel", '⋈' => r"\bowtie",
        // Arrows
        '→' => r"\to", '←' => r"\leftarrow", '↔' => r"\leftrightarrow", '⇒' => r"\Rightarrow",
        '⇐' => r"\Leftarrow", '⇔' => r"\Leftrightarrow", '⟶' => r"\longrightarrow",
        '⟵' => r"\longleftarrow", '⟷' => r"\longleftrightarrow", '⟹' => r"\Longrightarrow",
        '⟸' => r"\Longleftarrow", '⟺' => r"\Longleftrightarrow", '↦' => r"\mapsto", '⟼' => r"\longmapsto",
        '↪' => r"\hookrightarrow", '↠' => r"\twoheadrightarrow", '↑' => r"\uparrow", '↓' => r"\downarrow",
        '↕' => r"\updownarrow", '⇑' => r"\Uparrow", '⇓' => r"\Downarrow", '↗' => r"\nearrow",
        '↘' => r"\searrow", '↙' => r"\swarrow", '↖' => r"\nwarrow", '⇌' => r"\rightleftharpoons",
        '⇄' => r"\rightleftarrows", '⇀' => r"\rightharpoonup", '⇝' => r"\rightsquigarrow",
        // Large operators
        '∑' => r"\sum", '∏' => r"\prod", '∐' => r"\coprod", '∫' => r"\int", '∬' => r"\iint",
        '∭' => r"\iiint", '∮' => r"\oint", '⋃' => r"\bigcup", '⋂' => r"\bigcap", '⋁' => r"\bigvee",
        '⋀' => r"\bigwedge", '⨁' => r"\bigoplus", '⨂' => r"\bigotimes", '⨀' => r"\bigodot",
        '⨆' => r"\bigsqcup",
        // Brackets
        '⟨' => r"\langle", '⟩' => r"\rangle", '⌊' => r"\lfloor", '⌋' => r"\rfloor", '⌈' => r"\lceil",
        '⌉' => r"\rceil", '‖' => r"\Vert",
        '\u{2329}' | '\u{3008}' => r"\langle", '\u{232A}' | '\u{3009}' => r"\rangle",
        // Invisible operators, such as function application
        '\u{2061}'..='\u{2064}' => "",
        _ => return None,
    })
}

/// Returns whether `character` is a symbol that TeX does not support in text mode.
pub(super) fn requires_math_mode(character: char) -> bool {
    const TEXT_MODE_SYMBOLS: &str = "‐–’…°†‡";
    if character.is_ascii() || TEXT_MODE_SYMBOLS.contains(character) {
        return false;
    }
    let (font, _) = decompose_styled_character(character);
    font.is_some() || get_command(character).is_some()
}

/// Returns the font and the plain letter of a styled `character` such as `𝐱` or `ℝ`. Any other character is
/// returned unchanged, with no font.
pub(super) fn decompose_styled_character(character: char) -> (Font, char) {
    // The Mathematical Alphanumeric Symbols block has one alphabet per font, in the order of these arrays. An empty
    // string represents italic, which is the default font in math mode.
    #[rustfmt::skip]
    const LATIN_FONTS: [&str; 13] = [
        r"\mathbf", "", r"\boldsymbol", r"\mathcal", r"\mathcal", r"\mathfrak", r"\mathbb", r"\mathfrak", r"\mathsf",
        r"\mathsf", r"\mathsf", r"\mathsf", r"\mathtt",
    ];
    const GREEK_FONTS: [&str; 5] = [r"\boldsymbol", "", r"\boldsymbol", r"\boldsymbol", r"\boldsymbol"];
    const DIGIT_FONTS: [&str; 5] = [r"\mathbf", r"\mathbb", r"\mathsf", r"\mathsf", r"\mathtt"];
    const LATIN_ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const GREEK_ALPHABET: &str = "ABΓΔEZHΘIKΛMNΞOΠPΘΣTΥΦXΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
    // The Letterlike Symbols block predates those alphabets, which have gaps for its characters. Each entry has a font,
    // the styled characters, and the corresponding plain letters.
    const LETTERLIKE_SYMBOLS: [(&str, &str, &str); 4] = [
        (r"\mathbb", "ℂℍℕℙℚℝℤ", "CHNPQRZ"),
        (r"\mathcal", "ℬℰℱℋℐℒℳℛℯℊℴ", "BEFHILMRego"),
        (r"\mathfrak", "ℭℌℨ", "CHZ"),
        ("", "ℎ", "h"),
    ];
    let find_in_alphabets = |first_character: char, fonts: &[&'static str], alphabet: &str| {
        let offset = character as usize - first_character as usize;
        let alphabet_length = alphabet.chars().count();
        Some((*fonts.get(offset / alphabet_length)?, alphabet.chars().nth(offset % alphabet_length)?))
    };
    let decomposition = match character {
        '𝐀'..='𝚣' => find_in_alphabets('𝐀', &LATIN_FONTS, LATIN_ALPHABET),
        '𝚨'..='𝟉' => find_in_alphabets('𝚨', &GREEK_FONTS, GREEK_ALPHABET),
        '𝟎'..='𝟿' => find_in_alphabets('𝟎', &DIGIT_FONTS, "0123456789"),
        '℀'..='⅏' => LETTERLIKE_SYMBOLS.iter().find_map(|&(font, styled_letters, plain_letters)| {
            let index = styled_letters.chars().position(|styled_letter| styled_letter == character)?;
            Some((font, plain_letters.chars().nth(index)?))
        }),
        _ => None,
    };
    match decomposition {
        Some(("", plain_letter)) => (None, plain_letter),
        Some((font, plain_letter)) => (Some(font), plain_letter),
        None => (None, character),
    }
}

/// Returns the argument of `\left` or `\right` for `bracket`, or `None` if it cannot stretch. An empty `bracket` maps
/// to the null delimiter `.`.
pub(super) fn get_stretchy_delimiter(bracket: &str) -> Option<&str> {
    match bracket {
        "" => Some("."),
        "(" | ")" | "[" | "]" | "|" | "/" => Some(bracket),
        "∣" => Some("|"),
        "∥" | "||" => Some(r"\Vert"),
        _ if is_opening_bracket(bracket) || is_closing_bracket(bracket) => {
            bracket.chars().next().and_then(get_command)
        }
        _ => None,
    }
}

pub(super) fn is_opening_bracket(bracket: &str) -> bool {
    matches!(bracket, "(" | "[" | "{" | "⟨" | "\u{2329}" | "⌊" | "⌈" | "|" | "∣" | "‖" | "∥")
}

pub(super) fn is_closing_bracket(bracket: &str) -> bool {
    matches!(bracket, ")" | "]" | "}" | "⟩" | "\u{232A}" | "⌋" | "⌉" | "|" | "∣" | "‖" | "∥")
}

/// Returns whether `symbol` is a function name or a large operator, whose limits TeX writes with `_` and `^`.
pub(super) fn is_operator_with_limits(symbol: &str) -> bool {
    FUNCTION_NAMES.contains(&symbol) || symbol.parse().is_ok_and(|c: char| "∑∏∐∫∬∭∮⋃⋂⋁⋀⨁⨂⨀⨆".contains(c))
}

/// Returns the command that places the accent `symbol` above a base. `is_wide` selects the variant for a base that is
/// wider than one character.
pub(super) fn get_over_accent(symbol: &str, is_wide: bool) -> Option<&'static str> {
    let (narrow_command, wide_command) = match symbol {
        "^" | "ˆ" | "\u{302}" => (r"\hat", r"\widehat"),
        "~" | "˜" | "∼" | "\u{303}" => (r"\tilde", r"\widetilde"),
        "¯" | "‾" | "ˉ" | "―" | "_" | "−" | "-" | "\u{304}" | "\u{305}" => (r"\bar", r"\overline"),
        "→" | "⇀" | "\u{20D7}" => (r"\vec", r"\overrightarrow"),
        "←" | "\u{20D6}" => (r"\overleftarrow", r"\overleftarrow"),
        "↔" | "\u{20E1}" => (r"\overleftrightarrow", r"\overleftrightarrow"),
        "˙" | "." | "\u{307}" => (r"\dot", r"\dot"),
        "¨" | ".." | "\u{308}" => (r"\ddot", r"\ddot"),
        "ˇ" | "\u{30C}" => (r"\check", r"\check"),
        "˘" | "\u{306}" => (r"\breve", r"\breve"),
        "´" | "ˊ" | "\u{301}" => (r"\acute", r"\acute"),
        "`" | "ˋ" | "\u{300}" => (r"\grave", r"\grave"),
        "˚" | "\u{30A}" => (r"\mathring", r"\mathring"),
        "⏞" | "︷" => (r"\overbrace", r"\overbrace"),
        _ => return None,
    };
    Some(if is_wide { wide_command } else { narrow_command })
}

/// Returns the command that places the accent `symbol` below a base.
pub(super) fn get_under_accent(symbol: &str) -> Option<&'static str> {
    match symbol {
        "_" | "¯" | "‾" | "―" | "\u{332}" => Some(r"\underline"),
        "⏟" | "︸" => Some(r"\underbrace"),
        _ => None,
    }
}
