import type { IncomingMessage } from "node:http";
import type { Probot } from "probot";
import { ZodError } from "zod";
import type { Core } from "./core.ts";
import { type Answer, readBody } from "./http.ts";
import type { Intake } from "./intake.ts";

/** Several times the largest event that the app subscribes to. */
const LARGEST_BODY = 5 * 2 ** 20;

/** Acknowledges only what is on disk or needs nothing done. GitHub lists any other answer as a failed delivery. */
export async function receiveWebhook(
  { log }: Core,
  { probot, intake }: { probot: Probot; intake: Intake },
  request: IncomingMessage,
): Promise<Answer> {
  const { "x-hub-signature-256": signature, "x-github-event": name, "x-github-delivery": id } = request.headers;
  if (!signature || !name || !id) return { status: 400, text: "This is not a signed webhook from GitHub." };
  const body = (await readBody(request, LARGEST_BODY))?.toString();
  if (body === undefined) return { status: 413, text: `The body is over the limit of ${LARGEST_BODY} bytes.` };
  if (!body || !(await probot.webhooks.verify(body, String(signature))))
    return { status: 401, text: "The signature does not match. Give the app and WEBHOOK_SECRET the same secret." };
  try {
    await intake.receive(String(name), Object(JSON.parse(body)));
    return { status: 200, text: "ok" };
  } catch (err) {
    if (err instanceof SyntaxError) return { status: 400, text: "The body is not JSON." };
    log.error({ err, delivery: id }, "refused a webhook");
    if (err instanceof ZodError) return { status: 400, text: `The payload lacks ${err.issues[0]?.path.join(".")}.` };
    return { status: 503, text: "The webhook could not be stored." };
  }
}
