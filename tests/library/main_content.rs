//! Main mode. The model can be retrained, so these tests cover only results that any acceptable model produces.

use downspout::{Mode, Options, Page, to_markdown_with};

use crate::helpers::{convert_and_cross_check, convert_slices};

const LEADING_BOILERPLATE: &str = "<div class=menu><a href=/>Home</a> <a href=/news>News</a> <a href=/sport>Sport</a></div>\
    <div class=cookie-notice>We use cookies to improve your experience. <a href=/privacy>Learn more</a></div>";
const TRAILING_BOILERPLATE: &str = "<div class=related><h3>Related stories</h3><ul><li><a href=/1>Ferry fares to rise next year</a>\
    <li><a href=/2>Lifeboat crew honoured for rescue</a><li><a href=/3>New moorings open in the bay</a></ul></div>\
    <div id=comments><h3>Comments</h3><div class=comment><b>gull42</b><p>About time, we have waited long enough.</div></div>\
    <div class=footer>© 2031 Coast Courier. All rights reserved.</div>";
const ENGLISH_PARAGRAPHS: [&str; 3] = [
    "The harbour wall reopened on Sunday, eight months after a winter storm tore a gap in it and flooded the quay.",
    "Engineers replaced forty metres of stone, and raised the whole wall by half a metre to meet higher tides.",
    "The council expects the ferry to return in June, once the channel has been dredged and the lights are repaired.",
];

fn make_main_options() -> Options {
    Options::new().mode(Mode::Main)
}

/// Returns an article of three paragraphs, with `inserted_html` between the second and the third.
fn make_article([first, second, third]: [&str; 3], inserted_html: &str) -> String {
    format!(
        "<div class=story><h1>Harbour wall reopens</h1><p>{first}<p>{second}</p>{inserted_html}<p>{third}</div>"
    )
}

/// Surrounds `content` with boilerplate, and asserts that main mode converts that page to the same Markdown as
/// agent mode converts `expected_html`.
#[track_caller]
fn assert_extracts(content: &str, expected_html: &str) {
    let (markdown, summary) = convert_and_cross_check(
        format!("{LEADING_BOILERPLATE}{content}{TRAILING_BOILERPLATE}"),
        &make_main_options(),
    );
    assert_eq!(markdown, to_markdown_with(expected_html, &Options::new().mode(Mode::Agent)));
    assert!(!summary.no_main_content);
}

#[test]
fn article_is_extracted_in_any_writing_system() {
    let japanese = [
        "港の防波堤は日曜日に再開された。冬の嵐で壊れてから八か月がたち、地元の漁師たちは安心した様子を見せている。",
        "技術者たちは四十メートルにわたって石を積み直し、高い潮に備えて、防波堤の全体を五十センチ高くしたという。",
        "市議会は、水路の整備と灯台の修理が終わりしだい、六月にはフェリーが戻ってくるだろうと見込んでいる。",
    ];
    let russian = [
        "Стена гавани вновь открылась в воскресенье, через восемь месяцев после того, как зимний шторм пробил её.",
        "Инженеры заменили сорок метров камня и подняли всю стену на полметра, чтобы она выдержала высокие приливы.",
        "Совет ожидает, что паром вернётся в июне, когда будет углублён канал и исправлены огни на входе в порт.",
    ];
    for paragraphs in [ENGLISH_PARAGRAPHS, japanese, russian] {
        assert_extracts(&make_article(paragraphs, ""), &make_article(paragraphs, ""));
    }
}

#[test]
fn structure_inside_article_is_kept() {
    for inserted_html in [
        "<h2>Costs</h2><table><tr><th>Item<th>Cost<tr><td><a href=/s>Stone</a><td>120<tr><td>Labour<td>300</table>",
        "<pre>a = 1\n\nb = 2</pre>",
        "<math display=block alttext=a=b></math>",
        "<figure><img src=/wall.jpg alt=Wall><figcaption>The new stonework</figcaption></figure>",
        "<img src=/wall.jpg alt=Wall><hr>",
        "<div class='admonition warning'><p class=admonition-title>Wet</p><p>The steps are slippery at low tide.</div>",
        "<p>The work cost more than the council had planned for, by a third.<span class=sidenote>Council minutes.</span></p>",
        "<ul><li>Boats may moor along the quay again.<li><a href=/tides>Tide tables</a><li>Fishing from the wall is allowed.</ul>",
        "<ol start=3><li>Boats may moor along the quay again.<li>Fishing from the wall is allowed.</ol>",
    ] {
        assert_extracts(
            &make_article(ENGLISH_PARAGRAPHS, inserted_html),
            &make_article(ENGLISH_PARAGRAPHS, inserted_html),
        );
    }
}

