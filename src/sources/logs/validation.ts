import type { HostLogs } from "../../config/sources/logs.ts";
import type { Span } from "../../evidence/span.ts";
import { MINUTE, SECOND } from "../../input/duration.ts";
import { inSpan, type ReportDatasets } from "../../reports/datasets.ts";
import { instantOf, nameOf, numberOf, readObject } from "./fields.ts";
import { Ledger } from "./ledger.ts";
import { eachLine, filesAt } from "./lines.ts";

type Run = Extract<ReportDatasets["lockRuns"], { kind: "run" }>;

const ENDINGS = ["passed", "failed", "canceled", "wait_failed"];

const TEXT = String.raw`"[^"\\]+"`;
const FIELD = String.raw`(?:,"\w+":(?:${TEXT}|\d+(?:\.\d+)?(?:e-\d+)?))`;
/** A whole event as checklock writes it, and its two times. Most lie outside the window, and need no parsing. */
const USUAL = new RegExp(
  `^{"schema":1,"run_id":${TEXT},"host":${TEXT}${FIELD}{0,9}?,"started_at":"([^"]+)","at":"([^"]+)"${FIELD}{0,30}}$`,
);

const larger = (a: number | null, b: number | null) => (a === null || (b !== null && b > a) ? b : a);

/** Folds each run's lines into one row by their maxima, so that a line read twice changes nothing. */
export function readLockRuns(path: string, span: Span, { hostname, worker_host }: HostLogs, replayed: number) {
  const ledger = new Ledger(path, span);
  const runs = new Map<string, Run>();
  const others = new Set<string>();
  let ours = false;
  // Each line of a run repeats its start, and reading a time is a good part of the work.
  let start: { text?: unknown; at: number | null } = { at: null };
  const startOf = (text: unknown) => {
    if (text !== start.text) start = { text, at: instantOf(text) };
    return start.at;
  };
  const passedOver = (line: string) => {
    const times = USUAL.exec(line);
    const [at, seen] = times ? [startOf(times[1]), instantOf(times[2])] : [null, null];
    if (at === null || seen === null || inSpan({ at, until: seen + MINUTE }, span)) return false;
    ledger.saw(seen);
    ledger.saw(at);
    return true;
  };
  for (const file of filesAt(path, /validation-events.*\.jsonl$/)) {
    eachLine(file, (line, number) => {
      if (ours && passedOver(line)) return;
      const event = readObject(line);
      if (!event) return ledger.skip(file, number);
      const [id, seen] = [nameOf(event.run_id), instantOf(event.at)];
      if (seen !== null) ledger.saw(seen);
      if (id === null) return ledger.legacy++;
      const [at, machine] = [startOf(event.started_at), nameOf(event.host)];
      if (at === null || seen === null || machine === null) return ledger.skip(file, number);
      ledger.saw(at);
      if (hostname !== undefined && machine.toLowerCase() !== hostname.toLowerCase()) return others.add(machine);
      ours = true;
      const waited = numberOf(event.wait_seconds);
      const until = Math.max(seen, at + (waited ?? 0) * SECOND);
      if (seen > replayed || !inSpan({ at, until }, span)) return;
      const key = `${machine} ${id}`;
      const run = runs.get(key) ?? {
        project: null,
        at,
        until,
        kind: "run",
        run: id,
        item: nameOf(event.identifier),
        machine,
        worker: worker_host ?? null,
        wait_seconds: null,
        hold_seconds: null,
        wait_complete: false,
        terminal: false,
        queue: [],
      };
      runs.set(key, run);
      const phase = String(event.phase).toLowerCase();
      run.until = Math.max(run.until, until);
      run.wait_seconds = larger(run.wait_seconds, waited);
      run.hold_seconds = larger(run.hold_seconds, numberOf(event.hold_seconds));
      run.terminal ||= ENDINGS.includes(phase);
      run.wait_complete ||= run.terminal || phase === "running";
      // Zero means that the queue was not looked up.
      const size = numberOf(event.queue_size);
      if (size && size !== run.queue.at(-1)?.[1]) run.queue.push([seen, size]);
    });
  }
  if (!ours && others.size)
    throw new Error(`no validation event is from ${hostname}; the hostnames are ${[...others].slice(0, 5).join(", ")}`);
  return ledger.read([...runs.values()], "validation events");
}
