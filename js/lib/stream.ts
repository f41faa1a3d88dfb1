// Converts a page incrementally.

import { type Report, createConverter, finishConversion } from "./conversion.js";
import { sliceBytes, toBytes } from "./input.js";
import { checkOptions } from "./options.js";
import type { Bytes, Metadata, Options, Summary } from "./types.js";

const CHUNK_REQUIREMENT = "each chunk must be bytes (pipe strings through a TextEncoderStream)";

/**
 * A `TransformStream` from HTML bytes to Markdown in UTF-8, in constant memory. The constructor throws if an option
 * is invalid. The other errors of `toMarkdown` error the stream.
 */
export class MarkdownStream extends TransformStream<Bytes, Uint8Array<ArrayBuffer>> {
  #report: Report | undefined;

  constructor(options?: Options | null) {
    const batches: Uint8Array<ArrayBuffer>[] = [];
    const settings = { options: checkOptions(options) };
    const converter = createConverter(settings, false, (bytes) => batches.push(bytes.slice()));
    let controller: TransformStreamDefaultController<Uint8Array<ArrayBuffer>>;
    const enqueueBatches = (): void => batches.splice(0).forEach((batch) => controller.enqueue(batch));
    super({
      start: (startController) => {
        controller = startController;
      },
      transform: (slice) => {
        converter.borrow((native) => native.push(slice as Uint8Array));
        enqueueBatches();
      },
      flush: () => {
        this.#report = finishConversion(converter, true);
        enqueueBatches();
      },
    });
    const writer = this.writable.getWriter();
    // This observes every failure, and also cancellation on a platform that lacks the transformer's `cancel` hook.
    writer.closed.catch(() => converter.free());
    const writable = createSlicingWritable(writer, (reason) => controller.error(reason));
    Object.defineProperty(this, "writable", { value: writable });
  }

  /** The page's metadata, or `undefined` until the stream has ended. */
  get metadata(): Metadata | undefined {
    return this.#report?.metadata;
  }

  /** The summary of the conversion, or `undefined` until the stream has ended. */
  get summary(): Summary | undefined {
    return this.#report?.summary;
  }
}

/**
 * Returns a stream that writes each chunk to `writer` in slices. A transformer cannot wait for its reader within a
 * chunk, so without this, it would queue all the output of a huge chunk. `fail` must error the stream of `writer`.
 */
function createSlicingWritable(
  writer: WritableStreamDefaultWriter<Bytes>,
  fail: (reason: unknown) => void,
): WritableStream<Bytes> {
  return new WritableStream({
    start: (controller) => {
      writer.closed.catch((reason: unknown) => controller.error(reason));
      // The `abort` hook runs only after the pending write, which may be waiting for the reader.
      controller.signal.addEventListener("abort", () => fail(controller.signal.reason));
    },
    write: async (chunk) => {
      try {
        for (const slice of sliceBytes(toBytes(chunk, CHUNK_REQUIREMENT))) {
          await writer.write(slice);
        }
      } catch (error) {
        fail(error);
        throw error;
      }
    },
    close: () => writer.close(),
    abort: fail,
  });
}
