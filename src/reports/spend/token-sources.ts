import { countOf } from "../../evidence/phrases.ts";
import { show } from "../format.ts";
import { figure, report } from "../report.ts";
import { sumKnown } from "../totals.ts";
import { ATTEMPT_TOKENS, attemptsIn, FALLBACK_COLUMNS, fallbackOf, tokenSum, tokensOf } from "./tokens.ts";

export const tokenSources = report({
  question: "How much of the attempts' spend is recorded, and how much is a fallback?",
  caveat: "An attempt's own metrics may hold only its last checkpoint, and one with none was not free.",
  next: "if the fallback is small, the tokens-by-outcome report can be trusted to say where the tokens went.",
  method: ATTEMPT_TOKENS,
  datasets: ["attemptTokens"],
  sums: ["metrics"],
  tables: {
    rows: {
      title: "Sources of attempts' tokens",
      shape: "totals",
      columns: {
        attempts: figure("Attempts"),
        with_session: figure("With a session"),
        with_phase_event: figure("With a phase event"),
        with_wa_metrics: figure("With metrics"),
        sum_wa_metrics_tokens: figure("Tokens in metrics", "large"),
        sum_pe_tokens: figure("Tokens in phase events", "large"),
        sum_coalesced_tokens: tokenSum("Tokens counted"),
        ...FALLBACK_COLUMNS,
      },
    },
  },
  find({ rows: { attemptTokens: attempts } }) {
    const row = {
      attempts: attemptsIn(attempts),
      with_session: attemptsIn(attempts, ({ launched }) => launched),
      with_phase_event: attemptsIn(attempts, ({ sessions }) => sessions > 0),
      with_wa_metrics: attemptsIn(attempts, ({ metrics }) => metrics !== null),
      sum_wa_metrics_tokens: sumKnown(attempts, ({ metrics }) => metrics),
      sum_pe_tokens: sumKnown(attempts, ({ recorded }) => recorded),
      sum_coalesced_tokens: sumKnown(attempts, tokensOf),
      ...fallbackOf(attempts),
    };
    return {
      answer: row.attempts
        ? `${show(row.with_phase_event)} of ${countOf(row.attempts, "attempt")} have recorded usage; ${show(row.fallback_tokens, "large")} tokens are a fallback, and the spend of ${show(row.unknown_attempts)} is unknown.`
        : "No attempt started.",
      tables: { rows: [row] },
    };
  },
});
