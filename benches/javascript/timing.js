// Times competing functions in one process.

/**
 * Returns the lower of the wall time and the CPU time of `run`, in seconds. CPU time excludes other processes, and
 * wall time does not charge a library for the garbage collector's parallel threads.
 *
 * @param {() => unknown} run
 * @returns {Promise<number>}
 */
async function measureSeconds(run) {
  const [startUsage, startTime] = [process.cpuUsage(), performance.now()];
  await run();
  const { user, system } = process.cpuUsage(startUsage);
  return Math.min((performance.now() - startTime) / 1e3, (user + system) / 1e6);
}

/**
 * Runs each of `functions` once per round, and returns the best time of each, in seconds.
 *
 * @param {Record<string, () => unknown>} functions
 * @param {number} roundCount
 * @returns {Promise<Record<string, number>>}
 */
export async function measureBestSeconds(functions, roundCount) {
  /** @type {Record<string, number>} */
  const bestSeconds = {};
  for (let round = 0; round < roundCount; round += 1) {
    for (const [name, run] of Object.entries(functions)) {
      bestSeconds[name] = Math.min(bestSeconds[name] ?? Infinity, await measureSeconds(run));
    }
  }
  return bestSeconds;
}

/** @param {(string | number)[]} cells */
export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}
