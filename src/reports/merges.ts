import { groupBy } from "../evidence/group.ts";
import { type Span, within } from "../evidence/span.ts";
import type { ReportDatasets } from "./datasets.ts";

type Merge = ReportDatasets["merges"];

/**
 * From every host's evidence, earlier evidence included, the merges that first happened in the span: one row for an
 * item's first evidence of any kind, and one marked `strict` for its first real merge.
 */
export function firstMerges(evidence: readonly Merge[], span: Span): Merge[] {
  const merges: Merge[] = [];
  for (const [project, rows] of groupBy(evidence, (row) => row.project)) {
    const firsts = new Map<string, { any: number; strict: number }>();
    for (const { item, at, strict } of rows) {
      const first = firsts.get(item) ?? { any: at, strict: Number.POSITIVE_INFINITY };
      firsts.set(item, first);
      first.any = Math.min(first.any, at);
      if (strict) first.strict = Math.min(first.strict, at);
    }
    for (const [item, { any, strict }] of firsts) {
      if (within(span, any)) merges.push({ project, item, at: any, strict: false });
      if (within(span, strict)) merges.push({ project, item, at: strict, strict: true });
    }
  }
  return merges;
}
