//! Chunking: the choice of split points, and the markup that is repeated after a split.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use downspout::{
    Chunk, ChunkConverter, ChunkOptions, ChunkSize, Error, Mode, Options, Page, to_chunks, to_markdown,
};

use crate::helpers::FailingReader;
use crate::oracle::{OneByteReader, assert_chunks_preserve_text};

/// Returns the chunks of `html`. Asserts that none exceeds `max_chars`, and that reading one byte at a time
/// produces the same chunks.
fn split_and_cross_check(html: &str, max_chars: usize, options: &Options) -> Vec<Chunk> {
    let chunk_size = ChunkSize::new(max_chars).unwrap();
    let chunks = to_chunks(html, chunk_size, options);
    let streamed = Page::new().chunks(OneByteReader(html.as_bytes()), chunk_size, options);
    assert_eq!(
        streamed.map(Result::unwrap).collect::<Vec<_>>(),
        chunks,
        "chunks differ with one byte per read"
    );
    assert!(chunks.iter().all(|chunk| chunk.markdown.chars().count() <= max_chars), "{chunks:?}");
    chunks
}

/// Returns the Markdown of each chunk of `html`, converted with `rich` enabled.
fn split_to_markdown(html: &str, max_chars: usize) -> Vec<String> {
    split_and_cross_check(html, max_chars, &Options::new().rich(true))
        .into_iter()
        .map(|chunk| chunk.markdown)
        .collect()
}

fn make_chunk_options(size: usize, overlap: usize) -> ChunkOptions {
    ChunkOptions::new(ChunkSize::new(size).unwrap()).overlap(overlap).unwrap()
}

/// Returns the Markdown of each chunk of `html`, converted with the default options.
fn split_with(html: &str, chunk_options: ChunkOptions) -> Vec<String> {
    to_chunks(html, chunk_options, &Options::new()).into_iter().map(|chunk| chunk.markdown).collect()
}

/// Returns the heading path and the anchor of each chunk of `html`, as in `A > B #b`.
fn list_citations(html: &str, max_chars: usize, options: &Options) -> Vec<String> {
    split_and_cross_check(html, max_chars, options)
        .into_iter()
        .map(|chunk| format!("{} #{}", chunk.headings.join(" > "), chunk.anchor.unwrap_or_default()))
        .collect()
}

#[test]
fn page_within_size_is_one_chunk_and_empty_page_is_none() {
    let html = "<h1>Tides</h1> <p>Twice   a day. </p>\n<h2>Café</h2><ul> <li>a</li> <li>b</li> </ul>";
    assert_eq!(split_to_markdown(html, to_markdown(html).chars().count()), [to_markdown(html)]);
    assert_eq!(split_to_markdown("<p> </p><script>x</script>", 100), [""; 0]);
}

#[test]
fn split_prefers_heading_then_block_then_sentence_then_word() {
    assert_eq!(
        split_to_markdown("<p>One.<h2>Two</h2><p>Three.<p>Four.", 24),
        ["One.\n", "## Two\n\nThree.\n\nFour.\n"]
    );
    assert_eq!(split_to_markdown("<p>One.<p>Two is here. Three.", 22), ["One.\n", "Two is here. Three.\n"]);
    assert_eq!(
        split_to_markdown("<p>One is here. Two is, e.g. there.", 30),
        ["One is here.\n", "Two is, e.g. there.\n"]
    );
    assert_eq!(
        split_to_markdown("<p>He said \"Go.\" \"Why?\" she said.", 20),
        ["He said \"Go.\"\n", "\"Why?\" she said.\n"]
    );
    assert_eq!(
        split_to_markdown("<p>「港が開いた。」船が戻るだろう。", 12),
        ["「港が開いた。」\n", "船が戻るだろう。\n"]
    );
    assert_eq!(split_to_markdown("<p>high water mark", 12), ["high water\n", "mark\n"]);
    assert_eq!(split_to_markdown("<p>abcdefghe\u{301}ij", 10), ["abcdefgh\n", "e\u{301}ij\n"]);
}

