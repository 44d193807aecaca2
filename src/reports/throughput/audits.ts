import { countOf } from "../../evidence/phrases.ts";
import { isoOrNull } from "../../input/time.ts";
import { UNFINISHED } from "../datasets.ts";
import { figure, label, minor, report } from "../report.ts";
import { byItem, byProject, most, perGroup, sorted, sum } from "../totals.ts";

const COUNTS = {
  waits: figure("Waits"),
  waits_during_audit: minor(figure("While an audit ran")),
  sessions: figure("Sessions"),
  unfinished_sessions: minor(figure("Unfinished")),
  results: figure("Results"),
  passed: minor(figure("Passed")),
};

export const audits = report({
  question: "Is work waiting for security audits that never start?",
  caveat: "Only completed audits leave a result, so a missing result cannot show that an audit did not start.",
  next: "for an issue that waited with no audit seen, widen the window before you conclude that none was launched.",
  datasets: ["audits"],
  tables: {
    by_project: { title: "Waits, audit sessions and results", columns: { project_id: label("Project"), ...COUNTS } },
    rows: {
      title: "Issues that waited",
      columns: {
        project_id: minor(label("Project")),
        issue: label("Issue"),
        ...COUNTS,
        results: minor(COUNTS.results),
        finding: figure("Finding", "text"),
        latest_wait: minor(figure("Latest wait", "time")),
      },
    },
  },
  find({ rows: { audits: all } }) {
    const issues = perGroup(all, [byProject, byItem], (group, { project, item }) => {
      const [waits = [], sessions = [], results = []] = ["wait", "session", "result"].map((kind) =>
        group.filter((row) => row.kind === kind),
      );
      const ran = item === null ? [] : [...sessions, ...results];
      const during = sum(waits, ({ at }) => ran.some((audit) => audit.at <= at && at <= audit.until));
      const unfinished = sum(sessions, ({ until }) => until === UNFINISHED);
      const verdict = results.sort((a, b) => a.until - b.until).at(-1)?.verdict ?? "undetermined";
      const withoutResult = sessions.length ? "ran, no result" : "no audit seen";
      return {
        project_id: project,
        issue: item,
        waits: waits.length,
        waits_during_audit: during,
        sessions: sessions.length,
        unfinished_sessions: unfinished,
        results: results.length,
        passed: sum(results, (result) => result.verdict === "pass"),
        finding: unfinished ? "audit unfinished" : results.length ? `audited: ${verdict}` : withoutResult,
        latest_wait: isoOrNull(most(waits, ({ at }) => at)),
      };
    });
    const projects = perGroup(issues, [(row) => row.project_id], (group, { project_id }) => ({
      project_id,
      waits: sum(group, (row) => row.waits),
      waits_during_audit: sum(group, (row) => row.waits_during_audit),
      sessions: sum(group, (row) => row.sessions),
      unfinished_sessions: sum(group, (row) => row.unfinished_sessions),
      results: sum(group, (row) => row.results),
      passed: sum(group, (row) => row.passed),
    }));
    const rows = issues.filter(({ waits }) => waits > 0);
    const unseen = sum(rows, ({ sessions, results }) => sessions + results === 0);
    const ran = countOf(
      sum(projects, (row) => row.sessions),
      "audit session",
    );
    return {
      answer: rows.length
        ? `${countOf(rows.length, "issue")} waited for an audit, ${unseen} of them with no session or result in the window; ${ran} ran.`
        : `No wait for an audit was recorded; ${ran} ran.`,
      tables: {
        by_project: sorted(projects, "-waits", "project_id"),
        rows: sorted(rows, "sessions", "-waits", "project_id", "issue"),
      },
    };
  },
});
