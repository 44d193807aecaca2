import type { Request, Result } from "../command.ts";
import type { Context } from "../context.ts";
import { checked } from "./check.ts";
import { recordOf, replyOf } from "./record.ts";

export async function run(_request: Request, context: Context): Promise<Result> {
  if (!context.incident) return { template: "incident/start", value: { on_pull: context.thread?.isPull === true } };
  const draft = recordOf(context);
  if (draft.incident.state === "closed") return replyOf("status", draft);
  const { problem, ...now } = await checked(draft, context);
  return replyOf("status", now, { problem });
}
