// The cases that run on every platform.

import convertCases from "./convert.js";
import streamCases from "./stream.js";

/** Returns a `[name, error]` pair for each case. `error` is `null` if the case passed. */
export async function runCases() {
  const results = [];
  for (const [name, runCase] of Object.entries({ ...convertCases, ...streamCases })) {
    try {
      await runCase();
      results.push([name, null]);
    } catch (error) {
      results.push([name, `${error}\n${error?.stack}`]);
    }
  }
  return results;
}
