import { countOf } from "../../evidence/phrases.ts";
import { atLeast } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { byItem, byProject, perGroup, sorted, sum } from "../totals.ts";
import { ATTEMPT_TOKENS, FALLBACK_COLUMNS, fallbackOf, tokenSum, tokensOf } from "./tokens.ts";

export const repeats = report({
  question: "Which issues were attempted again on the same head, and at what cost?",
  caveat: "The head is the pull request's, else the workspace's; an attempt whose head is unknown is left out.",
  next: "read the costliest sequence: the same ending each time points to a loop.",
  method: ATTEMPT_TOKENS,
  datasets: ["heads"],
  tables: {
    rows: {
      title: "Attempts on one head",
      columns: {
        project_id: minor(label("Project")),
        identifier: label("Issue"),
        head: minor(label("Head", "hash")),
        attempts: figure("Attempts"),
        repeat_tokens: tokenSum("Repeat tokens"),
        all_tokens: minor(tokenSum("All tokens")),
        ...FALLBACK_COLUMNS,
        sequence: minor(figure("Sequence", "text")),
      },
    },
  },
  find({ rows: { heads } }) {
    const named = heads.filter(({ item }) => item !== null);
    const rows = perGroup(named, [byProject, byItem, ({ head }) => head], (group) => group)
      .filter((group) => group.length > 1)
      .map((group) => {
        const [first, ...again] = group.sort((a, b) => a.at - b.at);
        return {
          project_id: first.project,
          identifier: first.item,
          head: first.head,
          attempts: group.length,
          repeat_tokens: sum(again, tokensOf),
          all_tokens: sum(group, tokensOf),
          ...fallbackOf(group),
          sequence: group.map(({ lane, state }) => `${lane ?? "(unrecorded)"}/${state ?? "active"}`).join(" > "),
        };
      });
    const again = countOf(
      sum(rows, ({ attempts }) => attempts - 1),
      "attempt",
    );
    const tokens = atLeast(
      sum(rows, (row) => row.repeat_tokens),
      sum(rows, (row) => row.unknown_attempts),
      "large",
    );
    return {
      answer: rows.length
        ? `${again} repeated a head, and spent ${tokens} tokens.`
        : `No head was repeated among ${countOf(named.length, "attempt")} with a known head.`,
      tables: { rows: sorted(rows, "-repeat_tokens", "-attempts", "project_id", "identifier", "head") },
    };
  },
});
