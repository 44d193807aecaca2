import { setImmediate } from "node:timers/promises";
import Database from "better-sqlite3";
import { botContext } from "../../src/commands/incident/bot-context.ts";
import { run } from "../../src/commands/report.ts";
import { loadConfig } from "../../src/config/server.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { DAY, MINUTE } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { fleetOf } from "../fleet.ts";
import { figure, inTurns, seconds } from "../measure.ts";
import { byHand, HAS_RUNBOOK, RUNBOOK_REPORTS, WITHOUT_RUNBOOK } from "../runbook.ts";

// The runbook's throughput queries cover a day, and its audit of spend covered a week.
const ROLLING = ["concurrency", "refusals", "dispatches", "lanes", "blocked"];
const SLOW = ["concurrency", "usage-equivalence"];

const milliseconds = (taken) => `${(taken * 1000).toFixed(0)} ms`;

async function measure(name, { config, now, databases }, days, remark = "") {
  const occasion = { thread: { repo: "acme/ops" }, incident: null, actor: null, settings: parseSettings(""), now };
  const context = botContext(occasion, { config: loadConfig(config) });
  const span = { from: now - days * DAY, to: now };
  const title = `${name} over ${days} d${remark} against the runbook's query`;
  const ours = async () => {
    await run({ args: [name], flags: span, block: null }, context);
    // Until then, the databases stay open with their caches.
    await setImmediate();
  };
  if (!HAS_RUNBOOK) return figure(title, `${milliseconds(await seconds(ours))}; the ratio is ${WITHOUT_RUNBOOK}`);
  const theirs = () => databases.map((path) => byHand(path, name, span));
  const [taken, sql] = SLOW.includes(name)
    ? [await seconds(ours), await seconds(theirs, 1)]
    : await inTurns([ours, theirs], 9);
  const [ratio, target] = [sql / taken, name === "concurrency" ? 50 : 1];
  figure(title, `${ratio.toFixed(1)}x (${milliseconds(taken)}, ${milliseconds(sql)})`, `${target}x`, ratio >= target);
}

/** A day in which each host refuses 125 waiting issues every two minutes, with 2 KB of detail each time. */
function addPolls({ now, databases }) {
  for (const path of databases) {
    const db = new Database(path);
    const insert =
      db.prepare(`insert into scheduler_decisions (project_id, result, reason, wait_reason, decision_at, metadata_json)
      values (:project, 'skipped', :reason, :reason, :at, '"${"x".repeat(2000)}"')`);
    db.transaction(() => {
      for (let at = now - DAY; at < now; at += 2 * MINUTE) {
        for (let issue = 0; issue < 125; issue++) {
          const reason = issue % 3 ? "blocked_by_dependency" : "provider_rate_window_backpressure";
          insert.run({ project: issue % 2 ? "api" : "web", reason, at: iso(at) });
        }
      }
    })();
    db.close();
  }
}

for (const name of RUNBOOK_REPORTS) {
  // Its query takes the window times the history: minutes, on the large fleet.
  if (name === "usage-equivalence") await measure(name, fleetOf(5000), 1);
  else for (const days of ROLLING.includes(name) ? [1] : [1, 7, 26]) await measure(name, fleetOf(100_000), days);
}
addPolls(fleetOf(5000));
await measure("refusals", fleetOf(5000), 1, " of 180,000 decisions");
