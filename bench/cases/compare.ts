import { spawnSync } from "node:child_process";
import { DAY } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { NEW_VERSION } from "../../test/support/incident.ts";
import { fleetOf } from "../fleet.ts";
import { figure, inTurns, PROGRAM, recovery, seconds } from "../measure.ts";
import { byHand, HAS_RUNBOOK, WITHOUT_RUNBOOK } from "../runbook.ts";

const asking = (verb, { config, rollout }) => [
  verb,
  "--config",
  config,
  "--at",
  iso(rollout),
  "--window",
  "24h",
  "--json",
];
const fleet = fleetOf(100_000);
const [compare, verify] = await inTurns([
  () => recovery(asking("compare", fleet)),
  () => recovery([...asking("verify", fleet), "--version", NEW_VERSION]),
]);

if (HAS_RUNBOOK) {
  const sql = await seconds(() => {
    for (const path of fleet.databases) {
      for (const to of [fleet.rollout, fleet.rollout + DAY]) {
        for (const report of ["concurrency", "lanes", "blocked", "tokens-by-outcome", "tokens-per-merge"])
          byHand(path, report, { from: to - DAY, to });
      }
    }
  }, 1);
  figure(
    "first comparison against the runbook's SQL",
    `${(sql / compare).toFixed(0)}x (${compare.toFixed(3)} s, ${sql.toFixed(1)} s)`,
    "40x",
    sql / compare >= 40,
  );
} else figure("first comparison against the runbook's SQL", `${compare.toFixed(3)} s; the ratio is ${WITHOUT_RUNBOOK}`);

const { megabytes } = recovery(asking("compare", fleet), { memory: true });
figure("its peak memory", `${megabytes.toFixed(0)} MB`, "under 200 MB", megabytes < 200);

const [short, long] = await inTurns(
  [fleetOf(12_000), fleetOf(120_000)].map((each) => () => recovery(asking("compare", each))),
);
const growth = long / short;
figure(
  "ten times the history, same windows",
  `${growth.toFixed(2)} times as long`,
  "no longer, within 1.2",
  growth <= 1.2,
);

figure("verify against compare", `${(verify / compare).toFixed(2)} times as long`, "2", verify / compare <= 2);

const starts = [
  ["-e", ""],
  [PROGRAM, "--version"],
  [PROGRAM, "help"],
];
const [bare, ...others] = await inTurns(starts.map((words) => () => spawnSync(process.execPath, words, { env: {} })));
for (const [index, taken] of others.entries()) {
  const extra = 1000 * (taken - bare);
  figure(`recovery ${starts[index + 1][1]} beyond bare Node`, `${extra.toFixed(0)} ms`, "100 ms", extra <= 100);
}
