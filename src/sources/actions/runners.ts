import * as z from "zod";
import { READBACK_DEADLINE } from "../../evidence/builds.ts";
import type { Readback } from "../../evidence/rows.ts";
import { askWithin, pagesOf, Unanswered, unanswered } from "../../github/ask.ts";
import type { Api } from "./api.ts";

const runnersShape = z
  .object({ runners: z.array(z.object({ name: z.string(), status: z.string(), version: z.string().nullish() })) })
  .transform((page) => page.runners);

/** The repository's self-hosted runners, where it may be asked. They serve no project: a run's head is its build. */
export async function runnerReadbacks(api: Pick<Api, "ask" | "now">): Promise<Readback[]> {
  const ask = askWithin(api.ask, READBACK_DEADLINE);
  const read = await pagesOf(ask, "/actions/runners", {}, runnersShape, 10).catch(unanswered);
  const blank = { projects: [], running: null, staged: null, observed: null, custody: null };
  if (read instanceof Unanswered) {
    const forbidden = read.status === 403 || read.status === 404;
    return forbidden ? [] : [{ ...blank, target: "self-hosted runners", answer: "unasked", detail: read.message }];
  }
  return read.rows.map(({ name, status, version }) => ({
    ...blank,
    target: name,
    answer: status !== "online" ? "silent" : version ? "answered" : "unasked",
    running: version ? { version, commit: null } : null,
    observed: status === "online" && version ? api.now : null,
    detail: `GitHub lists this self-hosted runner as ${status}${version ? "" : ", without a version"}`,
  }));
}
