// The API. Each platform's entry point instantiates the WebAssembly module, and then exports this.

export { toChunks, toDocument, toMarkdown } from "./convert.js";
export { CharsetError, DownspoutError, FormatError, LimitError, OptionError } from "./errors.js";
export { negotiateRequest, negotiateResponse } from "./negotiation.js";
export { MarkdownStream } from "./stream.js";
export type { Bytes, Chunk, ChunkOptions, Document, Html, Metadata, Options, Summary } from "./types.js";
