import * as z from "zod";
import { causeOfLog } from "../../fingerprint/log/cause.ts";
import { Unanswered, unanswered } from "../../github/ask.ts";
import { type Api, once } from "./api.ts";
import type { Job } from "./jobs.ts";

/** Why a job failed, or else why that is not known. */
export type Words = { text: string | null; unread?: string };

const logShape = z.instanceof(ReadableStream).transform(async (log): Promise<Words> => {
  const found = await causeOfLog(log as AsyncIterable<Uint8Array>).catch(() => {
    throw new Unanswered("the download broke off; ask again");
  });
  return { text: found.cause };
});

export function wordsOf(api: Api, { id }: Job): Promise<Words> {
  const download = () =>
    api
      .askLog("/actions/jobs/{id}/logs", { id, request: { parseSuccessResponseBody: false } }, logShape)
      .catch((error): Words => {
        if (unanswered(error).status !== 410) throw error;
        return { text: null, unread: "GitHub's retention period has deleted them" };
      });
  return once(api, `log/${id}`, download).catch((error) => ({ text: null, unread: unanswered(error).message }));
}
