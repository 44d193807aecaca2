import * as z from "zod";
import { duration, httpUrl, sourceFields, variableName } from "./fields.ts";

const id = (example: string) => z.string().regex(/^[\w-]+$/, `must be the Hub's id, such as ${example}`);

export const hubSource = z
  .strictObject({
    type: z.literal("detent-hub"),
    ...sourceFields,
    url: httpUrl.describe("The Hub's address, before /api/v2"),
    organization: id("org_1f0c").describe("The organization's id"),
    token_env: variableName.describe("The variable with a key that may read the projects"),
    projects: z
      .record(z.string().regex(/^[^#]+$/), id("prj_7a3e"))
      .refine((projects) => Object.keys(projects).length > 0, "needs at least one project, as name: id")
      .describe("Each project's name in replies, and its id"),
    runners: z
      .record(z.string(), z.array(id("runner_5b1d")))
      .optional()
      .describe("Each project's runner ids, for a key that may not list runners"),
    longest_attempt: duration
      .optional()
      .describe("No attempt lasts longer, so reading may stop this far past a window"),
    budget: z.int().positive().default(3000).describe("The most requests for history that one command may make"),
  })
  .refine(({ projects, runners = {} }) => Object.keys(runners).every((name) => name in projects), {
    path: ["runners"],
    error: "must be keyed by names that are under projects",
  });

export type HubConfig = z.infer<typeof hubSource>;