#[test]
fn split_prefers_higher_level_heading() {
    let html = "<h3>A</h3><p>a<h2>B</h2><p>b<h3>C</h3><p>c c c c c c";
    assert_eq!(split_to_markdown(html, 30), ["### A\n\na\n", "## B\n\nb\n\n### C\n\nc c c c c c\n"]);
}

#[test]
fn heading_stays_with_following_content() {
    let html = "<h1>Tides</h1><h2>Neap</h2><hr><p>They are low. They come twice.";
    assert_eq!(
        split_to_markdown(html, 40),
        ["# Tides\n\n## Neap\n\n---\n\nThey are low.\n", "They come twice.\n"]
    );
}

#[test]
fn lead_in_line_stays_with_following_block() {
    let html = "<p>Ropes are sold here.<p>Sizes:<ul><li>Thin<li>Thick</ul>";
    assert_eq!(split_to_markdown(html, 32), ["Ropes are sold here.\n", "Sizes:\n\n- Thin\n- Thick\n"]);
    let html = "<p>Ropes are sold here.<dl><dt class=sig>tie()<dd>Makes a knot.</dl>";
    assert_eq!(split_to_markdown(html, 32), ["Ropes are sold here.\n", "`tie()`\n\nMakes a knot.\n"]);
}

#[test]
fn chunk_records_its_heading_path() {
    let html = "<p>Preface to it.<h1><b>Tides</b> &amp; *more*</h1><h3><a href=/n>Neap</a></h3><p>Low water. Slack water.\
        <h2></h2><h2>Spring <img src=s alt=sun></h2><table><tr><th><h1>No</h1><tr><td>x</table><p>High water is at noon today.";
    let heading_paths: Vec<_> = split_and_cross_check(html, 58, &Options::new())
        .into_iter()
        .map(|chunk| chunk.headings.join(" > "))
        .collect();
    let neap = "Tides & *more* > Neap";
    let spring = "Tides & *more* > Spring sun";
    assert_eq!(heading_paths, ["", neap, neap, spring, spring]);
}

#[test]
fn split_table_repeats_header() {
    let html = "<table><tr><th>A<th align=right><b>B</b><tr><td>1<td>2<tr><td>3<td>4</table>";
    let header = "| A | **B** |\n| --- | --: |\n";
    assert_eq!(split_to_markdown(html, 45), [format!("{header}| 1 | 2 |\n"), format!("{header}| 3 | 4 |\n")]);
}

#[test]
fn split_row_continues_in_same_column() {
    let html = "<table><tr><th>A<th>B<th>C<tr><td>1<td>One is here. Two is there.<td>3</table>";
    let rows: Vec<_> =
        split_to_markdown(html, 60).iter().map(|chunk| chunk.lines().skip(2).collect::<String>()).collect();
    assert_eq!(rows, ["| 1 |  |  |", "|  | One is here. |  |", "|  | Two is there. | 3 |"]);
}

#[test]
fn split_code_block_repeats_fence() {
    let html = "<pre class=language-py>def a():\n  pass\n\ndef b():\n  ```\n  pass</pre>";
    assert_eq!(
        split_to_markdown(html, 40),
        ["````py\ndef a():\n  pass\n\n````\n", "````py\ndef b():\n  ```\n  pass\n````\n"]
    );
    // The second half of this line must not close the fence.
    assert_eq!(
        split_to_markdown("<pre>abcdef ghi ```</pre>", 20),
        ["```\nabcdef \n```\n", "```\nghi ```\n```\n"]
    );
}

#[test]
fn split_list_keeps_nesting_and_numbering() {
    let html = "<ol start=9><li>Ropes<li>Sails<ul><li>Jib<li>Main<li>Mizzen</ul></ol>";
    assert_eq!(
        split_to_markdown(html, 30),
        ["9. Ropes\n10. Sails\n    - Jib\n", "10. - Main\n    - Mizzen\n"]
    );
}

