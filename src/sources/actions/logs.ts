import * as z from "zod";
import { causeOfLog } from "../../fingerprint/log/cause.ts";
import { Unanswered, unanswered } from "../../github/ask.ts";
import { type Api, once } from "./api.ts";
import type { Job } from "./jobs.ts";

/** Why a job failed. Without a text, `gone` says why there never will be one, and `unread` why there is none yet. */
export type Words = { text: string | null; gone?: string; unread?: string };

const logShape = z.instanceof(ReadableStream).transform(async (log): Promise<Words> => {
  const found = await causeOfLog(log as AsyncIterable<Uint8Array>).catch(() => {
    throw new Unanswered("the download broke off; ask again");
  });
  return { text: found.cause };
});

/** Reads the first job of every attempt before the second of any, so that a wide matrix cannot use up the budget. */
export async function readLogs(api: Api, attempts: Job[][]): Promise<Map<Job, Words>> {
  const ranked = attempts.flatMap((jobs) => jobs.map((job, rank) => ({ job, rank }))).sort((a, b) => a.rank - b.rank);
  return new Map(await Promise.all(ranked.map(async ({ job }) => [job, await wordsOf(api, job)] as const)));
}

async function wordsOf(api: Api, { id }: Job): Promise<Words> {
  const download = () =>
    api
      .askLog("/actions/jobs/{id}/logs", { id, request: { parseSuccessResponseBody: false } }, logShape)
      .catch((error): Words => {
        if (unanswered(error).status !== 410) throw error;
        return { text: null, gone: "GitHub's retention period has deleted them" };
      });
  const words = await once(api, `log/${id}`, download).catch(unanswered);
  if (!(words instanceof Unanswered)) return words;
  // A runner that was lost uploads no log.
  return words.status === 404 ? { text: null, gone: "GitHub has none (404)" } : { text: null, unread: words.message };
}
