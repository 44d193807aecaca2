import { countOf } from "../../evidence/phrases.ts";
import { MINUTE } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import { atLeast } from "../format.ts";
import { startOf } from "../periods.ts";
import { figure, label, minor, report } from "../report.ts";
import { perGroup, sorted, sum } from "../totals.ts";
import { ATTEMPT_TOKENS, FALLBACK_COLUMNS, fallbackOf, tokenSum, tokensOf } from "./tokens.ts";

const names = (all: string[]) => [...new Set(all)].sort().join(",");

export const restarts = report({
  question: "When did service restarts abandon attempts, and what had those spent?",
  caveat: "Tokens lost is the spend of abandoned attempts; it does not prove that their work was discarded.",
  next: "match each minute with that host's service log: the fault is the host's, never the issue's.",
  method: `${ATTEMPT_TOKENS} An attempt belongs to the window in which it started.`,
  datasets: ["restarts"],
  tables: {
    rows: {
      title: "Abandoned at a restart",
      shape: "events",
      columns: {
        restart_minute: label("Minute", "time"),
        attempts_abandoned: figure("Attempts"),
        tokens_lost: tokenSum("Tokens lost"),
        hosts: figure("Hosts", "text"),
        projects: minor(figure("Projects", "text")),
        ...FALLBACK_COLUMNS,
      },
    },
  },
  find({ hosts }) {
    const all = hosts.flatMap(({ host, rows }) => rows.restarts.map((attempt) => ({ ...attempt, host })));
    const rows = perGroup(all, [({ ended }) => startOf(ended, MINUTE)], (group, { ended }) => ({
      restart_minute: iso(startOf(ended, MINUTE)),
      attempts_abandoned: group.length,
      tokens_lost: sum(group, tokensOf),
      hosts: names(group.map(({ host }) => host)),
      projects: names(group.map(({ project }) => project)),
      ...fallbackOf(group),
    }));
    const tokens = atLeast(sum(all, tokensOf), fallbackOf(all).unknown_attempts, "large");
    return {
      answer: all.length
        ? `Restarts abandoned ${countOf(all.length, "attempt")} in ${countOf(rows.length, "cluster")}, with ${tokens} tokens spent.`
        : "No restart abandoned an attempt.",
      tables: { rows: sorted(rows, "restart_minute") },
    };
  },
});
