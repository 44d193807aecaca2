import { fingerprint } from "../fingerprint/fingerprint.ts";
import { redact } from "../fingerprint/redact.ts";

export type Outcome = "succeeded" | "failed" | "other" | "active";

export const LANDING_STAGES = ["publication", "audit", "validation", "landing"] as const;
/** `job` is the one stage of a source whose work is run again rather than landed. */
export type Stage = (typeof LANDING_STAGES)[number] | "job";

export const DELIVERY_KINDS = ["autonomous", "operator", "correction", "unattributed"] as const;
export type DeliveryKind = (typeof DELIVERY_KINDS)[number];

export type Build = { version: string | null; commit: string | null };

/** A piece of work, by a name that means the same on every host. */
export type Item = { project: string; item: string };

/** One thing that went wrong in an attempt. Text and fingerprint are null when the source recorded no words. */
export type Failure = { item: string | null; text: string | null; fingerprint: string | null };

export type Attempt = {
  project: string;
  item: string | null;
  /** Where it ran, which for a hub or a file is not the reader's own host. */
  host: string;
  /** Attempts with one `run` succeed and fail together, as the jobs of a workflow run do. */
  run: string | null;
  started: number;
  /** When it stopped holding a slot, never before `started`; null when the source cannot tell. */
  ended: number | null;
  outcome: Outcome;
  /** How many attempts the row stands for: 1, except for a step of a counter. */
  count: number;
  build: Build | null;
  /** The source's own word for what went wrong. */
  class: string | null;
  /** Empty unless the query asked for `texts`. A deferral that carries an error has one too. */
  failures: readonly Failure[];
};

/** An item reaching its end state, as one host saw it. */
export type Landing = Item & {
  at: number;
  by: DeliveryKind;
  /** The pull request of a merge that the host only observed, so that GitHub can be asked who merged it. */
  observed: { repo: string; number: number } | null;
};

export type Receipt = Item & {
  stage: Stage;
  result: "passed" | "failed" | "running";
  at: number;
  /** Where to find it again, such as `alpha: audit run 29`. */
  ref: string;
  /** What was checked, such as `PR 12` or `make check-fast`. */
  scope: string | null;
  base: string | null;
  head: string | null;
  build: Build | null;
};

/** Time that one item spent in one stage, ending at `at`. */
export type Stay = { project: string; stage: string; at: number; length: number };

/** An item parked from `since`; `until` is null while it still is. */
export type Hold = Item & { lane: string; reason: string | null; human: boolean; since: number; until: number | null };

/** A scheduler's refusal or a reason for blocking an item, in its own redacted words. */
export type Signal = { project: string; item: string | null; kind: "refusal" | "blocked"; at: number; text: string };

export type Readback = {
  target: string;
  projects: string[] | "all";
  /** `silent`: asked, without a usable answer. `unasked`: there is no way to ask. */
  answer: "answered" | "silent" | "unasked";
  /** The build that it runs or, without an answer, the last one that it is known to have run. */
  running: Build | null;
  /** Applied or deployed, which is not running. */
  staged: Build | null;
  /** When `running` was last true. */
  observed: number | null;
  /** Where the reading comes from, or why there is none. */
  detail: string;
  /** What the target holds; null when the source cannot tell. */
  custody: { leases: number; unpublished: number } | null;
};

export const NO_FAILURES: readonly Failure[] = Object.freeze([]);

/** The one way from a source's raw error text to evidence, so that nothing unredacted is stored or posted. */
export function failureOf(item: string | null, raw: string | null | undefined): Failure {
  const text = raw?.trim() ? redact(raw.trim()) : null;
  return { item, text, fingerprint: text === null ? null : fingerprint(text) };
}

export function itemKey({ project, item }: Item): string {
  return `${project}\n${item}`;
}
