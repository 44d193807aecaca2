import { homedir } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import { LANDING_STAGES } from "../../evidence/rows.ts";
import { readDuration } from "../../input/duration.ts";

let folder = ".";

/** Runs a synchronous parse in which each `localPath` is taken from `base`. */
export function withPathsFrom<T>(base: string, parse: () => T): T {
  folder = base;
  try {
    return parse();
  } finally {
    folder = ".";
  }
}

export const localPath = z
  .string()
  .min(1)
  .transform((path) => resolve(folder, path.replace(/^~(?=\/)/, homedir)));

export const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// address" });

/** Secrets stay out of the file: it names the environment variable that holds one. */
export const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable");

export const repoName = z.string().regex(/^[\w.-]+\/[\w.-]+$/, "must look like owner/name");

export const duration = z
  .string()
  .transform(readDuration)
  .pipe(z.number("must be a length of time, such as 90m, 24h or 7d"));

export const stageList = z
  .array(z.enum(LANDING_STAGES))
  .refine((stages) => stages.includes("landing"), "may narrow the stages, but must keep landing");

const endpoint = z.strictObject({
  url: httpUrl,
  version: z.string().default("version").describe("Dotted path of the version in the JSON answer"),
  commit: z.string().default("commit").describe("Dotted path of the commit in the JSON answer"),
  token_env: variableName.optional(),
  projects: z.array(z.string()).optional(),
});

export type Endpoint = z.infer<typeof endpoint>;

/** What every kind of source may say. */
export const sourceFields = {
  repos: z.array(repoName).default([]).describe("Where its evidence may be asked for and posted"),
  stages: stageList.optional().describe("The stages that formerly failing work must pass"),
  code: repoName.optional().describe("The repository of the fix's commits, if not the incident's own"),
  endpoints: z.record(z.string(), endpoint).default({}).describe("More targets that state their version over HTTP"),
  deployments: z.array(z.string()).default([]).describe("GitHub environments whose deployments are targets too"),
};
