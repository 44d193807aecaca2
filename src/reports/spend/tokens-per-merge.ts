import { groupBy } from "../../evidence/group.ts";
import { atLeast } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, ratio, sorted, sum, sumKnown } from "../totals.ts";
import {
  ATTEMPT_TOKENS,
  FALLBACK_COLUMNS,
  fallbackOf,
  MERGE_COLUMNS,
  MERGE_PROXY,
  mergeCounts,
  mergeWords,
  tokenSum,
  tokensOf,
} from "./tokens.ts";

const NO_MERGE = { absent: "no merge" };

export const tokensPerMerge = report({
  question: "How many tokens did each project's attempts spend per merge?",
  caveat:
    "Merges are the runbook's proxy, which an operator's closure meets too; sessions without an attempt are left out.",
  next: "the tokens-daily report gives the health metric, with every session in it.",
  method: `${ATTEMPT_TOKENS} ${MERGE_PROXY}`,
  datasets: ["attemptTokens", "merges"],
  tables: {
    rows: {
      title: "Tokens per merge",
      columns: {
        project_id: label("Project"),
        ...MERGE_COLUMNS,
        all_tokens: minor(tokenSum("Tokens")),
        merged_tokens: minor(figure("On merged work", "large", { absent: "none" })),
        tokens_per_merged_pr_all_basis: { ...tokenSum("Per merge"), ...NO_MERGE },
        tokens_per_merged_pr_merged_only: minor(figure("Merged only", "large", { absent: "none" })),
        all_sessions: minor(figure("Sessions")),
        sessions_per_merged_pr_all_basis: minor(figure("Sessions per merge", "number", NO_MERGE)),
        sessions_per_merged_pr_merged_only: minor(figure("Merged only", "number", { absent: "none" })),
        all_attempts: minor(figure("Attempts")),
        ...FALLBACK_COLUMNS,
      },
    },
  },
  find({ rows: { attemptTokens, merges } }) {
    const [spent, merged] = [groupBy(attemptTokens, byProject), groupBy(merges, byProject)];
    const rows = [...new Set([...spent.keys(), ...merged.keys()])].map((project_id) => {
      const attempts = spent.get(project_id) ?? [];
      const own = merged.get(project_id) ?? [];
      const items = new Set(own.flatMap(({ item, strict }) => (strict ? [] : [item])));
      const landed = attempts.filter(({ item }) => item !== null && items.has(item));
      const tokens = sum(attempts, tokensOf);
      const landedTokens = sumKnown(landed, (attempt) => tokensOf(attempt) ?? 0);
      const sessions = sum(attempts, (attempt) => attempt.sessions);
      return {
        project_id,
        ...mergeCounts(own),
        all_tokens: tokens,
        merged_tokens: landedTokens,
        tokens_per_merged_pr_all_basis: ratio(tokens, items.size, 0),
        tokens_per_merged_pr_merged_only: ratio(landedTokens, items.size, 0),
        all_sessions: sessions,
        sessions_per_merged_pr_all_basis: ratio(sessions, items.size, 2),
        sessions_per_merged_pr_merged_only: ratio(
          sumKnown(landed, (attempt) => attempt.sessions),
          items.size,
          2,
        ),
        all_attempts: attempts.length,
        ...fallbackOf(attempts),
      };
    });
    const tokens = atLeast(
      sum(rows, (row) => row.all_tokens),
      sum(rows, (row) => row.unknown_attempts),
      "large",
    );
    return {
      answer: `Attempts spent ${tokens} tokens, for ${mergeWords(merges)}.`,
      tables: { rows: sorted(rows, "-all_tokens", "project_id") },
    };
  },
});
