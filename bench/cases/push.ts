import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { DAY } from "../../src/input/duration.ts";
import { simulateFleet } from "../../test/support/incident.ts";
import { startPushServer, tokenOf } from "../../test/support/push.ts";
import { figure, PROGRAM, scratch, seconds } from "../measure.ts";

const folder = scratch();
const now = Date.now();
simulateFleet(folder, { now, rollout: now - 2 * DAY, days: 30, perHour: 20, hosts: ["alpha"] });
const server = await startPushServer(folder, "fleet", ["alpha"], now + DAY);

for (const title of ["a first push of 30 days and 14,400 attempts", "the next push"]) {
  server.took.length = 0;
  let sent = {};
  const took = await seconds(async () => {
    const words = [PROGRAM, "push", "--source", join(folder, "alpha.db"), "--to", server.url, "--json"];
    const env = { RECOVERY_PUSH_TOKEN: tokenOf("alpha") };
    sent = JSON.parse((await promisify(execFile)(process.execPath, words, { env })).stdout);
  }, 1);
  const longest = Math.max(...server.took).toFixed(0);
  figure(
    title,
    `${took.toFixed(1)} s, ${sent.rows} rows in ${server.took.length} requests, the longest ${longest} ms on the server`,
  );
}
server.stop();
