import * as z from "zod";
import type { TrailStep } from "../evidence/fix.ts";
import { type Ask, pagesOf } from "./ask.ts";

const checkRuns = z
  .object({ check_runs: z.array(z.object({ name: z.string(), conclusion: z.string().nullable() })) })
  .transform((page) => page.check_runs.map(({ name, conclusion }) => ({ name, state: conclusion ?? "pending" })));

const statuses = z
  .object({ statuses: z.array(z.object({ context: z.string(), state: z.string() })) })
  .transform((page) => page.statuses.map(({ context, state }) => ({ name: context, state })));

/** Whether every check and commit status on one commit passed. `where` names that commit in the reason. */
export async function suiteOn(ask: Ask, ref: string, where: string): Promise<Omit<TrailStep, "step">> {
  const lists = await Promise.all([
    pagesOf(ask, "/commits/{ref}/check-runs", { ref }, checkRuns, 10),
    pagesOf(ask, "/commits/{ref}/status", { ref }, statuses, 10),
  ]);
  const checks = lists.flatMap(({ rows }) => rows).filter(({ state }) => state !== "skipped" && state !== "neutral");
  const named = (some: typeof checks) => `${some[0]?.name}${some.length > 1 ? ` and ${some.length - 1} more` : ""}`;
  const failed = checks.filter(({ state }) => /failure|error|timed_out/.test(state));
  const open = checks.filter(({ state }) => state !== "success");
  if (failed.length > 0) return { status: "refuted", reason: `${named(failed)} failed on ${where}.` };
  if (open.length > 0) return { status: "pending", reason: `${named(open)} did not pass yet on ${where}.` };
  if (lists.some(({ whole }) => !whole)) return { status: "unknown", reason: `${where} has too many checks to read.` };
  if (checks.length === 0) return { status: "pending", reason: `No check has run on ${where}.` };
  return { status: "verified", reason: `${checks.length} of ${checks.length} checks passed on ${where}.` };
}
