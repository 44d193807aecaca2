import { concurrencyOf, timeAtLevels } from "../../evidence/concurrency.ts";
import { groupBy } from "../../evidence/group.ts";
import { countOf } from "../../evidence/phrases.ts";
import { intersect, lengthOf, type Span, union, within } from "../../evidence/span.ts";
import { SECOND } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { ReportDatasets } from "../datasets.ts";
import { show } from "../format.ts";
import { figure, label, minor, report } from "../report.ts";
import { byItem, most, perGroup, ratio, round, sorted, sum } from "../totals.ts";

type Run = Extract<ReportDatasets["lockRuns"], { kind: "run" }>;
type Attempt = ReportDatasets["codeAttempts"];

const seconds = (spans: readonly (Span | null)[]) => round(sum(spans, (span) => span && lengthOf(span)) / SECOND, 3);

/** An interrupted run waited only as long as it was seen to. */
const waitOf = ({ at, wait_seconds }: Run): Span => ({ from: at, to: at + (wait_seconds ?? 0) * SECOND });

/** Which `worker_host` ran on a machine: the configured one, the only one, or one of the same name. */
function workerOf({ worker, machine }: Run, host: string, alone: boolean, attempts: readonly Attempt[]): string | null {
  const workers = [...new Set(attempts.map((attempt) => attempt.worker))];
  const guesses = alone ? [machine, host, "", workers.length === 1 ? workers[0] : undefined] : [machine];
  return worker ?? guesses.find((guess) => guess !== undefined && workers.includes(guess)) ?? null;
}

/** A run belongs to an attempt only if it began in exactly one of its issue. Waits that overlap count once. */
function attribution(runs: readonly Run[], attempts: readonly Attempt[], span: Span) {
  const ofItem = groupBy(attempts, byItem);
  const matched = runs.flatMap((run) => {
    const [attempt, other] = (ofItem.get(run.item ?? "") ?? []).filter(
      ({ at, until }) => at <= run.at && run.at <= until,
    );
    return attempt && !other ? [{ attempt, wait: waitOf(run) }] : [];
  });
  const held = (attempt: Attempt) => intersect({ from: attempt.at, to: attempt.until }, span);
  const waits = perGroup(
    matched,
    [({ attempt }) => attempt.item, ({ attempt }) => attempt.at],
    (group, { attempt }) => {
      const during = held(attempt);
      return union(group.map(({ wait }) => wait)).map((wait) => during && intersect(wait, during));
    },
  );
  const waited = matched.length ? seconds(waits.flat()) : null;
  const dispatched = attempts.length ? seconds(attempts.map(held)) : null;
  return {
    unattributed_runs: runs.length - matched.length,
    dispatched_seconds: dispatched,
    attributed_wait_seconds: waited,
    observed_wait_fraction: ratio(waited, dispatched, 6),
  };
}

function depths(runs: readonly Run[], span: Span) {
  const [time = []] = timeAtLevels(
    runs.map(waitOf).map(({ from, to }) => ({ started: from, ended: to })),
    [span],
  );
  // Idle time is left out, and the sweep wants whole numbers.
  const busy = time.map((length, depth) => (depth ? Math.round(length) : 0));
  const total = sum(busy, (length) => length);
  const levels = total ? concurrencyOf(busy) : null;
  return {
    seconds_with_waiters: total / SECOND,
    mean_busy_queue_depth: ratio(
      sum([...busy.entries()], ([depth, length]) => depth * length),
      total,
      4,
    ),
    median_busy_queue_depth: levels?.median ?? null,
    p90_busy_queue_depth: levels?.p90 ?? null,
    max_instrumented_queue_depth: levels?.max ?? null,
  };
}

