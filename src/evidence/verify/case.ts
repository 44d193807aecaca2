import { MINUTE } from "../../input/duration.ts";
import { FRESH, type Holding, holdingOf, namesBuild } from "../builds.ts";
import type { Question } from "../compare/frame.ts";
import type { Fix, Lineage, Trail } from "../fix.ts";
import { attemptsOf, type History, sampleOf } from "../history.ts";
import { commonestFingerprint, isWordless, onsetOf, strikes } from "../onset.ts";
import type { HostRead } from "../read.ts";
import type { Attempt, Build, Readback, Receipt, Stage } from "../rows.ts";
import { lengthOf, type Span } from "../span.ts";
import type { ClaimName } from "../status.ts";

export type Inquiry = Question & {
  now: number;
  since: number | null;
  /** With none, each project's most frequent one in the before window. */
  fingerprints: readonly string[];
  fix: Fix & { pr: number | null };
  /** What this kind of source can show. */
  claims: readonly ClaimName[];
  stages: readonly Stage[];
  /** Hosts that are no longer expected. */
  retired: readonly string[];
  /** Runners with an open exception, which clears only once what they hold is read back too. */
  awaited: readonly string[];
};

export type Evidence = History & {
  /** How far back attempts were asked for. */
  lookedFrom: number;
  receipts: HostRead<Receipt>[] | null;
  readbacks: Readback[] | null;
  lineage: ReadonlyMap<string, Lineage>;
  trail: Trail | null;
};

/** One project's attempts, and the failure that is followed in them. */
export type Case = {
  project: string;
  /** From every host, oldest first. */
  attempts: readonly Attempt[];
  fingerprints: readonly string[];
  struck: (attempt: Attempt) => boolean;
};

export function caseOf(
  project: string,
  { fingerprints: tracked, windows }: Inquiry,
  reads: readonly HostRead<Attempt>[],
): Case {
  const attempts = attemptsOf(reads, project);
  const fingerprints = tracked.length
    ? tracked
    : [commonestFingerprint(sampleOf(attempts, windows.before).trials) ?? []].flat();
  return { project, attempts, fingerprints, struck: strikes(fingerprints) };
}

/** The equal window before the incident. It may begin before `lookedFrom`, and then more has to be read. */
export function baselineOf({ attempts, struck }: Case, { since, windows }: Inquiry, lookedFrom: number): Span {
  // A failure whose text is lost may be the same one, and must not pass for the time before it.
  const mayBe = (attempt: Attempt) => struck(attempt) || isWordless(attempt);
  const history = sampleOf(attempts, { from: lookedFrom, to: windows.at }).trials;
  const onset = since ?? (history.some(struck) ? onsetOf(history, mayBe)?.at : undefined) ?? windows.before.from;
  return { from: Math.max(0, onset - lengthOf(windows.before)), to: onset };
}

/** From the rollout to as near now as a host must have been read. */
export function sinceRollout({ windows, now }: Inquiry): Span {
  return {
    from: windows.at,
    to: Math.max(windows.counted.after.to - (windows.closed ? 0 : FRESH), now - FRESH, windows.at),
  };
}

/** Tells whether a build holds the fix, once for each build. */
export function holderOf({ fix }: Inquiry, { lineage }: Evidence): (build: Build | null) => Holding["holds"] {
  const known = new Map<string, Holding["holds"]>();
  return (build) => {
    if (!build || !namesBuild(fix)) return "unknown";
    const key = `${build.version} ${build.commit}`;
    const holds = known.get(key) ?? holdingOf(build, fix, lineage).holds;
    known.set(key, holds);
    return holds;
  };
}

/** Tells an attempt that ran without the fix: by its own build or, if it recorded none, by what its host ran afterwards. */
export function oldBuildTest(inquiry: Inquiry, evidence: Evidence): (attempt: Attempt) => boolean {
  const holds = holderOf(inquiry, evidence);
  const oldUntil = new Map(
    (evidence.readbacks ?? [])
      .filter(({ running }) => holds(running) === "no")
      .map(({ target, observed }) => [target, (observed ?? 0) + MINUTE]),
  );
  return ({ build, host, started }) => {
    const own = holds(build);
    return own === "unknown" ? started < (oldUntil.get(host) ?? 0) : own === "no";
  };
}
