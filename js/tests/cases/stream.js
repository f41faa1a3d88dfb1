import { CharsetError, FormatError, LimitError, MarkdownStream, OptionError, toDocument, toMarkdown } from "downspout";

import {
  MEBIBYTE,
  assertBelow,
  assertEqual,
  assertFails,
  convertChunks,
  createSource,
  encode,
  getMemoryBytes,
  splitBytes,
  waitForNextTask,
} from "./helpers.js";

const PARAGRAPH = `<p>${"Tides ".repeat(170)}`;
const ATTRIBUTE_TEXT = encode("x".repeat(MEBIBYTE));

function* repeatForever(chunk) {
  for (;;) {
    yield chunk;
  }
}

/** Asserts that `stop` frees a stream's memory. The streams stay reachable, so the garbage collector cannot do it. */
async function assertFreesMemory(stop) {
  const unfinishedTag = encode(`<p>First<a title="${"x".repeat(256 << 10)}`);
  const initialBytes = getMemoryBytes();
  const streams = Array.from({ length: 100 });
  for (const index of streams.keys()) {
    const stream = (streams[index] = new MarkdownStream({ maxTagSize: 300 << 10 }));
    const [reader, writer] = [stream.readable.getReader(), stream.writable.getWriter()];
    const firstRead = reader.read();
    const closed = Promise.allSettled([reader.closed, writer.closed, firstRead.then(() => reader.read())]);
    await writer.write(unfinishedTag);
    await stop(reader, writer);
    await closed;
  }
  assertBelow(getMemoryBytes() - initialBytes, 3 * MEBIBYTE);
}

export default {
  async "gives the same result as toDocument, however the input is split"() {
    const html = encode("<title>Tides</title><h1>Marée</h1><ul><li>😀<li><a href=b>b</a></ul>");
    const options = { frontMatter: true, url: "https://a.example/" };
    for (const chunkBytes of [1, 7, 1000]) {
      const stream = new MarkdownStream(options);
      assertEqual([stream instanceof TransformStream, stream.summary, stream.metadata], [true, undefined, undefined]);
      const markdown = await convertChunks(splitBytes(html, chunkBytes), stream);
      assertEqual({ markdown, metadata: stream.metadata, summary: stream.summary }, toDocument(html, options));
    }
    assertEqual(await convertChunks([]), "");
    assertEqual(await convertChunks([new Uint8Array(), encode("a").buffer, new DataView(encode("b").buffer)]), "ab\n");
  },

  async "can be the body of a response"() {
    const body = new Response("<h1>Tides</h1>").body.pipeThrough(new MarkdownStream());
    assertEqual(await new Response(body).text(), "# Tides\n");
  },

  async "reports errors"() {
    await assertFails(() => new MarkdownStream({ mode: "best" }), OptionError, /^mode: /);
    await assertFails(() => convertChunks(["<p>"]), TypeError, /TextEncoderStream/);
    await assertFails(() => convertChunks(splitBytes(encode("%PDF-1.7\n"), 1)), FormatError, /PDF/);
    await assertFails(() => convertChunks([Uint8Array.of(0xe9, 0x21)]), CharsetError, /defaultEncoding/);
    const limitedStream = new MarkdownStream({ maxTagSize: 8 });
    await assertFails(() => convertChunks([encode("<a href=/long/path>")], limitedStream), LimitError, /maxTagSize/);
  },

  async "applies backpressure to its source, and cancels it"() {
    let reportCancellation;
    const cancellation = new Promise((resolve) => (reportCancellation = resolve));
    const source = createSource(repeatForever(encode(PARAGRAPH)), reportCancellation);
    const reader = source.pipeThrough(new MarkdownStream()).getReader();
    await reader.read();
    // Without backpressure, the endless source would prevent the next task from running.
    await waitForNextTask();
    await reader.cancel(new Error("enough"));
    assertEqual((await cancellation).message, "enough");
  },

  async "applies backpressure within a huge chunk, and can be aborted there"() {
    const initialBytes = getMemoryBytes();
    const stream = new MarkdownStream();
    const [reader, writer] = [stream.readable.getReader(), stream.writable.getWriter()];
    const write = writer.write(encode(PARAGRAPH.repeat(20_000)));
    await reader.read();
    assertEqual(await Promise.race([write, waitForNextTask().then(() => "pending")]), "pending");
    assertBelow(getMemoryBytes() - initialBytes, MEBIBYTE);
    await Promise.all([
      writer.abort(new Error("enough")).catch(() => {}),
      // workerd rejects the pending write with an error of its own.
      assertFails(() => write, Error, /enough|no longer readable/),
      assertFails(() => reader.closed, Error, /enough/),
    ]);
  },

  async "fails if the instance is replaced, without affecting newer streams"() {
    const [failedStream, cancelledStream] = [new MarkdownStream(), new MarkdownStream()];
    await assertFails(() => toMarkdown("a", { select: ":is(".repeat(100_000) }), Error, /./);
    const newStreams = [new MarkdownStream(), new MarkdownStream()];
    await cancelledStream.readable.cancel();
    await assertFails(() => convertChunks([encode("a")], failedStream), Error, /out of memory or stack/);
    for (const stream of newStreams) {
      assertEqual(await convertChunks([encode("<b>a")], stream), "**a**\n");
    }
  },

  "frees its memory when it is closed": () => assertFreesMemory((_, writer) => writer.close()),
  "frees its memory when it is cancelled": () => assertFreesMemory((reader) => reader.cancel()),
  "frees its memory when it is aborted": () => assertFreesMemory((_, writer) => writer.abort(new Error("enough"))),
  "frees its memory after an invalid chunk": () =>
    assertFreesMemory((_, writer) => assertFails(() => writer.write(1), TypeError, /bytes/)),
  "frees its memory after a conversion error": () =>
    assertFreesMemory((_, writer) => assertFails(() => writer.write(ATTRIBUTE_TEXT), LimitError, /maxTagSize/)),
};
