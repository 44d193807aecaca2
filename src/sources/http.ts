import { messageOf } from "../input/error.ts";

const MOST_REDIRECTS = 3;

export type HttpOptions = {
  /** Sent as a bearer token. */
  token?: string;
  /** Ends the request, body included; 30 seconds otherwise. */
  signal?: AbortSignal;
  mostBytes?: number;
  accept?: string;
};

/** An answer of any status. */
export type HttpAnswer = { status: number; headers: Headers; text: string };

/**
 * One bounded GET. It follows redirects only within the origin, so neither a token nor a target's identity can move
 * to another host. Without an answer it throws, with a cause that holds no token and no address.
 */
export async function httpGet(url: string | URL, options: HttpOptions = {}): Promise<HttpAnswer> {
  const {
    token,
    signal = AbortSignal.timeout(30_000),
    mostBytes = 64 * 2 ** 20,
    accept = "application/json",
  } = options;
  if (token && !/^[!-~]+$/.test(token.trim())) throw new Error("its token has a character that a header cannot hold");
  const headers = {
    accept,
    "user-agent": "recovery-evidence",
    ...(token && { authorization: `Bearer ${token.trim()}` }),
  };
  let address = new URL(url);
  if (address.username || address.password)
    throw new Error("its address holds a password; name a token's variable instead");
  try {
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const response = await fetch(address, { headers, signal, redirect: "manual" });
      const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
      if (!location) {
        const text = await textOf(response, mostBytes);
        // A server may echo a token that it refuses.
        return {
          status: response.status,
          headers: response.headers,
          text: token && !response.ok ? text.replaceAll(token.trim(), "[token]") : text,
        };
      }
      await response.body?.cancel();
      const next = new URL(location, address);
      if (next.origin !== address.origin) throw new Error("it redirects to another host; configure the final address");
      address = next;
    }
    throw new Error("it redirects in a loop");
  } catch (error) {
    if (signal.aborted) throw new Error("it did not answer in time");
    const { cause } = error as { cause?: { code?: string } };
    throw new Error(cause ? `it could not be reached (${cause.code ?? "no connection"})` : messageOf(error));
  }
}

async function textOf(response: Response, mostBytes: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`its answer is over the limit of ${mostBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
