//! Parses month names, with the locale data of the GNU C Library.

/// The month names of one locale. Each list has twelve names, or is empty.
struct Locale {
    /// The locale's name, such as `de_AT`.
    name: &'static str,
    /// The names as they are inflected in a date, and the names in the nominative case.
    full_names: [&'static [&'static str]; 2],
    abbreviations: &'static [&'static str],
}

/// Builds the table of the given locales. The data of other locales is not linked.
macro_rules! load_locales {
    ($($name:ident)+) => {
        &[$({
            use pure_rust_locales::$name::LC_TIME::{ABMON, ALT_MON, MON};
            let nominative_names = if let Some(names) = ALT_MON { names } else { &[] };
            Locale { name: stringify!($name), full_names: [MON, nominative_names], abbreviations: ABMON }
        }),+]
    };
}

/// Chinese, Japanese, Korean and Vietnamese are absent because they number their months.
static LOCALES: &[Locale] = load_locales! {
    en_US af_ZA ar_DZ ar_EG ar_MA ar_SY az_AZ be_BY bg_BG bn_BD bs_BA ca_ES cs_CZ da_DK de_AT el_GR es_ES
    et_EE eu_ES fa_IR fi_FI fil_PH fr_FR gl_ES he_IL hi_IN hr_HR hu_HU hy_AM id_ID is_IS it_IT ka_GE kk_KZ
    lt_LT lv_LV mk_MK mr_IN ms_MY nb_NO nl_NL pl_PL pt_BR ro_RO ru_RU sk_SK sl_SI sq_AL sr_RS sv_SE sw_KE
    ta_IN te_IN th_TH tr_TR uk_UA ur_PK uz_UZ
};

/// The minimum length of a prefix that is accepted as an abbreviation, such as `Sept`.
const MIN_PREFIX_CHARS: usize = 3;
/// The minimum length of a name that may have a case suffix, as in the Finnish `toukokuuta`.
const MIN_STEM_CHARS: usize = 7;
const MAX_SUFFIX_CHARS: usize = 3;

/// Returns the number, from 1 to 12, of the month that `text` names. Ignores case and punctuation.
///
/// `language` is the page's primary language subtag. It resolves a name such as `listopad`, which is October in
/// Croatian and November in Polish. Returns `None` if the name remains ambiguous.
pub(super) fn parse_month_name(text: &str, language: &str) -> Option<u32> {
    let letters: Vec<_> = iter_letters(text).collect();
    // The Hebrew preposition "in" is a prefix of the name.
    let letters = letters.strip_prefix(&['ב']).unwrap_or(&letters);
    let initial = *letters.first()?;
    let initials = [initial, initial.to_uppercase().next()?];
    let find_month = |is_selected: &dyn Fn(&str) -> bool, accepts_abbreviations| {
        let locales = LOCALES.iter().filter(|locale| is_selected(locale.name));
        let months = locales
            .fold(0, |months, locale| months | locale.match_months(letters, initials, accepts_abbreviations));
        months.is_power_of_two().then(|| months.ilog2() + 1)
    };
    // Templates often declare the wrong language, but an abbreviation such as `pro` or `out` is also an English word.
    let accepts_foreign_abbreviations = language.is_empty() || !text.is_ascii();
    find_month(&|name| name.strip_prefix(language).is_some_and(|region| region.starts_with('_')), true)
        .or_else(|| find_month(&|name| name == "en_US", true))
        .or_else(|| find_month(&|_| true, accepts_foreign_abbreviations))
}

impl Locale {
    /// Returns the months that `letters` can name as a bit set, in which bit 0 is January. `initials` is the first
    /// letter in both cases, which rejects most names quickly.
    fn match_months(&self, letters: &[char], initials: [char; 2], accepts_abbreviations: bool) -> u16 {
        let match_names = |names: &[&str], is_match: &dyn Fn(&str) -> bool| {
            let matches =
                names.iter().enumerate().filter(|(_, name)| name.starts_with(initials) && is_match(name));
            matches.fold(0_u16, |months, (index, _)| months | 1 << index)
        };
        let is_equal = |name: &str| iter_letters(name).eq(letters.iter().copied());
        let is_variant = |name: &str| {
            let name: Vec<_> = iter_letters(name).collect();
            let has_suffix =
                letters.strip_prefix(&*name).is_some_and(|suffix| suffix.len() <= MAX_SUFFIX_CHARS);
            (letters.len() >= MIN_PREFIX_CHARS && name.starts_with(letters))
                || (name.len() >= MIN_STEM_CHARS && has_suffix)
        };
        let [inflected, nominative] = self.full_names;
        let full_name_months = match_names(inflected, &is_equal) | match_names(nominative, &is_equal);
        if full_name_months != 0 || !accepts_abbreviations {
            return full_name_months;
        }
        match match_names(self.abbreviations, &is_equal) {
            0 => match_names(inflected, &is_variant) | match_names(nominative, &is_variant),
            months => months,
        }
    }
}

/// Returns the letters of `text` in lowercase.
fn iter_letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| character.is_alphabetic()).flat_map(char::to_lowercase)
}
