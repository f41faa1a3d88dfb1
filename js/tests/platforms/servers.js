// Starts servers on loopback for the duration of a test.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";
import workerd from "workerd";

export async function createTemporaryDirectory(context) {
  const directory = await mkdtemp(join(tmpdir(), "downspout-"));
  context.after(() => rm(directory, { recursive: true }));
  return directory;
}

/** Serves `handleRequest`, and returns the server's URL. */
export async function startServer(context, handleRequest) {
  const server = createServer(handleRequest).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Bundles the worker at `entryUrl` as wrangler does, and returns its URL. It can connect only to `originUrl`. */
export async function startWorker(context, entryUrl, originUrl) {
  const directory = await createTemporaryDirectory(context);
  await build({
    entryPoints: [fileURLToPath(entryUrl)],
    outfile: join(directory, "worker.js"),
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
  });
  const outbound = originUrl
    ? `external = (address = "${new URL(originUrl).host}", http = ())`
    : "network = (allow = [])";
  const config = `
    using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [
            (name = "worker.js", esModule = embed "worker.js"),
            (name = "native_bg.wasm", wasm = embed "native_bg.wasm"),
          ],
          compatibilityDate = "${workerd.compatibilityDate}",
          bindings = [(name = "ORIGIN", text = "${originUrl}")],
          globalOutbound = "outbound",
        )),
        (name = "outbound", ${outbound}),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
  await writeFile(join(directory, "config.capnp"), config);
  const child = spawn(workerd.default, ["serve", "config.capnp", "--control-fd=3"], {
    cwd: directory,
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  context.after(() => child.kill("SIGKILL"));
  for await (const line of createInterface(child.stdio[3])) {
    return `http://127.0.0.1:${JSON.parse(line).port}`;
  }
  throw new Error("workerd exited before it was listening");
}
