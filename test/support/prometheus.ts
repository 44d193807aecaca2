import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram, freePort, startProgram } from "./programs.ts";

export const PROMETHEUS = findProgram("prometheus", "prometheus");

/** A new server on loopback that scrapes nothing and holds `series`: each selector's `[milliseconds, value]` samples. */
export async function startPrometheus(series, flags = []) {
  const cwd = mkdtempSync(join(tmpdir(), "recovery-prometheus-"));
  const lines = Object.entries(series).flatMap(([name, samples]) =>
    samples.map(([at, value]) => `${name} ${value} ${at / 1000}\n`),
  );
  writeFileSync(join(cwd, "samples"), `${lines.join("")}# EOF\n`);
  writeFileSync(join(cwd, "prometheus.yml"), "");
  const backfill = ["tsdb", "create-blocks-from", "--max-block-duration=1000h", "openmetrics", "samples", "data"];
  execFileSync(findProgram("promtool", "prometheus"), backfill, { cwd, stdio: "pipe" });
  const address = `127.0.0.1:${await freePort()}`;
  const words = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    "--storage.tsdb.retention.time=100y",
    `--web.listen-address=${address}`,
    ...flags,
  ];
  const stop = await startProgram(PROMETHEUS, words, { cwd }, async () => {
    if (!(await fetch(`http://${address}/-/ready`)).ok) throw new Error("starting");
  });
  return { url: `http://${address}`, stop: () => stop().then(() => rmSync(cwd, { recursive: true })) };
}
