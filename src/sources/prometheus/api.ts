import * as z from "zod";
import type { PrometheusConfig } from "../../config/sources/prometheus.ts";
import { SECOND } from "../../input/duration.ts";
import { messageOf } from "../../input/error.ts";
import { httpGet } from "../http.ts";

const MOST_BYTES = 32 * 2 ** 20;
const CHANGED_SHAPE = "its answer is not that of Prometheus's query API; check its url";

export type Labels = Record<string, string | undefined>;
/** Seconds, and a number as text. */
type Sample = [number, string];
export type Series = { metric: Labels; values: Sample[] };

/** A query that a shorter range would get through. */
export class TooMuch extends Error {}

const labels = z.record(z.string(), z.string());
const isSample = (value: unknown) =>
  Array.isArray(value) && typeof value[0] === "number" && typeof value[1] === "string";
const sample = z.custom<Sample>(isSample);
// Checked in place: a schema would copy every one of a million samples.
const samples = z.custom<Sample[]>((value) => Array.isArray(value) && value.every(isSample));
const result = z.object({
  result: z.array(
    z.union([
      z.object({ metric: labels, values: samples }),
      z.object({ metric: labels, value: sample }).transform(({ metric, value }) => ({ metric, values: [value] })),
    ]),
  ),
});
const answer = z.object({
  data: z.unknown().optional(),
  error: z.string().optional(),
  warnings: z.array(z.string()).nullish(),
});

/** Evaluates an expression at one instant. A range selector gives raw samples, to which no limit of points applies. */
export async function evaluate(
  config: PrometheusConfig,
  query: string,
  at: number,
  signal?: AbortSignal,
): Promise<Series[]> {
  const parsed = result.safeParse(await ask(config, "query", { query, time: String(at / SECOND) }, signal));
  if (!parsed.success) throw new Error(CHANGED_SHAPE);
  return parsed.data.result;
}

/** Whether a selector matches any series that the server still holds. */
export async function everMatched(config: PrometheusConfig, selector: string): Promise<boolean> {
  const names = await ask(config, "label/__name__/values", { "match[]": selector });
  return Array.isArray(names) && names.length > 0;
}

async function ask(config: PrometheusConfig, path: string, parameters: Record<string, string>, deadline?: AbortSignal) {
  const { token_env: variable, timeout = 30 * SECOND } = config;
  const token = variable && process.env[variable];
  if (variable && !token) throw new Error(`its token's variable ${variable} is not set`);
  const url = new URL(config.url);
  url.pathname = `${url.pathname.replace(/\/(?:api\/v1\/?)?$/, "")}/api/v1/${path}`;
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  const signal = deadline ?? AbortSignal.timeout(timeout);
  const { status, text } = await httpGet(url, { token, signal, mostBytes: MOST_BYTES }).catch((error) => {
    throw messageOf(error).includes("over the limit") ? new TooMuch(messageOf(error)) : error;
  });
  const body = answer.safeParse(jsonOf(text)).data;
  if (status !== 200) throw refusal(status, body?.error?.slice(0, 200));
  if (body?.data === undefined) throw new Error(CHANGED_SHAPE);
  // With remote storage, a warning is all that tells of missing series.
  const warning = body.warnings?.[0]?.replaceAll(token || "\0", "[token]");
  if (warning) throw new Error(`its answer may be partial: ${warning.slice(0, 200)}`);
  return body.data;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function refusal(status: number, said: string | undefined): Error {
  if (status === 401 || status === 403)
    return new Error(`it answered ${status}; its token_env must name a token that may query it`);
  if (status === 404) return new Error("it answered 404; check its url");
  if (status === 429) return new Error("it answered 429, too many requests; ask again later");
  const message = `it answered ${status}${said ? `: ${said}` : ""}`;
  return /too many samples|max(?:imum)? (?:number of )?(?:samples|chunks)/i.test(message)
    ? new TooMuch(message)
    : new Error(message);
}