#[test]
fn boilerplate_inside_article_is_dropped() {
    for inserted_html in [
        "<div>Advertisement</div>",
        "<div>Publicidad</div>",
        "<ul class=share-buttons><li><a href=/f>Share on Facebook</a><li><a href=/m>Share by email</a></ul>",
        "<p><b>READ MORE: <a href=/fares>Ferry fares to rise in the spring, operator says</a></b></p>",
        "<p>Читайте также: <a href=/fares>Весной вырастут цены на паром</a></p>",
        "<div><span class=mw-editsection>[<a href=?action=edit>edit</a>]</span></div>",
    ] {
        assert_extracts(
            &make_article(ENGLISH_PARAGRAPHS, inserted_html),
            &make_article(ENGLISH_PARAGRAPHS, ""),
        );
    }
}

/// Asserts that main mode's output for `html` contains all of `expected`, in order, and none of `unexpected`.
#[track_caller]
fn assert_selects(html: &str, expected: &[&str], unexpected: &[&str]) {
    let markdown = convert_and_cross_check(html, &make_main_options()).0;
    let offsets: Option<Vec<_>> = expected.iter().map(|text| markdown.find(text)).collect();
    assert!(offsets.is_some_and(|offsets| offsets.is_sorted()), "{markdown}");
    assert!(!unexpected.iter().any(|text| markdown.contains(text)), "{markdown}");
}

#[test]
fn comments_and_teasers_after_short_article_are_dropped() {
    let [first, second, _] = ENGLISH_PARAGRAPHS;
    let story = format!("<div class=story><h1>Harbour wall reopens after the storm</h1><p>{first}</div>");
    for item in [
        format!("<div class=comment><b>gull42</b><p>{second}</div>"),
        format!("<div class=col><h3><a href=/wall>A higher wall</a></h3><p>{second}</div>"),
    ] {
        assert_selects(&format!("{story}<div>{}</div>", item.repeat(5)), &[first], &[second]);
    }
}

#[test]
fn adjacent_copy_of_headline_is_dropped() {
    let article = make_article(ENGLISH_PARAGRAPHS, "");
    assert_extracts(&article.replace("</h1>", "</h1><h1>Harbour wall reopens</h1>"), &article);
}

#[test]
fn author_precedes_each_post_of_thread() {
    let [first, second, third] = ENGLISH_PARAGRAPHS;
    for author_html in ["<a href=/members/7>NAME</a>", "<span class=username>NAME</span>"] {
        let posts = [("gull42", first), ("tern", second), ("puffin", third)].map(|(name, text)| {
            let author = author_html.replace("NAME", name);
            format!(
                "<div class=post><div>{author}</div><div class=message>{text}</div>\
                <div class=actions><a href=/like>Like</a> <a href=/quote>Quote</a></div></div>"
            )
        });
        let html =
            format!("{LEADING_BOILERPLATE}<div class=thread><h1>The wall</h1>{}</div>", posts.concat());
        assert_selects(&html, &["gull42", first, "tern", second, "puffin", third], &["cookies"]);
    }
}

#[test]
fn author_after_answer_is_kept() {
    let [first, second, _] = ENGLISH_PARAGRAPHS;
    let html = format!(
        "<h1>Is the wall open?</h1><div class=question><p>{first}</p><div><a href=/users/1>gull42</a></div></div>\
        <div class=answer><p>{second}</p><div><a href=/users/2>puffin</a></div></div>"
    );
    assert_selects(&html, &[first, "gull42", second, "puffin"], &[]);
}

#[test]
fn product_price_is_kept() {
    for (price_html, price) in
        [("<div class=price>349 kr</div>", "349 kr"), ("<div>34,50 €</div>", "34,50 €")]
    {
        let html = format!(
            "{LEADING_BOILERPLATE}<div><h1>Enamel kettle</h1><div><a href=#reviews>18 reviews</a></div>{price_html}\
            <a href=/wishlist>Add to wishlist</a></div><div class=description><p>{}</div>",
            ENGLISH_PARAGRAPHS.join("<p>")
        );
        assert_selects(&html, &["Enamel kettle", price], &["wishlist"]);
    }
}

#[test]
fn declared_price_is_kept_far_from_headline() {
    let html = format!(
        r#"<script type=application/ld+json>{{"@type": "Product", "offers": {{"@type": "Offer", "price": "1299.50"}}}}
        </script>{}{}<div class=sidebar><div>1.299,50 €</div></div>"#,
        make_article(ENGLISH_PARAGRAPHS, ""),
        TRAILING_BOILERPLATE.repeat(10)
    );
    assert_selects(&html, &["1.299,50 €"], &["Ferry fares"]);
}

