import { atLeast, show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { perGroup, ratio, sorted, sum } from "../totals.ts";
import { ATTEMPT_TOKENS, attemptsIn, FALLBACK_COLUMNS, fallbackOf, tokenSum, tokensOf } from "./tokens.ts";

export const tokensByOutcome = report({
  question: "Which outcomes and error classes took the tokens?",
  caveat: "The sums include the metrics fallback, and an attempt without metrics has unknown spend, not none.",
  next: "for a costly class, the repeats report shows whether the same work was paid for twice.",
  method: ATTEMPT_TOKENS,
  datasets: ["attemptTokens"],
  sums: ["state", "class"],
  tables: {
    rows: {
      title: "Tokens by outcome",
      columns: {
        terminal_state: label("State", "text", "active"),
        error_class: label("Class"),
        n: figure("Attempts"),
        tokens: tokenSum("Tokens"),
        pct: minor(figure("Share", "percent", { lacks: "unknown_attempts" })),
        ...FALLBACK_COLUMNS,
      },
    },
  },
  find({ rows: { attemptTokens: attempts } }) {
    const total = sum(attempts, tokensOf);
    const rows = perGroup(attempts, [(row) => row.state, (row) => row.class], (group, first) => {
      const tokens = sum(group, tokensOf);
      const pct = ratio(100 * tokens, total, 1);
      return {
        terminal_state: first.state,
        error_class: first.class,
        n: attemptsIn(group),
        tokens,
        pct,
        ...fallbackOf(group),
      };
    });
    const [top] = sorted(rows, "-tokens", "terminal_state", "error_class");
    const spent = atLeast(
      total,
      sum(rows, (row) => row.unknown_attempts),
      "large",
    );
    const lead =
      top && total ? `; ${top.error_class ?? top.terminal_state ?? "active"} took ${show(top.pct, "percent")}` : "";
    return { answer: `Attempts spent ${spent} tokens${lead}.`, tables: { rows } };
  },
});
