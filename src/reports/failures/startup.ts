import { countOf } from "../../evidence/phrases.ts";
import { SECOND } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { ReportDatasets } from "../datasets.ts";
import { figure, label, minor, report } from "../report.ts";
import { least, most, perGroup, sorted, sum } from "../totals.ts";
import { withLogged } from "./sightings.ts";

type Startup = ReportDatasets["startups"];

/** Cleanup and the close deadline lie between a failure and its record. */
const RECORDING_DELAY = 30 * SECOND;

function same(recorded: Startup, logged: Startup): boolean {
  const agree = (key: "project" | "item" | "stage" | "elapsed_ms") =>
    recorded[key] === null || logged[key] === null || recorded[key] === logged[key];
  const apart = Math.abs((recorded.failed ?? recorded.at) - (logged.failed ?? logged.at));
  return apart <= RECORDING_DELAY && (["project", "item", "stage", "elapsed_ms"] as const).every(agree);
}

/** A counter that only the other snapshot has was not observed as zero. */
function snapshot(own: Startup["before"], other: Startup["before"]): string | null {
  const names = Object.keys({ ...own, ...other }).sort();
  return own && names.map((name) => `${name}=${own[name] ?? "unknown"}`).join(" ");
}

export const startup = report({
  question: "Where do Codex start-ups stall?",
  caveat:
    "A start-up timeout is a missed handshake deadline, not a provider outage; an absent counter is unknown, not zero.",
  next: "if it recurs, follow the capture checklist below. A longer timeout or a restart is no diagnosis.",
  datasets: ["startups"],
  optional: ["loggedStartups"],
  tables: {
    by_stage: {
      title: "By stage",
      columns: {
        stage: label("Stage", "text", "unknown"),
        failures: figure("Failures"),
        min_elapsed_ms: figure("Shortest", "ms"),
        max_elapsed_ms: figure("Longest", "ms"),
        with_before_cleanup: minor(figure("Seen before cleanup")),
      },
    },
    rows: {
      title: "Each failed start-up",
      shape: "events",
      folded: true,
      columns: {
        at: label("When", "time"),
        host: label("Host"),
        project_id: label("Project", "text", "unknown"),
        identifier: label("Issue"),
        origin: figure("From", "text"),
        stage: figure("Stage", "text"),
        elapsed_ms: figure("Waited", "ms"),
        deadline_ms: figure("Deadline", "ms"),
        concurrent_startups: figure("Starting"),
        active_workers: figure("Workers"),
        before_cleanup: figure("Before cleanup", "text"),
        after_cleanup: figure("After cleanup", "text"),
      },
    },
  },
  find({ hosts }) {
    const rows = hosts.flatMap(({ host, rows: { startups, loggedStartups } }) =>
      withLogged(
        startups,
        loggedStartups.filter((row) => row.kind !== "skipped"),
        same,
      ).map((row) => ({
        at: iso(row.at),
        host,
        project_id: row.project,
        identifier: row.item,
        origin: row.kind,
        stage: row.stage,
        elapsed_ms: row.elapsed_ms,
        deadline_ms: row.deadline_ms,
        concurrent_startups: row.concurrent_startups,
        active_workers: row.active_workers,
        before_cleanup: snapshot(row.before, row.after),
        after_cleanup: snapshot(row.after, row.before),
      })),
    );
    const stages = perGroup(rows, [({ stage }) => stage], (group, { stage }) => ({
      stage,
      failures: group.length,
      min_elapsed_ms: least(group, (row) => row.elapsed_ms),
      max_elapsed_ms: most(group, (row) => row.elapsed_ms),
      with_before_cleanup: sum(group, (row) => row.before_cleanup !== null),
    }));
    const [top] = sorted(stages, "-failures", "stage");
    return {
      answer: top
        ? `${countOf(rows.length, "start-up")} failed, ${top.failures} at ${top.stage ?? "an unknown stage"}.`
        : "No failed start-up was recorded.",
      tables: { by_stage: stages, rows: sorted(rows, "-at", "host", "identifier") },
    };
  },
});
