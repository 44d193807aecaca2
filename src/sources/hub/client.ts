import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import * as z from "zod";
import type { HubConfig } from "../../config/sources/hub.ts";
import { SECOND } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { valueAt } from "../endpoint.ts";
import { type HttpAnswer, httpGet } from "../http.ts";

export const PAGE = 200;

/** A longer Retry-After is left to the next command. */
const LONGEST_WAIT = 5 * SECOND;

export type Route<T> = {
  /** From the organization's root, or a whole address. */
  path: string;
  query?: Record<string, string | number | string[] | undefined>;
  schema: z.ZodType<T>;
  /** What a gap calls it, and the permission that it takes. */
  what: string;
  needs: string;
};

export type Client = {
  get: <T>(route: Route<T>) => Promise<{ value: T; headers: Headers; size: number }>;
  /** Every page of a list, whose `schema` is that of one entry. */
  list: <T>(route: Route<T>) => Promise<T[]>;
};

/** An answer other than 200. Its message is a gap's cause. */
class Refused extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function refusedWith(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Refused && statuses.includes(error.status);
}

type Limits = { atOnce: number; budget: number; signal?: AbortSignal };

export function hubClient(config: HubConfig, { atOnce, budget, signal }: Limits): Client {
  const root = `${config.url.replace(/\/+$/, "")}/api/v2/organizations/${config.organization}/`;
  const token = process.env[config.token_env]?.trim();
  const inTurn = pLimit(atOnce);
  let spent = 0;
  // After a failure that would meet every request, the rest are not sent.
  let stopped = token ? null : new Error(`its token's variable ${config.token_env} is not set`);

  async function send(url: URL): Promise<HttpAnswer> {
    if (stopped) throw stopped;
    if (++spent > budget) throw new Error(`this command's budget of ${budget} requests is spent; ask again to read on`);
    try {
      return await httpGet(url, { token, signal });
    } catch (error) {
      stopped = new Error(`the Hub gave no answer: ${messageOf(error)}`);
      throw stopped;
    }
  }

  const get: Client["get"] = (route) =>
    inTurn(async () => {
      const url = new URL(route.path, root);
      for (const [name, values] of Object.entries(route.query ?? {})) {
        for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
      }
      let answer = await send(url);
      const wait = Number(answer.headers.get("retry-after") ?? Number.NaN) * SECOND;
      if (answer.status === 429 && wait <= LONGEST_WAIT && !signal) answer = await sleep(wait).then(() => send(url));
      if (answer.status !== 200) {
        const refused = new Refused(answer.status, causeOf(answer, route, config.token_env));
        if (answer.status === 429 || (answer.status === 401 && !signal)) stopped = refused;
        throw refused;
      }
      // A runner's error may quote the key.
      const text = token && token.length >= 16 ? answer.text.replaceAll(token, "[token]") : answer.text;
      const parsed = route.schema.safeParse(valueAt(`{"it":${text}}`, "it"));
      if (parsed.success) return { value: parsed.data, headers: answer.headers, size: Buffer.byteLength(answer.text) };
      const place = parsed.error.issues[0]?.path.join(".") || "its top";
      throw new Error(`the Hub's answer for ${route.what} has a shape that is not known here, at ${place}`);
    });

  async function list<T>(route: Route<T>, mayRestart = true): Promise<T[]> {
    const schema = z.object({ items: z.array(route.schema).nullable(), next_cursor: z.string().nullish() });
    const entries: T[] = [];
    const seen = new Set<string>();
    let cursor: string | undefined;
    do {
      let page: z.infer<typeof schema>;
      try {
        page = (await get({ ...route, schema, query: { ...route.query, limit: PAGE, cursor } })).value;
      } catch (error) {
        // A cursor expires, and an upgrade of the Hub can void it sooner.
        if (cursor && mayRestart && refusedWith(error, 400, 409, 410, 422)) return list(route, false);
        throw error;
      }
      entries.push(...(page.items ?? []));
      cursor = page.next_cursor || undefined;
      if (cursor && seen.has(cursor)) throw new Error(`the Hub's cursor for ${route.what} runs in a loop`);
      if (cursor) seen.add(cursor);
    } while (cursor);
    return entries;
  }

  return { get, list };
}

/** Only the Hub's error code is repeated, since its message could hold anything. */
function causeOf({ status, text, headers }: HttpAnswer, { what, needs }: Route<unknown>, variable: string): string {
  const code = /^[a-z_]{1,40}$/.exec(String(valueAt(text, "code") ?? ""))?.[0];
  const said = `the Hub answered ${status}${code ? ` ${code}` : ""} for ${what}`;
  if (status === 401) return `${said}: the key in ${variable} is wrong, expired or revoked`;
  if (status === 403) return `${said}: its key needs ${needs}`;
  if (status === 404) return `${said}: check the ids in the configuration, and that its key has ${needs}`;
  if (status !== 429) return said;
  const seconds = Number(headers.get("retry-after"));
  return `${said}: its rate limit is reached${seconds > 0 ? ` for ${seconds} s` : ""}`;
}
