import { sampleOf } from "../evidence/history.ts";
import type { HostRead } from "../evidence/read.ts";
import type { Verification } from "../evidence/results.ts";
import type { Attempt } from "../evidence/rows.ts";
import { union } from "../evidence/span.ts";
import { baselineOf, type Case, caseOf, type Evidence, type Inquiry } from "../evidence/verify/case.ts";
import { cohortOf } from "../evidence/verify/cohort.ts";
import { casesOf, verify } from "../evidence/verify/verify.ts";
import { earlierThan } from "../evidence/windows.ts";
import { openExceptions } from "../incident/incident.ts";
import type { Context } from "./context.ts";
import type { Flags } from "./evidence/defaults.ts";
import { buildsOf, readDeployment } from "./evidence/fix.ts";
import { readLandings } from "./evidence/landings.ts";
import { type Plan, planOf } from "./evidence/plan.ts";
import { readAttempts, readSpans, type Scope, withEarlier } from "./evidence/reading.ts";

/** How many times history is read further back, for a failure that began before what was read. */
const MOST_LOOKS_BACK = 2;

/** The one evaluation behind `verify`, `stages`, `close`, handoffs and scheduled checks. */
export async function evaluate(flags: Flags, context: Context): Promise<Verification> {
  return evaluatePlan(await planOf(flags, context), context);
}

export async function evaluatePlan(
  { flags, scope: typedScope, question }: Plan,
  context: Context,
): Promise<Verification> {
  const { now, incident, settings } = context;
  const { source, retired } = typedScope;
  const { windows } = question;
  const texts = source.claims.includes("failure_gone");
  const sinceBefore = { from: windows.before.from, to: Math.max(now, windows.at) };
  const firstLook = earlierThan(windows.before).from;

  // The readbacks come first: a blocking read between a request and its answer would use up the target's deadline.
  const deployment = await readDeployment(flags, source, context);
  const { reads, projects } = await readAttempts(typedScope, [{ from: firstLook, to: sinceBefore.to }], texts);
  const scope = { ...typedScope, projects };
  const configured = context.config.sources[source.name]?.stages;
  const narrowed = settings.stages && !source.stages.includes("job") ? settings.stages : configured;
  const inquiry: Inquiry = {
    ...question,
    projects,
    now,
    since: flags.since ?? null,
    fingerprints: flags.fingerprint ?? [],
    fix: deployment.fix,
    claims: source.claims,
    stages: source.stages.filter((stage) => stage === "job" || (narrowed?.includes(stage) ?? true)),
    retired,
    awaited: (incident ? openExceptions(incident) : [])
      .filter(({ detected }) => detected?.kind === "runner")
      .map(({ subject }) => subject),
  };

  const nothing = { landings: null, stays: null, holds: null };
  const itemsOf = (cases: Case[], landings: Evidence["landings"]) =>
    cases.flatMap((each) => cohortOf(each, inquiry, landings).map(({ item }) => ({ project: each.project, item })));
  const firstCases = casesOf(inquiry, { ...nothing, attempts: reads });
  const landings = await readLandings(scope, sinceBefore, itemsOf(firstCases, null), context);
  const { attempts, lookedFrom } = await backToBaselines(firstCases, reads, firstLook, scope, inquiry, texts);
  const history = {
    attempts,
    landings,
    stays: await readSpans(scope, "stays", union([windows.counted.before, windows.counted.after])),
    holds: await readSpans(scope, "holds", [sinceBefore]),
  };
  const cases = casesOf(inquiry, history);
  const receipts = await readSpans(scope, "receipts", [sinceBefore], { items: itemsOf(cases, landings) });
  const lineage = await deployment.lineageOf([
    ...buildsOf(source.stages.includes("job") ? null : deployment.readbacks),
    ...new Set(
      cases.flatMap((each) => sampleOf(each.attempts, { from: windows.at, to: now }).trials.map(({ build }) => build)),
    ),
    ...(receipts ?? []).flatMap(({ rows }) => rows.filter(({ at }) => at >= windows.at).map(({ build }) => build)),
  ]);
  return verify(
    inquiry,
    { ...history, lookedFrom, receipts, readbacks: deployment.readbacks, lineage, trail: deployment.trail },
    cases,
  );
}

/** Reads on, for the projects that need it, until the window before each one's incident is in hand. */
async function backToBaselines(
  first: Case[],
  reads: HostRead<Attempt>[],
  firstLook: number,
  scope: Scope,
  inquiry: Inquiry,
  texts: boolean,
) {
  let [cases, attempts, lookedFrom] = [first, reads, firstLook];
  for (let look = 0; look < MOST_LOOKS_BACK; look++) {
    const begun = attempts.every(({ causes }) => causes.some(({ beforeHistory }) => beforeHistory));
    const short = cases
      .map((each) => ({ project: each.project, ...baselineOf(each, inquiry, lookedFrom) }))
      .filter(({ from }) => from < lookedFrom);
    if (begun || short.length === 0) break;
    const needed = short.reduce((least, { from }) => Math.min(least, from), lookedFrom);
    const from = inquiry.since === null ? Math.max(0, Math.min(needed, 2 * lookedFrom - inquiry.windows.at)) : needed;
    const projects = short.map(({ project }) => project);
    attempts = await withEarlier(attempts, scope, projects, { from, to: lookedFrom }, texts && inquiry.since === null);
    [cases, lookedFrom] = [projects.map((project) => caseOf(project, inquiry, attempts)), from];
  }
  return { attempts, lookedFrom };
}
