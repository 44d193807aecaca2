import type { Endpoint } from "../config/sources/fields.ts";
import { READBACK_DEADLINE } from "../evidence/builds.ts";
import type { Build, Readback } from "../evidence/rows.ts";
import { messageOf } from "../input/error.ts";
import { httpGet } from "./http.ts";

const MOST_BYTES = 2 ** 21;

/** Asks one target. All of its requests share one deadline, and any status but 200 is an error. */
export function askerOf(tokenVariable: string | undefined): (url: string, accept?: string) => Promise<string> {
  const signal = AbortSignal.timeout(READBACK_DEADLINE);
  const token = tokenVariable && process.env[tokenVariable];
  return async (url, accept) => {
    if (tokenVariable && !token) throw new Error(`its token's variable ${tokenVariable} is not set`);
    const { status, text } = await httpGet(url, { token, signal, accept, mostBytes: MOST_BYTES });
    if (status !== 200)
      throw new Error(`it answered ${status}${status === 401 || status === 403 ? "; check its token_env" : ""}`);
    return text;
  };
}

/** The value at a dotted path of a JSON text; undefined if there is none. */
export function valueAt(json: string, path: string): unknown {
  try {
    return path.split(".").reduce((value, key) => value?.[key], JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** A build from whatever a target said; null if that is neither a version nor a commit. */
export function buildOf(version: unknown, commit: unknown): Build | null {
  const build = {
    version:
      /^(?!none$|unknown$)\w[\w.+-]{0,99}$/.exec(
        typeof version === "number" || typeof version === "string" ? String(version).trim() : "",
      )?.[0] ?? null,
    commit: typeof commit === "string" && /^[\da-f]{7,64}$/i.test(commit) ? commit.toLowerCase() : null,
  };
  return build.version === null && build.commit === null ? null : build;
}

/** Reads back a configured endpoint, which answers with JSON or with nothing but its version. */
export async function readEndpoint(target: string, endpoint: Endpoint, now: number): Promise<Readback> {
  const common = { target, projects: endpoint.projects ?? ("all" as const), staged: null, custody: null };
  try {
    const text = await askerOf(endpoint.token_env)(endpoint.url);
    const running =
      buildOf(valueAt(text, endpoint.version), valueAt(text, endpoint.commit)) ??
      (/^v?\d+\.\d/.test(text) ? buildOf(text, null) : null);
    if (!running)
      throw new Error(`its answer states no version at "${endpoint.version}" and no commit at "${endpoint.commit}"`);
    return { ...common, answer: "answered", running, observed: now, detail: "its endpoint" };
  } catch (error) {
    return { ...common, answer: "silent", running: null, observed: null, detail: messageOf(error) };
  }
}
