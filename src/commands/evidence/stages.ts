import { listOf } from "../../evidence/phrases.ts";
import { worstOf } from "../../evidence/verify/claim.ts";
import { VERIFY_FLAGS } from "../catalog/flags.ts";
import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { evaluatePlan } from "../evaluate.ts";
import { planOf } from "./plan.ts";

export async function run({ flags }: Request<typeof VERIFY_FLAGS>, context: Context): Promise<Result> {
  const plan = await planOf(flags, context);
  const {
    source,
    windows,
    coverage,
    inferred,
    checked_at,
    projects: all,
    ...whole
  } = await evaluatePlan(plan, context);
  const projects = all.map(({ project, claims, failures, cohort }) => ({
    project,
    ...claims.path_verified,
    failures,
    cohort,
  }));
  const verified = projects.filter(({ status }) => status === "verified").map(({ project }) => project);
  const worst = worstOf(projects);
  const open = worst && worst.status !== "verified" ? `${worst.project}: ${worst.reason}` : "";
  const answer = worst
    ? `${verified.length ? `The repaired path is verified for ${listOf(verified)}.` : ""} ${open}`.trim()
    : whole.answer;
  const next = worst ? `${worst.next ?? "verify checks the other claims"}.` : whole.next;
  const command = context.spell(["stages"], VERIFY_FLAGS, plan.flags);
  return {
    template: "stages",
    value: { answer, next, source, windows, coverage, inferred, checked_at, projects, command },
  };
}
