// Checks the module's size and its memory. The test runner gives each file a process of its own.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { MarkdownStream, toChunks, toDocument, toMarkdown } from "downspout";

import { MEBIBYTE, createSource, encode, getMemoryBytes } from "./cases/helpers.js";

const SECTION = `<h2>Marée</h2><p>${"High water follows the moon. ".repeat(20)}<a href=/june><b>June</b></a>
  <ul><li>Rope<li>Sail</ul><table><tr><th>Port<th>Time<tr><td>Brest<td>06:00</table>`;

test("the module is under 1.2 MB gzipped", (context) => {
  const { length } = gzipSync(readFileSync(new URL("native_bg.wasm", import.meta.resolve("downspout"))));
  context.diagnostic(`${length} bytes`);
  assert.ok(length < 1_200_000);
});

test("100,000 calls do not grow the memory", (context) => {
  const options = { mode: "main", exclude: ".ad", url: "https://a.example/" };
  const calls = [
    () => toMarkdown(SECTION),
    () => toMarkdown(encode(SECTION), { frontMatter: true }),
    () => toDocument(SECTION, options),
    () => toChunks(SECTION, 500, { lengthFunction: (text) => text.length }),
  ];
  const runCalls = (callCount) => {
    for (let index = 0; index < callCount; index += 1) {
      calls[index % calls.length]();
    }
    return getMemoryBytes();
  };
  assert.equal(runCalls(100), runCalls(100_000));
  context.diagnostic(`${getMemoryBytes() / MEBIBYTE} MiB`);
});

test("1 GB streams in under 16 MiB", async (context) => {
  const chunk = encode(SECTION.repeat(30_000));
  const chunks = Array(Math.ceil(1e9 / chunk.length)).fill(chunk);
  const stream = new MarkdownStream();
  let outputBytes = 0;
  for await (const batch of createSource(chunks).pipeThrough(stream)) {
    outputBytes += batch.length;
  }
  assert.deepEqual([stream.summary.bytesIn, stream.summary.bytesOut], [chunk.length * chunks.length, outputBytes]);
  context.diagnostic(`${getMemoryBytes() / MEBIBYTE} MiB`);
  assert.ok(getMemoryBytes() < 16 * MEBIBYTE);
});
