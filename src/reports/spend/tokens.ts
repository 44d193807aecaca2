import { countOf } from "../../evidence/phrases.ts";
import type { ReportDatasets } from "../datasets.ts";
import { show } from "../format.ts";
import { figure, minor } from "../report.ts";
import { sum } from "../totals.ts";

type Spender = Pick<ReportDatasets["attemptTokens"], "recorded" | "metrics" | "count">;

export const ATTEMPT_TOKENS = "An attempt's tokens are those of its sessions' phase events, else its own metrics.";

export const MERGE_PROXY =
  "Merges are the runbook's proxy: an issue's first Done, delivery or finished merge attempt, on any host. Strict merges are those that Detent made or found made.";

export const FALLBACK_COLUMNS = {
  fallback_tokens: minor(figure("From metrics", "large")),
  unknown_attempts: minor(figure("Attempts without metrics")),
};

/** A sum of `tokensOf`, which is a lower bound while some attempts have none. */
export function tokenSum(title: string) {
  return figure(title, "large", { lacks: "unknown_attempts" });
}

export function tokensOf({ recorded, metrics }: Spender): number | null {
  return recorded ?? metrics;
}

/** How many attempts the rows stand for, or those of them that pass a test. */
export function attemptsIn<T extends Spender>(rows: readonly T[], test: (row: T) => boolean = () => true): number {
  return sum(rows, (row) => test(row) && (row.count ?? 1));
}

export function fallbackOf(attempts: readonly Spender[]) {
  return {
    fallback_tokens: sum(attempts, ({ recorded, metrics }) => (recorded === null ? metrics : 0)),
    unknown_attempts: attemptsIn(attempts, (attempt) => tokensOf(attempt) === null),
  };
}

export const MERGE_COLUMNS = { merged_prs: figure("Merges"), strict_merged_prs: figure("Strict") };

export function mergeCounts(merges: readonly ReportDatasets["merges"][]) {
  const strict = sum(merges, (merge) => merge.strict);
  return { merged_prs: merges.length - strict, strict_merged_prs: strict };
}

/** The end of an answer about spend per merge. */
export function mergeWords(merges: readonly ReportDatasets["merges"][]): string {
  const { merged_prs, strict_merged_prs } = mergeCounts(merges);
  return `${countOf(merged_prs, "merge")} by the runbook's proxy (${show(strict_merged_prs)} strict)`;
}
