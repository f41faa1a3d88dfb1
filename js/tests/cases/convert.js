import {
  CharsetError,
  DownspoutError,
  FormatError,
  LimitError,
  OptionError,
  toChunks,
  toDocument,
  toMarkdown,
} from "downspout";

import { MEBIBYTE, assertBelow, assertEqual, assertFails, encode, getMemoryBytes } from "./helpers.js";

const LATIN1_PAGE = Uint8Array.of(0x63, 0x61, 0x66, 0xe9, 0x21);
const UTF16_PAGE = encode("<\0p\0>\0a\0");
const SENTENCES = "<p>The sea rises twice a day. It falls in between. The moon is the cause.";

const countWords = (text) => text.trim().split(/\s+/).length;

/** Checks both ways to convert a short string: in one call, and in slices. */
function assertMarkdown(html, options, expected) {
  assertEqual([toMarkdown(html, options), toDocument(html, options).markdown], [expected, expected]);
}

export default {
  "accepts a string and every kind of bytes"() {
    const padded = encode("....<b>é</b>...");
    const bytes = padded.slice(4, 13);
    const views = [padded.subarray(4, 13), new DataView(padded.buffer, 4, 9), new Int8Array(padded.buffer, 4, 9)];
    for (const html of ["<b>é</b>", bytes, bytes.buffer, ...views]) {
      assertEqual(toMarkdown(html), "**é**\n");
    }
    assertEqual([toMarkdown(""), toMarkdown(new Uint8Array()), toMarkdown(encode("%PD"))], ["", "", "%PD\n"]);
  },

  "applies each option"() {
    const link = "<a href=june>June</a>";
    const table = "<table><tr><th>a<td>b<tr><th>c<td>d</table>";
    const hasTable = (options) => toMarkdown(table, options).includes("|");
    const cases = [
      ["<nav>Menu</nav>Tides", { mode: "minimal" }, "Tides\n"],
      ["<nav>Menu</nav>Tides", { dropShell: true }, "Tides\n"],
      ["<p class=x>Tides", { treatAs: { ".x": "h2" } }, "## Tides\n"],
      ["<p class=x>Tides", { treatAs: new Map([[".x", "h3"]]) }, "### Tides\n"],
      ["<p>a<div>b</div><h1>c</h1>", { select: ["p", "h1"] }, "a\n\n# c\n"],
      ["<p>a<div>b</div>", { exclude: "p" }, "b\n"],
      [link, { baseUrl: "https://a.example/" }, "[June](https://a.example/june)\n"],
      [link, { url: new URL("https://b.example/"), baseUrl: "https://a.example/" }, "[June](https://b.example/june)\n"],
      [link, { links: false }, "June\n"],
      ["<img src=a.png alt=Map>", { images: false }, "Map\n"],
      ["<title>T</title>a", { frontMatter: true }, '---\ntitle: "T"\n---\n\na\n'],
      ["<p id=x>a", { keepIds: true }, '<a id="x"></a>a\n'],
      ["<b/>a", { contentType: "application/xhtml+xml" }, "a\n"],
      [LATIN1_PAGE, { encoding: "latin1" }, "café!\n"],
      [LATIN1_PAGE, { defaultEncoding: "latin1" }, "café!\n"],
      [LATIN1_PAGE, { contentType: "text/html; charset=latin1", encoding: "utf-8" }, "café!\n"],
      [UTF16_PAGE, { defaultEncoding: "utf-16le" }, "a\n"],
      ["a", { mode: null, window: undefined, maxTagSize: Infinity }, "a\n"],
    ];
    for (const [html, options, expected] of cases) {
      assertMarkdown(html, options, expected);
    }
    assertEqual([{}, { tables: "grid" }, { rich: true }].map(hasTable), [false, true, true]);
    assertEqual(toDocument(`<ul>${"<li>item".repeat(1000)}`, { window: 100 }).summary.isExact, false);
  },

  "ignores the charset and the tag limit for a string"() {
    const options = { contentType: "text/html; charset=latin1", encoding: "shift_jis", maxTagSize: 4 };
    assertMarkdown("\uFEFF<meta charset=latin1>é", options, "é\n");
    assertMarkdown("%PDF-1.7\n", {}, "%PDF-1.7\n");
  },

  "replaces lone surrogates, and keeps the characters at slice boundaries"() {
    assertMarkdown("a\uD800b\uDC00", {}, "a\uFFFDb\uFFFD\n");
    for (let length = 65530; length <= 65537; length += 1) {
      for (const suffix of ["éé😀b", "😀😀b", "\uFEFFb", "ééééé"]) {
        const text = "a".repeat(length) + suffix;
        assertMarkdown(text, {}, `${text}\n`);
      }
    }
  },

  "returns the metadata and the summary"() {
    const { markdown, metadata, summary } = toDocument("<html lang=en><title>Tides</title><p>é");
    assertEqual([markdown, metadata.title, metadata.lang, metadata.author], ["é\n", "Tides", "en", null]);
    assertEqual([summary.bytesIn, summary.bytesOut, summary.charset, summary.isExact], [39, 3, "UTF-8", true]);
    assertEqual(toDocument("<noscript>Text</noscript>").summary.unwrittenText, "in `noscript`");
  },

  "returns chunks with their context"() {
    const html = "<title>Tides</title><h1 id=top>Sea</h1><p>High water.";
    const expected = {
      anchor: "top",
      headings: ["Sea"],
      link: "https://a.example/#top",
      markdown: "# Sea\n\nHigh water.\n",
      title: "Tides",
      source: "https://a.example/",
    };
    for (const page of [html, encode(html)]) {
      assertEqual(toChunks(page, 100, { url: "https://a.example/" }), [expected]);
    }
  },

  "measures chunks with a length function that re-enters the package"() {
    const lengthFunction = (text) => countWords(toChunks(text, 1000)[0]?.markdown ?? toMarkdown(text));
    assertEqual(
      toChunks(SENTENCES, 12, { overlap: 4, lengthFunction }).map((chunk) => chunk.markdown),
      ["The sea rises twice a day. It falls in between.\n", "It falls in between. The moon is the cause.\n"],
    );
  },

  async "names the cause of each error, and leaks no memory"() {
    const throwRangeError = () => {
      throw new RangeError("from the caller");
    };
    const throwingRules = Object.defineProperty({}, "p", { enumerable: true, get: throwRangeError });
    const selectors = Array(20).fill("p.retained > a[href]");
    const convert = (options) => () => toMarkdown("a", { exclude: selectors, ...options });
    const cases = [
      [() => toMarkdown(1), TypeError, /^html must be a string or bytes, got Number/],
      [() => toMarkdown("a", "main"), TypeError, /^options must be an object/],
      [convert({ front_matter: true }), TypeError, /^front_matter: unknown option/],
      [convert({ overlap: 1 }), TypeError, /^overlap: unknown option/],
      [convert({ links: "no" }), TypeError, /^links: expected a boolean, got string/],
      [convert({ select: ["p", 1] }), TypeError, /^select: expected a string/],
      [convert({ treatAs: ["p"] }), TypeError, /^treatAs: /],
      [convert({ window: "1" }), TypeError, /^window: expected a number/],
      [convert({ window: -1 }), OptionError, /^window: .* got -1/],
      [convert({ maxTagSize: NaN }), OptionError, /^maxTagSize: /],
      [convert({ mode: "best" }), OptionError, /^mode: unknown mode "best"/],
      [convert({ select: "h1 + p" }), OptionError, /^select: /],
      [convert({ treatAs: { p: "hero" } }), OptionError, /^treatAs: unknown role/],
      [convert({ url: "/tides" }), OptionError, /^url: /],
      [convert({ contentType: "html" }), OptionError, /^contentType: /],
      [convert({ treatAs: throwingRules }), RangeError, /caller/],
      [() => toMarkdown(LATIN1_PAGE), CharsetError, /defaultEncoding/],
      [() => toChunks(LATIN1_PAGE, 100), CharsetError, /defaultEncoding/],
      [() => toDocument(UTF16_PAGE), CharsetError, /defaultEncoding: "utf-16le"/],
      [() => toMarkdown(encode("%PDF-1.7\n")), FormatError, /a PDF document/],
      [() => toMarkdown(encode("<a href=/long/path>"), { maxTagSize: 8 }), LimitError, /maxTagSize/],
      [() => toChunks("a", { size: 100 }), TypeError, /^size: expected a number/],
      [() => toChunks("a", 1), DownspoutError, /^size: /],
      [() => toChunks("a", 100, { overlap: 51 }), OptionError, /^overlap: /],
      [() => toChunks("a", 100, { lengthFunction: 1 }), TypeError, /^lengthFunction: /],
      [() => toChunks(SENTENCES, 10, { lengthFunction: async () => 1 }), TypeError, /^lengthFunction: .* got Promise/],
      [() => toChunks(SENTENCES, 10, { lengthFunction: throwRangeError }), RangeError, /caller/],
    ];
    const runCases = async (roundCount) => {
      for (let round = 0; round < roundCount; round += 1) {
        for (const errorCase of cases) {
          await assertFails(...errorCase);
        }
      }
      return getMemoryBytes();
    };
    assertEqual(await runCases(2), await runCases(200));
    assertEqual(toMarkdown("<b>a</b>"), "**a**\n");
  },

  async "recovers from a stack overflow"() {
    const lengthFunction = () => toChunks(SENTENCES, 10, { lengthFunction }).length;
    for (const action of [lengthFunction, () => toMarkdown("a", { select: ":is(".repeat(100_000) })]) {
      await assertFails(action, Error, /./);
      assertEqual(toMarkdown("<b>a</b>"), "**a**\n");
    }
  },

  "does not copy a large string into the module"() {
    const initialBytes = getMemoryBytes();
    const paragraph = "é".repeat(1000);
    assertEqual(toMarkdown(`<p>${paragraph}`.repeat(10_000)).length, 1002 * 10_000 - 1);
    assertBelow(getMemoryBytes() - initialBytes, 2 * MEBIBYTE);
  },
};
