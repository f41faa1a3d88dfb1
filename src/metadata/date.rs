//! Finds dates in text, attribute values and URLs.

use std::fmt;
use std::ops::Range;

use super::language::Language;
use super::month::parse_month_name;

/// The lowercase words that are ignored within a date, as in `4th of May` and `4 de mayo de 2031`.
#[rustfmt::skip]
const FILLER_WORDS: &[&str] = &[
    "st", "nd", "rd", "th", "of", "de", "del", "er", "º", "го", "m", "gada",
    "年", "月", "년", "월", "tháng", "thg", "năm",
];
/// The zero of the ASCII, Arabic, Persian, Devanagari, Bengali, Thai and fullwidth digits.
const ZERO_DIGITS: [char; 7] = ['0', '٠', '۰', '०', '০', '๐', '０'];
/// The length of the prefix of a text that is searched for a date.
const MAX_SEARCH_BYTES: usize = 200;
/// The maximum length of the text between two numbers of a date.
const MAX_GAP_BYTES: usize = 48;
/// The years of the Thai solar calendar that are converted, and their offset from the Gregorian calendar.
const THAI_YEARS: Range<u32> = 2500..2700;
const THAI_YEAR_OFFSET: u32 = 543;
/// The Unix timestamps that are accepted, which are those from 2001 to 2039.
const UNIX_SECONDS: Range<u64> = 1_000_000_000..2_200_000_000;
const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// A valid date. It is displayed in the ISO 8601 format `2031-05-04`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Date {
    year: u32,
    month: u32,
    day: u32,
}

impl Date {
    /// Returns `None` if the date does not exist or is implausible.
    fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let year = if THAI_YEARS.contains(&year) { year - THAI_YEAR_OFFSET } else { year };
        let exists = (1..=12).contains(&month) && (1..=count_days_in_month(year, month)).contains(&day);
        // Software writes 1970-01-01 or 0001-01-01 as a placeholder for a missing date.
        let is_plausible = (1500..2200).contains(&year) && (year, month, day) != (1970, 1, 1);
        (exists && is_plausible).then_some(Self { year, month, day })
    }

    /// Parses the first eight of `digits` as `YYYYMMDD`.
    fn from_compact_digits(digits: &str) -> Option<Self> {
        let number: u32 = digits.get(..8)?.parse().ok()?;
        Self::new(number / 10_000, number / 100 % 100, number % 100)
            .filter(|_| digits.starts_with("19") || digits.starts_with("20"))
    }

    /// Parses a Unix timestamp in seconds or milliseconds, and returns its date in UTC.
    fn from_unix_timestamp(digits: &str) -> Option<Self> {
        let number: u64 = digits.parse().ok()?;
        let seconds = [number, number / 1000].into_iter().find(|seconds| UNIX_SECONDS.contains(seconds))?;
        let mut remaining_days = (seconds / SECONDS_PER_DAY) as u32;
        for (year, month) in (1970..).flat_map(|year| (1..=12).map(move |month| (year, month))) {
            match remaining_days.checked_sub(count_days_in_month(year, month)) {
                Some(days) => remaining_days = days,
                None => return Self::new(year, month, remaining_days + 1),
            }
        }
        None
    }

    fn get_next_day(self) -> Option<Self> {
        Self::new(self.year, self.month, self.day + 1)
            .or_else(|| Self::new(self.year, self.month + 1, 1))
            .or_else(|| Self::new(self.year + 1, 1, 1))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

fn count_days_in_month(year: u32, month: u32) -> u32 {
    let is_leap_year = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap_year),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Parses a value that is declared to be a date. Unlike [`find_date`], accepts timestamps that have only digits.
pub(super) fn parse_date_value(value: &str, language: Language) -> Option<Date> {
    let value = value.trim_start();
    let digits = &value[..value.bytes().take_while(u8::is_ascii_digit).count()];
    Date::from_compact_digits(digits)
        .or_else(|| Date::from_unix_timestamp(digits))
        .or_else(|| Some(find_date(value, language)?.0))
}

/// Returns whether the ISO 8601 dates `first` and `second` are one day apart, in either order.
pub(super) fn are_consecutive_days(first: &str, second: &str) -> bool {
    let [earlier, later] =
        [first.min(second), first.max(second)].map(|date| parse_date_value(date, Language("")));
    earlier.and_then(Date::get_next_day) == later
}

/// Returns the date in a URL path such as `/2031/05/04/tides`, `/news/2031-05-04-tides` or `/20310504/tides`.
pub(super) fn find_date_in_url_path(path: &str) -> Option<Date> {
    let compact_date =
        path.split('/').filter(|segment| segment.len() == 8).find_map(Date::from_compact_digits);
    compact_date.or_else(|| {
        split_numbers(path).windows(3).find_map(|numbers| {
            let [first, second, third] = numbers else { return None };
            if !matches!(third.gap, "/" | "-" | ".") || second.gap.len() != 1 {
                return None;
            }
            match (first.digit_count, third.digit_count) {
                // In `/2031/05/4-tips`, the last number is the start of a slug.
                (4, _) if third.gap == "/" && path[third.range.end..].starts_with(|next| next != '/') => None,
                (4, 1 | 2) if second.gap == third.gap => Date::new(first.value, second.value, third.value),
                (2, 4) if second.gap == third.gap && third.gap != "/" && first.value > 12 => {
                    Date::new(third.value, second.value, first.value)
                }
                _ => None,
            }
        })
    })
}

/// Returns the first valid date in the first [`MAX_SEARCH_BYTES`] of `text`, and its byte range.
pub(super) fn find_date(text: &str, language: Language) -> Option<(Date, Range<usize>)> {
    find_date_in_prefix(text, MAX_SEARCH_BYTES, language)
}

/// Returns the first valid date in the first `max_bytes` of `text`, and its byte range.
pub(super) fn find_date_in_prefix(
    mut text: &str,
    max_bytes: usize,
    language: Language,
) -> Option<(Date, Range<usize>)> {
    if text.len() > max_bytes {
        // The last number may be truncated.
        text = text[..text.floor_char_boundary(max_bytes)].trim_end_matches(char::is_numeric);
    }
    let numbers = split_numbers(text);
    (0..numbers.len()).find_map(|index| {
        let numbers = &numbers[index..];
        parse_numeric_date(text, numbers, language)
            .or_else(|| parse_date_with_month_name(text, numbers, language))
    })
}

/// A run of digits in a text.
struct Number<'a> {
    /// The text between the previous number and this one.
    gap: &'a str,
    range: Range<usize>,
    digit_count: usize,
    value: u32,
}

