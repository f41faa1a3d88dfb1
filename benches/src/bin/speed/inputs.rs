//! The benchmark inputs: pages read from a directory, and generated pages.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8, WINDOWS_1251};

/// The approximate size of each large generated page.
const LARGE_PAGE_BYTES: usize = 3_000_000;

/// Returns the file names and the contents of the `.html` files in `directory`, ordered by name.
///
/// # Errors
///
/// Returns an error if `directory` or one of the files cannot be read.
pub fn read_pages(directory: &Path) -> Result<(Vec<String>, Vec<String>)> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(directory).with_context(|| format!("cannot read {}", directory.display()))? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "html") {
            let text = String::from_utf8_lossy(&fs::read(entry.path())?).into_owned();
            pages.push((entry.file_name().to_string_lossy().into_owned(), text));
        }
    }
    pages.sort();
    Ok(pages.into_iter().unzip())
}

/// A generated page.
pub struct Input {
    pub name: &'static str,
    pub text: String,
    /// `text`, encoded in the page's charset.
    pub bytes: Vec<u8>,
}

impl Input {
    fn new(name: &'static str, text: String, charset: &'static Encoding) -> Self {
        Self { name, bytes: charset.encode(&text).0.into_owned(), text }
    }
}

/// Returns three small pages, followed by large pages that each repeat one construct.
pub fn generate_shapes() -> impl Iterator<Item = Input> {
    let section = "<h2>Tides</h2><p>The <b>high</b> water comes <a href=\"/tides\">twice a day</a> at this harbour.</p>\n";
    let small_pages = [("100 bytes", 1), ("1 kB", 10), ("10 kB", 100)]
        .map(|(name, section_count)| Input::new(name, section.repeat(section_count), UTF_8));

    let nested_blocks = format!("<blockquote><ul><li>{}mark", "and more ".repeat(20));
    let script = format!("<script>{}</script>mark ", "if (a<b) c('</p>');".repeat(500));
    let divs = "<div>".repeat(400);
    let japanese = "<p>満潮は一日に二度あり、<strong>港の水位</strong>は月の満ち欠けとともに変わります。船は潮を待って出ます。</p>\n";
    let russian =
        "<p>Прилив бывает два раза в день, и <b>уровень воды</b> в гавани меняется вместе с луной.</p>\n";
    let large_shapes = [
        ("paragraphs", "", "<p>Some <b>mark</b> words and <a href=\"/x\">a link</a>.</p>\n", UTF_8),
        ("paragraphs, no end tags", "", "<p>Some mark words here\n", UTF_8),
        ("one text node", "<p>", "mark and more words ", UTF_8),
        ("one word", "<p>", "mark", UTF_8),
        ("one list", "<ul>", "<li>a mark in the list</li>\n", UTF_8),
        ("one list, no end tags", "<ol>", "<li>a mark in the list\n", UTF_8),
        ("one item", "<ul><li>", "mark <i>and</i> more ", UTF_8),
        ("one table", "<table><tr><th>a</th><th>b</th></tr>", "<tr><td>mark</td><td>two</td></tr>\n", UTF_8),
        ("one table, no end tags", "<table><tr><th>a<th>b", "<tr><td>mark<td>two\n", UTF_8),
        ("one row", "<table><tr>", "<td>mark</td>", UTF_8),
        ("one cell", "<table><tr><td>", "<p>a mark in a cell</p>", UTF_8),
        ("one code block", "<pre><code>", "let mark = y &lt; 1;\n", UTF_8),
        ("one code span", "<p><code>", "mark ` ", UTF_8),
        ("one link", "<a href=\"/x\">", "mark and more ", UTF_8),
        ("one emphasis", "<em>", "mark and more ", UTF_8),
        ("one superscript", "x<sup>", "mark ", UTF_8),
        ("one heading", "<h1>", "mark # ", UTF_8),
        ("open divs", "", "<div>mark ", UTF_8),
        ("open formatting", "", "<b><i>mark ", UTF_8),
        ("open quotes and lists", "", &nested_blocks, UTF_8),
        ("open tables", "", "<table><tr><td>mark ", UTF_8),
        ("stray end tags", &divs, "mark </span></q>", UTF_8),
        ("scripts", "", &script, UTF_8),
        ("Japanese", "", japanese, UTF_8),
        (
            "references",
            "",
            "<p>Cr&egrave;me &amp; th&#233; &mdash; &lt;5&nbsp;&euro;&gt; &#x2019;caf&eacute;&#8217;</p>\n",
            UTF_8,
        ),
        ("Shift_JIS", "<meta charset=shift_jis>", japanese, SHIFT_JIS),
        ("windows-1251", "<meta charset=windows-1251>", russian, WINDOWS_1251),
    ];
    let large_pages = large_shapes.map(|(name, prefix, repeated_unit, charset)| {
        Input::new(
            name,
            prefix.to_owned() + &repeated_unit.repeat(LARGE_PAGE_BYTES / repeated_unit.len()),
            charset,
        )
    });
    small_pages.into_iter().chain(large_pages)
}
