//! Generates tag soup from arbitrary bytes, for property tests and fuzzing.

/// The HTML fragments that bytes from 128 upwards select, unless the [`FragmentSet`] has its own.
#[rustfmt::skip]
const GENERAL_FRAGMENTS: &[&str] = &[
    "<p>", "</p>", "<div>", "</div>", "<h2>", "</h2>", "<blockquote>", "</blockquote>", "<pre>", "</pre>", "<hr>", "<br>",
    "<ul>", "</ul>", "<ol>", "<ol start=7>", "<ol reversed>", "</ol>", "<li>", "<li value=3>", "</li>", "<dd>", "<dt>",
    "<b>", "</b>", "<i>", "</i>", "http://a.b/", "www.a.b", "<s>", "</s>", "<em>", "</em>", "<code>", "</code>",
    "<a href=/u>", "<a href='/(v) _&amp;lt;' title='\"t\\'>", "<a href=' java\nscript:x'>", "</a>", "</a>", "<span>", "</span>",
    "<img src=/i alt='*[<b>\\'>", "<font color=red>", "</font>", "<nobr>", "<button>", "</button>", "<form>", "</form>",
    "<table>", "</table>", "<tr>", "</tr>", "<td>", "</td>", "<th>", "<thead>", "<tfoot>", "<caption>", "<col>",
    "<svg>", "</svg>", "<svg/>", "<foreignObject>", "<title>", "</title>", "<![CDATA[", "]]>", "<script>", "</script>",
    "<style>", "</style>", "<textarea>", "</textarea>", "<xmp>", "</xmp>", "<template>", "</template>", "<object>",
    "<!--", "-->", "<!DOCTYPE html>", "<body>", "</body>", "<head>", "&lt;", "&amp;", "&nbsp;", "&#13;", "&copy", "\r\n",
    "é", "茶", "「", "€", "\u{200B}", "\u{3000}", "```", "1. ", "- ", "---", " | ", "](", "word", " ", " ",
    // The last `TEXT_CHANGING_FRAGMENT_COUNT` fragments start here.
    "<sup>", "</sup>", "<sub>", "</sub>", "<math>", "</math>", "<mi>", "<annotation encoding=tex>", "<select>", "<option>",
    "<input type=checkbox>", "<td colspan=3 rowspan=2>", "<a href=/w aria-label=L id=x>", "<nav>", "<header>", "<h1>",
    "<span class=lineno hidden>", "<base href=../b/>", "<meta charset=gbk>", "<?xml?>", "<script a=>",
];

/// Further text-changing fragments. With [`FragmentSet::All`], bytes from 14 upwards select these instead of
/// control characters.
#[rustfmt::skip]
const EXTRA_FRAGMENTS: &[&str] = &[
    "<math alttext='", "'>", "<math display=block>", "<mfrac>", "<mtext>", "<mtable><mtr><mtd>", "<script type=math/tex>",
    "<span class=math>\\(", "\\)</span>", "<span class=MathJax>", "<span data-tex='", "<ruby>", "<rt>", "<noscript>",
    "</noscript>", "<main>", "<template shadowrootmode=open>",
];

/// The HTML fragments that bytes from 128 upwards select with [`FragmentSet::Rich`].
#[rustfmt::skip]
const RICH_FRAGMENTS: &[&str] = &[
    "<p>", "</p>", "<div>", "</div>", "</div>", "<h2>", "</h2>", "<ul>", "<ol>", "</ul>", "</ol>", "<li>", "<pre>", "</pre>",
    "<table>", "</table>", "<tr>", "<td>", "<td colspan=2>", "<b>", "</b>", "<a href=/u>", "</a>", "</a>", "<span>", "</span>",
    "</span>", "<sup>", "</sup>", "<code>", "</code>", "<br>", "<blockquote>", "<img src=/i>", "<noscript>", "</noscript>",
    "word", "word", "word", "word", "word ", " word", " ", "1", "(", ")", ":", "$", "•", "Note", "javascript:x", "\n",
    "<a role=doc-noteref href=#n>1</a>", "<a role=doc-noteref href=#m>", "<a href=#fn1>*</a>", "<div id=n>", "<li id=n>",
    "<li id=m>", "<span id=m>", "<a name=fn1 href=#r>", "<dt id=fn1>", "<span class=sidenote>", "<sup class=ltx_note_mark>",
    "<div class='admonition tip'>", "<p class=title>", "<b role=tab>", "<li role=tab id=t>", "<div role=tabpanel>",
    "<ul role=tablist>", "<dt>", "<dt class=sig>", "<a class=headerlink href=#h>", "<div class=fragment>", "<div class=line>",
    "<div class=syntaxhighlighter>", "<kbd>", "<q>", "</q>", "<span style=font-weight:700>", "<p style=font-weight:400>",
    "<tr style=font-style:italic>", "<b style=display:block>", "<div style=white-space:pre>", "<span role=heading>",
    "<span role=list>", "<span role=listitem>", "<p style='mso-list:l0 level1'>", "<p style='mso-list:l0 level2'>",
    "<span style=mso-list:Ignore>", "<ol class=lst-kix_a-1>", "<ul class=to-do-list>", "<div class=checkbox-on>",
    "<ul class=blockList>", "<div class=two-column-summary>", "<video>", "<source src=/v>", "</video>",
    "<iframe src=/f></iframe>", "<svg aria-label=L></svg>", "<style>.c1{font-weight:700}</style>", "<span class=c1>",
    "<i class=x>", "</i>", "<u>", "</u>",
];

