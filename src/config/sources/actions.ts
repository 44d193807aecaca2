import * as z from "zod";
import { repoName, sourceFields } from "./fields.ts";

export const actionsSource = z
  .strictObject({
    type: z.literal("github-actions"),
    ...sourceFields,
    repo: repoName.optional().describe("Whose workflow runs are read, if not the incident's own repository"),
    branch: z.string().min(1).optional().describe("The branch whose runs count; the default branch otherwise"),
  })
  // A run's head is a commit of the repository that it ran in.
  .overwrite((source) => (source.repo ? { code: source.repo, ...source } : source));

export type ActionsConfig = z.infer<typeof actionsSource>;
