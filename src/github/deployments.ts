import * as z from "zod";
import { READBACK_DEADLINE } from "../evidence/builds.ts";
import type { Readback } from "../evidence/rows.ts";
import { shortTime } from "../input/time.ts";
import { type Ask, askers, askWithin, unanswered } from "./ask.ts";
import type { GitHub } from "./client.ts";
import { instant, shortSha } from "./shapes.ts";

const LOOKED_AT = 10;

const deployments = z.array(z.object({ id: z.number(), sha: z.string(), ref: z.string() }));
const statuses = z.array(z.object({ state: z.string(), created_at: instant }));

/** What each environment was last given. That is `staged`: a deployment reports what was applied, not what runs. */
export function deploymentReadbacks(
  github: GitHub,
  repo: string,
  environments: readonly string[],
): Promise<Readback[]> {
  const { ask } = askers(github, repo, environments.length * (LOOKED_AT + 1));
  const inTime = askWithin(ask, READBACK_DEADLINE);
  return Promise.all(
    environments.map(async (target) => {
      const blank = { target, projects: "all", running: null, staged: null, observed: null, custody: null } as const;
      const read = await lastDeployed(inTime, target).catch((error) => ({
        answer: "unasked" as const,
        detail: unanswered(error).message,
      }));
      return { ...blank, ...read };
    }),
  );
}

async function lastDeployed(
  ask: Ask,
  environment: string,
): Promise<Partial<Readback> & Pick<Readback, "answer" | "detail">> {
  let newer = "";
  for (const { id, sha, ref } of await ask("/deployments", { environment, per_page: LOOKED_AT }, deployments)) {
    const [status] = await ask("/deployments/{id}/statuses", { id, per_page: 1 }, statuses);
    if (status?.state === "success") {
      return {
        answer: "answered",
        staged: { version: /^v?\d+\.\d+\.\d+/.test(ref) ? ref : null, commit: sha },
        observed: status.created_at,
        detail: `GitHub deployment ${id} succeeded at ${shortTime(status.created_at)}${newer}`,
      };
    }
    newer ||= `; the newest, of ${shortSha(sha)}, is in the state ${status?.state ?? "pending"}`;
  }
  return { answer: "unasked", detail: `GitHub shows no recent successful deployment to it${newer}` };
}
