import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { gunzipSync } from "node:zlib";
import type { Environment } from "../config/environment.ts";
import type { ServerConfig } from "../config/server.ts";
import { InputError } from "../input/error.ts";
import { accept } from "../sources/push/accept.ts";
import type { Sender } from "../sources/push/keys.ts";
import { MOST_BYTES } from "../sources/push/protocol.ts";
import { applyKept, bufferedKeep } from "../store/kept.ts";
import type { Store } from "../store/open.ts";
import { readBody } from "./http.ts";

export type PushOptions = {
  config: ServerConfig;
  store: Store;
  /** Holds the tokens that the configuration names. */
  env: Environment;
  now: () => number;
  /** Told of a failure that is the server's own. */
  onError?: (error: unknown) => void;
};

class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** The handler of `/push`. It always answers, and stores a message whole or not at all. */
export function receivePush({ config, store, env, now, onError }: PushOptions) {
  const senders = Object.entries(config.sources).flatMap(([source, each]) =>
    Object.entries(each.type === "detent" ? each.hosts : {}).flatMap(([host, { push_token_env }]) => {
      const token = push_token_env && env[push_token_env]?.trim();
      return token ? [{ sender: { source, host }, digest: digestOf(token) }] : [];
    }),
  );

  function senderOf(request: IncomingMessage): Sender {
    const given = digestOf(/^bearer +(.*)$/i.exec(request.headers.authorization ?? "")?.[1] ?? "");
    const [match, another] = senders.filter(({ digest }) => timingSafeEqual(digest, given));
    if (!match)
      throw new Refusal(401, "No host has this token. It must equal that host's push_token_env on the server.");
    if (another) throw new Refusal(409, "Several hosts have this token on the server. Give each its own.");
    return match.sender;
  }

  return async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const answer = (status: number, value: object) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    try {
      if (request.method !== "POST") throw new Refusal(405, "This address takes what recovery push posts.");
      const sender = senderOf(request);
      const body = await bodyOf(request);
      const keep = bufferedKeep(store);
      const value = accept(body, sender, keep, now());
      applyKept(store, keep.takeWrites(), now());
      answer(200, value);
    } catch (error) {
      // A body that was not read to its end is not worth draining.
      if (!request.complete) response.setHeader("connection", "close");
      if (error instanceof Refusal) return answer(error.status, { refused: error.message });
      if (error instanceof InputError) return answer(400, { refused: error.message });
      if (request.complete) onError?.(error);
      answer(500, {});
    }
  };
}

/** Digests have one length, so comparing them takes the same time whatever the token is. */
function digestOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  const tooLarge = new Refusal(413, `A push's request may hold ${MOST_BYTES} bytes, compressed or not.`);
  const bytes = await readBody(request, MOST_BYTES);
  if (!bytes) throw tooLarge;
  try {
    const packed = request.headers["content-encoding"] === "gzip";
    return JSON.parse((packed ? gunzipSync(bytes, { maxOutputLength: MOST_BYTES }) : bytes).toString());
  } catch (error) {
    throw (error as { code?: string }).code === "ERR_BUFFER_TOO_LARGE"
      ? tooLarge
      : new Refusal(400, "The body is neither JSON nor gzipped JSON.");
  }
}
