import { ACTIONS, sourcesFor } from "../../config/server.ts";
import { FRESH } from "../../evidence/builds.ts";
import { type Coverage, coverageOf } from "../../evidence/coverage.ts";
import { type HostRead, includes } from "../../evidence/read.ts";
import type { Attempt, Signal } from "../../evidence/rows.ts";
import { type IsoSpan, isoSpan, within } from "../../evidence/span.ts";
import { DAY } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import { readAll } from "../../sources/read.ts";
import type { Context } from "../context.ts";
import { readAttempts } from "../evidence/reading.ts";
import type { FlagsOf } from "../flag.ts";
import type { MATCH_FLAGS } from "./flags.ts";

export type History = {
  source: string;
  span: IsoSpan;
  coverage: Coverage;
  attempts: Attempt[];
  /** Null when the source records none. */
  signals: { rows: Signal[]; coverage: Coverage } | null;
};

const USUAL_SPAN = 30 * DAY;
/** In Actions each failure's text is a log to download. */
const JOB_SPAN = 7 * DAY;

/** The attempts and signals to look for a failure in; or, when no source was named and none is at hand, why not. */
export async function readHistory(flags: FlagsOf<typeof MATCH_FLAGS>, context: Context): Promise<History | string> {
  const { incident, config } = context;
  const to = Math.min(flags.to ?? context.now, context.now);
  if (flags.from !== undefined && flags.from >= to)
    throw new InputError(`--from ${iso(flags.from)} is not before ${iso(to)}. Give an earlier time.`);
  // With nothing configured or named, the fingerprint and its issues are still worth having.
  const optional = flags.source === undefined && sourcesFor(config, context.repo).every((name) => name === ACTIONS);
  const source = await context
    .source(flags.source, {
      branch: flags.branch ?? incident?.branch ?? undefined,
      job: flags.job ?? (incident?.jobs.length ? incident.jobs : undefined),
    })
    .catch((error: unknown) => {
      if (error instanceof InputError && optional) return error.message;
      throw error;
    });
  if (typeof source === "string") return source;

  const usual = to - (source.stages.includes("job") ? JOB_SPAN : USUAL_SPAN);
  const span = { from: flags.from ?? Math.min(usual, incident?.since ?? usual), to };
  const named = flags.project ?? (incident?.projects.length ? incident.projects : undefined);
  const { reads: attempts, projects } = await readAttempts({ source, projects: named, retired: [] }, [span], true);
  const signals = await readAll(source, "signals", { span, projects });
  // A host that pushes is always a little behind, which is no gap.
  const due = context.now - FRESH > span.from ? { ...span, to: Math.min(to, context.now - FRESH) } : span;
  const chosen = <T extends { project: string }>(reads: HostRead<T>[], timeOf: (row: T) => number) => ({
    rows: reads.flatMap(({ rows }) =>
      rows.filter((row) => within(span, timeOf(row)) && includes(projects ?? "all", row.project)),
    ),
    coverage: coverageOf(reads, [due], projects),
  });
  const started = chosen(attempts, (row) => row.started);
  return {
    source: source.name,
    span: isoSpan(span),
    coverage: started.coverage,
    attempts: started.rows,
    signals: signals && chosen(signals, (row) => row.at),
  };
}
