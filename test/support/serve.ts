import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A loopback server for one test. Gives its address. */
export async function serving(handler) {
  const server = createServer(handler);
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A dashboard whose /health says this. */
export function dashboard(health) {
  return serving((request, response) =>
    response.writeHead(request.url === "/health" ? 200 : 404).end(JSON.stringify(health)),
  );
}
