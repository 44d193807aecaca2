import { gzipSync } from "node:zlib";
import { redact } from "../../fingerprint/redact.ts";
import { InputError } from "../../input/error.ts";
import { valueAt } from "../endpoint.ts";
import { ANSWERS, type Answer, type Message, VERSION } from "./protocol.ts";

/** Says one message to the server. */
export type Link = <M extends Message>(message: M) => Promise<Answer<M["kind"]>>;

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const TIMEOUT = 30_000;

export function linkTo(server: string, token: string, allowHttp: boolean): Link {
  const url = addressOf(server, allowHttp);
  if (!/^[!-~]+$/.test(token)) throw new InputError("RECOVERY_PUSH_TOKEN has a character that a header cannot hold.");
  return async (message) => {
    const { status, text } = await post(url, token, JSON.stringify({ version: VERSION, ...message }));
    const answer = status === 200 ? ANSWERS[message.kind].safeParse(valueAt(`{"it":${text}}`, "it")) : null;
    if (answer?.success) return answer.data as Answer<(typeof message)["kind"]>;
    if (status === 429 || status >= 500) throw new Error(`${url.origin} answered ${status}. The next push catches up.`);
    const refusal = valueAt(text, "refused");
    throw new InputError(
      typeof refusal === "string"
        ? `${url.origin} refused the push. ${redact(refusal.replaceAll(token, "[token]")).slice(0, 500)}`
        : `${url.href} answered ${status}, and not as recovery serve does. Give --to the server's own, final address.`,
    );
  };
}

function addressOf(server: string, allowHttp: boolean): URL {
  const url = URL.canParse(server) ? new URL(server) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new InputError(
      "--to needs the server's address, such as https://recovery.example.com, with no password or query.",
    );
  }
  if (url.protocol === "http:" && !LOOPBACK.test(url.hostname) && !allowHttp) {
    throw new InputError(
      `${url.origin} would carry the token and the history in clear. Use https://, or --allow-http if the network itself is encrypted.`,
    );
  }
  url.pathname = url.pathname.replace(/(\/push)?\/*$/, "/push");
  return url;
}

async function post(url: URL, token: string, json: string): Promise<{ status: number; text: string }> {
  const signal = AbortSignal.timeout(TIMEOUT);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", "content-encoding": "gzip" },
      body: gzipSync(json),
      redirect: "manual",
      signal,
    });
    return { status: response.status, text: await response.text() };
  } catch (error) {
    const why = signal.aborted ? "no answer in time" : (error as { cause?: { code?: string } }).cause?.code;
    throw new Error(`${url.origin} could not be reached (${why ?? "no connection"}). The next push catches up.`);
  }
}
