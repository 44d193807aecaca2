import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Logger } from "pino";
import { SECOND } from "../input/duration.ts";
import { InputError, messageOf } from "../input/error.ts";

export type Answer = { status: number; text: string; type?: string };

/** Handlers by method and path, such as `GET /ping`. One that writes its own response gives null. */
export type Routes = Record<string, (request: IncomingMessage, response: ServerResponse) => Promise<Answer | null>>;

/** The whole body, or null as soon as it is known to be over `most` bytes. */
export function readBody(request: IncomingMessage, most: number): Promise<Buffer | null> {
  if (Number(request.headers["content-length"]) > most) return Promise.resolve(null);
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > most) resolve(null);
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
}

export async function listen(routes: Routes, address: { host: string; port: number }, log: Logger): Promise<Server> {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<Answer | null> {
    const method = request.method === "HEAD" ? "GET" : request.method;
    const route = routes[`${method} ${request.url?.split("?", 1)[0]}`];
    try {
      return route ? await route(request, response) : { status: 404, text: "Not found" };
    } catch (err) {
      // Anyone can hang up in mid-request.
      log[request.complete ? "error" : "debug"]({ err }, "could not answer a request");
      return { status: 500, text: "The server failed. Its log has the cause." };
    }
  }
  // Longer than a proxy keeps an idle connection, or it would send a webhook into one that is closing.
  const timeouts = { requestTimeout: 60 * SECOND, headersTimeout: 15 * SECOND, keepAliveTimeout: 125 * SECOND };
  const server = createServer(timeouts, async (request, response) => {
    const answered = await answer(request, response);
    if (!answered) return;
    const { status, text, type = "text/plain; charset=utf-8" } = answered;
    const headers = { "content-type": type, "content-length": Buffer.byteLength(text) };
    response.writeHead(status, server.listening ? headers : { ...headers, connection: "close" }).end(text);
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(address, resolve)).catch((error) => {
    throw new InputError(`Cannot listen: ${messageOf(error)}. Check HOST and PORT.`);
  });
  return server;
}
