import { basename } from "node:path";
import { type Span, within } from "../../evidence/span.ts";
import { DAY } from "../../input/duration.ts";
import type { ReportDatasets } from "../../reports/datasets.ts";
import { instantOf, readObject } from "./fields.ts";
import { Ledger } from "./ledger.ts";
import { eachLine, filesAt } from "./lines.ts";
import { type Entry, entryOf, type Head, headOf, TOKEN_KINDS, type Usage } from "./rollout.ts";

type Thread = Extract<ReportDatasets["transcripts"], { kind: "thread" }>;
type Counts = Omit<Thread, "project" | "at" | "kind" | "thread" | "parent">;

const ORCHESTRATOR = "detent-orchestrator";

const NO_USAGE = { calls: null, input: null, cached: null, output: null, reasoning: null, total: null };
const UNKNOWN: Counts = {
  ...NO_USAGE,
  inherited: null,
  prompt_bytes: null,
  tool_outputs: null,
  tool_output_bytes: null,
};

/** The threads that the orchestrator started in a span. Nothing of a transcript is kept but ids and counts. */
export function readTranscripts(path: string, span: Span, replayed: number) {
  const ledger = new Ledger(path, span);
  const files = filesAt(path, /\.jsonl$/i);
  const heads: Head[] = [];
  for (const file of files) {
    // A name holds the day in the host's own zone, which spares opening the files of other days.
    const day = files.length > 1 ? instantOf(/^rollout-(\d{4}-\d\d-\d\d)/.exec(basename(file))?.[1]) : null;
    const far = day !== null && (day < span.from - 2 * DAY || day > span.to + DAY);
    const head = far ? null : headOf(file);
    if (head) heads.push(head);
    if (head || far) ledger.saw(head?.at ?? day ?? 0);
    else ledger.skip(file, 1);
  }
  const byId = new Map(heads.map((head) => [head.id, head.file]));
  const wanted = heads.filter(({ originator, at }) => originator === ORCHESTRATOR && within(span, at));
  const rows: Thread[] = [];
  let lineage: { parent: string | null; marks: Set<string> | null } = { parent: null, marks: new Set() };
  // Roots first, then siblings together, so that one parent's marks are held at a time.
  for (const head of wanted.sort((a, b) => (a.parent ?? "").localeCompare(b.parent ?? ""))) {
    const { id, parent, at } = head;
    if (parent !== null && parent !== lineage.parent) {
      const file = byId.get(parent) ?? files.find((name) => name.endsWith(`${parent}.jsonl`));
      lineage = { parent, marks: file ? marksIn(file) : null };
    }
    const counts = lineage.marks ? countOwn(head, lineage.marks, ledger, replayed) : UNKNOWN;
    rows.push({ project: null, at, kind: "thread", thread: id, parent, ...counts });
  }
  const others = heads.filter(({ at }) => within(span, at)).length - wanted.length;
  const notes = others ? [`Transcripts left out, since ${ORCHESTRATOR} did not start them: ${others}.`] : [];
  return { ...ledger.read(rows, "Codex transcripts"), notes };
}

function marksIn(file: string): Set<string> {
  const marks = new Set<string>();
  eachLine(file, (line) => {
    const entry = entryOf(readObject(line) ?? {});
    if (entry) marks.add(entry.mark);
  });
  return marks;
}

/** What a cumulative snapshot adds to the one before it. Where the count starts again, that is the last call alone. */
function added({ total, last }: Extract<Entry, { kind: "usage" }>, before: Usage | null, opensChild: boolean): Usage {
  const afresh = before
    ? (total.total ?? 0) < (before.total ?? 0) || (opensChild && last?.total === total.total)
    : opensChild;
  if (afresh) return last ?? total;
  const step = { ...total };
  for (const kind of TOKEN_KINDS)
    step[kind] = step[kind] === null ? null : Math.max(0, step[kind] - (before?.[kind] ?? 0));
  return step;
}

/** A thread's own counts. What it copied from its parent comes before its own first model call. */
function countOwn({ file, parent }: Head, copied: Set<string>, ledger: Ledger, replayed: number): Counts {
  const counts = { ...UNKNOWN, inherited: 0, tool_outputs: 0, tool_output_bytes: 0 };
  let before: Usage | null = null;
  let instructed = false;
  eachLine(file, (line, number) => {
    const record = readObject(line);
    if (!record) return ledger.skip(file, number);
    const at = instantOf(record.timestamp);
    if (at !== null) ledger.saw(at);
    const entry = at !== null && at > replayed ? null : entryOf(record);
    if (!entry) return;
    const own = counts.calls !== null || !copied.has(entry.mark);
    if (entry.kind === "usage") {
      // About half of all snapshots only repeat the one before.
      if (own && entry.total.total !== before?.total) {
        const step = added(entry, before, parent !== null && counts.calls === null);
        if (counts.calls === null) counts.inherited = (entry.total.total ?? 0) - (step.total ?? 0) || counts.inherited;
        counts.calls = (counts.calls ?? 0) + 1;
        for (const kind of TOKEN_KINDS) if (step[kind] !== null) counts[kind] = (counts[kind] ?? 0) + step[kind];
      } else if (!own) counts.inherited = entry.total.total ?? 0;
      before = entry.total;
    } else if (own && entry.kind === "output") {
      counts.tool_outputs++;
      counts.tool_output_bytes += entry.bytes;
    } else if (own && entry.kind === "message") counts.prompt_bytes ??= entry.bytes;
    // The prompt is the first message after the instructions.
    else if (entry.kind === "instructions" && !instructed && counts.calls === null)
      [instructed, counts.prompt_bytes] = [true, null];
  });
  return counts;
}
