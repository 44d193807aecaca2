import { countOf } from "../../evidence/phrases.ts";
import { HOUR } from "../../input/duration.ts";
import { show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, perGroup, round, sorted, sum } from "../totals.ts";

export const lanes = report({
  question: "Which projects and lanes took the agents' time?",
  caveat: "An occupied slot is not delivery, and an attempt reclaimed after a restart counts the downtime as work.",
  next: "for a lane with many hours, the dispatches report names the issues that came back.",
  datasets: ["dispatches"],
  tables: {
    rows: {
      title: "Agent hours per lane",
      columns: {
        project_id: label("Project"),
        lane: label("Lane"),
        dispatches: figure("Dispatches"),
        agent_hours: figure("Hours"),
        reclaimed_hours: minor(figure("Of which reclaimed")),
      },
    },
  },
  find({ rows: { dispatches }, span }) {
    const hours = (group: typeof dispatches) =>
      round(sum(group, ({ at, until }) => Math.min(until, span.to) - Math.max(at, span.from)) / HOUR, 2);
    const rows = perGroup(dispatches, [byProject, ({ lane }) => lane?.toLowerCase() ?? null], (group, first) => ({
      project_id: first.project,
      // Of a lane's spellings, the same one whichever host is read first.
      lane: [...new Set(group.map(({ lane }) => lane))].sort()[0] ?? "(unrecorded)",
      dispatches: group.length,
      agent_hours: hours(group),
      reclaimed_hours: hours(group.filter(({ reclaimed }) => reclaimed)),
    }));
    const [top] = sorted(rows, "-agent_hours", "-dispatches", "project_id", "lane");
    return {
      answer: top
        ? `${countOf(hours(dispatches), "agent hour")}; ${top.project_id} took the most in ${top.lane}, ${show(top.agent_hours)}.`
        : "No attempt ran.",
      tables: { rows },
    };
  },
});
