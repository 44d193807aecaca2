import * as z from "zod";
import { duration, stageList } from "./sources/fields.ts";
import { parseYaml } from "./yaml.ts";

export const SETTINGS_PATH = ".github/recovery.yml";

export const ROLES = ["read", "triage", "write", "maintain", "admin"] as const;
export type Role = (typeof ROLES)[number];

const slot = z.string().max(500);

export const repoSettings = z.strictObject({
  source: z.string().optional().describe("The source when a command names none"),
  window: duration.optional().describe("The window when a command names none"),
  stages: stageList.optional().describe("The stages that formerly failing work must pass"),
  role: z.enum(ROLES).default("write").describe("The lowest repository role that may command the bot"),
  watch: z.string().default("6h").describe("The cadence that a rollout starts: an interval or a cron expression"),
  wording: z
    .strictObject({
      footer: slot.optional().describe("Ends every reply"),
      handoff: slot.optional().describe("Is added to every handoff offer"),
    })
    .default({}),
  digest: z
    .strictObject({
      issue: z.int().positive().describe("The issue that it is posted on"),
      schedule: z.string().default("0 9 * * 1-5").describe("An interval or a cron expression"),
      zone: z.string().optional(),
      reports: z.array(z.string()).max(10).default([]).describe("Diagnosis reports to include"),
    })
    .optional(),
});

export type Settings = z.infer<typeof repoSettings>;

/** A repository without the file has the defaults. */
export function parseSettings(text: string): Settings {
  return parseYaml(text, repoSettings, SETTINGS_PATH);
}
