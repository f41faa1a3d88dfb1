// Checks the installed type declarations. This file is compiled, and never run.

import { type Chunk, MarkdownStream, OptionError, toChunks, toDocument, toMarkdown } from "downspout";

export const markdown: string = toMarkdown(new Uint8Array(), { mode: "main", select: ["p"], url: new URL("a:/") });
export const title: string | null = toDocument(new ArrayBuffer(0)).metadata.title;
export const chunks: Chunk[] = toChunks("", 100, { overlap: 10, lengthFunction: (text) => text.length });
export const response = new Response(new Response("").body?.pipeThrough(new MarkdownStream()));
export const text = new Response("").body?.pipeThrough(new MarkdownStream()).pipeThrough(new TextDecoderStream());
export const error: Error = new OptionError();

// @ts-expect-error The mode is unknown.
toMarkdown("", { mode: "best" });
// @ts-expect-error The option applies only to chunks.
toMarkdown("", { overlap: 10 });
