// Compares the npm package with other libraries. Each converts strings to strings, with its default settings.

import { readFileSync } from "node:fs";

import * as mdreamJs from "@mdream/js";
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import * as mdreamWasm from "mdream/wasm";
import TurndownService from "turndown";

import { toMarkdown } from "../../js/dist/node.js";
import { readArguments } from "./pages.js";
import { measureBestSeconds, printRow } from "./timing.js";

const { pages, roundCount } = readArguments();
mdreamWasm.initSync({ module: readFileSync(new URL(import.meta.resolve("mdream/wasm/mdream_edge_bg.wasm"))) });
const turndown = new TurndownService();

/** @type {Record<string, (html: string) => unknown>} */
const converters = {
  downspout: (html) => toMarkdown(html),
  turndown: (html) => turndown.turndown(html),
  "@mdream/js": (html) => mdreamJs.htmlToMarkdown(html),
  "mdream's wasm": (html) => mdreamWasm.htmlToMarkdown(html),
  "downspout, main mode": (html) => toMarkdown(html, { mode: "main" }),
  // Readability returns HTML, so its time includes no conversion to Markdown.
  "Readability on linkedom": (html) => new Readability(parseHTML(html).document).parse(),
};

const runs = Object.entries(converters).map(([name, convert]) => [name, () => pages.map(convert)]);
const bestSeconds = await measureBestSeconds(Object.fromEntries(runs), roundCount);

const megabytes = Buffer.byteLength(pages.join("")) / 1e6;
console.log(`${pages.length} pages, ${megabytes.toFixed(1)} MB, best of ${roundCount} rounds\n`);
printRow("Library", "MB/s", "downspout's relative speed");
printRow("---", "---:", "---:");
let referenceSeconds = NaN;
for (const [name, seconds] of Object.entries(bestSeconds)) {
  const isReference = name.startsWith("downspout");
  referenceSeconds = isReference ? seconds : referenceSeconds;
  printRow(name, (megabytes / seconds).toFixed(1), isReference ? "" : `${(seconds / referenceSeconds).toFixed(2)}×`);
}
