import type { Coverage } from "./coverage.ts";
import type { Fix, Trail } from "./fix.ts";
import type { Judgement } from "./judge/verdict.ts";
import type { Projects } from "./read.ts";
import type { DeliveryKind, Receipt, Stage } from "./rows.ts";
import type { IsoSpan } from "./span.ts";
import type { ClaimName, Finding, Verdict } from "./status.ts";

export type Concurrency = { median: number; p90: number; max: number };

/** One project in one window. Null is what the source cannot tell. */
export type Side = {
  attempts: number;
  succeeded: number;
  failed: number;
  other: number;
  active: number;
  failure_classes: Record<string, number>;
  delivered: Record<DeliveryKind, number> | null;
  concurrency: Concurrency | null;
  /** Seconds in each stage. */
  stages: Record<string, { count: number; median: number; p90: number }> | null;
  /** Items held at the window's end, by lane. */
  holds: Record<string, number> | null;
};

export type ProjectComparison = {
  project: string;
  verdict: Verdict;
  reason: string;
  effect: Judgement["effect"];
  before: Side;
  after: Side;
  /** Hosts that a gap keeps out of both sides. */
  left_out: string[];
  /** What else changed, which could explain the figures. */
  changes: string[];
  /** Attempts in equal slices of both windows, for a chart. */
  slices: (IsoSpan & { attempts: number; failed: number })[];
};

export type Comparison = {
  source: string;
  windows: {
    before: IsoSpan;
    after: IsoSpan;
    closed: boolean;
    length: string;
    /** While the after window is open: the longest equal closed spans, which the figures cover. */
    so_far: { before: IsoSpan; after: IsoSpan } | null;
  };
  coverage: Coverage;
  projects: ProjectComparison[];
  /** What was worked out rather than given. */
  inferred: string[];
};

export type Target = {
  name: string;
  state: "running" | "outdated" | "staged" | "stale" | "offline" | "unknown";
  version: string | null;
  commit: string | null;
  observed_at: string | null;
  reason: string;
  projects: Projects;
  custody: { leases: number; unpublished: number } | null;
};

export type Builds = { fix: Fix & { pr: number | null }; targets: Target[]; trail: Trail | null };

export type ShownReceipt = Omit<Receipt, "at" | "project" | "item"> & { at: string };

export type CohortItem = {
  item: string;
  stages: Partial<Record<Stage, Finding & { receipt: ShownReceipt | null }>>;
  /** Whether this item shows that the repaired path works. */
  proves: boolean;
  landed: boolean;
  reason: string;
  remarks: string[];
};

export type Claim = Finding & {
  /** The figure for a table's cell, where there is one. */
  brief: string | null;
  /** What would move it on, while it is not verified. */
  next: string | null;
  receipts: string[];
  children: (Finding & { name: string })[];
};

export type TrackedFailure = {
  fingerprint: string;
  text: string | null;
  before: number;
  after: number;
  /** From the rollout until now, on builds that hold the fix. */
  since: number;
  last_seen: string | null;
};

export type ProjectVerification = ProjectComparison & {
  recovered: boolean;
  /** What most keeps it from having recovered. */
  blocker: Pick<Claim, "status" | "reason" | "next"> | null;
  claims: Record<ClaimName, Claim>;
  failures: TrackedFailure[];
  cohort: CohortItem[];
  /** When success had resumed before the rollout, so that the cause is not established. */
  resumed_at: string | null;
};

/** An exception that the evidence shows. The same condition has the same `key` at every check. */
export type Detected = {
  key: string;
  /** A `runner` blocks only `installed`; a `host` has unread history; an `item` is held or stuck. */
  kind: "runner" | "host" | "item";
  subject: string;
  projects: Projects;
  detail: string;
  next: string;
  trigger: string;
};

export type Verification = Omit<Comparison, "projects"> & {
  checked_at: string;
  builds: Builds;
  projects: ProjectVerification[];
  detected: Detected[];
  recovered: boolean;
  /** The answer and the next action, a sentence or two each. */
  answer: string;
  next: string;
};