fn split_numbers(text: &str) -> Vec<Number<'_>> {
    let mut numbers: Vec<Number> = Vec::new();
    for (offset, character) in text.char_indices() {
        let Some(digit) = parse_digit(character) else { continue };
        let end = offset + character.len_utf8();
        match numbers.last_mut() {
            Some(number) if number.range.end == offset => {
                number.range.end = end;
                number.digit_count += 1;
                number.value = number.value.saturating_mul(10).saturating_add(digit);
            }
            previous => {
                let gap = &text[previous.map_or(0, |number| number.range.end)..offset];
                numbers.push(Number { gap, range: offset..end, digit_count: 1, value: digit });
            }
        }
    }
    numbers
}

#[inline]
fn parse_digit(character: char) -> Option<u32> {
    if character < ZERO_DIGITS[1] {
        return character.to_digit(10);
    }
    ZERO_DIGITS.iter().map(|&zero| u32::from(character).wrapping_sub(zero.into())).find(|&digit| digit < 10)
}

/// Parses a date such as `2031-05-04`, `4.5.31` or `2031年5月4日` at the start of `numbers`, which are in `text`.
fn parse_numeric_date(text: &str, numbers: &[Number], language: Language) -> Option<(Date, Range<usize>)> {
    let [first, second, third, following @ ..] = numbers else { return None };
    if second.digit_count > 2 {
        return None;
    }
    let separator = second.gap.trim();
    let is_separated = || {
        let has_punctuation =
            matches!(separator, "-" | "." | "/" | "–" | "") && separator == third.gap.trim();
        let has_fillers = second.gap.contains(char::is_alphabetic)
            && [second.gap, third.gap].iter().all(|gap| strip_fillers(gap) == Some(""));
        has_punctuation || has_fillers
    };
    let parse_with_year_last = |year| {
        let month_first = Date::new(year, first.value, second.value);
        let day_first = Date::new(year, second.value, first.value);
        let prefers_month_first = matches!(separator, "/" | "-") && language.writes_month_first();
        if prefers_month_first { month_first.or(day_first) } else { day_first.or(month_first) }
    };
    let date = match (first.digit_count, third.digit_count) {
        (4, 1 | 2) if is_separated() => Date::new(first.value, second.value, third.value),
        (1 | 2, 4) if is_separated() => parse_with_year_last(third.value),
        (1 | 2, 2) if matches!(second.gap, "." | "/") && second.gap == third.gap => {
            // A version number or a telephone number has the same form.
            let is_part_of_longer_number = first.gap.ends_with(['.', '/', 'v'])
                || following.first().is_some_and(|next| next.gap == third.gap)
                || text[third.range.end..].starts_with(char::is_alphabetic);
            let is_version = second.gap == "." && (second.digit_count == 1 || language.writes_month_first());
            if is_part_of_longer_number || is_version || language.writes_year_first() {
                return None;
            }
            parse_with_year_last(third.value + if third.value < 70 { 2000 } else { 1900 })
        }
        _ => None,
    };
    Some((date?, first.range.start..third.range.end))
}

