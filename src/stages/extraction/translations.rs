//! Translates the words that matter most to the model into English.

use super::tokens::{FIBONACCI_MULTIPLIER, hash_word};

/// English words that strongly affect the prediction, each with its space-separated translations.
///
/// Most training pages are English. Translating these words in classes and labels applies their weights to pages
/// in other languages. A translation is one word as `LeadingWords` splits it.
#[rustfmt::skip]
const TRANSLATIONS: &[(&str, &str)] = &[
    ("comments", "kommentare kommentar kommentarer comentarios comentario comentários commentaires commentaire \
        commenti commento reacties komentarze komentare komentáře komentar yorumlar комментарии комментариев \
        коментарі σχόλια 评论 評論 留言 コメント 댓글 تعليقات التعليقات"),
    ("advertisement", "anzeige werbung publicidad publicidade publicité pubblicità advertentie annons annonse \
        reklama reklam iklan реклама 广告 廣告 広告 광고 إعلان"),
    ("related", "relacionados relacionadas relacionado correlati correlate verwandte ähnliche similaires \
        gerelateerd gerelateerde powiązane související relaterade terkait ilgili похожие 相关 相關 関連 관련"),
    ("recommended", "recommend recommendations empfehlungen recomendados recomendado рекомендуем 推荐 推薦 おすすめ 추천"),
    ("popular", "beliebte meistgelesen populares populaires popularne populer популярное 热门 熱門 排行 人気 ランキング 인기"),
    ("read", "lesen lesetipp lire lisez lee leer leia leggi lees läs czytaj przeczytaj baca читайте читать 阅读 閱讀"),
    ("also", "auch aussi también também anche ook också også także też juga также також"),
    ("more", "mehr weiterlesen más mais meer więcej další подробнее далее 更多 もっと 더보 المزيد"),
    ("share", "teilen compartir compartilhar compartilhe partager condividi delen udostępnij paylaş bagikan \
        поделиться 分享 シェア 공유"),
    ("tags", "etiquetas schlagworte schlagwörter tagi теги метки 标签 標籤 タグ"),
    ("subscribe", "abonnieren suscríbete suscribete assine abonnez abbonati подписаться подписывайтесь 订阅 訂閱 구독"),
    ("copyright", "urheberrecht derechos direitos droits 版权 版權 저작"),
    ("sources", "references bibliography quellen literatur einzelnachweise fuentes referencias fontes referências \
        références fonti bibliografia bronnen źródła källor kaynaklar источники литература 参考 參考 出典 참고"),
    ("price", "preis prix precio preco preço prezzo prijs pris cena fiyat harga цена 价格 價格 価格 가격"),
    ("footer", "rodape fusszeile stopka"),
    ("sidebar", "seitenleiste lateral"),
];

const SLOT_INDEX_BITS: u32 = 10;
const SLOT_COUNT: usize = 1 << SLOT_INDEX_BITS;

/// A hash table with linear probing, which is built at compile time. Each slot has the hash of a translation and the
/// hash of its English word, or two zeros.
static SLOTS: [(u32, u32); SLOT_COUNT] = {
    let mut slots = [(0, 0); SLOT_COUNT];
    let mut rows = TRANSLATIONS;
    while let [(english, translations), following_rows @ ..] = rows {
        let mut remainder = translations.as_bytes();
        while let Some((word, following_words)) = split_first_word(remainder) {
            let word_hash = hash_word(word);
            slots[find_slot_index(&slots, word_hash)] = (word_hash, hash_word(english.as_bytes()));
            remainder = following_words;
        }
        rows = following_rows;
    }
    slots
};

/// Returns the hash of the English equivalent of a word in `TRANSLATIONS`, or `word_hash` for any other word.
#[inline]
pub(super) fn translate_to_english(word_hash: u32) -> u32 {
    match SLOTS[find_slot_index(&SLOTS, word_hash)] {
        (0, _) => word_hash,
        (_, english_hash) => english_hash,
    }
}

/// Returns the index of the slot with `word_hash`, or else of the empty slot in which it belongs.
const fn find_slot_index(slots: &[(u32, u32); SLOT_COUNT], word_hash: u32) -> usize {
    let mut index = (word_hash.wrapping_mul(FIBONACCI_MULTIPLIER) >> (u32::BITS - SLOT_INDEX_BITS)) as usize;
    while slots[index].0 != 0 && slots[index].0 != word_hash {
        index = (index + 1) % SLOT_COUNT;
    }
    index
}

/// Splits `text` at its first space, like `split_once` in a constant. Returns `None` if `text` is empty.
const fn split_first_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut length = 0;
    while length < text.len() && text[length] != b' ' {
        length += 1;
    }
    let (word, remainder) = text.split_at(length);
    if text.is_empty() { None } else { Some((word, remainder.trim_ascii_start())) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_words_are_translated() {
        for (english, translations) in TRANSLATIONS {
            let english_hash = hash_word(english.as_bytes());
            for word in translations.split(' ') {
                assert_eq!(translate_to_english(hash_word(word.as_bytes())), english_hash, "{word}");
                let unlisted_hash = hash_word(format!("{word}x").as_bytes());
                assert_eq!(translate_to_english(unlisted_hash), unlisted_hash, "{word}x");
            }
        }
    }
}
