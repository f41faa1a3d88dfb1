//! Metadata extraction: the fields of the front matter.

use downspout::{Metadata, Mode, Options, Page};

fn extract_metadata(html: &str, mode: Mode) -> Metadata {
    Page::new().to_document(html, &Options::new().mode(mode)).metadata
}

/// Asserts the value of the field `field_name` for each `(html, expected)` pair in `cases`. An empty `expected`
/// means that the field is absent.
#[track_caller]
fn assert_field(field_name: &str, mode: Mode, cases: &[(&str, &str)]) {
    for (html, expected) in cases {
        let metadata = extract_metadata(html, mode);
        let actual = metadata.iter().find(|(name, _)| *name == field_name).map_or("", |(_, value)| value);
        assert_eq!(actual, *expected, "{html}");
    }
}

fn make_json_ld_script(json: &str) -> String {
    format!("<script type='application/ld+json'>{json}</script>")
}

#[test]
fn only_site_name_is_stripped_from_title() {
    let cases = [
        (
            "<title>Tides - Coast Courier</title><meta property=og:site_name content='The Coast Courier'>",
            "Tides",
        ),
        (
            "<title>Coast Courier: Tides</title><link rel=canonical href=https://www.coastcourier.example/t>",
            "Tides",
        ),
        ("<title>Tides – Weather</title><meta property=og:title content=Tides>", "Tides"),
        ("<title>Tides | Courier</title>", "Tides"),
        ("<title>潮汐_天气_海岸报</title>", "潮汐"),
        ("<title>Tides - a guide</title>", "Tides - a guide"),
        ("<title>snake_case</title>", "snake_case"),
        ("<title>Courier</title><meta property=og:site_name content=Courier>", "Courier"),
        ("<meta property=og:title content='Tides &amp; moons'>", "Tides & moons"),
        ("<svg><title>Icon</title></svg><h1>Tides</h1>", ""),
    ];
    assert_field("title", Mode::Balanced, &cases);
}

#[test]
fn main_mode_prefers_headline_that_matches_title() {
    let cases = [
        (
            "<title>Spring tides explained - Courier</title><h1>Courier</h1><h1>Spring tides, explained</h1>",
            "Spring tides, explained",
        ),
        ("<title>Prices</title><h1>You deserve the best</h1>", "Prices"),
        ("<h1>Tides<a href=#tides>¶</a></h1>", "Tides"),
    ];
    assert_field("title", Mode::Main, &cases);
}

