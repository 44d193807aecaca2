import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { main } from "../../src/cli/main.ts";

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A new empty folder, removed after the file's tests. */
export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), "recovery-")));
  return folders.at(-1);
}

/** Runs the terminal program in this process, on an empty store unless `env` names one. */
export async function recovery(words, { env = {}, now = Date.now() } = {}) {
  const printed = { out: "", err: "" };
  const status = await main(words, {
    env: { RECOVERY_DB: join(scratch(), "state.db"), ...env },
    now: () => now,
    out: (text) => (printed.out += text),
    err: (text) => (printed.err += text),
    interactive: false,
  });
  return { status, ...printed };
}

export async function recoveryJson(words, options) {
  const { status, out, err } = await recovery([...words, "--json"], options);
  if (status !== 0) throw new Error(`exit ${status}: ${err}`);
  return JSON.parse(out);
}
