// Runs the shared cases on each platform.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { delimiter, extname, join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";

import { MarkdownStream, toMarkdown } from "downspout";
import { chromium } from "playwright-core";
import { build } from "vite";

import { runCases } from "./cases/index.js";
import { createTemporaryDirectory, startServer, startWorker } from "./platforms/servers.js";

const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

async function reportResults(context, results) {
  assert.notEqual(results.length, 0);
  for (const [name, error] of results) {
    await context.test(name, () => assert.ifError(error));
  }
}

/** Serves `directory`, and reports the results of the page at `path` in Chromium. */
async function runInChromium(context, directory, path) {
  const serverUrl = await startServer(context, async (request, response) => {
    const mediaType = MEDIA_TYPES[extname(request.url)];
    const content = mediaType && (await readFile(join(directory, request.url)));
    response.writeHead(content ? 200 : 404, { "content-type": mediaType ?? "text/plain" }).end(content);
  });
  const executablePath =
    process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((entry) => join(entry, "chromium")).find(existsSync);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  context.after(() => browser.close());
  const page = await browser.newPage();
  const pageError = new Promise((_, reject) => page.on("pageerror", reject));
  await page.goto(serverUrl + path, { waitUntil: "commit" });
  const results = await Promise.race([page.waitForFunction("globalThis.results", null, { timeout: 0 }), pageError]);
  await reportResults(context, await results.jsonValue());
}

test("Node", async (context) => reportResults(context, await runCases()));

test("Node's own types and require", async () => {
  assert.equal(toMarkdown(Buffer.from("<h1>Tides</h1>")), "# Tides\n");
  assert.equal(await pipeline(Readable.from([Buffer.from("<b>a")]), new MarkdownStream(), text), "**a**\n");
  if (process.features.require_module) {
    assert.equal(createRequire(import.meta.url)("downspout").toMarkdown, toMarkdown);
  }
});

test("Chromium without a bundler", (context) =>
  runInChromium(context, join(import.meta.dirname, ".."), "/tests/platforms/index.html"));

test("Chromium with Vite", async (context) => {
  const outDir = await createTemporaryDirectory(context);
  await build({ root: join(import.meta.dirname, "platforms"), logLevel: "warn", build: { outDir, emptyOutDir: true } });
  await runInChromium(context, outDir, "/index.html");
});

test("workerd", async (context) => {
  const workerUrl = await startWorker(context, import.meta.resolve("./platforms/cases-worker.js"));
  await reportResults(context, await (await fetch(workerUrl)).json());
});
