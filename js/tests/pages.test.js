// Compares the output with that of the command at DOWNSPOUT, for each page in the directory PAGES.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { MarkdownStream, toMarkdown } from "downspout";

import { convertChunks, splitBytes } from "./cases/helpers.js";

const { DOWNSPOUT, PAGES } = process.env;

for (const mode of ["balanced", "minimal", "agent", "main"]) {
  test(`${mode} mode gives the same bytes as the command`, { skip: !DOWNSPOUT }, async (context) => {
    const names = readdirSync(PAGES, { recursive: true }).filter((name) => name.endsWith(".html"));
    assert.notEqual(names.length, 0);
    for (const name of names) {
      const path = join(PAGES, name);
      const bytes = readFileSync(path);
      const runCommand = (...flags) =>
        execFileSync(DOWNSPOUT, ["--mode", mode, ...flags, path], { maxBuffer: Infinity, stdio: "pipe" });
      const assertSame = (inputKind, markdown, expected) =>
        assert.ok(expected.equals(Buffer.from(markdown)), `${name} differs as ${inputKind}`);

      const expected = runCommand();
      assertSame("bytes", toMarkdown(bytes, { mode }), expected);
      assertSame("a stream", await convertChunks(splitBytes(bytes, 4093), new MarkdownStream({ mode })), expected);
      // A string is already decoded, so the command must ignore the page's declared charset too.
      assertSame("a string", toMarkdown(bytes.toString(), { mode }), runCommand("--encoding", "utf-8"));
    }
    context.diagnostic(`${names.length} pages`);
  });
}
