// Assertions and helpers that work on every platform.

import { MarkdownStream } from "downspout";

import { initSync } from "../../node_modules/downspout/dist/native.js";

export const MEBIBYTE = 1 << 20;

export const encode = (text) => new TextEncoder().encode(text);

/** Returns the size of the module's memory, which never shrinks. */
export const getMemoryBytes = () => initSync().memory.buffer.byteLength;

/** Resolves after all pending promise reactions. */
export const waitForNextTask = () => new Promise((resolve) => setTimeout(resolve));

export function assertEqual(actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected)) {
    throw new Error(`expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`.slice(0, 1000));
  }
}

export function assertBelow(actual, limit) {
  if (!(actual < limit)) {
    throw new Error(`expected less than ${limit}, got ${actual}`);
  }
}

/** Asserts that `action` throws or rejects with an instance of `ErrorType` whose message matches `pattern`. */
export async function assertFails(action, ErrorType, pattern) {
  try {
    await action();
  } catch (error) {
    if (error instanceof ErrorType && pattern.test(error.message)) {
      return;
    }
    throw new Error(`expected ${ErrorType.name} matching ${pattern}, got ${error}`, { cause: error });
  }
  throw new Error(`expected ${ErrorType.name} matching ${pattern}, got no error`);
}

export function* splitBytes(bytes, chunkBytes) {
  for (let offset = 0; offset < bytes.length; offset += chunkBytes) {
    yield bytes.subarray(offset, offset + chunkBytes);
  }
}

export function createSource(chunks, cancel) {
  const iterator = chunks[Symbol.iterator]();
  const pull = (controller) => {
    const { done, value } = iterator.next();
    return done ? controller.close() : controller.enqueue(value);
  };
  return new ReadableStream({ pull, cancel });
}

/** Pipes `chunks` through `stream`, and returns the Markdown. */
export async function convertChunks(chunks, stream = new MarkdownStream()) {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let markdown = "";
  const write = (batch) => void (markdown += decoder.decode(batch));
  await createSource(chunks).pipeThrough(stream).pipeTo(new WritableStream({ write }));
  return markdown;
}
