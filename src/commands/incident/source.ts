import type { Incident } from "../../incident/incident.ts";
import type { Source } from "../../sources/source.ts";
import type { Context } from "../context.ts";

/** The incident's own source, with its branch and jobs. */
export function sourceOf({ source, branch, jobs }: Incident, context: Context): Promise<Source> {
  return context.source(source ?? undefined, { ...(branch && { branch }), ...(jobs.length > 0 && { job: jobs }) });
}
