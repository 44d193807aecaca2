import { createHash, timingSafeEqual } from "node:crypto";
import type { Environment } from "../config/environment.ts";
import { setMark } from "../store/marks.ts";
import type { Core } from "./core.ts";
import type { Routes } from "./http.ts";
import type { Installations } from "./installations.ts";
import type { Intake } from "./intake.ts";
import { receiveWebhook } from "./webhook.ts";

type Parts = { env: Environment; intake: Intake; installations: Installations; storeFailing: () => boolean };

const digest = (text: string) => createHash("sha256").update(text).digest();

export function createRoutes(core: Core, { env, intake, installations, storeFailing }: Parts): Routes {
  const { store, write, now, metrics } = core;
  return {
    async "POST /api/github/webhooks"(request) {
      const answer = await receiveWebhook(core, intake, request);
      metrics.webhooks.inc({ status: answer.status });
      return answer;
    },

    "GET /ping": () => ({ status: 200, text: "PONG" }),

    // GitHub being down is no reason to turn webhooks away, so this asks only whether one could be stored.
    async "GET /ready"() {
      if (storeFailing()) await write(() => setMark(store, "probed", now())).catch(() => {});
      return storeFailing() ? { status: 503, text: "The store cannot be written." } : { status: 200, text: "ready" };
    },

    async "GET /metrics"({ headers: { authorization = "" } }) {
      if (env.METRICS_TOKEN && !timingSafeEqual(digest(authorization), digest(`Bearer ${env.METRICS_TOKEN}`)))
        return { status: 401, text: "Send METRICS_TOKEN as a bearer token." };
      return { status: 200, text: await metrics.text(installations.leastBudget()), type: metrics.contentType };
    },
  };
}
