// The entry point for workerd, which compiles WebAssembly only if it is imported.

import { initSync } from "./native.js";
// @ts-expect-error wasm-bindgen declares the file's exports, but workerd imports it as a `WebAssembly.Module`.
import module from "./native_bg.wasm";

initSync({ module: module as WebAssembly.Module });

export * from "./index.js";
