//! Computes the tokens of elements and blocks, and scores them with the model's token weights.
//!
//! `training/token_model.py` must scale the weights in the same way as this module.

use foldhash::{HashMap, HashMapExt};

use super::block_tree::{BlockTree, Link, TextBlock};
use super::markers::{Markers, is_boilerplate_label, is_profile_word};
use super::model::{Model, TokenWeights};
use super::tokens::{Token, TokenSource, compute_token, hash_word, split_url};
use super::translations::translate_to_english;
use super::words::{LeadingWords, WordSet};
use crate::html::{Tag, for_each_identifier_word};

/// The number of a block's leading words that become tokens.
const MAX_TEXT_WORDS: usize = 8;
/// The number of a heading's leading words that become tokens for the blocks after it.
const MAX_HEADING_WORDS: usize = 5;
/// The number of leading words in the path of a URL that become tokens.
const MAX_URL_WORDS: usize = 5;
/// The maximum length of a block whose words use `TokenSource::ShortText`.
const MAX_SHORT_TEXT_CHARS: u32 = 50;
/// JSON of this length outside a code block is data for a script, which a style sheet hides.
const MIN_DATA_BLOB_CHARS: u32 = 500;
/// The number of an element's tokens that are hashed into its signature. Later tokens, such as those from the
/// `id`, are often unique to the element.
const SIGNATURE_TOKEN_COUNT: usize = 6;
/// The factor applied to the weights of tokens from text, headings and URLs.
const WORD_WEIGHT_SCALE: f32 = 0.5;

/// Sets the token weights of the blocks and elements in a [`BlockTree`].
pub(super) struct TokenScorer {
    model: Model,
    /// The tokens of the most recent heading.
    heading_tokens: Vec<Token>,
    /// The weight of `heading_tokens`.
    heading_weight: f32,
    /// A buffer for tokens, reused to avoid allocations.
    token_buffer: Vec<Token>,
}

impl TokenScorer {
    pub(super) fn new(model: Model) -> Self {
        Self { model, heading_tokens: Vec::new(), heading_weight: 0.0, token_buffer: Vec::new() }
    }

    /// Sets `weights`, `signature` and `markers` of each element that contains a block or the start of a block,
    /// or is still open. Then sets the `markers` of each block.
    ///
    /// An open element may receive blocks in the next window. All other elements, which are the majority, are
    /// skipped. `is_open` is called once with each element index, in ascending order.
    pub(super) fn score_elements(&mut self, tree: &mut BlockTree, mut is_open: impl FnMut(usize) -> bool) {
        // Most elements have the same tag and names as an earlier element.
        let mut cache = HashMap::with_capacity(tree.elements.len() / 2);
        let mut contains_block_start = vec![false; tree.elements.len()];
        for block in tree.blocks.iter().filter(|block| block.has_text()) {
            let mut index = block.first_element_index;
            while index > block.element_index {
                contains_block_start[index] = true;
                index = tree.elements[index].parent_index;
            }
        }
        for (index, element) in tree.elements.iter_mut().enumerate() {
            let needs_score =
                is_open(index) || !element.block_range.is_empty() || contains_block_start[index];
            let Some(name_range) = element.name_range.take().filter(|_| needs_score) else { continue };
            let names = &tree.element_names[name_range];
            (element.weights, element.signature, element.markers) = *cache
                .entry((element.tag as u8, names))
                .or_insert_with(|| self.score_element(element.tag, names));
            #[cfg(feature = "training")]
            tokenize_element(element.tag, names, &mut element.tokens);
        }
        for index in 0..tree.blocks.len() {
            let ancestors = tree.iter_element_ancestors(tree.blocks[index].first_element_index);
            let own_ancestors = ancestors.take_while(|ancestor| ancestor.block_range.len() <= 1);
            tree.blocks[index].markers = own_ancestors.map(|ancestor| ancestor.markers).collect();
        }
    }

    /// Returns the weights, the signature and the markers of an element.
    fn score_element(&mut self, tag: Tag, names: &str) -> (TokenWeights, u32, Markers) {
        let tokens = &mut self.token_buffer;
        let markers = tokenize_element(tag, names, tokens);
        // Normalizing by the token count keeps an element with dozens of classes from dominating the score.
        let scale = (tokens.len() as f32).sqrt().recip();
        let weights = self.model.sum_token_weights(tokens.iter().copied()).scale_by(scale);
        let signature =
            tokens.iter().take(SIGNATURE_TOKEN_COUNT).fold(0_u32, |hash, token| hash.rotate_left(5) ^ token);
        (weights, signature, markers)
    }

