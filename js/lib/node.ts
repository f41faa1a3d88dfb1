// The entry point for Node. It is synchronous, so that `require` can load it too.

import { readFileSync } from "node:fs";

import { initSync } from "./native.js";

initSync({ module: readFileSync(new URL("native_bg.wasm", import.meta.url)) });

export * from "./index.js";