#[test]
fn lead_image_and_sources_are_kept() {
    let html = format!(
        "<article><h1>Harbour wall reopens</h1><div class=author><img src=/portrait.jpg><p><a href=/jo>Jo</a></div>\
        <div class=hero><img src=/wall.jpg></div><div class=share><a href=/mail>Email</a></div><div><p>{}</div>\
        <h2>Quellen</h2><ul><li><a href=https://example.org/a>Report</a><li><a href=https://example.net/b>Minutes</a>\
        </ul></article>{TRAILING_BOILERPLATE}",
        ENGLISH_PARAGRAPHS.join("<p>")
    );
    assert_selects(&html, &["wall.jpg", "## Quellen", "Report", "Minutes"], &["portrait.jpg", "Ferry fares"]);
}

#[test]
fn code_block_in_dropped_list_item_leaves_no_language() {
    let menu = "<ul class=menu><li><pre class=language-c><a href=/>Home</a></pre><li><a href=/news>News</a></ul>\
        <div class=cookie-notice><a href=/privacy>Privacy</a></div>";
    let story = make_article(ENGLISH_PARAGRAPHS, "<pre>a = 1</pre>");
    assert_selects(&format!("{menu}{story}"), &["```\na = 1"], &["```c", "Home"]);
}

#[test]
fn footnote_is_kept_only_if_its_reference_is_kept() {
    let story = make_article(
        ENGLISH_PARAGRAPHS,
        "<p>The work cost more than the council had planned for, by a third.<a href=#fn2>2</a></p>",
    );
    let menu = "<div class=menu><a href=/>Home</a> <a href=/news>News</a><a href=#fn1>1</a></div>";
    let footnotes = "<div class=footer><ol><li id=fn1>Of the menu<li id=fn2>Of the story</ol></div>";
    let markdown = convert_and_cross_check(
        format!("{menu}{story}{TRAILING_BOILERPLATE}{footnotes}"),
        &make_main_options(),
    )
    .0;
    assert!(markdown.ends_with("\n\n[^2]: Of the story\n") && !markdown.contains("[^1]"), "{markdown}");
}

#[test]
fn page_without_main_content_falls_back_to_agent_mode() {
    let html = "<ul><li><a href=/a>Home</a><li><a href=/b>About</a></ul><ol><li></ol><img src=/logo.png>";
    let (markdown, summary) = convert_and_cross_check(html, &make_main_options());
    assert_eq!(markdown, to_markdown_with(html, &Options::new().mode(Mode::Agent)));
    assert!(summary.no_main_content);
}

#[test]
fn selectors_apply_before_extraction() {
    let html = format!("{LEADING_BOILERPLATE}{}{TRAILING_BOILERPLATE}", make_article(ENGLISH_PARAGRAPHS, ""));
    let markdown = to_markdown_with(&html, &make_main_options().select("#comments").unwrap());
    assert!(markdown.contains("About time") && !markdown.contains("harbour"), "{markdown}");
    assert!(!to_markdown_with(&html, &make_main_options().exclude("h1").unwrap()).contains('#'));
}

#[test]
fn page_exceeding_window_keeps_all_chapters_for_any_slice_size() {
    let make_chapter = |number| {
        format!(
            "<div><h2><a href=#c{number}>Chapter {number}</a></h2><p>{}<pre>fire({number})</pre><ol><li>Heat<li>Cool</ol>",
            ENGLISH_PARAGRAPHS[0]
        )
    };
    let manual: String = (0..300).map(make_chapter).collect();
    let html = format!("<div class=menu><a href=/>Home</a> <a href=/news>News</a></div>{manual}");
    let options = make_main_options().window(8000);
    let (markdown, summary) = convert_slices([html.as_bytes()], &options);
    assert_eq!(markdown, to_markdown_with(&manual, &Options::new().mode(Mode::Agent)));
    assert!(summary.window_commits > 5);
    assert_eq!(convert_slices(html.as_bytes().chunks(7), &options).0, markdown);
}

#[test]
fn front_matter_includes_metadata_from_page_body() {
    let byline = "<p class=byline>By The News Desk, <span>4 May 2031</span></p>";
    let html = format!(
        "<title>Harbour wall reopens - Courier</title>{LEADING_BOILERPLATE}{}",
        make_article(ENGLISH_PARAGRAPHS, byline)
    );
    let document = Page::new().to_document(&html, &make_main_options().front_matter(true));
    let front_matter = "---\ntitle: \"Harbour wall reopens\"\nauthor: \"The News Desk\"\ndate: \"2031-05-04\"\n---\n\n# Harbour";
    assert!(document.markdown.starts_with(front_matter), "{}", document.markdown);
    assert_eq!(Page::new().to_document(&html, &make_main_options()).metadata, document.metadata);
}
