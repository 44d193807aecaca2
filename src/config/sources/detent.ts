import * as z from "zod";
import { duration, httpUrl, localPath, sourceFields, variableName } from "./fields.ts";
import { hostLogs } from "./logs.ts";
import { rates } from "./rates.ts";

const host = z
  .strictObject({
    db: localPath.optional().describe("Its history database, which is opened read-only"),
    push_token_env: variableName.optional().describe("Instead of db: the variable with the token that it pushes under"),
    dashboard: httpUrl.optional().describe("Where its running build is read back"),
    token_env: variableName.optional().describe("The variable with the dashboard's API key"),
    projects: z.array(z.string()).optional().describe("What it serves, for when its database cannot be read"),
    silence: duration.optional().describe("How long it may record nothing before that is a gap"),
    logs: hostLogs.optional(),
  })
  .refine(
    (each) => (each.db === undefined) !== (each.push_token_env === undefined),
    "needs either db or push_token_env",
  );

export const detentSource = z.strictObject({
  type: z.literal("detent"),
  ...sourceFields,
  hosts: z.record(z.string(), host).refine((hosts) => Object.keys(hosts).length > 0, "needs at least one host"),
  rates: rates.optional(),
});

export type DetentConfig = z.infer<typeof detentSource>;
export type DetentHost = z.infer<typeof host>;
