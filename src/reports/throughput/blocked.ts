import { countOf } from "../../evidence/phrases.ts";
import { isoOrNull } from "../../input/time.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, least, most, perGroup, sorted } from "../totals.ts";

export const blocked = report({
  question: "Why did work enter Blocked?",
  caveat: "These are the reasons recorded on entry into Blocked; they do not say what is blocked now.",
  next: "name an owner for the leading reason, and leave real human holds in place.",
  datasets: ["blocks"],
  tables: {
    rows: {
      title: "Entries into Blocked",
      columns: {
        project_id: label("Project"),
        recovery_reason: label("Reason"),
        blocked_entries: figure("Entries"),
        first_seen: minor(figure("First", "time")),
        latest_seen: minor(figure("Latest", "time")),
      },
    },
  },
  find({ rows: { blocks } }) {
    const rows = perGroup(blocks, [byProject, ({ reason }) => reason], (group, { project, reason }) => ({
      project_id: project,
      recovery_reason: reason ?? "(unrecorded)",
      blocked_entries: group.length,
      first_seen: isoOrNull(least(group, ({ at }) => at)),
      latest_seen: isoOrNull(most(group, ({ at }) => at)),
    }));
    const [top] = sorted(rows, "-blocked_entries", "project_id", "recovery_reason");
    return {
      answer: top
        ? `${countOf(blocks.length, "entry", "entries")} into Blocked, led by ${top.recovery_reason} in ${top.project_id}, ${top.blocked_entries}.`
        : "Nothing entered Blocked.",
      tables: { rows },
    };
  },
});