export const validationLock = report({
  question: "How much time does the validation lock cost?",
  caveat:
    "The wait fraction is a lower bound, and depths cover only recorded runs. Whole-run times must not be summed into a day's total.",
  next: "collect one whole busy UTC day before you choose a remedy.",
  method:
    "The fraction is uniquely attributed waiting over the time of dispatched coding attempts. Depth is weighted by time with waiters.",
  datasets: ["lockRuns"],
  optional: ["codeAttempts"],
  tables: {
    rows: {
      title: "Each host's lock",
      shape: "totals",
      columns: {
        host: label("Host"),
        hostname: label("Hostname"),
        worker_host: figure("worker_host", "text"),
        observed_wait_fraction: figure("Wait fraction", "share"),
        attributed_wait_seconds: figure("Attributed waiting", "seconds"),
        dispatched_seconds: figure("Dispatched time", "seconds"),
        seconds_with_waiters: figure("Time with waiters", "seconds"),
        mean_busy_queue_depth: figure("Mean depth"),
        median_busy_queue_depth: figure("Median depth"),
        p90_busy_queue_depth: figure("p90 depth"),
        max_instrumented_queue_depth: figure("Max depth, recorded runs"),
        max_observed_queue_depth: figure("Max depth, by lookup"),
        observed_runs: figure("Runs"),
        incomplete_runs: figure("Incomplete runs"),
        unattributed_runs: figure("Unattributed runs"),
        malformed_records: figure("Malformed lines"),
        legacy_records: figure("Legacy lines"),
      },
    },
    runs: {
      title: "Each run, whole",
      shape: "events",
      columns: {
        host: minor(label("Host")),
        run_id: minor(label("Run")),
        identifier: label("Issue"),
        started_utc: minor(label("Started", "time")),
        wait_seconds: figure("Waited", "seconds"),
        hold_seconds: figure("Held", "seconds"),
        wait_complete: minor(figure("Wait ended", "text")),
        terminal: figure("Ended", "text"),
        max_observed_queue: minor(figure("Queue")),
      },
    },
  },
  find({ hosts, span }) {
    const each = hosts.map(({ host, rows: { lockRuns, codeAttempts } }) => {
      const runs = lockRuns.filter((row) => row.kind === "run");
      const skipped = lockRuns.filter((row) => row.kind === "skipped");
      const machines = perGroup(runs, [({ machine }) => machine], (group): Run[] => group);
      const rows = (machines.length ? machines : [[]]).map((own) => {
        const worker = own[0] ? workerOf(own[0], host, machines.length === 1, codeAttempts) : null;
        const waiting = own.filter((run) => waitOf(run).to >= span.from);
        return {
          host,
          hostname: own[0]?.machine ?? null,
          worker_host: worker,
          ...attribution(
            waiting,
            codeAttempts.filter((attempt) => attempt.worker === worker),
            span,
          ),
          ...depths(waiting, span),
          max_observed_queue_depth: most(own, ({ queue }) =>
            most(queue, ([at, size]) => (within(span, at) ? size : null)),
          ),
          observed_runs: waiting.length,
          incomplete_runs: sum(waiting, ({ terminal }) => !terminal),
          malformed_records: most(skipped, (row) => row.malformed) ?? 0,
          legacy_records: most(skipped, (row) => row.legacy) ?? 0,
        };
      });
      const whole = runs.map((run) => ({
        host,
        run_id: run.run,
        identifier: run.item,
        started_utc: iso(run.at),
        wait_seconds: run.wait_seconds,
        hold_seconds: run.hold_seconds,
        wait_complete: run.wait_complete,
        terminal: run.terminal,
        max_observed_queue: most(run.queue, ([, size]) => size),
      }));
      return { rows, whole };
    });
    const rows = each.flatMap((host) => host.rows);
    const runs = sorted(
      each.flatMap(({ whole }) => whole),
      "-wait_seconds",
      "started_utc",
      "run_id",
    );
    const [top] = sorted([...rows], "-observed_wait_fraction");
    const share =
      top && top.observed_wait_fraction !== null
        ? `Waiting took at least ${show(top.observed_wait_fraction, "share")} of dispatched time on ${top.host}`
        : "The wait fraction is unknown, since no run matches an attempt";
    return {
      answer: runs[0]
        ? `${share}; of ${countOf(runs.length, "run")}, the longest wait was ${show(runs[0].wait_seconds, "seconds")}.`
        : "No validation run was recorded.",
      notes: rows.map(
        ({ hostname, worker_host }) =>
          hostname !== null &&
          worker_host === null &&
          `No attempts are known to be ${hostname}'s. Give its database, and its worker_host if that has several.`,
      ),
      tables: { rows, runs },
    };
  },
});
