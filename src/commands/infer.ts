import type { Source } from "../sources/source.ts";
import type { Context } from "./context.ts";
import type { Flags } from "./evidence/defaults.ts";
import { inferFix } from "./infer/fix.ts";
import type { Inference } from "./infer/inference.ts";
import { inferWorkflows } from "./infer/workflows.ts";

/** Fills in what a command on GitHub Actions leaves out. The window is then fitted to the workflows and `since`. */
export async function inferFromGitHub(typed: Flags, context: Context, source: Source): Promise<Inference> {
  const repo = context.config.sources[source.name]?.code ?? context.repo;
  const github = await context.github();
  if (!github || !repo) return { flags: typed, inferred: [] };
  const fix = await inferFix(typed, github, repo, context);
  const { at, since } = fix.flags;
  // Windows given in full, with no fix to follow, ask about every workflow.
  const namesFix = (typed.pr ?? typed.commit ?? typed.version) !== undefined;
  const complete = typed.at !== undefined && typed.window !== undefined && (typed.project !== undefined || !namesFix);
  if (at === undefined || complete || at > context.now || (since ?? 0) >= at) return fix;
  const workflows = await inferWorkflows(fix.flags, at, source, github, context);
  return { flags: workflows.flags, inferred: [...fix.inferred, ...workflows.inferred] };
}
