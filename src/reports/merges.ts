import { type Span, within } from "../evidence/span.ts";
import type { ReportDatasets } from "./datasets.ts";
import { byItem, byProject, least, perGroup } from "./totals.ts";

type Merge = ReportDatasets["merges"];

/**
 * From every host's evidence, earlier evidence included, the merges that first happened in the span: one row for an
 * item's first evidence of any kind, and one marked `strict` for its first real merge.
 */
export function firstMerges(evidence: readonly Merge[], span: Span): Merge[] {
  const firsts = (rows: readonly Merge[], strict: boolean) =>
    perGroup(rows, [byProject, byItem], (group, { project, item, at }) => ({
      project,
      item,
      at: least(group, (row) => row.at) ?? at,
      strict,
    }));
  return firsts(evidence, false)
    .concat(
      firsts(
        evidence.filter(({ strict }) => strict),
        true,
      ),
    )
    .filter(({ at }) => within(span, at));
}
