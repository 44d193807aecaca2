import type { Fix, Lineage, Trail } from "../../evidence/fix.ts";
import { groupBy } from "../../evidence/group.ts";
import type { Build, Readback } from "../../evidence/rows.ts";
import { InputError, messageOf } from "../../input/error.ts";
import type { Source } from "../../sources/source.ts";
import type { Context } from "../context.ts";
import type { Flags } from "./defaults.ts";

/** The fix, what runs now, and a way to ask how commits stand to the fix. */
export type Deployment = {
  fix: Fix & { pr: number | null };
  readbacks: Readback[] | null;
  trail: Trail | null;
  lineageOf: (builds: Iterable<Build | null>) => Promise<Map<string, Lineage>>;
};

/** Every request starts at once, so a target that hangs delays no other. */
export async function readDeployment(
  { version, commit, pr }: Flags,
  source: Source,
  context: Context,
): Promise<Deployment> {
  const config = context.config.sources[source.name];
  const repo = config?.code ?? context.repo;
  const environments = context.replay ? [] : (config?.deployments ?? []);
  const github = repo && (commit || pr || environments.length) ? await context.github() : null;
  if (pr && !(github && repo))
    throw new InputError(
      "--pr needs GitHub: give --repo owner/name and set GITHUB_TOKEN, or name the fix with --commit.",
    );

  const asked: Promise<Readback[]>[] = [
    ...source.readers.flatMap(
      ({ host, readbacks }) => readbacks?.().catch((error) => [unasked(host, messageOf(error))]) ?? [],
    ),
    ...Object.entries(context.replay ? {} : (config?.endpoints ?? {})).map(async ([name, endpoint]) => [
      await (await import("../../sources/endpoint.ts")).readEndpoint(name, endpoint, context.now),
    ]),
  ];
  if (environments.length) {
    asked.push(
      github && repo
        ? import("../../github/deployments.ts").then(({ deploymentReadbacks }) =>
            deploymentReadbacks(github, repo, environments),
          )
        : Promise.resolve(environments.map((name) => unasked(name, "its deployments need --repo and GITHUB_TOKEN"))),
    );
  }
  const [pull, trail, ...readbacks] = await Promise.all([
    github && repo && pr && !commit
      ? import("../../github/pulls.ts").then(({ fixOfPull }) => fixOfPull(github, repo, pr))
      : null,
    github && repo && pr
      ? import("../../github/trail.ts").then(({ trailOf }) => trailOf(github, repo, pr, environments))
      : null,
    ...asked,
  ]);
  if (pull?.unread) {
    throw new InputError(
      `I could not look up pull request ${pr}: ${pull.unread}. Ask again, or name the fix with --commit.`,
    );
  }
  const fix = { version: version ?? null, commit: (commit ?? pull?.commit)?.toLowerCase() ?? null, pr: pr ?? null };
  return {
    fix,
    trail,
    readbacks: asked.length ? oneEach(readbacks.flat()) : null,
    async lineageOf(builds) {
      const commits = [...new Set([...builds].flatMap((build) => build?.commit ?? []))];
      if (!github || !repo || !fix.commit || commits.length === 0) return new Map();
      return (await import("../../github/lineage.ts")).lineageOf(
        github,
        repo,
        fix.commit,
        commits,
        await context.keep(),
      );
    },
  };
}

/** An environment that shares its name with a host or an endpoint is one target: what was deployed, and what runs. */
function oneEach(readbacks: Readback[]): Readback[] {
  return [...groupBy(readbacks, ({ target }) => target).values()].flatMap((same) => {
    const staged = same.find((each) => each.staged)?.staged ?? null;
    const asked = same.filter(({ answer, running }) => running || answer === "silent");
    return asked.length ? asked.map((each) => ({ ...each, staged })) : same;
  });
}

function unasked(target: string, detail: string): Readback {
  return {
    target,
    projects: "all",
    answer: "unasked",
    running: null,
    staged: null,
    observed: null,
    detail,
    custody: null,
  };
}

export function buildsOf(readbacks: readonly Readback[] | null): (Build | null)[] {
  return (readbacks ?? []).flatMap(({ running, staged }) => [running, staged]);
}
