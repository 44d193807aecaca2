import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Where a program is installed; null, with a line that says what is skipped, if it is not. CI must have it. */
export function findProgram(name, debianPackage, folders = []) {
  const found = [...folders, ...(process.env.PATH ?? "").split(delimiter)]
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (found) return found;
  const missing = `${name} is not installed (apt-get install ${debianPackage})`;
  if (process.env.CI === "true") throw new Error(missing);
  process.stderr.write(`Skipping what needs a real server: ${missing}.\n`);
  return null;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a server and waits until `ready` stops throwing. Gives the function that stops it. */
export async function startProgram(program, words, options, ready) {
  const child = spawn(program, words, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const kill = () => child.kill("SIGINT");
  process.once("exit", kill);
  let log = "";
  child.stderr.on("data", (text) => (log = `${log}${text}`.slice(-2000)));
  for (;;) {
    try {
      await ready();
      break;
    } catch {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${program} ended: ${log}`);
      await sleep(50);
    }
  }
  return async () => {
    process.off("exit", kill);
    kill();
    await exited;
  };
}
