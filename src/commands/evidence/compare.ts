import { frameOf, projectsAsked } from "../../evidence/compare/frame.ts";
import { compareProject } from "../../evidence/compare/project.ts";
import { summarize } from "../../evidence/compare/summary.ts";
import type { History } from "../../evidence/history.ts";
import type { Comparison } from "../../evidence/results.ts";
import { union } from "../../evidence/span.ts";
import { earlierThan } from "../../evidence/windows.ts";
import { SECOND } from "../../input/duration.ts";
import { COMPARE_FLAGS } from "../catalog/flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { readLandings } from "./landings.ts";
import { planOf } from "./plan.ts";
import { readAttempts, readSpans, withEarlier } from "./reading.ts";

export async function run({ flags: typed }: Request<typeof COMPARE_FLAGS>, context: Context): Promise<Result> {
  const plan = await planOf(typed, context);
  const { windows } = plan.question;
  const { before, after } = windows.counted;
  // In the rollout's first second nothing is counted yet, but the projects are still listed.
  const spans = union([before.from < before.to ? before : windows.before, after]);

  const { reads: attempts, projects } = await readAttempts(plan.scope, spans, false);
  const [scope, question] = [
    { ...plan.scope, projects },
    { ...plan.question, projects },
  ];
  const whole = { from: spans[0]?.from ?? before.from, to: Math.max(after.to, before.from + SECOND) };
  const history: History = {
    attempts,
    landings: await readLandings(scope, whole, [], context),
    stays: await readSpans(scope, "stays", spans),
    holds: await readSpans(scope, "holds", spans),
  };
  let compared = projectsAsked(question, history, spans).map((project) => compareProject(project, history, windows));
  const unsure = compared
    .filter(({ judgement, comparison }) => judgement.wantsEarlier && comparison.verdict !== "pending")
    .map(({ comparison }) => comparison.project);
  if (unsure.length) {
    const longer = { ...history, attempts: await withEarlier(attempts, scope, unsure, earlierThan(before), false) };
    const again = new Set(unsure);
    compared = compared.map((each) =>
      again.has(each.comparison.project) ? compareProject(each.comparison.project, longer, windows) : each,
    );
  }

  const comparison: Comparison = {
    ...frameOf(question, history, spans),
    projects: compared.map((each) => each.comparison),
  };
  const command = context.spell(["compare"], COMPARE_FLAGS, { ...plan.flags, project: projects && [...projects] });
  return { template: "compare", value: { ...summarize(comparison), ...comparison, command } };
}