#[test]
fn split_callout_emphasis_and_link_are_reopened() {
    let html = "<div class='admonition tip'><b>Oil the chain. <i>Wipe it.</i></b></div>";
    assert_eq!(
        split_to_markdown(html, 34),
        ["> [!TIP]\n> **Oil the chain.**\n", "> [!TIP]\n> ***Wipe it.***\n"]
    );
    assert_eq!(
        split_to_markdown("<a href=/t>high water mark</a>", 18),
        ["[high water](/t)\n", "[mark](/t)\n"]
    );
}

#[test]
fn footnote_reference_stays_with_sentence_and_split_definition_repeats_label() {
    let html = "<p>It is high.<span class=sidenote>At noon only. And in June.</span> Very high today.";
    assert_eq!(
        split_to_markdown(html, 24),
        ["It is high.[^1]\n", "Very high today.\n", "[^1]: At noon only.\n", "[^1]: And in June.\n"]
    );
}

#[test]
fn block_marker_at_chunk_start_is_escaped() {
    assert_eq!(
        split_to_markdown("<p>The sum is here # 1. or - 2", 16),
        ["The sum is here\n", "\\# 1. or - 2\n"]
    );
}

#[test]
fn oversized_markup_falls_back_to_text() {
    let url = format!("/{}", "long".repeat(30));
    for html in [
        format!("<p>See <a href={url}>this</a> and <img src={url} alt=that> too"),
        format!("<table><tr><th>{url}<th>b<tr><td>1<td>2</table>"),
        format!("<table><tr>{}<tr>{}</table>", "<th>a".repeat(40), "<td>1".repeat(40)),
        format!("{}deep text", "<ul><li><blockquote>".repeat(15)),
        format!("<pre>x{}</pre>", "`".repeat(200)),
        format!("<h1>{url}</h1>text"),
        format!("a{}b<pre>c{}d</pre>", "&nbsp;".repeat(500), " ".repeat(500)),
        format!("a{}b", "<b></b><p></p>".repeat(5000)),
    ] {
        let chunks = split_and_cross_check(&html, 50, &Options::new());
        assert_chunks_preserve_text(&to_markdown(&html), &chunks, 50);
        let text: String = chunks.iter().flat_map(|chunk| chunk.markdown.split_whitespace()).collect();
        assert_eq!(text.replace("#", "").matches(&url).count(), html.matches(&url).count(), "{text}");
    }
}

#[test]
fn trailing_whitespace_does_not_create_chunk_of_repeated_markup() {
    let spaces = "&nbsp;".repeat(100);
    assert_eq!(split_to_markdown(&format!("<ul><li>Tides {spaces}</ul>"), 30), ["- Tides\n"]);
    assert_eq!(
        split_to_markdown(&format!("<div class='admonition tip'>Tides {spaces}</div>"), 30),
        ["> [!TIP]\n> Tides\n"]
    );
    assert_eq!(
        split_to_markdown(&format!("a<span class=sidenote>Tides {spaces}</span>"), 30),
        ["a[^1]\n", "[^1]: Tides\n"]
    );
}

#[test]
fn empty_link_does_not_count_towards_size() {
    for content in ["", "<i class=icon></i>", " &nbsp;<br>", "<div><b></b></div>"] {
        let icons = format!("<a href=/share/with/everyone/you/know>{content}</a>").repeat(5);
        let html = format!("<p>Tides</p>{icons}<p><a href=/u> <b>turn</b></a>");
        assert_eq!(split_to_markdown(&html, 25), ["Tides\n\n[**turn**](/u)\n"], "{content}");
    }
}

#[test]
fn list_that_becomes_loose_after_commit_is_chunked_independently_of_input_splits() {
    let html = "<ul><li>a<p><b></b> <!----> High. Water is at six today. Low water is at noon.<li>Ebb</ul>";
    for max_chars in 10..70 {
        let chunks = split_and_cross_check(html, max_chars, &Options::new().window(0));
        assert_chunks_preserve_text(&to_markdown(html), &chunks, max_chars);
    }
}

