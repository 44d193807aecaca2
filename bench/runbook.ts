import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { iso } from "../src/input/time.ts";

// Detent's runbook is not part of this project. RUNBOOK names a copy of its text, and its queries run from there.
const text = process.env.RUNBOOK ? readFileSync(process.env.RUNBOOK, "utf8") : null;

export const HAS_RUNBOOK = text !== null;
export const WITHOUT_RUNBOOK = "not measured: set RUNBOOK to a copy of Detent's diagnosis runbook";

/** Each report's query, by the heading or sentence that it follows. */
const HEADINGS = {
  concurrency: "Hourly maximum-concurrency interval sweep",
  refusals: "Correlate a pinned result",
  dispatches: "Per-issue dispatch counts",
  lanes: "Lane and project distribution",
  blocked: "Blocked-cause breakdown",
  "token-sources": "Source reconciliation",
  "usage-equivalence": "Check source totals independently",
  "tokens-per-merge": "Tokens per merged PR per project",
  repeats: "Repeat attempts per identifier",
  "tokens-by-outcome": "Tokens by terminal state",
  cache: "Cache ratio per project",
  "large-sessions": "Sessions above 30 million",
  restarts: "Service-restart abandonment",
  "tokens-daily": "Daily health metric",
};

export const RUNBOOK_REPORTS = Object.keys(HEADINGS);

/** Runs a report's query on one host as an operator would. Audit queries start at `from`; the others cover the day before `to`. */
export function byHand(path, report, { from, to }) {
  const dated = (sql) =>
    sql.replace(/'\d{4}-\d\d-\d\dT00:00:00Z'/g, `'${iso(from)}'`).replaceAll("'now'", `'${iso(to)}'`);
  const [, query] = /\n\n((?:with|select)\b[^;]*);/i.exec(text.slice(text.indexOf(`\n${HEADINGS[report]}`)));
  const db = new Database(path, { readonly: true });
  // SQLite's own default, as in its shell; this library's larger one slows a scan down.
  db.pragma("cache_size = -2000");
  for (const [view] of text.matchAll(/^create temp view[^;]*/gm)) db.exec(dated(view));
  const rows = db.prepare(dated(query)).all();
  db.close();
  return rows;
}
