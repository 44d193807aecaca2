import type { ProbotOctokit } from "probot";
import { ZodError } from "zod";
import { statusOf } from "../github/repo.ts";
import { MINUTE } from "../input/duration.ts";
import { markAt, setMark } from "../store/marks.ts";
import type { Core } from "./core.ts";
import type { Intake } from "./intake.ts";

const MARK = "caught up";
/** A delivery can take a while to show in GitHub's list. */
const OVERLAP = 10 * MINUTE;

/** GitHub never repeats a delivery that failed, so this reads them from its log, oldest first, and takes them in. */
export function catchingUp({ store, write, now, log }: Core, app: ProbotOctokit, intake: Intake) {
  const taken = new Map<string, number>();

  async function failedSince(since: number) {
    const failed = [];
    for await (const { data } of app.paginate.iterator(app.rest.apps.listWebhookDeliveries, {
      per_page: 100,
      status: "failure",
    })) {
      const recent = data.filter((each) => Date.parse(each.delivered_at) >= since);
      failed.push(...recent.filter(({ status_code: status }) => status < 200 || status >= 300));
      if (recent.length < data.length) break;
    }
    return failed.filter(({ event, action }) => intake.takes(event, action)).reverse();
  }

  return async (): Promise<void> => {
    const started = now();
    const since = (markAt(store, MARK) ?? 0) - OVERLAP;
    for (const { id, guid, event, delivered_at: at } of await failedSince(since)) {
      if (taken.has(guid)) continue;
      try {
        const { data } = await app.rest.apps.getWebhookDelivery({ delivery_id: id });
        await intake.receive(event, data.request.payload ?? {});
        log.info({ delivery: guid, event }, "took in a missed delivery");
      } catch (err) {
        if (!(err instanceof ZodError) && statusOf(err) !== 404) throw err;
        log.warn({ err, delivery: guid }, "cannot read a missed delivery");
      }
      taken.set(guid, Date.parse(at));
    }
    for (const [guid, at] of taken) if (at < since) taken.delete(guid);
    await write(() => setMark(store, MARK, started));
  };
}
