import { countOf } from "../../evidence/phrases.ts";
import { iso, isoOrNull } from "../../input/time.ts";
import type { ReportDatasets } from "../datasets.ts";
import { show } from "../format.ts";
import { holds } from "../periods.ts";
import { figure, label, minor, report } from "../report.ts";
import { byProject, perGroup, ratio, sorted, sum } from "../totals.ts";

type Timing = Extract<ReportDatasets["githubTimings"], { kind: "hour" }>["timings"][number];

const NANOSECONDS = 1e6;
const BOUNDARIES = ["http_transport", "token_resolution_inclusive"];

const TIMING = {
  project_id: minor(label("Project")),
  stage: minor(label("Stage")),
  step: label("Step"),
  endpoint_family: label("Endpoint"),
  outcome: minor(label("Outcome")),
  boundary: label("Boundary"),
  query_purpose: minor(label("Purpose")),
  attempts: minor(figure("Attempts")),
  timed: minor(figure("Timed")),
  coverage: figure("Timed share", "share"),
  elapsed_sum_ms: minor(figure("Overlapping sum", "ms")),
  elapsed_max_ms: figure("Max", "ms"),
};

function byKey(project_id: string | null, timings: readonly Timing[]) {
  const key = (row: Timing) => [row.stage, row.step, row.family, row.outcome, row.boundary, row.purpose].join("\n");
  return perGroup(timings, [key], (group, { stage, step, family, outcome, boundary, purpose }) => {
    const [attempts, timed] = [sum(group, (row) => row.attempts), sum(group, (row) => row.timed)];
    const ms = (nanoseconds: number) => (timed ? nanoseconds / NANOSECONDS : null);
    return {
      project_id,
      stage,
      step,
      endpoint_family: family,
      outcome,
      boundary,
      query_purpose: purpose || null,
      attempts,
      timed,
      coverage: ratio(timed, attempts, 4),
      elapsed_sum_ms: ms(sum(group, (row) => row.sum_ns)),
      elapsed_max_ms: ms(group.reduce((longest, row) => Math.max(longest, row.max_ns), 0)),
    };
  });
}

export const githubTiming = report({
  question: "How long do Detent's GitHub requests take?",
  caveat: "Sums are overlapping work: never add token time to HTTP time, or take either from a stage's wall time.",
  next: "runtime acceptance needs one whole refresh on the deployed build; if the host records no build, give --deployed T.",
  method:
    "The timed share is timed over attempted, within one key. Actor queues, local work and pure network time are unknown.",
  datasets: ["githubTimings"],
  optional: ["deployments"],
  tables: {
    acceptance: {
      title: "Runtime acceptance",
      shape: "totals",
      columns: {
        host: label("Host"),
        status: figure("Acceptance", "text"),
        build: figure("Deployed build", "text"),
        deployed_at: figure("Running since", "time"),
        refresh_id: figure("Whole refresh", "text", { absent: "none" }),
        refresh_wall_ms: figure("Its wall time", "ms"),
        stage_wall: figure("Its stages", "text"),
        unobserved: figure("Boundaries not seen in it", "text"),
        rest_requests: figure("REST requests in the window"),
        fanout_deferred: figure("Deferred"),
        reserve_refused: figure("Refused"),
      },
    },
    rows: { title: "By fixed key", columns: TIMING },
    refresh: { title: "The accepted refresh, by fixed key", columns: { host: label("Host"), ...TIMING }, folded: true },
  },
  find({ hosts, span, deployed }) {
    const each = hosts.map(({ host, rows: { githubTimings, deployments } }) => {
      const all = githubTimings.filter((row) => row.kind === "hour");
      const hours = all.filter(({ at, until }) => holds(span, { from: at, to: until + 1 }));
      const build = deployments.toSorted((a, b) => a.at - b.at).at(-1);
      // A stated time cannot make a refresh of an earlier build count.
      const since = build || deployed !== undefined ? Math.max(build?.at ?? 0, deployed ?? 0) : null;
      const latest = hours
        .flatMap(({ project, refresh }) =>
          refresh && since !== null && refresh.began >= since ? [{ project, ...refresh }] : [],
        )
        .sort((a, b) => a.began - b.began)
        .at(-1);
      const unobserved = BOUNDARIES.filter((name) => !latest?.timings.some(({ boundary }) => boundary === name));
      const acceptance = {
        host,
        status: latest ? "recorded" : "pending",
        build: build?.version ?? null,
        deployed_at: isoOrNull(since),
        refresh_id: latest ? `${latest.id} at ${iso(latest.began)}` : null,
        refresh_wall_ms: latest?.wall_ms ?? null,
        stage_wall: latest
          ? Object.entries(latest.stages)
              .map(([name, ms]) => `${name} ${show(ms, "ms")}`)
              .join(", ")
          : null,
        unobserved: latest ? unobserved.join(", ") || "none" : null,
        rest_requests: sum(hours, (row) => row.requests),
        fanout_deferred: sum(hours, (row) => row.deferred),
        reserve_refused: sum(hours, (row) => row.refused),
      };
      const refresh = latest ? byKey(latest.project, latest.timings).map((row) => ({ host, ...row })) : [];
      return { hours, split: all.length - hours.length, acceptance, refresh };
    });
    const hours = each.flatMap((host) => host.hours);
    const rows = perGroup(hours, [byProject], (group, { project }) =>
      byKey(
        project,
        group.flatMap((row) => row.timings),
      ),
    ).flat();
    const [top] = sorted(rows, "-elapsed_max_ms", "project_id", "stage", "step", "endpoint_family", "boundary");
    const pending = each
      .filter(({ acceptance }) => acceptance.status === "pending")
      .map(({ acceptance }) => acceptance.host);
    const slowest = top
      ? `The longest observation was ${show(top.elapsed_max_ms, "ms")}, on ${top.endpoint_family}`
      : "No timing was logged";
    const untimed = sum(hours, (row) => row.untimed_events);
    return {
      answer: `${slowest}; runtime acceptance is ${pending.length ? `pending on ${pending.join(", ")}` : "recorded"}.`,
      notes: [
        untimed > 0 && `Logged by a build without timings: ${countOf(untimed, "scope event")}.`,
        each.some(({ split }) => split > 0) &&
          "A pushed hour that crosses the window's edge is left out. Use whole hours.",
      ],
      tables: { acceptance: each.map((host) => host.acceptance), rows, refresh: each.flatMap((host) => host.refresh) },
    };
  },
});
