import { countOf } from "../../evidence/phrases.ts";
import { isoOrNull } from "../../input/time.ts";
import { figure, label, minor, report } from "../report.ts";
import { byItem, byProject, least, most, perGroup, sorted } from "../totals.ts";

export const dispatches = report({
  question: "Which issues were dispatched again and again?",
  caveat: "A dispatch proves only that a slot was taken, and not that anything was delivered.",
  next: "the repeats report shows whether they ran on the same head, and what that cost.",
  datasets: ["dispatches"],
  tables: {
    rows: {
      title: "Dispatches per issue",
      columns: {
        project_id: minor(label("Project")),
        issue: label("Issue"),
        dispatches: figure("Dispatches"),
        first_dispatch: minor(figure("First", "time")),
        latest_dispatch: figure("Latest", "time"),
      },
    },
  },
  find({ rows: { dispatches: all }, span }) {
    const started = all.filter(({ at }) => at >= span.from);
    const named = started.filter(({ item }) => item !== null);
    const rows = perGroup(named, [byProject, byItem], (group, { project, item }) => ({
      project_id: project,
      issue: item,
      dispatches: group.length,
      first_dispatch: isoOrNull(least(group, ({ at }) => at)),
      latest_dispatch: isoOrNull(most(group, ({ at }) => at)),
    }));
    const [top] = sorted(rows, "-dispatches", "-latest_dispatch", "project_id", "issue");
    const total = `${countOf(named.length, "dispatch", "dispatches")} of ${countOf(rows.length, "issue")}`;
    const nameless = started.length - named.length;
    const lead =
      top && top.dispatches > 1 ? `${top.issue} had the most, ${top.dispatches}` : "none was dispatched again";
    return {
      answer: top ? `${total}; ${lead}.` : "No issue was dispatched.",
      notes: [nameless > 0 && `Left out for want of an issue: ${countOf(nameless, "attempt")}.`],
      tables: { rows },
    };
  },
});
