import * as z from "zod";
import type { Cause } from "../../evidence/read.ts";
import type { Span } from "../../evidence/span.ts";
import { Unanswered, unanswered } from "../../github/ask.ts";
import { instant } from "../../github/shapes.ts";
import { DAY } from "../../input/duration.ts";
import { iso } from "../../input/time.ts";
import type { Api } from "./api.ts";
import type { Workflow } from "./workflows.ts";

const anyRuns = z.object({ workflow_runs: z.array(z.object({ created_at: instant })) });
const setting = z.object({ days: z.number() });

/**
 * The start of `span` whose runs GitHub may have deleted. It deletes by age, so any older run that survives vouches
 * for the span. `oldest` is the oldest run seen so far.
 */
export async function prunedPart(api: Api, span: Span, oldest: number, workflows: Workflow[]): Promise<Cause[]> {
  if (oldest <= span.from) return [];
  const gone = (to: number, cause: string): Cause[] =>
    to > span.from ? [{ span: { from: span.from, to }, cause, beforeHistory: true }] : [];
  // A workflow is registered by its first run, so history that reaches back that far has lost nothing.
  const begins = Math.min(...workflows.map(({ created }) => created));
  if (span.to <= begins || Math.abs(oldest - begins) <= DAY) {
    return gone(Math.min(begins, oldest, span.to), "the repository had no workflow yet");
  }
  const older = await api
    .ask("/actions/runs", { created: `<=${iso(span.from)}`, per_page: 1 }, anyRuns)
    .catch(unanswered);
  const doubtful = { from: span.from, to: Math.min(oldest, span.to) };
  if (older instanceof Unanswered) return [{ span: doubtful, cause: older.message }];
  if (older.workflow_runs.some(({ created_at }) => created_at <= span.from)) return [];
  const unsure = "GitHub has no run that old, so its retention period may have deleted them";
  // The period counts back from the real present, which a replay does not know.
  if (api.replay) return gone(doubtful.to, unsure);
  const period = await api.ask("/actions/permissions/artifact-and-log-retention", {}, setting).catch(unanswered);
  return period instanceof Unanswered
    ? gone(doubtful.to, `${unsure} (reading that period needs the permission "administration: read")`)
    : gone(Math.min(doubtful.to, api.now - period.days * DAY), `GitHub's retention keeps runs for ${period.days} days`);
}
