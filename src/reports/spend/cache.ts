import { countOf } from "../../evidence/phrases.ts";
import type { ReportDatasets } from "../datasets.ts";
import { show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, perGroup, ratio, sorted, sum, sumKnown } from "../totals.ts";

type Session = ReportDatasets["sessions"];

/** Over the sessions that record the part, since the others would count as zero. */
function share(
  sessions: readonly Session[],
  part: (row: Session) => number | null,
  whole: typeof part,
  places: number,
) {
  return ratio(
    sumKnown(sessions, part),
    sum(sessions, (row) => part(row) !== null && whole(row)),
    places,
  );
}

const input = (row: Session) => row.input;
const cached = (row: Session) => row.cached;
const output = (row: Session) => row.output;
const reasoning = (row: Session) => row.reasoning;
const total = (row: Session) => row.total;

export const cache = report({
  question: "How much of each project's input was read from the cache?",
  caveat: "Only recorded phase events count. Cached tokens are part of input, and reasoning is part of output.",
  next: "the cost report weighs these tokens by each model's rates.",
  datasets: ["sessions"],
  tables: {
    rows: {
      title: "Cache ratio",
      columns: {
        project_id: label("Project"),
        sessions: minor(figure("Sessions")),
        input: figure("Input", "large"),
        cached: minor(figure("Cached", "large", { lacks: "cached_null" })),
        cache_ratio: figure("Cache ratio", "share"),
        output: minor(figure("Output", "large")),
        output_share: figure("Output share", "share"),
        reasoning: minor(figure("Reasoning", "large", { lacks: "reasoning_null" })),
        reasoning_share: minor(figure("Reasoning share", "share")),
        cached_null: minor(figure("Cache unknown")),
        reasoning_null: minor(figure("Reasoning unknown")),
      },
    },
  },
  find({ rows: { sessions } }) {
    const rows = perGroup(sessions, [byProject], (group, { project }) => ({
      project_id: project,
      sessions: group.length,
      input: sumKnown(group, input),
      cached: sumKnown(group, cached),
      cache_ratio: share(group, cached, input, 3),
      output: sumKnown(group, output),
      output_share: share(group, output, total, 4),
      reasoning: sumKnown(group, reasoning),
      reasoning_share: share(group, reasoning, total, 4),
      cached_null: sum(group, (row) => row.cached === null),
      reasoning_null: sum(group, (row) => row.reasoning === null),
    }));
    const [lowest] = sorted(rows, "cache_ratio", "project_id");
    const found =
      lowest?.cache_ratio === null
        ? "the cache ratio is unknown, since none records its cached tokens"
        : `the lowest cache ratio is ${show(lowest?.cache_ratio ?? null, "share")}, in ${lowest?.project_id}`;
    return {
      answer: lowest ? `Over ${countOf(sessions.length, "session")}, ${found}.` : "No session was recorded.",
      tables: { rows: sorted(rows, "-input", "project_id") },
    };
  },
});
