import type { PrometheusConfig } from "../../config/sources/prometheus.ts";
import { type Attempt, failureOf, NO_FAILURES, type Outcome } from "../../evidence/rows.ts";
import { type Span, within } from "../../evidence/span.ts";
import { redact } from "../../fingerprint/redact.ts";
import { MINUTE } from "../../input/duration.ts";
import type { Labels, Series } from "./api.ts";
import { Target, timeOf } from "./target.ts";

/** Short enough to show an outage's shape. Steps are laid from the span's start, where the windows' edges are too. */
const STEP = MINUTE;

export type Counter = "total" | "failed" | "other";
export type Slice = Record<Counter | "health", Series[]>;

type Step = { at: number; total: number; other: number; failed: Map<string | null, number> | null };

/** Sums the counters' increases by project and step, as the slices of a span arrive in order. */
export class Tally {
  readonly targets = new Map<string, Target>();
  readonly #name: string;
  readonly #config: PrometheusConfig;
  readonly #span: Span;
  readonly #gap: number;
  readonly #steps = new Map<string, Map<number, Step>>();
  /** Each job's first sample. */
  readonly #jobs = new Map<string, number>();
  /** The projects that have a series of each counter. */
  readonly seen = { total: new Set<string>(), failed: new Set<string>(), other: new Set<string>() };

  constructor(name: string, config: PrometheusConfig, span: Span, gap: number) {
    this.#name = name;
    this.#config = config;
    this.#span = span;
    this.#gap = gap;
  }

  add(slice: Slice): void {
    const byTarget = new Map<Target, Series[]>();
    for (const series of Object.values(slice).flat()) {
      const [target, job = "", first] = [this.#targetOf(series.metric), series.metric.job, series.values[0]];
      byTarget
        .set(target, byTarget.get(target) ?? [])
        .get(target)
        ?.push(series);
      if (first) this.#jobs.set(job, Math.min(this.#jobs.get(job) ?? Number.POSITIVE_INFINITY, timeOf(first)));
    }
    for (const [target, series] of byTarget) {
      target.hear(series, (at) => at - (this.#jobs.get(series[0]?.metric.job ?? "") ?? at) > this.#gap);
    }
    for (const counter of ["total", "failed", "other"] as const) {
      for (const series of slice[counter]) this.#count(counter, series);
    }
  }

  /** A row for each step and outcome. `excess` names projects with more failures than their total allows. */
  attempts(texts: boolean): { rows: Attempt[]; excess: string[] } {
    const rows: Attempt[] = [];
    const excess: string[] = [];
    for (const [project, steps] of this.#steps) {
      // A scrape may catch the failed counter raised and the total not yet.
      let [owed, all] = [0, 0];
      for (const { at, total, other, failed } of [...steps.values()].sort((a, b) => a.at - b.at)) {
        const add = (outcome: Outcome, count: number, kind: string | null = null) => {
          if (count <= 0) return;
          const failures = texts && outcome === "failed" ? [failureOf(null, kind)] : NO_FAILURES;
          const row = { project, item: null, host: this.#name, run: null, started: at, ended: null };
          rows.push({ ...row, outcome, count, build: null, class: kind, failures });
        };
        owed += Math.round(other);
        add("other", Math.round(other));
        for (const [kind, count] of failed ?? []) {
          owed += Math.round(count);
          add("failed", Math.round(count), kind);
        }
        const succeeded = Math.max(0, Math.round(total - owed));
        add("succeeded", succeeded);
        owed += succeeded - total;
        all += total;
      }
      if (owed > 2 + all / 100) excess.push(project);
    }
    return { rows, excess };
  }

  #count(counter: Counter, series: Series): void {
    const { project_label: label, class_label: classLabel } = this.#config;
    const project = label ? series.metric[label] : this.#name;
    if (!project)
      throw new Error(
        `a series of its ${counter} counter has no label ${label}; check project_label, or select only series that have it`,
      );
    const target = this.#targetOf(series.metric);
    const steps = this.#steps.get(project) ?? new Map<number, Step>();
    const kind = redact(series.metric[classLabel ?? ""] ?? "") || null;
    this.#steps.set(project, steps);
    this.seen[counter].add(project);
    target.projects.add(project);
    target.count(`${counter} ${JSON.stringify(series.metric)}`, series, (sampled, by) => {
      // What a sample shows had finished before it was taken.
      const at = sampled - 1;
      if (!within(this.#span, at)) return;
      const index = Math.floor((at - this.#span.from) / STEP);
      const step = steps.get(index) ?? { at, total: 0, other: 0, failed: null };
      steps.set(index, step);
      step.at = Math.max(step.at, at);
      if (counter !== "failed") step[counter] += by;
      else step.failed = (step.failed ?? new Map()).set(kind, (step.failed?.get(kind) ?? 0) + by);
    });
  }

  #targetOf({ job = "", instance = "" }: Labels): Target {
    const key = `${job} ${instance}`.trim();
    const target = this.targets.get(key) ?? new Target(this.#gap);
    this.targets.set(key, target);
    return target;
  }
}