/// The HTML fragments that bytes from 128 upwards select with [`FragmentSet::Dollars`].
#[rustfmt::skip]
const DOLLAR_FRAGMENTS: &[&str] = &[
    "$", "$", "$", "$", "$$", "$a", "a$", "$x$", "$x^2$", " ", " ", "a", "1", "=", "{", "}", "\\", "`", "|", "\u{3000}",
    "http://a.b/", "www.a.b/", "&lt;img src=x>", "<code>", "</code>", "<code>a$&lt;img src=x></code>",
    "<code>$$&lt;img src=x></code>", "<code>}$&lt;img src=x></code>", "<pre>$$\n&lt;img src=x></pre>",
    "<a href=/ title='<img src=x>'>", "<a href='/$' title='<img src=x>'>", "<a href='img src=x'>", "</a>", "</a>",
    "<img src=/ alt='$a' title='<img src=x>'>", "<img src='/$' alt='$x$' title='<img src=x>'>", "<i id='a$'></i>",
    "<math alttext=x></math>", "<math alttext='{x'></math>", "<math alttext='x}'></math>",
    "<math alttext='a$<img src=x>'></math>", "<math alttext='$a$<img src=x>'></math>",
    "<math display=block alttext=x></math>", "<b>", "</b>", "<br>", "<p>", "<h2>", "<li>", "<table><td>", "<td>",
];

/// The number of entries at the end of [`GENERAL_FRAGMENTS`] for which the converter adds, drops or rewrites text.
const TEXT_CHANGING_FRAGMENT_COUNT: usize = 21;

/// The fragments from which tag soup is generated.
#[derive(Clone, Copy)]
pub enum FragmentSet {
    /// All general fragments.
    All,
    /// Only the general fragments whose text the converter leaves unchanged.
    Verbatim,
    /// Markup that `--rich` recognizes, mixed with ordinary blocks.
    Rich,
    /// Dollar signs in text, code, links and formulas, next to content that would be raw HTML outside them.
    Dollars,
}

/// Returns HTML in which each of `bytes` becomes a fragment from `fragment_set`. A byte that selects no fragment
/// becomes its ASCII character.
pub fn generate_tag_soup(bytes: &[u8], fragment_set: FragmentSet) -> String {
    let (fragments, extra_fragments) = match fragment_set {
        FragmentSet::All => (GENERAL_FRAGMENTS, EXTRA_FRAGMENTS),
        FragmentSet::Rich => (RICH_FRAGMENTS, &[][..]),
        FragmentSet::Dollars => (DOLLAR_FRAGMENTS, &[][..]),
        FragmentSet::Verbatim => {
            (&GENERAL_FRAGMENTS[..GENERAL_FRAGMENTS.len() - TEXT_CHANGING_FRAGMENT_COUNT], &[][..])
        }
    };
    let mut html = String::new();
    for &byte in bytes {
        match usize::from(byte) {
            code @ 128.. => html.push_str(fragments[(code - 128) % fragments.len()]),
            code @ 14.. if code - 14 < extra_fragments.len() => html.push_str(extra_fragments[code - 14]),
            _ => html.push(byte.into()),
        }
    }
    html
}
