import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { hubSource } from "../../../src/config/sources/hub.ts";
import { coverageOf } from "../../../src/evidence/coverage.ts";
import { DAY, HOUR, MINUTE } from "../../../src/input/duration.ts";
import { openHub } from "../../../src/sources/hub/source.ts";
import { bufferedKeep } from "../../../src/store/kept.ts";
import { openStore } from "../../../src/store/open.ts";
import { HUB_TOKEN, startHub } from "../../support/hub.ts";
import { scratch } from "../../support/terminal.ts";

export const now = Date.parse("2026-09-16T12:00:00Z");
export const span = { from: now - 3 * DAY, to: now - 2 * DAY };
export const at = (hours) => span.from + hours * HOUR;

const running = [];
afterEach(() => {
  for (const hub of running.splice(0)) hub.stop();
  vi.unstubAllEnvs();
});

/** A Hub, and `reader()` for each command that is given on one store. Its `replay` is a time. */
export async function serve(settings) {
  const hub = await startHub({ now, projects: ["api"], ...settings });
  running.push(hub);
  vi.stubEnv("HUB_TOKEN", HUB_TOKEN);
  const keep = bufferedKeep(openStore(join(scratch(), "state.db")));
  const reader = async ({ replay, ...config } = {}) => {
    hub.requests.length = 0;
    const around = { now: replay ?? hub.now, replay: replay !== undefined, keep: async () => keep, progress() {} };
    return (await openHub("cloud", hubSource.parse({ ...hub.source, ...config }), around)).readers[0];
  };
  const read = async (dataset, query = {}, config = {}) => {
    const found = await (await reader(config)).read[dataset]({ span, ...query });
    return { ...found, ...coverageOf([{ ...found, host: "hub" }], [query.span ?? span]) };
  };
  return { hub, keep, reader, read, routes: () => hub.requests.map(({ route }) => route) };
}

export const item = (number, rest) => ({ project: "api", number, created: at(-1), ...rest });
export const tried = (started, rest) => ({ started, ended: started + MINUTE, outcome: "succeeded", ...rest });
export const busy = (count, from = span.from, length = DAY) =>
  Array.from({ length: count }, (_, index) => tried(from + Math.floor((index * length) / count)));
