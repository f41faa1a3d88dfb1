// The entry point for browsers. Bundlers recognize this form of `new URL`, and copy the file.

import init from "./native.js";

await init({ module_or_path: new URL("./native_bg.wasm", import.meta.url) });

export * from "./index.js";
