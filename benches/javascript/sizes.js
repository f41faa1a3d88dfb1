// Times the npm package on inputs from 100 bytes to 100 MB.

import { MarkdownStream, toMarkdown } from "../../js/dist/node.js";
import { readArguments } from "./pages.js";
import { measureBestSeconds, printRow } from "./timing.js";

const STREAM_CHUNK_BYTES = 64 << 10;
const MAX_INPUT_COUNT = 5000;

/**
 * @param {Uint8Array} bytes
 * @returns {Promise<void>}
 */
function convertStream(bytes) {
  const source = new ReadableStream({
    start(controller) {
      for (let offset = 0; offset < bytes.length; offset += STREAM_CHUNK_BYTES) {
        controller.enqueue(bytes.subarray(offset, offset + STREAM_CHUNK_BYTES));
      }
      controller.close();
    },
  });
  return source.pipeThrough(new MarkdownStream({ encoding: "utf-8" })).pipeTo(new WritableStream());
}

/**
 * Returns evenly spaced slices of `corpus`, of `inputBytes` each. A slice repeats `corpus` if it is longer.
 *
 * @param {Buffer} corpus
 * @param {number} inputBytes
 * @returns {Buffer[]}
 */
function createInputs(corpus, inputBytes) {
  const inputCount = Math.min(Math.floor(corpus.length / inputBytes), MAX_INPUT_COUNT);
  if (inputCount === 0) {
    return [Buffer.alloc(inputBytes, corpus)];
  }
  const stride = Math.floor(corpus.length / inputCount);
  return Array.from({ length: inputCount }, (_, index) => corpus.subarray(index * stride, index * stride + inputBytes));
}

const { pages, roundCount } = readArguments();
// A slice that starts within a script or a style sheet would convert its code as text.
const corpus = Buffer.from(pages.join("").replace(/<(script|style)\b.*?<\/\1>/gis, ""));

printRow("Input bytes", "String, MB/s", "Bytes, MB/s", "Stream, MB/s");
printRow("---:", "---:", "---:", "---:");
for (let inputBytes = 100; inputBytes <= 100e6; inputBytes *= 10) {
  const inputs = createInputs(corpus, inputBytes);
  const strings = inputs.map(String);
  const runs = {
    string: () => strings.forEach((html) => toMarkdown(html)),
    bytes: () => inputs.forEach((html) => toMarkdown(html, { encoding: "utf-8" })),
    stream: async () => {
      for (const html of inputs) {
        await convertStream(html);
      }
    },
  };
  const megabytes = (inputs.length * inputBytes) / 1e6;
  const bestSeconds = Object.values(await measureBestSeconds(runs, roundCount));
  printRow(inputBytes.toLocaleString("en"), ...bestSeconds.map((seconds) => (megabytes / seconds).toFixed(1)));
}
