// Starts and finishes a conversion in the module.

import { Handle } from "./instance.js";
import { Converter, Settings } from "./native.js";
import { applyOptions } from "./options.js";
import type { Document, Options } from "./types.js";

export type Report = Omit<Document, "markdown">;

export interface ConversionSettings {
  options: Options;
  /** If set, the output is chunks. `lengthFunction` must not throw. */
  chunking?: { size: number; overlap: number; lengthFunction: ((text: string) => number) | undefined };
}

/** Returns the result of `call`, which passes the settings to the module. They are freed afterwards. */
export function withSettings<Result>(
  { options, chunking }: ConversionSettings,
  call: (settings: Settings) => Result,
): Result {
  const settings = new Handle(() => new Settings());
  try {
    applyOptions(settings, options);
    if (chunking) {
      settings.borrow((native) => native.setChunkOptions(chunking.size, chunking.overlap, chunking.lengthFunction));
    }
    return settings.borrow(call);
  } finally {
    settings.free();
  }
}

/** `sink` receives each batch of Markdown or the JSON of each chunk, as a view that is valid during the call. */
export function createConverter(
  settings: ConversionSettings,
  isText: boolean,
  sink: (bytes: Uint8Array) => void,
): Handle<Converter> {
  return withSettings(settings, (native) => new Handle(() => new Converter(native, isText, sink)));
}

/** Ends the input, and frees `converter`. Returns the metadata and the summary, if `needsReport`. */
export function finishConversion(converter: Handle<Converter>, needsReport: boolean): Report | undefined {
  const json = converter.consume((native) => native.finish(needsReport));
  return json === undefined ? undefined : (JSON.parse(json) as Report);
}
