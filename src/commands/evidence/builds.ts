import { describeBuild, namesBuild, targetOf } from "../../evidence/builds.ts";
import { countOf, listOf } from "../../evidence/phrases.ts";
import { includes } from "../../evidence/read.ts";
import type { Builds } from "../../evidence/results.ts";
import { withRunningStep } from "../../evidence/trail.ts";
import { remedyFor } from "../../evidence/verify/installed.ts";
import { sameName } from "../../incident/incident.ts";
import { pickName } from "../../input/suggest.ts";
import { iso } from "../../input/time.ts";
import { BUILDS_FLAGS } from "../catalog/flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { withIncident } from "./defaults.ts";
import { buildsOf, readDeployment } from "./fix.ts";
import { openScope } from "./plan.ts";

export async function run({ flags: typed }: Request<typeof BUILDS_FLAGS>, context: Context): Promise<Result> {
  const flags = withIncident(typed, context.incident);
  const source = await openScope(flags, context);
  const { fix, readbacks, trail, lineageOf } = await readDeployment(flags, source, context);
  const lineage = await lineageOf(buildsOf(readbacks));

  const all = readbacks ?? [];
  const served = [...new Set(all.flatMap(({ projects }) => (projects === "all" ? [] : projects)))];
  const anyProject = all.length === 0 || all.some(({ projects }) => projects === "all");
  const asked = flags.project?.map(
    (name) => served.find((each) => sameName(each, name)) ?? (anyProject ? name : pickName("project", name, served)),
  );
  const targets = all
    .filter(
      ({ target, projects }) =>
        !context.incident?.retired.some(({ host }) => sameName(host, target)) &&
        (asked?.some((name) => includes(projects, name)) ?? true),
    )
    .map((readback) => targetOf(readback, fix, lineage, context.now))
    .sort((a, b) => Number(a.state === "running") - Number(b.state === "running"));
  const builds: Builds = {
    fix,
    targets,
    trail: withRunningStep(trail, source.stages.includes("job") ? [] : targets, fix),
  };
  const command = context.spell(["builds"], BUILDS_FLAGS, { ...flags, source: source.name });
  return {
    template: "builds",
    value: { ...summarize(builds), source: source.name, checked_at: iso(context.now), ...builds, command },
  };
}

function summarize({ fix, targets, trail }: Builds): { answer: string; next: string } {
  const step = trail?.steps.find(({ status }) => status !== "verified");
  if (targets.length === 0) {
    return {
      answer: `No target reads back its build.${step ? ` On the fix's trail, "${step.step}" is ${step.status}: ${step.reason}` : ""}`,
      next: "To see what runs, give this source a dashboard or an endpoint. In GitHub Actions, verify checks the head of each run.",
    };
  }
  const running = targets.filter(({ state }) => state === "running");
  const share = `${running.length} of ${countOf(targets.length, "target")}`;
  const answer = namesBuild(fix)
    ? `The fix runs on ${share}.`
    : `${share} read back a build${running.length ? `: ${listOf([...new Set(running.map(describeBuild))])}` : ""}.${fix.pr ? ` Pull request ${fix.pr} is not merged.` : ""}`;
  const [first] = targets;
  if (first && first.state !== "running")
    return {
      answer: `${answer} ${first.name} is ${first.state}.`,
      next: `${remedyFor(first.name, first.state)}.`,
    };
  return {
    answer,
    next: namesBuild(fix)
      ? "Running is not yet recovered: verify checks the failure and the landings."
      : "Name the fix with --version, --commit or --pr, to hold each build against it.",
  };
}