#[test]
fn author_is_read_from_meta_json_ld_or_microdata() {
    let author_by_id = make_json_ld_script(
        r##"{"@graph":[{"@type":"NewsArticle","author":[{"@id":"#d"},"Sport Desk"]},{"@id":"#d","name":"News Desk"}]}"##,
    );
    let author_with_newline = make_json_ld_script(
        "//<![CDATA[\n{\"@type\":[\"BlogPosting\"],\"author\":{\"name\":\"News\nDesk\"}}\n//]]>",
    );
    let review_author =
        make_json_ld_script(r#"{"@type":"Product","review":{"@type":"Review","author":"A Buyer"}}"#);
    let cases = [
        ("<META NAME=Author CONTENT='By News Desk'>", "News Desk"),
        (
            "<meta name=citation_author content='News Desk'><meta name=citation_author content='Sport Desk'>",
            "News Desk, Sport Desk",
        ),
        ("<meta property=article:author content=https://example.org/desk>", ""),
        (&author_by_id, "News Desk, Sport Desk"),
        (&author_with_newline, "News Desk"),
        (&review_author, ""),
        (&make_json_ld_script("{\"author\": [[["), ""),
        ("<p itemprop=author itemscope>Our own <b itemprop=name>News Desk</b>", "News Desk"),
        ("<div itemscope itemtype=https://schema.org/Comment><b itemprop=author>gull42</b></div>", ""),
        ("<p class=byline>By News Desk", ""),
    ];
    assert_field("author", Mode::Agent, &cases);
}

#[test]
fn main_mode_reads_author_from_byline() {
    let cases = [
        ("<h1>T</h1><p class=post-byline>Written by News Desk | May 4, 2031", "News Desk"),
        ("<h1>T</h1><p>Von Neue Redaktion, 4. Mai 2031", "Neue Redaktion"),
        ("<h1>T</h1><a href=/author/desk/>News Desk</a>", "News Desk"),
        (
            "<meta property=og:site_name content=Courier><meta name=author content=Courier><a rel=author>News Desk</a>",
            "News Desk",
        ),
        ("<h1>T</h1><p>By then the tide had turned.<div class=comments><b class=author>gull42</b></div>", ""),
    ];
    assert_field("author", Mode::Main, &cases);
}

#[test]
fn publication_date_is_parsed_from_common_formats() {
    let dates = [
        "2031-05-04T23:30:00-08:00",
        "20310504",
        "2031/5/4",
        "Sun, 04 May 2031 06:00:00 GMT",
        "May 4th, 2031",
        "04.05.2031",
        "5/4/2031",
        "4 de mayo de 2031",
        "4 мая 2031",
        "2031年5月4日",
    ];
    for date in dates {
        assert_field(
            "date",
            Mode::Balanced,
            &[(&format!("<meta property=article:published_time content='{date}'>"), "2031-05-04")],
        );
    }
    let cases = [
        ("<html lang=en-GB><meta name=date content=04/05/2031>", "2031-05-04"),
        ("<time itemprop=datePublished datetime=2031-05-04>Sunday</time>", "2031-05-04"),
        ("<link rel=canonical href=https://example.org/2031/05/04/tides>", "2031-05-04"),
        ("<meta property=article:modified_time content=2031-05-04>", ""),
        ("<meta name=date content=2031-02-30>", ""),
        ("<meta name=date content=1970-01-01T00:00:00Z>", ""),
    ];
    assert_field("date", Mode::Balanced, &cases);
    let page_with_three_dates =
        "<p class=date>1 June 2031<h1>T</h1><time class=updated>9 May 2031</time><p class=date>4 May 2031";
    assert_field("date", Mode::Main, &[(page_with_three_dates, "2031-05-04")]);
}

#[test]
fn site_name_is_read_from_open_graph_or_json_ld() {
    let website = make_json_ld_script(r#"{"@type":"WebSite","name":"Coast &amp; Courier"}"#);
    assert_field(
        "site",
        Mode::Balanced,
        &[("<meta property=og:site_name content=Courier>", "Courier"), (&website, "Coast & Courier")],
    );
}

#[test]
fn every_coauthor_is_validated_and_listed_once() {
    let make_meta_tags = |names: &[&str]| -> String {
        names.iter().map(|name| format!("<meta name=author content='{name}'>")).collect()
    };
    let cases: [(&str, &str); 5] = [
        (
            &make_meta_tags(&["Jo Example", "https://example.org/kim", " ", "By Kim Sample"]),
            "Jo Example, Kim Sample",
        ),
        (&make_meta_tags(&["Joanna", "JOANNA", "Jo"]), "Joanna, Jo"),
        (
            "<p><a itemprop=author><b itemprop=name>Di Wang</b></a> and <a itemprop=author><b itemprop=name>Jo</b></a>",
            "Di Wang, Jo",
        ),
        (
            "<h1>T</h1><p><a rel=author>Jo Example</a> and <a rel=author>Kim Sample</a>",
            "Jo Example, Kim Sample",
        ),
        ("<h1>T</h1><p><a rel=author>Jo Example</a>, reviewed by <a rel=author>Kim Sample</a>", "Jo Example"),
    ];
    assert_field("author", Mode::Main, &cases);
}

#[test]
fn ambiguous_preposition_is_kept_in_name() {
    let cases = [
        ("<meta name=author content='Di Wang'>", "Di Wang"),
        ("<meta name=author content='Von Miller Jr.'>", "Von Miller Jr."),
        ("<h1>T</h1><p class=byline>Di Wang", "Di Wang"),
        ("<html lang=it><h1>T</h1><p class=byline>Di Anna", "Anna"),
    ];
    assert_field("author", Mode::Main, &cases);
}

#[test]
fn labelled_author_is_found_without_markup() {
    let cases = [
        ("<h1>T</h1><p><span>By</span><span>Loïc Le Clerc</span>", "Loïc Le Clerc"),
        ("<p>By Jo Example<h1>T</h1>", "Jo Example"),
        ("<h1>T</h1><dl><dt>Author<dd>Jo Example</dl>", "Jo Example"),
        ("<h1>T</h1><p>Posted on May 4, 2031 by Kim", "Kim"),
        (
            "<h1>T</h1><p><span>来源：河谷日报</span><span>作者：王小明</span><span>编辑：李华</span>",
            "王小明",
        ),
        ("<h1>T</h1><p>Автор: Анна Петрова", "Анна Петрова"),
        ("<h1>T</h1><p>홍길동 기자", "홍길동"),
        ("<meta name=author content=admin><h1>T</h1><p>By Jo Example", "Jo Example"),
        ("<meta name=author content='Kim Sample'><h1>T</h1><p>By Jo Example", "Kim Sample"),
        ("<h1>T</h1><p>Photo by Jo Example", ""),
        ("<h1>T</h1><p>Sort by:<p>Featured Items<p>By Brand", ""),
    ];
    assert_field("author", Mode::Main, &cases);
}

#[test]
fn declared_date_is_parsed_in_any_language() {
    let dates = [
        ("en", "Sun May  4 06:10:12 2031"),
        ("en", "Sun May 04 06:10:12 +0200 2031"),
        ("en", "Sun May 04 06:10:12 CEST 2031"),
        ("en", "20310504190232"),
        ("en", "1935619200"),
        ("en", "1935619200000"),
        ("en", "2031 May 4"),
        ("en", "4. Mai 2031"),
        ("de", "04.05.31"),
        ("uk", "4 травня 2031"),
        ("ar", "٤ مايو ٢٠٣١"),
        ("ar", "4 أيار 2031"),
        ("he", "4 במאי 2031"),
        ("el", "4 Μαΐου 2031"),
        ("fi", "4. toukokuuta 2031"),
        ("hu", "2031. május 4."),
        ("lv", "2031. gada 4. maijs"),
        ("hi", "4 मई 2031"),
        ("th", "4 พ.ค. 2574"),
        ("vi", "ngày 4 tháng 5 năm 2031"),
        ("ko", "2031년 5월 4일"),
    ];
    for (lang, date) in dates {
        let html = format!("<html lang={lang}><meta name=date content='{date}'>");
        assert_field("date", Mode::Balanced, &[(&html, "2031-05-04")]);
    }
    let cases = [
        ("<html lang=hr><meta name=date content='4 listopada 2031'>", "2031-10-04"),
        ("<html lang=pl><meta name=date content='4 listopada 2031'>", "2031-11-04"),
        ("<meta name=date content='4 listopada 2031'>", ""),
    ];
    assert_field("date", Mode::Balanced, &cases);
}

#[test]
fn visible_date_must_belong_to_headline() {
    let paragraphs = format!("<p>{}</p>", "The tide turns twice a day. ".repeat(10)).repeat(4);
    let teaser = "<a href=/ferry><h3>Ferry fares</h3><time datetime=2031-03-05>5 March</time></a>";
    let cases: [(&str, &str); 12] = [
        (&format!("<h1>T</h1><p>May 4, 2031{paragraphs}{teaser}"), "2031-05-04"),
        (&format!("<h1>T</h1>{paragraphs}{teaser}"), ""),
        (&format!("<p>1 June 2031{paragraphs}<p>4 May 2031<h1>T</h1>{paragraphs}"), "2031-05-04"),
        (&format!("<title>Spring tides</title>{paragraphs}<h2>Spring tides</h2><p>4.5.2031"), "2031-05-04"),
        ("<h1>T</h1><p>Updated 9 May 2031<p>Published 4 May 2031", "2031-05-04"),
        ("<meta name=date content=2031-06-01><h1>T</h1><p>4 May 2031", "2031-05-04"),
        ("<meta name=pubdate content=2031-06-01><h1>T</h1><p>4 May 2031", "2031-06-01"),
        ("<h1>T</h1><p>The old bridge was closed on 4 May 2031.", ""),
        (
            "<meta name=pubdate content=2031-06-01><meta name=date content=2031-05-04><h1>T</h1><p>4 May 2031",
            "2031-05-04",
        ),
        (
            "<meta name=pubdate content=2031-04-30><meta name=date content=2031-05-01><h1>T</h1><p>1 May 2031",
            "2031-04-30",
        ),
        ("<h1>T</h1><p>Joined: 4 May 2031", ""),
        ("<html lang=en><h1>T</h1><p>Phone 15 Pro 2031<p>10 out of 2000<p>Version 3.10.12", ""),
    ];
    assert_field("date", Mode::Main, &cases);
}

#[test]
fn json_ld_defects_and_variants_are_accepted() {
    let scripts = [
        r#"{"@type":"Article","author":["Jo Example",],}"#,
        r#"/* <![CDATA[ */ {"@type":"Article","author":"Jo Example"}; /* ]]> */"#,
        r#"{"@type":"WebSite"} {"@type":"Article", /* "} */ "headline":"It\'s, }","author":"Jo Example"}"#,
        r#"{"@type":"Article","author":{"name":{"@value":"Jo Example"}}}"#,
        r#"{"@type":"Article","author":{"givenName":"Jo","familyName":"Example"}}"#,
        r#"[{"@type":"Review","author":"A Buyer"},{"@type":"Article","author":"Jo Example"}]"#,
    ];
    for script in scripts {
        assert_field("author", Mode::Balanced, &[(&make_json_ld_script(script), "Jo Example")]);
    }
}

#[test]
fn description_and_lang_have_fallback_sources() {
    let descriptions = [
        ("<meta property=og:description content='More [&amp;hellip;]'>", "More […]"),
        ("<meta property=og:description content=Social><meta name=description content=Plain>", "Plain"),
    ];
    assert_field("description", Mode::Balanced, &descriptions);
    let languages = [
        ("<meta http-equiv=Content-Language content=de>", "de"),
        ("<meta http-equiv=content-language content='de, en'>", ""),
        ("<meta property=og:locale content=de_AT>", "de-AT"),
        ("<html lang=fr><meta property=og:locale content=en_US>", "fr"),
    ];
    assert_field("lang", Mode::Balanced, &languages);
}

#[test]
fn image_url_is_resolved_and_safe() {
    let image_by_id = make_json_ld_script(
        r##"{"@graph":[{"@type":"Article","headline":"T","image":{"@id":"#i"}},{"@id":"#i","url":"/a.png"}]}"##,
    );
    let cases = [
        (
            "<base href=https://example.org/d/><meta property=og:image content=a.png>",
            "https://example.org/d/a.png",
        ),
        (
            "<link rel=canonical href=https://example.org/t><meta name=twitter:image content=/a>",
            "https://example.org/a",
        ),
        (&image_by_id, "/a.png"),
        ("<base href=https://example.org/><meta property=og:image content=javascript:alert(1)>", ""),
        ("<meta property=og:image content='data:image/png;base64,AA'>", ""),
    ];
    assert_field("image", Mode::Balanced, &cases);
}

#[test]
fn price_is_read_only_if_page_has_one_product() {
    let make_product = |name: &str| {
        let offer = r#"{"price":19.5,"priceCurrency":"eur"}"#;
        make_json_ld_script(&format!(r#"{{"@type":"Product","name":"{name}","offers":[{offer}]}}"#))
    };
    let make_item =
        |content: &str| format!("<div itemscope itemtype=https://schema.org/Product>{content}</div>");
    let other_item = make_item("<b itemprop=price>$5</b>");
    let main_item =
        make_item("<h1>T</h1><b itemprop=price><s>$9</s> $7</b><meta itemprop=priceCurrency content=USD>");
    let cases = [
        (make_product("Kettle").repeat(2), Some("19.5"), Some("EUR")),
        (make_product("Kettle") + &make_product("Teapot"), None, None),
        (main_item + &other_item, Some("7"), Some("USD")),
        (other_item.repeat(2), None, None),
        ("<meta property=product:price:currency content=EUR>".to_owned(), None, None),
    ];
    for (html, price, currency) in cases {
        let metadata = extract_metadata(&html, Mode::Main);
        assert_eq!((metadata.price.as_deref(), metadata.currency.as_deref()), (price, currency), "{html}");
    }
}

#[test]
fn price_is_normalized_to_decimal_number() {
    let prices = [
        ("1.299,00 €", "1299.00"),
        ("$1,299", "1299"),
        ("$24.990", "24990"),
        ("1.250", "1.250"),
        ("1 299,5", "1299.5"),
        ("Rs. 1,29,900", "129900"),
        ("0.00", ""),
        ("10 - 20", ""),
        ("$9.99 $7.99", ""),
    ];
    for (price, expected) in prices {
        let html = format!("<meta property=product:price:amount content='{price}'>");
        assert_field("price", Mode::Balanced, &[(&html, expected)]);
    }
}

#[test]
fn later_metadata_fills_only_fields_missing_from_front_matter() {
    let late_json_ld =
        make_json_ld_script(r#"{"@type":"Article","author":"Sport Desk","datePublished":"2031-05-04"}"#);
    let html = format!("<meta name=author content='News Desk'><p>Text{late_json_ld}");
    let document = Page::new().to_document(&html, &Options::new().front_matter(true));
    assert_eq!(document.markdown, "---\nauthor: \"News Desk\"\n---\n\nText\n");
    assert_eq!(
        document.metadata.iter().collect::<Vec<_>>(),
        [("author", "News Desk"), ("date", "2031-05-04")]
    );
    assert_eq!(extract_metadata(&html, Mode::Balanced), document.metadata);
}

#[test]
fn hidden_characters_are_removed_in_agent_mode_only() {
    let html = "<title>Foot&shy;bridge&#xE006E;&#xE006F;</title><meta name=description content='&#xE006E;'>";
    assert_field("title", Mode::Agent, &[(html, "Footbridge")]);
    assert_field("description", Mode::Agent, &[(html, "")]);
    assert_field("title", Mode::Balanced, &[(html, "Foot\u{AD}bridge\u{E006E}\u{E006F}")]);
}