#[test]
fn colon_inside_paragraph_is_not_a_lead_in() {
    let html = "<p>The first of them all.<p>See <i>this: it</i><p>The last one.";
    assert_eq!(
        split_to_markdown(html, 44),
        ["The first of them all.\n\nSee *this: it*\n", "The last one.\n"]
    );
}

#[test]
fn long_run_of_one_symbol_is_split_without_loss() {
    for symbol in ['.', ')', '”', '」', '。', '-', '\u{301}'] {
        for prefix in ["a", "a.", "a. ", "a。"] {
            let text = format!("{prefix}{}", symbol.to_string().repeat(60));
            assert_eq!(
                split_to_markdown(&text, 20).concat().matches(symbol).count(),
                text.matches(symbol).count(),
                "{text}"
            );
        }
    }
}

#[test]
fn whitespace_that_fills_a_chunk_is_dropped() {
    for space_count in 7..12 {
        let markdown =
            split_to_markdown(&format!("{}[ is a sign", "\u{3000}".repeat(space_count)), 10).concat();
        assert_eq!(
            markdown.split_whitespace().collect::<Vec<_>>(),
            ["\\[", "is", "a", "sign"],
            "{space_count}"
        );
        assert_eq!(
            split_to_markdown(&format!("[{}", "\u{3000}".repeat(space_count)), 10).concat().trim(),
            "\\["
        );
        assert!(
            split_to_markdown(&format!("<pre>{}x</pre>", " ".repeat(space_count)), 10).concat().contains('x')
        );
        assert!(
            split_to_markdown(&format!("{0}x{0}y", "&nbsp;\u{B}".repeat(space_count)), 10)
                .concat()
                .contains('y')
        );
    }
}

#[test]
fn chunks_are_streamed_until_read_error() {
    let reader = "<p>High water.<p>Low water.<p>Slack".as_bytes().chain(FailingReader);
    let results: Vec<_> = Page::new().chunks(reader, ChunkSize::new(12).unwrap(), &Options::new()).collect();
    assert!(matches!(&results[..], [Ok(_), Ok(_), Err(Error::Read(_))]), "{results:?}");
}

#[test]
fn initial_or_abbreviation_does_not_end_sentence() {
    for name in
        ["Dr. Example", "J. R. Example", "the U.S. Navy", "Fig. 3", "No. 5", "us, e.g. Ann", "/find?Name"]
    {
        let second = format!("It was shown by {name} in the end.\n");
        assert_eq!(split_to_markdown(&format!("It began. {second}"), second.len()), ["It began.\n", &second]);
    }
    for first in ["She said no.", "It is in the 5G.", "ယနေ့ ပြန်ဖွင့်သည်။", "यह घर है।"]
    {
        let chunks = split_to_markdown(&format!("{first} So we all went home."), 24);
        assert_eq!(chunks[0].trim(), first);
    }
    assert_eq!(
        split_to_markdown("It ends. <code>a</code> is a name.", 18),
        ["It ends.\n", "`a` is a name.\n"]
    );
}

#[test]
fn overlap_repeats_whole_sentences_rows_and_lines() {
    assert_eq!(
        split_with("<p>One is here. Two. Three. Four is here.", make_chunk_options(28, 11)),
        ["One is here. Two. Three.\n", "Two. Three. Four is here.\n"]
    );
    let header = "| A |\n| --- |\n";
    assert_eq!(
        split_with("<table><tr><th>A<tr><td>1<tr><td>2<tr><td>3</table>", make_chunk_options(26, 6)),
        [format!("{header}| 1 |\n| 2 |\n"), format!("{header}| 2 |\n| 3 |\n")]
    );
    assert_eq!(
        split_with("<pre>one\ntwo\nsix\nten</pre>", make_chunk_options(20, 5)),
        ["```\none\ntwo\nsix\n```\n", "```\nsix\nten\n```\n"]
    );
}

