import { type Span, within } from "../../evidence/span.ts";
import type { ReportDatasets } from "../../reports/datasets.ts";
import { type Fields, instantOf, nameOf, objectOf, readObject } from "./fields.ts";
import { Ledger } from "./ledger.ts";
import { eachLine, filesAt } from "./lines.ts";
import { SCAN_ERROR, scansIn } from "./scan-error.ts";
import { startupOf } from "./startup-evidence.ts";

const OPENING = '{"time":"';
const STARTUP_FAILED = "codex app-server startup failed";

/**
 * Streams Detent's own log, and gives `take` the events of a span that hold a phrase. The rest are not parsed: one
 * counts as whole if it opens with its time, closes, and has no other line run into it.
 */
export function readService<T>(
  path: string,
  span: Span,
  phrases: readonly string[],
  take: (event: Fields, at: number) => void,
  rows: () => T[],
) {
  const ledger = new Ledger(path, span);
  const wanted = (line: string) => phrases.some((phrase) => line.includes(phrase));
  for (const file of filesAt(path, /\.(?:log|jsonl?|ndjson)(?:\.\d+)?$/)) {
    eachLine(file, (line, number) => {
      const usual = line.startsWith(OPENING) && line.endsWith("}") && !line.includes(OPENING, 1);
      const seen = usual ? instantOf(line.slice(OPENING.length, line.indexOf('"', OPENING.length))) : null;
      if (seen !== null && !(within(span, seen) && wanted(line))) return ledger.saw(seen);
      const event = readObject(line);
      const at = seen ?? instantOf(event?.time);
      if (!event || at === null) return ledger.skip(file, number);
      ledger.saw(at);
      if (within(span, at) && (seen !== null || wanted(line))) take(event, at);
    });
  }
  return ledger.read(rows(), "JSON log lines with a time, which Detent writes when its output is not a terminal");
}

function about(event: Fields, at: number) {
  const item = nameOf(event.issue_identifier ?? event.identifier);
  return { project: nameOf(event.project_id), at, kind: "log" as const, item };
}

export function readStartups(path: string, span: Span) {
  const rows: ReportDatasets["startups"][] = [];
  const take = (event: Fields, at: number) => {
    if (event.msg === STARTUP_FAILED)
      rows.push({ ...about(event, at), ...startupOf(objectOf(event.startup), event.error) });
  };
  return readService(path, span, [STARTUP_FAILED], take, () => rows);
}

export function readScans(path: string, span: Span) {
  const rows: ReportDatasets["scans"][] = [];
  const take = (event: Fields, at: number) => {
    const texts = Object.values(event).filter((value) => typeof value === "string");
    for (const scan of texts.flatMap(scansIn)) rows.push({ ...about(event, at), ...scan });
  };
  return readService(path, span, [SCAN_ERROR], take, () => rows);
}
