import { botContext } from "../../src/commands/incident/bot-context.ts";
import { run } from "../../src/commands/report.ts";
import { loadConfig } from "../../src/config/server.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { DAY } from "../../src/input/duration.ts";
import { fleetOf } from "../fleet.ts";
import { figure, seconds } from "../measure.ts";
import { byHand, HAS_RUNBOOK, RUNBOOK_REPORTS, WITHOUT_RUNBOOK } from "../runbook.ts";

// The runbook's throughput queries cover a day, and its audit of spend covered a week.
const ROLLING = ["concurrency", "refusals", "dispatches", "lanes", "blocked"];
// With the whole history in the window, an index saves nothing; these two come closest to their queries.
const WHOLE = ["token-sources", "tokens-daily"];

for (const name of RUNBOOK_REPORTS) {
  // Its equivalence query takes the window times the history: minutes, on the large fleet.
  const quadratic = name === "usage-equivalence";
  const { config, now, databases } = fleetOf(quadratic ? 5000 : 100_000);
  const occasion = { thread: { repo: "acme/ops" }, incident: null, actor: null, settings: parseSettings(""), now };
  const context = botContext(occasion, { config: loadConfig(config) });
  const target = name === "concurrency" ? 50 : 1;
  for (const days of quadratic || ROLLING.includes(name) ? [1] : [1, 7, ...(WHOLE.includes(name) ? [26] : [])]) {
    const span = { from: now - days * DAY, to: now };
    const title = `${name} over ${days} d against the runbook's query`;
    const ours = await seconds(() => run({ args: [name], flags: span, block: null }, context), 5);
    const taken = `${(ours * 1000).toFixed(0)} ms`;
    if (!HAS_RUNBOOK) {
      figure(title, `${taken}; the ratio is ${WITHOUT_RUNBOOK}`);
      continue;
    }
    const sql = await seconds(() => databases.map((path) => byHand(path, name, span)), quadratic || target > 1 ? 1 : 3);
    const ratio = sql / ours;
    figure(title, `${ratio.toFixed(1)}x (${taken}, ${(sql * 1000).toFixed(0)} ms)`, `${target}x`, ratio >= target);
  }
}