    /// Sets `block.link` from `url`. Must precede `score_block`.
    pub(super) fn score_link(&mut self, block: &mut TextBlock, url: &str) {
        let (host_hash, path) = split_url(url);
        let tokens = &mut self.token_buffer;
        tokens.clear();
        let mut is_profile = false;
        for_each_identifier_word(path, |word| {
            if tokens.len() < MAX_URL_WORDS {
                let word_hash = hash_word(word);
                is_profile |= is_profile_word(word_hash);
                tokens.push(compute_token(TokenSource::Url, word_hash));
            }
        });
        block.link = Link {
            host_hash,
            is_external: false,
            is_profile,
            weight: self.model.sum_token_weights(tokens.iter().copied()).inherited * WORD_WEIGHT_SCALE,
        };
        #[cfg(feature = "training")]
        block.tokens.extend_from_slice(tokens);
    }

    /// Sets the token weights of `block`, and the other fields that depend on `leading_words`.
    ///
    /// Blocks must be scored in document order, because a heading affects the blocks after it.
    pub(super) fn score_block(&mut self, block: &mut TextBlock, leading_words: &mut LeadingWords) {
        let is_data_blob = leading_words.is_json() && block.stats.length >= MIN_DATA_BLOB_CHARS;
        let word_hashes = leading_words.finish();
        block.stats.hash =
            word_hashes.iter().fold(block.stats.hash, |hash, word_hash| hash.rotate_left(9) ^ word_hash);
        block.leading_words = WordSet::from_word_hashes(word_hashes);
        block.is_boilerplate_label = is_boilerplate_label(block, word_hashes) || is_data_blob;
        block.is_sources_label = word_hashes.first() == Some(&const { hash_word(b"sources") });

        let tokenize_words = |source, max_words| {
            word_hashes.iter().take(max_words).map(move |&word_hash| compute_token(source, word_hash))
        };
        let is_short = block.stats.length <= MAX_SHORT_TEXT_CHARS;
        let text_source = if is_short { TokenSource::ShortText } else { TokenSource::LongText };
        let text_tokens = tokenize_words(text_source, MAX_TEXT_WORDS);
        block.word_weight = self.model.sum_token_weights(text_tokens.clone()).inherited * WORD_WEIGHT_SCALE;

        if block.is_heading() {
            self.heading_tokens.clear();
            self.heading_tokens.extend(tokenize_words(TokenSource::Heading, MAX_HEADING_WORDS));
            let weights = self.model.sum_token_weights(self.heading_tokens.iter().copied());
            self.heading_weight = weights.inherited * WORD_WEIGHT_SCALE;
        }
        block.heading_weight = self.heading_weight;

        let shape_token = compute_shape_token(block);
        block.shape_weight = self.model.sum_token_weights([shape_token]).inherited;
        #[cfg(feature = "training")]
        block.tokens.extend(text_tokens.chain(self.heading_tokens.iter().copied()).chain([shape_token]));
    }
}

/// Returns the token for the length of `block`, in powers of two, and its link density, in thirds.
fn compute_shape_token(block: &TextBlock) -> Token {
    let length = block.stats.length.max(1);
    let length_bucket = length.ilog2().min(10);
    let link_density_bucket = (u64::from(block.link_length) * 3 / u64::from(length)) as u32;
    compute_token(TokenSource::Shape, (length_bucket << 16) | (link_density_bucket << 8))
}

/// Replaces the contents of `tokens` with the tokens of an element's `tag` and whitespace-separated `names`.
/// Returns the markers that the names declare.
fn tokenize_element(tag: Tag, names: &str, tokens: &mut Vec<Token>) -> Markers {
    let mut markers = Markers::empty();
    tokens.clear();
    tokens.push(compute_token(TokenSource::Tag, hash_word(tag.as_str().as_bytes())));
    for name in names.split_ascii_whitespace() {
        let mut previous_hash: Option<u32> = None;
        for_each_identifier_word(name, |word| {
            let word_hash = translate_to_english(hash_word(word));
            markers |= Markers::from_name_word(word_hash);
            tokens.push(compute_token(TokenSource::Name, word_hash));
            if let Some(previous_hash) = previous_hash {
                tokens.push(compute_token(TokenSource::NamePair, previous_hash.rotate_left(7) ^ word_hash));
            }
            previous_hash = Some(word_hash);
        });
    }
    markers
}
