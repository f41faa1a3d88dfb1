//! Recognizes the words that introduce an author or a date, such as `Written by` and `Published`.

/// A longer word is not a label.
const MAX_LABEL_BYTES: usize = 24;

/// The role of a word in a label.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LabelWord {
    /// `by`, with the primary subtags of its languages. In other languages, it can be part of a name.
    Preposition(&'static [&'static str]),
    /// `author`
    Author,
    /// `text`, which introduces an author before a preposition or a colon.
    Work,
    /// `published`, which introduces a date, or an author before a preposition.
    Published,
    /// `updated`
    Modified,
    /// `joined`, which introduces a date that is not the page's.
    OtherEvent,
    /// `all`, as in `View all posts by`.
    Filler,
}

/// Splits `text` after its leading letters, and returns their role and the remainder.
pub(super) fn split_label_word(text: &str) -> Option<(LabelWord, &str)> {
    let (word, remainder) =
        text.split_at(text.find(|next: char| !next.is_alphabetic()).unwrap_or(text.len()));
    Some((classify_word(word)?, remainder))
}

/// Returns the role of `word`, ignoring case.
pub(super) fn classify_word(word: &str) -> Option<LabelWord> {
    if word.len() > MAX_LABEL_BYTES {
        return None;
    }
    Some(match &*word.to_lowercase() {
        "by" => LabelWord::Preposition(&[]),
        "von" | "vom" => LabelWord::Preposition(&["de"]),
        "par" => LabelWord::Preposition(&["fr"]),
        "por" => LabelWord::Preposition(&["es", "pt", "gl"]),
        "di" => LabelWord::Preposition(&["it"]),
        "door" => LabelWord::Preposition(&["nl"]),
        "av" | "af" => LabelWord::Preposition(&["sv", "no", "nb", "nn", "da"]),
        "przez" => LabelWord::Preposition(&["pl"]),
        "oleh" => LabelWord::Preposition(&["id", "ms"]),
        "author" | "authors" | "autor" | "autorin" | "autoren" | "autorinnen" | "verfasser" | "auteur"
        | "auteure" | "auteurs" | "autrice" | "autore" | "autori" | "autora" | "autores" | "autorka"
        | "autorzy" | "autorius" | "forfatter" | "författare" | "kirjoittaja" | "szerző" | "yazar"
        | "penulis" | "автор" | "авторы" | "автори" | "авторка" | "بقلم" | "الكاتب" | "نویسنده" | "מאת"
        | "लेखक" | "作者" | "文" | "撰文" | "記者" | "记者" | "本报记者" | "著者" | "筆者" | "執筆者"
        | "글" | "기자" | "작성자" => LabelWord::Author,
        "written" | "reported" | "authored" | "story" | "article" | "articles" | "posts" | "words"
        | "interview" | "text" | "geschrieben" | "verfasst" | "artikel" | "beitrag" | "beiträge"
        | "gastbeitrag" | "écrit" | "rédigé" | "texte" | "escrito" | "texto" | "scritto" | "testo"
        | "geschreven" | "tekst" | "teksti" | "skrevet" | "skriven" | "ditulis" | "текст" => {
            LabelWord::Work
        }
        "published"
        | "posted"
        | "created"
        | "started"
        | "submitted"
        | "veröffentlicht"
        | "erstellt"
        | "publiziert"
        | "gepostet"
        | "eingestellt"
        | "erschienen"
        | "publié"
        | "posté"
        | "publicado"
        | "pubblicato"
        | "gepubliceerd"
        | "geplaatst"
        | "publicerad"
        | "publisert"
        | "opublikowano"
        | "опубликовано"
        | "опубліковано"
        | "发布时间"
        | "发布日期"
        | "发表于"
        | "發布時間"
        | "公開日"
        | "投稿日"
        | "입력"
        | "작성일" => LabelWord::Published,
        "updated" | "update" | "modified" | "edited" | "reviewed" | "aktualisiert" | "geändert"
        | "aktualisierung" | "zuletzt" | "modifié" | "jour" | "actualizado" | "atualizado" | "aggiornato"
        | "bijgewerkt" | "обновлено" | "оновлено" | "更新时间" | "更新日" | "수정" => {
            LabelWord::Modified
        }
        "joined"
        | "registered"
        | "since"
        | "until"
        | "born"
        | "deadline"
        | "retrieved"
        | "accessed"
        | "today"
        | "registriert"
        | "seit"
        | "bis"
        | "heute"
        | "abgerufen"
        | "inscription"
        | "регистрация"
        | "注册时间" => LabelWord::OtherEvent,
        "view" | "all" | "more" | "alle" | "ein" => LabelWord::Filler,
        _ => return None,
    })
}
