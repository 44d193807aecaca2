import { createHash, timingSafeEqual } from "node:crypto";
import type { Probot } from "probot";
import type { Environment } from "../config/environment.ts";
import type { Core } from "./core.ts";
import type { Routes } from "./http.ts";
import type { Installations } from "./installations.ts";
import type { Intake } from "./intake.ts";
import { receivePush } from "./push.ts";
import { receiveWebhook } from "./webhook.ts";

type Parts = {
  env: Environment;
  probot: Probot;
  intake: Intake;
  installations: Installations;
  writable: () => Promise<boolean>;
};

const digest = (text: string) => createHash("sha256").update(text).digest();

export function createRoutes(core: Core, { env, probot, intake, installations, writable }: Parts): Routes {
  const { config, store, now, log, metrics } = core;
  const push = receivePush({ config, store, env, now, onError: (err) => log.error({ err }, "could not take a push") });
  return {
    async "POST /api/github/webhooks"(request) {
      const answer = await receiveWebhook(core, { probot, intake }, request);
      metrics.webhooks.inc({ status: answer.status });
      return answer;
    },

    "POST /push": (request, response) => push(request, response).then(() => null),

    "GET /ping": async () => ({ status: 200, text: "PONG" }),

    // GitHub being down is no reason to turn webhooks away, so this asks only whether one could be stored.
    "GET /ready": async () =>
      (await writable()) ? { status: 200, text: "ready" } : { status: 503, text: "The store cannot be written." },

    async "GET /metrics"({ headers: { authorization = "" } }) {
      if (env.METRICS_TOKEN && !timingSafeEqual(digest(authorization), digest(`Bearer ${env.METRICS_TOKEN}`)))
        return { status: 401, text: "Send METRICS_TOKEN as a bearer token." };
      return { status: 200, text: await metrics.text(installations.leastBudget()), type: metrics.contentType };
    },
  };
}
