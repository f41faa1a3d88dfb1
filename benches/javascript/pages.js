// Reads the command line that both benchmarks share.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

/** @returns {{ pages: string[], roundCount: number }} */
export function readArguments() {
  const { values, positionals } = parseArgs({
    options: { rounds: { type: "string", default: "5" } },
    allowPositionals: true,
  });
  const pages = positionals.flatMap((directory) =>
    readdirSync(directory, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".html"))
      .sort()
      .map((name) => readFileSync(join(directory, name), "utf8")),
  );
  const roundCount = Number(values.rounds);
  if (pages.length === 0 || !(roundCount >= 1)) {
    console.error(`usage: node ${process.argv[1]} [--rounds COUNT] DIRECTORY_OF_HTML_FILES...`);
    process.exit(2);
  }
  return { pages, roundCount };
}
