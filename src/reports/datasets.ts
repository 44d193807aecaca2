import type * as z from "zod";
import type { Span } from "../evidence/span.ts";
import type { REPORT_SCHEMAS } from "./schemas.ts";

/**
 * The rows that diagnosis reports read, beyond those of evidence/rows.ts; schemas.ts describes each.
 * All are plain JSON with `project` (null if it has none) and `at`, and `inSpan` says which ones a span selects.
 * `merges` may also be asked for `items`, over a span from the start of history; other items' rows do no harm.
 */
export type ReportDatasets = { [D in keyof typeof REPORT_SCHEMAS]: z.infer<(typeof REPORT_SCHEMAS)[D]> } & {
  attemptTokens: { count?: number };
};

/**
 * What a report needs of the attempts with `recorded` tokens, if it only adds those up by project. One row of
 * `attemptTokens` may then hold the sums of `count` such attempts, dated to the span's start, with what is not needed
 * left null. They agree in `state` and `class`, and either all or none have `metrics`.
 */
export const NEEDS = ["state", "class", "metrics"] as const;
export type Need = (typeof NEEDS)[number];

/** The `until` of something that has not finished: the last instant that a Date holds. */
export const UNFINISHED = 8.64e15;

/** A row belongs to the span that holds its `at` or, if it has an `until`, to every span that it reaches into. */
export function inSpan({ at, until = at }: { at: number; until?: number }, span: Span): boolean {
  return at < span.to && (at >= span.from || until > span.from);
}
