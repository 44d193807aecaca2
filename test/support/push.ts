import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { serverConfig } from "../../src/config/server.ts";
import { receivePush } from "../../src/server/push.ts";
import { openStore } from "../../src/store/open.ts";

export const tokenOf = (host) => ["push", host, "5e".repeat(16)].join("-");

/** A server on loopback that takes pushes from `hosts` for the source `name`. Move `clock.now` to move its time. */
export async function startPushServer(folder, name, hosts, now, tokens = tokenOf) {
  const source = {
    type: "detent",
    hosts: Object.fromEntries(hosts.map((host) => [host, { push_token_env: `PUSH_${host}` }])),
  };
  const env = { RECOVERY_DB: join(folder, "server.db") };
  const [store, clock, took] = [openStore(env.RECOVERY_DB), { now }, []];
  const receive = receivePush({
    config: serverConfig.parse({ sources: { [name]: source } }),
    store,
    env: Object.fromEntries(hosts.map((host) => [`PUSH_${host}`, tokens(host)])),
    now: () => clock.now,
  });
  const server = createServer(async (request, response) => {
    if (pushing.meddle?.(request, response)) return;
    const start = performance.now();
    await receive(request, response);
    took.push(performance.now() - start);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const pushing = {
    ...{ source, env, store, clock, took, meddle: null },
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.closeAllConnections();
      server.close();
      store.close();
    },
  };
  return pushing;
}
