import { countOf } from "../../evidence/phrases.ts";
import { iso } from "../../input/time.ts";
import type { ReportDatasets } from "../datasets.ts";
import { figure, label, minor, report } from "../report.ts";
import { most, perGroup, sorted, sum } from "../totals.ts";
import { withLogged } from "./sightings.ts";

type Scan = ReportDatasets["scans"];

/** Times to the nanosecond tell one scan from another, however often its error is logged. */
const identity = ({ stage, pid, start_ms, wait_ms }: Scan) => `${stage} ${pid} ${start_ms} ${wait_ms}`;

export const scans = report({
  question: "Are workspace scans missing their deadline?",
  caveat:
    "An old build says output_bytes=0 even when the scan wrote output, so a zero is shown as unknown, not as silence.",
  next: "if it recurs, sample the command's process while it still runs and keep draining its output. Do not raise the deadline.",
  method: "At stage wait the command had started. Start is the time to launch it, not for it to initialise.",
  datasets: ["scans"],
  optional: ["loggedScans"],
  tables: {
    by_host: {
      title: "By host",
      columns: {
        host: label("Host"),
        stage: label("Stage"),
        failures: figure("Failures"),
        max_wait_ms: figure("Longest wait", "ms"),
        output_unknown: minor(figure("Output unknown")),
      },
    },
    rows: {
      title: "Each failed scan",
      shape: "events",
      folded: true,
      columns: {
        at: label("When", "time"),
        host: label("Host"),
        project_id: label("Project", "text", "unknown"),
        identifier: label("Issue"),
        stage: figure("Stage", "text"),
        pid: figure("PID", "text"),
        start_ms: figure("Start", "ms"),
        wait_ms: figure("Wait", "ms"),
        deadline_ms: figure("Deadline", "ms"),
        output_bytes: figure("Output bytes"),
      },
    },
  },
  find({ hosts }) {
    const rows = hosts.flatMap(({ host, rows: { scans: recorded, loggedScans } }) => {
      const logged = perGroup(
        loggedScans.filter((row) => row.kind !== "skipped"),
        [identity],
        (_, first) => first,
      );
      return withLogged(recorded, logged, (one, other) => identity(one) === identity(other)).map((scan) => ({
        at: iso(scan.at),
        host,
        project_id: scan.project,
        identifier: scan.item,
        stage: scan.stage,
        pid: scan.pid,
        start_ms: scan.start_ms,
        wait_ms: scan.wait_ms,
        deadline_ms: scan.deadline_ms,
        output_bytes: scan.output_bytes || null,
      }));
    });
    const stages = perGroup(rows, [({ host }) => host, ({ stage }) => stage], (group, { host, stage }) => ({
      host,
      stage,
      failures: group.length,
      max_wait_ms: most(group, (row) => row.wait_ms),
      output_unknown: sum(group, (row) => row.output_bytes === null),
    }));
    return {
      answer: rows.length
        ? `${countOf(rows.length, "workspace scan")} failed, ${sum(rows, ({ stage }) => stage === "wait")} after starting.`
        : "No failed workspace scan was recorded.",
      tables: { by_host: sorted(stages, "-failures", "host", "stage"), rows: sorted(rows, "-at", "host", "pid") },
    };
  },
});
