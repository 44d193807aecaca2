import { SETTINGS_PATH } from "../../config/settings.ts";
import { isoSpan, lengthOf } from "../../evidence/span.ts";
import { earlierThan } from "../../evidence/windows.ts";
import { parseCadence } from "../../incident/cadence.ts";
import type { Fact } from "../../incident/events.ts";
import type { Cadence, Incident, Rollout } from "../../incident/incident.ts";
import { viewOf } from "../../incident/view.ts";
import { SECOND } from "../../input/duration.ts";
import { InputError } from "../../input/error.ts";
import { keepSpan } from "../../sources/kept/pinned.ts";
import type { ROLLOUT_FLAGS } from "../catalog/incident-flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import type { Flags } from "../evidence/defaults.ts";
import { readDeployment } from "../evidence/fix.ts";
import { type Plan, planOf } from "../evidence/plan.ts";
import { readAttempts } from "../evidence/reading.ts";
import { opened } from "./open.ts";
import { replyOf, withFacts } from "./record.ts";
import { sourceOf } from "./source.ts";
import { OFF } from "./watch.ts";

/** `typedAt` is when the comment was written, which after downtime is long before now. */
type Typing = Context & { typedAt?: number };

export async function run({ flags }: Request<typeof ROLLOUT_FLAGS>, context: Typing): Promise<Result> {
  const { opening, ...draft } = await opened(flags, context);
  const { incident } = draft;
  const { at, until, window, align, version, commit, pr } = flags;
  // Naming only the windows corrects the recorded rollout: it does not say that something new went out.
  const amended = incident.rollout !== null && !(at ?? version ?? commit ?? pr) && Boolean(until ?? window ?? align);
  const plan = amended ? await planOf(flags, { ...context, incident }) : await planAfresh(flags, incident, context);
  const { windows, inferred } = plan.question;
  const rollout = await rolloutOf(plan, context);
  const { projects, unkept } = await keepBefore(plan, context);
  const cadence = incident.watch ? null : startingCadence(context);
  // The projects in the source's own spelling, and whatever was inferred, are settled with the rollout.
  const scope = { projects: [...(projects ?? [])], since: plan.flags.since ?? null };
  const settled = String(scope.projects) === String(incident.projects) && scope.since === incident.since;
  const facts: Fact[] = [{ type: "rolled_out", rollout }];
  if (!settled) facts.push({ type: "opened", owner: incident.owner, scope });
  if (cadence) facts.push({ type: "watched", cadence });
  const repeated = JSON.stringify(rollout) === JSON.stringify(incident.rollout);
  return replyOf("rollout", withFacts(draft, facts, context), {
    opening,
    amended,
    superseded: amended || repeated ? null : viewOf(incident).rollout,
    windows: { before: isoSpan(windows.before), after: isoSpan(windows.after), closed: windows.closed },
    inferred,
    unkept,
  });
}

/** Without `--at` the rollout is now, except in Actions, where a merged fix is out and GitHub knows since when. */
async function planAfresh(flags: Flags, incident: Incident, context: Typing): Promise<Plan> {
  const afresh = { ...context, incident: { ...incident, rollout: null } };
  if (flags.at !== undefined) return planOf(flags, afresh);
  if ((await sourceOf(incident, context)).stages.includes("job")) {
    if (flags.pr ?? flags.commit ?? flags.version) return planOf(flags, afresh);
    // The issue may have no one fix, or only one that was out already: then this is a change of configuration.
    const merged = await planOf(flags, afresh).catch((error) => {
      if (!(error instanceof InputError)) throw error;
    });
    if (merged && merged.question.windows.at > (incident.rollout?.at ?? 0)) return merged;
  }
  return planOf({ ...flags, at: Math.floor((context.typedAt ?? context.now) / SECOND) * SECOND }, afresh);
}

/** Everything is settled now, so that later checks cannot shop for a window that suits them. */
async function rolloutOf({ flags, scope, question: { windows } }: Plan, context: Context): Promise<Rollout> {
  const { until = null, align = null, version = null, commit = null, pr = null } = flags;
  const merged = pr && !commit ? (await readDeployment(flags, { ...scope.source, readers: [] }, context)).fix : null;
  const window = lengthOf(windows.after);
  return { at: windows.at, until, window, align, version, commit: merged?.commit ?? commit?.toLowerCase() ?? null, pr };
}

/** Keeps the before window, and the baseline that `healthy` compares with. */
async function keepBefore({ flags, scope, question: { windows } }: Plan, context: Context) {
  const { before, at } = windows;
  const from = Math.max(0, Math.min(earlierThan(before).from, (flags.since ?? at) - lengthOf(before)));
  const projects = scope.projects && (await readAttempts(scope, [{ from, to: context.now }], false)).projects;
  const keep = await context.keep();
  await keepSpan(scope.source, { from, to: before.from }, projects, keep);
  const unkept = await keepSpan(scope.source, { from: before.from, to: Math.min(at, context.now) }, projects, keep);
  return { projects, unkept: unkept.filter((host) => !scope.retired.includes(host)) };
}

function startingCadence({ settings, now }: Context): Cadence | null {
  try {
    return OFF.test(settings.watch) ? null : parseCadence(settings.watch, now);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${SETTINGS_PATH}, watch: ${error.message}`) : error;
  }
}