/// Parses a date such as `4 May 2031` or `May 4, 2031` whose first number is the first of `numbers`, which are in
/// `text`.
fn parse_date_with_month_name(
    text: &str,
    numbers: &[Number],
    language: Language,
) -> Option<(Date, Range<usize>)> {
    let [first, second, ..] = numbers else { return None };
    let parse_month = |name| parse_month_name(name, language.primary_subtag());
    let is_letter = |character: char| character.is_alphabetic();
    match (first.digit_count, second.digit_count) {
        (1 | 2, _) => {
            let year = if second.digit_count == 4 { second } else { find_year_after_time(&numbers[1..])? };
            let (month, start) = match strip_fillers(second.gap)? {
                "" => {
                    let before_day = first
                        .gap
                        .trim_end_matches(|next: char| next.is_whitespace() || ".-/,".contains(next));
                    let name_offset = before_day.trim_end_matches(is_letter).len();
                    (
                        parse_month(&before_day[name_offset..])?,
                        first.range.start - first.gap.len() + name_offset,
                    )
                }
                name => (parse_month(name)?, first.range.start),
            };
            Some((Date::new(year.value, month, first.value)?, start..year.range.end))
        }
        (4, 1 | 2) if numbers.get(2).is_none_or(|third| third.digit_count != 4) => {
            let (month, end) = match strip_fillers(second.gap)? {
                "" => {
                    let after_day = text[second.range.end..].trim_start_matches(['.', ' ']);
                    let name = after_day.strip_suffix(after_day.trim_start_matches(is_letter))?;
                    (parse_month(name)?, text.len() - after_day.len() + name.len())
                }
                name => (parse_month(name)?, second.range.end),
            };
            Some((Date::new(first.value, month, second.value)?, first.range.start..end))
        }
        _ => None,
    }
}

/// Returns the year in the end of a date in the format of `asctime`, such as `06:10:12 2031` or
/// `06:10:12 +0200 2031`.
fn find_year_after_time<'a>(numbers: &'a [Number]) -> Option<&'a Number<'a>> {
    let [_, Number { gap: ":", .. }, following @ ..] = numbers else { return None };
    let year = following.iter().find(|number| !number.gap.ends_with([':', '+', '-']))?;
    (year.digit_count == 4 && year.gap.len() <= " CEST ".len()).then_some(year)
}

/// Returns `gap` without the punctuation and the filler words at its ends, or `None` if it is too long to be part
/// of a date.
fn strip_fillers(gap: &str) -> Option<&str> {
    if gap.len() > MAX_GAP_BYTES {
        return None;
    }
    let is_filler = |word: &str| FILLER_WORDS.iter().any(|filler| filler.eq_ignore_ascii_case(word));
    let is_delimiter = |character: char| !character.is_alphabetic();
    let mut remainder = gap.trim_matches(is_delimiter);
    while let Some(word) = remainder.split(is_delimiter).next().filter(|word| is_filler(word)) {
        remainder = remainder[word.len()..].trim_start_matches(is_delimiter);
    }
    while let Some(word) = remainder.rsplit(is_delimiter).next().filter(|word| is_filler(word)) {
        remainder = remainder[..remainder.len() - word.len()].trim_end_matches(is_delimiter);
    }
    Some(remainder)
}
