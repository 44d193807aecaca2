import { type Span, within } from "../evidence/span.ts";
import type { ReportDatasets } from "./datasets.ts";
import { byItem, byProject, least, tally } from "./tally.ts";

type Merge = ReportDatasets["merges"];

/**
 * From every host's evidence, earlier evidence included, the merges that first happened in the span: one row for an
 * item's first evidence of any kind, and one marked `strict` for its first real merge.
 */
export function firstMerges(evidence: readonly Merge[], span: Span): Merge[] {
  return tally(evidence, [byProject, byItem], (group, { project, item }) =>
    [false, true].flatMap((strict) => {
      const at = least(group, (row) => (row.strict || !strict ? row.at : null));
      return at !== null && within(span, at) ? [{ project, item, at, strict }] : [];
    }),
  ).flat();
}
