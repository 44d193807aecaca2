import { redact } from "../../fingerprint/redact.ts";
import type { ReportDatasets } from "../../reports/datasets.ts";
import { type Fields, instantOf, nameOf, numberOf, objectOf } from "./fields.ts";

type Evidence = Omit<ReportDatasets["startups"], "project" | "at" | "kind" | "item">;

const MOST_COUNTERS = 30;
const STAGE = /wait for (initialize|(?:account|thread)\/\w+) response|(start) codex app-server/;

/** Detent documents what these fields mean but not all their spellings, so `elapsed_ms` and `ElapsedMS` are one. */
function byPlainName(fields: Fields | null): Fields {
  return Object.fromEntries(
    Object.entries(fields ?? {}).map(([name, value]) => [name.toLowerCase().replaceAll("_", ""), value]),
  );
}

/** Whatever numbers and flags a snapshot of the process has, under their own names. Text stays behind. */
function countersOf(snapshot: unknown): Evidence["before"] {
  const counters = Object.entries(objectOf(snapshot) ?? {}).filter(
    (entry): entry is [string, number | boolean] =>
      /^\w{1,40}$/.test(entry[0]) && ["number", "boolean"].includes(typeof entry[1]),
  );
  return counters.length ? Object.fromEntries(counters.slice(0, MOST_COUNTERS)) : null;
}

/** What a failed start-up left. An older build left only its error, which names the stage. */
export function startupOf(evidence: Fields | null, error: unknown): Evidence {
  const found = byPlainName(evidence);
  const [, awaited, launching] = STAGE.exec(String(error)) ?? [];
  const stage = nameOf(found.stage) ?? awaited ?? launching;
  return {
    stage: stage ? redact(stage) : null,
    failed: instantOf(found.failedat),
    elapsed_ms: numberOf(found.elapsedms),
    deadline_ms: numberOf(found.deadlinems),
    concurrent_startups: numberOf(found.concurrentstartups),
    active_workers: numberOf(found.activeworkers),
    before: countersOf(found.beforecleanup),
    after: countersOf(found.process),
  };
}
