//! Recognizes the words that declare the purpose of an element, a link or a block.

use bitflags::bitflags;

use super::block_tree::TextBlock;
use super::tokens::hash_word;

const MAX_LABEL_WORDS: usize = 5;

bitflags! {
    /// The purposes that an element's names declare. Each is a model feature, so changing one requires
    /// retraining.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Markers: u8 {
        const AUTHOR = 1;
        const PRICE = 1 << 1;
        const THREAD = 1 << 2;
        const COMMENT = 1 << 3;
        const TEASER = 1 << 4;
        const CAPTION = 1 << 5;
        const ARTICLE = 1 << 6;
        const EDIT = 1 << 7;
    }
}

/// Returns whether `$word_hash` is the hash of one of the words, which are hashed at compile time.
macro_rules! matches_word {
    ($word_hash:expr, $($word:literal)|+) => {
        const { [$(hash_word($word.as_bytes())),+] }.contains(&$word_hash)
    };
}

impl Markers {
    /// Returns the markers for a word in an element's names, after `translate_to_english`.
    pub(super) fn from_name_word(hash: u32) -> Self {
        if matches_word!(hash, "author" | "user" | "username" | "poster" | "nickname" | "creator") {
            Self::AUTHOR
        } else if matches_word!(hash, "price" | "prices" | "pricing") {
            Self::PRICE
        } else if matches_word!(hash, "forum" | "forums" | "thread" | "topic" | "discussion" | "answer") {
            Self::THREAD
        } else if matches_word!(hash, "comment" | "comments" | "reply" | "replies" | "reviews") {
            Self::COMMENT
        } else if matches_word!(hash, "related" | "teaser" | "excerpt" | "popular" | "trending" | "latest") {
            Self::TEASER
        } else if matches_word!(hash, "caption" | "credit" | "credits") {
            Self::CAPTION
        } else if matches_word!(hash, "article" | "story" | "entry" | "news") {
            Self::ARTICLE
        } else if matches_word!(hash, "edit" | "editsection" | "editlink") {
            Self::EDIT
        } else {
            Self::empty()
        }
    }
}

/// Returns whether a word in the path of a URL indicates a user's profile.
pub(super) fn is_profile_word(hash: u32) -> bool {
    matches_word!(hash, "u" | "user" | "users" | "member" | "members" | "memberlist" | "profile" | "uid")
}

/// Returns whether a subdomain or a path segment of `url` indicates a discussion thread.
pub(super) fn is_thread_url(url: &str) -> bool {
    url.split(['/', '.', '?']).map(|segment| hash_word(segment.as_bytes())).any(|hash| {
        matches_word!(
            hash,
            "forum" | "forums" | "bbs" | "community" | "discuss" | "discussion" | "discussions"
        ) || matches_word!(hash, "t" | "topic" | "viewtopic" | "thread" | "threads" | "showthread")
            || matches_word!(hash, "question" | "questions" | "comments")
    })
}

/// Returns whether `block`, whose leading words are `word_hashes`, is an advertisement marker, a share button or
/// a link to another article.
pub(super) fn is_boilerplate_label(block: &TextBlock, word_hashes: &[u32]) -> bool {
    let (Some(&first), Some(&last)) = (word_hashes.first(), word_hashes.last()) else { return false };
    let second = word_hashes.get(1).copied();
    let is_short_phrase = word_hashes.len() <= MAX_LABEL_WORDS && !block.stats.has_sentence_ending();
    // As in "Story continues below advertisement".
    let is_advertisement = matches_word!(first, "advertisement") || matches_word!(last, "advertisement");
    // As in "Share by email", but not in "Share prices".
    let is_share_button = matches_word!(first, "share")
        && second.is_none_or(|hash| matches_word!(hash, "by" | "on" | "this" | "to" | "via"));
    // As in "Read more:", "Also read:", "Lesen Sie auch:" and "Related:".
    let is_teaser = !block.starts_with_link
        && (matches_word!(first, "related")
            || (matches_word!(first, "read" | "also")
                && second
                    .is_some_and(|hash| matches_word!(hash, "more" | "also" | "next" | "read" | "sie"))));
    (is_short_phrase && is_advertisement)
        || (block.is_mostly_links() && (is_teaser || (is_short_phrase && is_share_button)))
}