#[test]
fn overlap_does_not_cross_heading_or_split_sentence() {
    assert_eq!(
        split_with("<p>One is here. Two.<h2>B</h2><p>Three is.", make_chunk_options(24, 12)),
        ["One is here. Two.\n", "## B\n\nThree is.\n"]
    );
    assert_eq!(
        split_with("<h2>B</h2><p>One.<p>Two is a long sentence.", make_chunk_options(30, 15)),
        ["## B\n\nOne.\n", "One.\n\nTwo is a long sentence.\n"]
    );
    assert_eq!(
        split_with("<p>One. Two. Three is a long one.", make_chunk_options(22, 10)),
        ["One. Two.\n", "Three is a long one.\n"]
    );
}

#[test]
fn length_function_reads_text_little_more_than_once() {
    let html: String =
        (0..300).map(|index| format!("<p>{}", "High water is at noon. ".repeat(1 + index % 7))).collect();
    let measured_bytes = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&measured_bytes);
    let chunks = split_with(
        &html,
        make_chunk_options(200, 0).length_function(move |text| {
            counter.fetch_add(text.len(), Ordering::Relaxed);
            text.split_whitespace().count()
        }),
    );
    assert_eq!(chunks.join("\n"), to_markdown(&html));
    let word_counts: Vec<_> = chunks.iter().map(|chunk| chunk.split_whitespace().count()).collect();
    assert!(
        word_counts[..chunks.len() - 1].iter().all(|count| (150..=200).contains(count)),
        "{word_counts:?}"
    );
    assert!(measured_bytes.load(Ordering::Relaxed) < html.len() * 3 / 2);
}

#[test]
fn constant_length_function_loses_no_text() {
    assert_eq!(
        split_with("<p>ab <b>c</b>", make_chunk_options(10, 5).length_function(|_| 0)),
        ["ab **c**\n"]
    );
    assert_eq!(
        split_with("<p>ab <b>c</b>", make_chunk_options(10, 5).length_function(|_| usize::MAX)),
        ["a\n", "b\n", "c\n"]
    );
}

#[test]
fn run_of_footnote_references_is_split_without_simplification() {
    let html = format!("<p>a{}<p id=n>Note", "<a class=footnote-ref href=#n>1</a>".repeat(400));
    let markdown = split_to_markdown(&html, 100).concat();
    assert_eq!(markdown.matches("[^1]").count(), 401);
}

#[test]
fn caption_stays_with_table_or_image() {
    let prose = "<p>The bridge is open again.</p>";
    for figure in [
        "<table><caption>Costs</caption><tr><th>A<tr><td>1</table>",
        "<figure><figcaption>The new deck</figcaption><img src=deck.png></figure>",
        "<figure><img src=deck.png><figcaption>The new deck</figcaption></figure>",
    ] {
        let chunks = split_to_markdown(&format!("{prose}{figure}"), 46);
        assert_eq!(chunks.len(), 2, "{chunks:?}");
        assert_eq!(chunks[0], "The bridge is open again.\n");
    }
}

#[test]
fn anchor_is_id_on_in_or_around_heading() {
    for (html, expected) in [
        ("<section id=s><h2 id=h><a id=a></a>A</h2>b", "A #h"),
        ("<section id=s><span id=a></span><h2>A</h2>b", "A #s"),
        ("<h2><span id='a&amp;b'>A</span></h2>b", "A #a&b"),
        ("<a name=a></a><h2>A</h2>b", "A #a"),
        ("<h1 id=h>A</h1><h2>B</h2>b", "A > B #h"),
        ("<div id=d></div><h2>A</h2><p id=p>b", "A #"),
    ] {
        assert_eq!(list_citations(html, 99, &Options::new()), [expected], "{html}");
    }
    assert_eq!(list_citations("<div id=d>Some text.<h2>A</h2>b", 12, &Options::new()), [" #", "A #"]);
}

