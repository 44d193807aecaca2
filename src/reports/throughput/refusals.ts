import { countOf } from "../../evidence/phrases.ts";
import { HOUR } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import { startOf } from "../periods.ts";
import { figure, label, report } from "../report.ts";
import { byProject, perGroup, sorted, sum } from "../totals.ts";

const BACKPRESSURE = "provider_rate_window_backpressure";

export const refusals = report({
  question: "When did the provider's rate window hold work back?",
  caveat: "Refusals are sampled polls, so they show that a mechanism acted, and not for how long.",
  next: "set these hours beside the concurrency report before you blame the rate window for a ceiling.",
  datasets: ["refusals"],
  tables: {
    by_reason: {
      title: "Every reason for skipping work",
      columns: {
        project_id: label("Project"),
        reason: label("Reason", "text", "(unrecorded)"),
        sampled_refusals: figure("Refusals"),
      },
    },
    rows: {
      title: "Rate window refusals, by hour",
      columns: { project_id: label("Project"), hour: label("Hour", "time"), sampled_refusals: figure("Refusals") },
      shape: "events",
      folded: true,
    },
  },
  find({ rows: { refusals: all } }) {
    const count = (group: typeof all) => sum(group, (row) => row.count);
    const held = all.filter(({ reason }) => reason === BACKPRESSURE);
    const rows = perGroup(held, [({ at }) => startOf(at, HOUR), byProject], (group, { project, at }) => ({
      project_id: project,
      hour: iso(startOf(at, HOUR)),
      sampled_refusals: count(group),
    }));
    const reasons = perGroup(all, [byProject, (row) => row.reason], (group, { project, reason }) => ({
      project_id: project,
      reason,
      sampled_refusals: count(group),
    }));
    const hours = new Set(rows.map(({ hour }) => hour)).size;
    return {
      answer: `The rate window caused ${count(held)} of ${countOf(count(all), "sampled refusal")}, in ${countOf(hours, "hour")}.`,
      tables: {
        by_reason: sorted(reasons, "-sampled_refusals", "project_id", "reason"),
        rows: sorted(rows, "hour", "project_id"),
      },
    };
  },
});
