import { DAY } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { ReportDatasets } from "../datasets.ts";
import { atLeast } from "../format.ts";
import { holds, startOf, touches } from "../periods.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, perGroup, sorted, sum } from "../totals.ts";
import {
  FALLBACK_COLUMNS,
  fallbackOf,
  MERGE_COLUMNS,
  MERGE_PROXY,
  mergeCounts,
  mergeWords,
  tokenSum,
} from "./tokens.ts";

type Entry = ReportDatasets["sessions" | "attemptTokens" | "merges"];

const SPEND = {
  recorded_tokens: minor(figure("Recorded", "large")),
  ...FALLBACK_COLUMNS,
  ...MERGE_COLUMNS,
  tokens_per_merged_pr: { ...tokenSum("Per merge"), absent: "no merge" },
};

type Spend = Record<Exclude<keyof typeof SPEND, "tokens_per_merged_pr">, number>;

function spendOf(entries: readonly Entry[]): Spend {
  return {
    recorded_tokens: sum(entries, (entry) => "total" in entry && entry.total),
    ...fallbackOf(entries.filter((entry) => "metrics" in entry)),
    ...mergeCounts(entries.filter((entry) => "strict" in entry)),
  };
}

function withRatio(spend: Spend) {
  const { recorded_tokens, fallback_tokens, merged_prs } = spend;
  return { ...spend, tokens_per_merged_pr: merged_prs ? (recorded_tokens + fallback_tokens) / merged_prs : null };
}

export const tokensDaily = report({
  question: "What is the health metric: tokens per merge, per project and UTC day?",
  caveat:
    "A partial day holds unfinished work, so it is no regression; merges are the runbook's proxy, not GitHub's word.",
  next: "compare whole days only; for a costly one, the tokens-by-outcome report says where the tokens went.",
  method: `Tokens are every session's phase event, by its start, plus the metrics of attempts that have none. ${MERGE_PROXY}`,
  datasets: ["sessions", "attemptTokens", "merges"],
  sums: [],
  tables: {
    by_project: {
      title: "Over the whole window",
      columns: { project_id: label("Project"), tokens: tokenSum("Tokens"), ...SPEND },
    },
    rows: {
      title: "By day",
      shape: "events",
      folded: true,
      columns: { project_id: label("Project"), day: label("Day"), ...SPEND, partial: figure("Partial day", "text") },
    },
  },
  find({ rows: { sessions, attemptTokens, merges }, span, gaps }) {
    const entries: Entry[] = [...sessions, ...attemptTokens.filter(({ recorded }) => recorded === null), ...merges];
    const rows = perGroup(entries, [byProject, ({ at }) => Math.floor(at / DAY)], (group, { project, at }) => {
      const day = { from: startOf(at, DAY), to: startOf(at, DAY) + DAY };
      const partial = !holds(span, day) || touches(gaps(project).some, day);
      return { project_id: project, day: iso(at).slice(0, 10), ...withRatio(spendOf(group)), partial };
    });
    const projects = perGroup(rows, [(row) => row.project_id], (days, { project_id }) => {
      const total = (key: keyof Spend) => sum(days, (day) => day[key]);
      const spend = withRatio({
        recorded_tokens: total("recorded_tokens"),
        fallback_tokens: total("fallback_tokens"),
        unknown_attempts: total("unknown_attempts"),
        merged_prs: total("merged_prs"),
        strict_merged_prs: total("strict_merged_prs"),
      });
      return { project_id, tokens: spend.recorded_tokens + spend.fallback_tokens, ...spend };
    });
    const tokens = atLeast(
      sum(projects, (row) => row.tokens),
      sum(projects, (row) => row.unknown_attempts),
      "large",
    );
    const partial = [...new Set(rows.filter((row) => row.partial).map(({ day }) => day))].sort();
    return {
      answer: `All sessions spent ${tokens} tokens, for ${mergeWords(merges)}.`,
      notes: [partial.length > 0 && `Partial days: ${partial.join(", ")}.`],
      tables: { by_project: sorted(projects, "-tokens", "project_id"), rows: sorted(rows, "project_id", "day") },
    };
  },
});