#[test]
fn chunk_has_link_and_title() {
    let html =
        "<title>Tides</title><link rel=canonical href=https://example.org/c><p>Preface.<h2 id='a b'>A</h2>b";
    let page = Page::new().url("https://example.org/p?q#old").unwrap();
    let size = ChunkSize::new(12).unwrap();
    let chunks = page.to_chunks(html, size, &Options::new());
    assert_eq!(chunks[0].link.as_deref(), Some("https://example.org/p?q"));
    assert_eq!(chunks[1].link.as_deref(), Some("https://example.org/p?q#a%20b"));
    assert_eq!(chunks[1].title.as_deref(), Some("Tides"));
    assert_eq!(to_chunks(html, size, &Options::new())[0].link.as_deref(), Some("https://example.org/c"));
}

#[test]
fn api_entry_is_section() {
    let text = "<p>It ties one rope to another rope.</p>";
    let sphinx = format!(
        "<h1 id=m>M</h1><dl class='py class'><dt class=sig id=K>class K<a class=headerlink href=#K>¶</a><dd>{text}\
        <dl class=method><dt id=K.a>a()<dt id=K.b>b()<dd>{text}</dl>{text}</dl>{text}"
    );
    let javadoc = format!(
        "<section id=tie()><h3>tie</h3><div class=member-signature>void tie()</div>{text}{text}</section>"
    );
    let doxygen = format!(
        "<a id=a1></a><h2>tie()</h2><div class=memitem><div class=memproto><table class=memname><tr><td>void tie<td>()\
        </table></div>{text}{text}</div>"
    );
    for options in [Options::new(), Options::new().mode(Mode::Agent)] {
        assert_eq!(
            list_citations(&sphinx, 64, &options),
            ["M > class K #K", "M > class K > a(); b() #K.a", "M > class K #K", "M #m"]
        );
        assert_eq!(list_citations(&javadoc, 64, &options), ["tie > void tie() #tie()"; 2]);
        assert_eq!(list_citations(&doxygen, 64, &options), ["tie() > void tie () #a1"; 2]);
    }
}

#[test]
fn source_link_belongs_to_next_rustdoc_entry() {
    let html = ["a", "b"]
        .map(|name| {
            format!(
                "<section id={name} class=method><a href=/s>Source</a><h4>fn {name}</h4></section><p>Text."
            )
        })
        .concat();
    assert_eq!(split_to_markdown(&html, 50)[1], "[Source](/s)\n\n#### fn b\n\nText.\n");
    assert_eq!(list_citations(&html, 50, &Options::new()), ["fn a #a", "fn b #b"]);
}

#[test]
fn push_api_matches_to_chunks_and_repeats_its_error() {
    let html = "<title>T</title><h1 id=a>Café</h1><p>One is here. Two. Three. Four is here.";
    let chunk_options = make_chunk_options(28, 11);
    let mut converter = ChunkConverter::new(&chunk_options, &Options::new());
    let mut chunks = Vec::new();
    for byte in html.bytes() {
        converter.push(&[byte], |chunk| chunks.push(chunk)).unwrap();
    }
    converter.finish(|chunk| chunks.push(chunk)).unwrap();
    assert_eq!(chunks, to_chunks(html, &chunk_options, &Options::new()));

    let mut converter = ChunkConverter::new(chunk_options, &Options::new().max_tag_size(16));
    assert!(matches!(
        converter.push(b"<a href='/a/rather/long/path'>", drop),
        Err(Error::TagTooLarge { .. })
    ));
    assert!(matches!(converter.finish(drop), Err(Error::TagTooLarge { .. })));
}

#[test]
fn chunk_that_ends_within_heading_names_that_heading() {
    let name = "fn tie(one: Rope, two: Rope)";
    for heading in [
        format!("<section id=t class=method><a href=/s>S</a><h4>{name}</h4></section>"),
        format!("<dl><dt class=sig id=t>{name}<dd>"),
    ] {
        let citations = list_citations(&format!("{heading}Text."), 24, &Options::new());
        assert_eq!(citations, vec![format!("{name} #t"); citations.len().max(2)]);
    }
}
