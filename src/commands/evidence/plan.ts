import type { Question } from "../../evidence/compare/frame.ts";
import { fitWindow } from "../../evidence/fit.ts";
import { windowsOf } from "../../evidence/windows.ts";
import { readFingerprint } from "../../fingerprint/fingerprint.ts";
import { DAY, MINUTE } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { iso } from "../../input/time.ts";
import type { Source } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import { type Flags, withIncident } from "./defaults.ts";
import { readAttempts, type Scope } from "./reading.ts";

/** How far back the beginning of an incident is looked for, in steps. */
const LOOKS = [3 * DAY, 10 * DAY, 30 * DAY];

/** A request with everything worked out. `flags` makes it again from nothing. */
export type Plan = { flags: Flags; scope: Scope; question: Question };

export function openScope(flags: Flags, context: Context): Promise<Source> {
  return context.source(flags.source, { branch: flags.branch, job: flags.job });
}

/** Completes typed flags from the incident, the repository's settings, GitHub and the history itself. */
export async function planOf(typed: Flags, context: Context): Promise<Plan> {
  const given = withIncident(typed, context.incident);
  given.fingerprint &&= [...new Set(given.fingerprint.map((word) => readFingerprint(word) ?? word))];
  if (given.window === undefined && context.settings.window) given.window = context.settings.window;
  const source = await openScope(given, context);
  const { flags, inferred } = source.stages.includes("job")
    ? await (await import("../infer.ts")).inferFromGitHub(given, context, source)
    : { flags: given, inferred: [] as string[] };
  const { at, until, align, since } = flags;
  if (at === undefined) {
    throw context.thread
      ? new InputError(
          "I do not know when the fix went out. Give --at, or record it on this issue.",
          "rollout --at now",
        )
      : new InputError("Say when the fix went out with --at, such as --at 2026-09-14T21:12:00Z or --at 3h ago.");
  }
  if (since !== undefined && since >= at) {
    throw new InputError(
      `The incident cannot begin (--since ${iso(since)}) after its rollout (${iso(at)}). Correct one of them.`,
    );
  }
  const retired = (context.incident?.retired ?? []).flatMap(({ host }) => [
    host,
    ...source.readers
      .map((reader) => reader.host)
      .filter((name) => name !== host && name.toLowerCase() === host.toLowerCase()),
  ]);
  const scope = { source, projects: flags.project, retired };
  // The times are checked before any history is read for a window.
  windowsOf({ at, until, align, window: flags.window ?? MINUTE }, context.now);
  const fit =
    flags.window === undefined
      ? await fitted(scope, Math.min(at, context.now), flags)
      : { window: flags.window, said: null };
  const windows = windowsOf({ at, until, align, window: fit.window }, context.now);
  return {
    flags: { ...flags, source: source.name, window: fit.window },
    scope,
    question: {
      source: source.name,
      windows,
      projects: flags.project,
      inferred: fit.said ? [...inferred, fit.said] : inferred,
    },
  };
}

async function fitted(scope: Scope, at: number, { since, fingerprint = [] }: Flags) {
  for (let step = 0; ; step++) {
    const looked = { from: Math.max(0, at - (LOOKS[step] as number)), to: at };
    const { reads } = await readAttempts(
      scope,
      [looked],
      since === undefined && scope.source.claims.includes("failure_gone"),
    );
    const fit = fitWindow(reads, looked, since, fingerprint);
    const exhausted = reads.every(({ causes }) => causes.some(({ span }) => span.from <= looked.from));
    if (fit.settled || exhausted || step === LOOKS.length - 1) return fit;
  }
}
