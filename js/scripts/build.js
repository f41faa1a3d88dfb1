// Builds `dist`. `npm pack` runs this first.

import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";

/** @param {string} message */
function exitWithError(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function checkToolchain() {
  try {
    const libraryDirectory = execFileSync("rustc", ["--print", "target-libdir", "--target", TARGET]);
    if (!existsSync(libraryDirectory.toString().trim())) {
      exitWithError(`Rust's ${TARGET} target is not installed; run: rustup target add ${TARGET}`);
    }
  } catch (error) {
    exitWithError(`cannot run rustc; install Rust with rustup (${String(error)})`);
  }
}

/** @param {string[]} cargoArguments */
function runCargo(...cargoArguments) {
  execFileSync("cargo", cargoArguments, { stdio: "inherit" });
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
checkToolchain();
rmSync("dist", { recursive: true, force: true });

const targetDirectory = process.env.CARGO_TARGET_DIR ?? "target";
runCargo("build", "--locked", "--release", "--target", TARGET, "--target-dir", targetDirectory);
runCargo("run", "--locked", "--package", "bindgen", join(targetDirectory, TARGET, "release", "native.wasm"), "dist");
execSync("npm exec --no -- tsc", { stdio: "inherit" });

// npm does not pack symbolic links.
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join("..", name), name);
}
