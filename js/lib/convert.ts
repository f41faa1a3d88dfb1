// Converts a page that is in memory.

import { type ConversionSettings, type Report, createConverter, finishConversion, withSettings } from "./conversion.js";
import { getTypeName, sliceBytes, sliceText, toBytes } from "./input.js";
import { convertText } from "./native.js";
import { checkOptions } from "./options.js";
import type { Chunk, ChunkOptions, Document, Html, Options } from "./types.js";

/** A longer string is converted in slices, because the module's memory never shrinks. */
const MAX_SINGLE_CALL_LENGTH = 1 << 20;

// A batch of Markdown may start with U+FEFF, which must be preserved.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * Converts a page to Markdown.
 *
 * @throws {OptionError} An option has an invalid value.
 * @throws {CharsetError} `html` is bytes that are not valid UTF-8, and no charset is declared.
 * @throws {FormatError} `html` is bytes in another format, such as PDF.
 * @throws {LimitError} `html` is bytes, and a tag or comment exceeds `maxTagSize`.
 */
export function toMarkdown(html: Html, options?: Options | null): string {
  const settings = { options: checkOptions(options), needsReport: false };
  if (typeof html === "string" && html.length <= MAX_SINGLE_CALL_LENGTH) {
    return withSettings(settings, (native) => convertText(html, native));
  }
  return convertPage(html, settings).outputs.join("");
}

/** Like {@link toMarkdown}, and also returns the page's metadata and the summary of the conversion. */
export function toDocument(html: Html, options?: Options | null): Document {
  const { outputs, report } = convertPage(html, { options: checkOptions(options), needsReport: true });
  return { markdown: outputs.join(""), ...(report as Report) };
}

/**
 * Converts a page into chunks, each of which is a valid Markdown document. `size` is the maximum size of a chunk, by
 * default in code points. Throws the same errors as {@link toMarkdown}.
 */
export function toChunks(html: Html, size: number, chunkOptions?: ChunkOptions | null): Chunk[] {
  const { overlap, lengthFunction, ...options } = checkOptions(chunkOptions);
  const exceptions: unknown[] = [];
  const chunking = {
    size,
    overlap: overlap ?? 0,
    lengthFunction: lengthFunction == null ? undefined : guardLengthFunction(lengthFunction, exceptions),
  };
  const { outputs } = convertPage(html, { options, chunking, needsReport: false }, exceptions);
  const source = (options.url ?? options.baseUrl)?.toString() ?? null;
  return outputs.map((json) => ({ ...(JSON.parse(json) as Omit<Chunk, "source">), source }));
}

/** Converts `html`. Stops at the first exception that a callback adds to `exceptions`, and throws it. */
function convertPage(
  html: Html,
  settings: ConversionSettings & { needsReport: boolean },
  exceptions: unknown[] = [],
): { outputs: string[]; report: Report | undefined } {
  const isText = typeof html === "string";
  const slices = isText ? sliceText(html) : sliceBytes(toBytes(html, "html must be a string or bytes"));
  const outputs: string[] = [];
  const converter = createConverter(settings, isText, (bytes) => outputs.push(decoder.decode(bytes)));
  const rethrowException = (): void => {
    if (exceptions.length > 0) {
      throw exceptions[0];
    }
  };
  try {
    for (const slice of slices) {
      converter.borrow((native) => native.push(slice));
      rethrowException();
    }
    const report = finishConversion(converter, settings.needsReport);
    rethrowException();
    return { outputs, report };
  } finally {
    converter.free();
  }
}

/**
 * Returns a wrapper of `lengthFunction` that adds its exception to `exceptions` instead of throwing it through the
 * module's stack frames. After an exception, the wrapper returns 0.
 */
function guardLengthFunction(
  lengthFunction: (text: string) => unknown,
  exceptions: unknown[],
): (text: string) => number {
  if (typeof lengthFunction !== "function") {
    throw new TypeError(`lengthFunction: expected a function, got ${getTypeName(lengthFunction)}`);
  }
  return (text) => {
    try {
      return exceptions.length > 0 ? 0 : checkLength(lengthFunction(text));
    } catch (exception) {
      exceptions.push(exception);
      return 0;
    }
  };
}

function checkLength(length: unknown): number {
  if (typeof length !== "number" || !Number.isInteger(length) || length < 0) {
    const actual = typeof length === "number" ? String(length) : getTypeName(length);
    throw new TypeError(`lengthFunction: expected it to return a non-negative integer, got ${actual}`);
  }
  return length;
}
