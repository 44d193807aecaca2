import * as z from "zod";
import { localPath } from "./fields.ts";

/** A host's log files, for the reports that read them. */
export const hostLogs = z.strictObject({
  service: localPath.optional().describe("Detent's JSON log, or a folder of them"),
  validation: localPath.optional().describe("A repository's detent-validation-events.jsonl"),
  hostname: z.string().optional().describe("The host's name in the validation events, if they hold several"),
  worker_host: z.string().optional().describe("Its worker_host in Detent's attempts, if they hold several"),
  transcripts: localPath.optional().describe("The folder of Codex rollouts, such as ~/.codex/sessions"),
});

export type HostLogs = z.infer<typeof hostLogs>;
