// Runs the example worker in workerd, in front of an origin.

import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";

import { startServer, startWorker } from "./platforms/servers.js";

const HTML = "<nav>Menu</nav><h1>Tides</h1><a href=june>June</a>";
const HTML_HEADERS = { "content-type": "text/html" };
const VALIDATORS = { etag: '"v1"', "last-modified": "Sun, 04 May 2031 06:00:00 GMT" };

test("the example worker", async (context) => {
  let handleRequest;
  const originUrl = await startServer(context, (request, response) => handleRequest(request, response));
  const workerUrl = await startWorker(context, import.meta.resolve("../examples/worker.js"), originUrl);

  /** Requests Markdown from the worker. `handler` is the origin. */
  const fetchMarkdown = (handler, { headers, ...init } = {}) => {
    handleRequest = handler;
    return fetch(`${workerUrl}/tides/`, { ...init, headers: { accept: "text/markdown", ...headers } });
  };
  const respondWith = (headers, body, status = 200) => (_, response) =>
    response.writeHead(status, { "content-length": body.length, ...headers }).end(body);
  const getFields = (response, ...names) => names.map((name) => response.headers.get(name));

  await context.test("converts a page, and rewrites its fields", async () => {
    const fields = { vary: "Cookie", "cache-control": "public, max-age=60", "set-cookie": ["a=1", "b=2"] };
    const response = await fetchMarkdown(respondWith({ ...HTML_HEADERS, ...VALIDATORS, ...fields }, HTML));
    const pageUrl = `${workerUrl}/tides/`;
    assert.equal(await response.text(), `---\nurl: "${pageUrl}"\n---\n\n# Tides\n\n[June](${pageUrl}june)\n`);
    assert.deepEqual(getFields(response, "content-type", "vary", "cache-control"), [
      "text/markdown; charset=utf-8",
      "Cookie, Accept",
      "private, max-age=60",
    ]);
    assert.deepEqual(getFields(response, "etag", "last-modified", "content-length"), [null, null, null]);
    assert.deepEqual(response.headers.getSetCookie(), ["a=1", "b=2"]);
  });

  await context.test("asks the origin for the complete HTML", async () => {
    const headers = { "if-none-match": '"v1"', "if-modified-since": VALIDATORS["last-modified"], range: "bytes=0-1" };
    const echoHeaders = (request, response) => response.end(JSON.stringify(request.headers));
    const originHeaders = await (await fetchMarkdown(echoHeaders, { headers })).json();
    assert.match(originHeaders.accept, /text\/html;q=0\.999/);
    assert.deepEqual(Object.keys(headers).filter((name) => name in originHeaders), []);
  });

  await context.test("decodes the charset and the content coding", async () => {
    const headers = { "content-type": "text/html; charset=latin1", "content-encoding": "gzip" };
    const response = await fetchMarkdown(respondWith(headers, gzipSync(Buffer.from("café!", "latin1"))));
    assert.match(await response.text(), /\ncafé!\n$/);
  });

  await context.test("passes HTML through, with Vary, unless it can and may convert it", async () => {
    const headers = { ...HTML_HEADERS, ...VALIDATORS };
    const responses = [
      await fetchMarkdown(respondWith(headers, HTML), { headers: { accept: "*/*" } }),
      await fetchMarkdown(respondWith({ ...headers, "content-encoding": "deflate" }, deflateSync(HTML))),
    ];
    for (const response of responses) {
      assert.deepEqual([await response.text(), ...getFields(response, "vary", "etag")], [HTML, "Accept", '"v1"']);
    }
  });

  await context.test("passes other responses through", async () => {
    const echoBody = async (request, response) => response.writeHead(200, HTML_HEADERS).end(await text(request));
    const cases = [
      [respondWith({ "content-type": "application/json" }, HTML), {}, 200],
      [respondWith({ ...HTML_HEADERS, "cache-control": "no-transform" }, HTML), {}, 200],
      [respondWith(HTML_HEADERS, HTML, 404), {}, 404],
      [respondWith({ location: "/june" }, HTML, 302), { redirect: "manual" }, 302],
      [echoBody, { method: "POST", body: HTML }, 200],
    ];
    for (const [handler, init, status] of cases) {
      const response = await fetchMarkdown(handler, init);
      assert.deepEqual([response.status, await response.text(), response.headers.get("vary")], [status, HTML, null]);
    }
  });

  await context.test("answers HEAD with the Markdown's fields", async () => {
    const response = await fetchMarkdown(respondWith({ ...HTML_HEADERS, ...VALIDATORS }, HTML), { method: "HEAD" });
    const expected = ["text/markdown; charset=utf-8", null, null];
    assert.deepEqual(getFields(response, "content-type", "etag", "content-length"), expected);
  });

  await context.test("responds before the page ends, and disconnects when the client does", async () => {
    let disconnection;
    const response = await fetchMarkdown((_, originResponse) => {
      originResponse.writeHead(200, HTML_HEADERS);
      const timer = setInterval(() => originResponse.write("<h1>Tides</h1>"), 10);
      disconnection = once(originResponse, "close").then(() => clearInterval(timer));
    });
    const reader = response.body.getReader();
    assert.match(Buffer.from((await reader.read()).value).toString(), /^---\n/);
    await reader.cancel();
    await disconnection;
  });

  await context.test("aborts the body if the conversion fails", async () => {
    const handler = respondWith(HTML_HEADERS, Buffer.from("café!", "latin1"));
    await assert.rejects(async () => (await fetchMarkdown(handler)).text());
  });
});
