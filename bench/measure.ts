import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROGRAM = fileURLToPath(new URL("../dist/bin/recovery.js", import.meta.url));

const root = mkdtempSync(join(tmpdir(), "recovery-bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

export function scratch() {
  return mkdtempSync(join(root, "case-"));
}

/** The median of several timings, in seconds. */
export async function seconds(work, times = 5) {
  const taken = [];
  for (let round = 0; round < times; round++) {
    const start = performance.now();
    await work();
    taken.push((performance.now() - start) / 1000);
  }
  return taken.sort((a, b) => a - b)[Math.floor(times / 2)];
}

/** The median times of several works that take turns, so that a machine whose speed drifts treats them alike. */
export async function inTurns(works, times = 11) {
  const taken = works.map(() => []);
  for (let round = 0; round < times; round++) {
    for (const [index, work] of works.entries()) taken[index].push(await seconds(work, 1));
  }
  return taken.map((all) => all.sort((a, b) => a - b)[Math.floor(times / 2)]);
}

const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Runs the built program once, on an empty store unless `env` names one. With `memory`, gives its peak in MB too. */
export function recovery(words, { env = {}, memory = false } = {}) {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [...(memory ? ["--import", REPORT_MEMORY] : []), PROGRAM, ...words],
    {
      env: { RECOVERY_DB: join(scratch(), "state.db"), ...env },
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    },
  );
  if (status !== 0) throw new Error(`recovery ${words[0]} exited ${status}: ${stderr}`);
  return { stdout, megabytes: memory ? Number(stderr.trim().split("\n").at(-1)) / 1024 : null };
}

/** Prints one figure. With a target, a miss is marked and fails the run. */
export function figure(name, value, target = null, met = true) {
  console.log(`${met ? "    " : "MISS"} ${name}: ${value}${target ? ` (target: ${target})` : ""}`);
  if (!met) process.exitCode = 1;
}
