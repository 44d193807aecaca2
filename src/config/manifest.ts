import { readFileSync } from "node:fs";
import * as z from "zod";
import { parseYaml } from "./yaml.ts";

const manifest = z.object({
  name: z.string(),
  description: z.string(),
  public: z.boolean(),
  default_permissions: z.record(z.string(), z.string()),
  default_events: z.array(z.string()),
});

/** What the GitHub App asks for, from the package's app.yml. */
export function readManifest(): z.infer<typeof manifest> {
  return parseYaml(readFileSync(new URL("../../app.yml", import.meta.url), "utf8"), manifest, "app.yml");
}
