import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import cron from "node-cron";
import type { Logger } from "pino";
import { appCredentials, listenAddress } from "../config/app.ts";
import { type Environment, storePath } from "../config/environment.ts";
import type { ServerConfig } from "../config/server.ts";
import { HOUR, MINUTE, SECOND } from "../input/duration.ts";
import { lockStore } from "../store/lock.ts";
import { openStore } from "../store/open.ts";
import { groupWriter } from "../store/writer.ts";
import { catchingUp } from "./catch-up.ts";
import { choreRunner } from "./chores.ts";
import type { Core } from "./core.ts";
import { expire } from "./expire.ts";
import { listen } from "./http.ts";
import { createInbox } from "./inbox.ts";
import { createInstallations } from "./installations.ts";
import { createIntake } from "./intake.ts";
import { jobKinds } from "./jobs/kinds.ts";
import { createMetrics } from "./metrics.ts";
import { createOutbox } from "./outbox.ts";
import { wakeListed } from "./pauses.ts";
import { type Pool, threadPool } from "./pool.ts";
import { createProbot } from "./probot.ts";
import { createRoutes } from "./routes.ts";
import { createSchedule } from "./schedule.ts";

const TICK = 50;
/** How long a webhook's job waits for an earlier one that GitHub sends out of order. */
export const HOLD = 300;
/** How long new commands wait at start-up for those typed during the downtime, which should run first. */
const CATCH_UP_WAIT = 5 * SECOND;
/** Less than the ten seconds after which Docker kills. */
const STOP_WAIT = 8 * SECOND;

type Options = {
  env: Environment;
  config: ServerConfig;
  now: () => number;
  log: Logger;
  pool?: Pool;
  hold?: number;
};

export type RunningServer = {
  port: number;
  core: Core;
  /** Does all that is due by the clock, and resolves when nothing more can be done without time passing. */
  settle: () => Promise<void>;
  /** Lets running work finish, within a limit. What is left resumes at the next start. */
  stop: () => Promise<void>;
};

export async function startServer({ env, config, now, log, hold = HOLD, ...given }: Options): Promise<RunningServer> {
  const credentials = appCredentials(env);
  const address = listenAddress(env);
  const probot = await createProbot(credentials, log);
  const app = await probot.auth();
  const store = openStore(storePath(env));
  const closers: (() => unknown)[] = [() => store.close()];
  const close = async () => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };

  try {
    closers.unshift(lockStore(store.name));
    const { write, writable } = groupWriter(store);
    const core: Core = { store, write, config, now, startedAt: now(), log, metrics: createMetrics(store, now) };
    const pool = given.pool ?? threadPool((err) => log.error({ err }, "a thread failed"));
    let working = false;
    const installations = createInstallations(core, app, credentials.baseUrl);
    const kinds = jobKinds(core);
    const outbox = createOutbox(core, installations, () => working);
    const inbox = createInbox(
      core,
      { installations, pool, baseUrl: credentials.baseUrl },
      kinds,
      outbox,
      () => working,
    );
    const intake = createIntake(core, kinds, inbox, hold);
    const runChores = choreRunner(core, [
      { name: "catch up on missed deliveries", every: 5 * MINUTE, run: catchingUp(core, app, intake) },
      { name: "expire old rows", every: HOUR, run: () => expire(core) },
    ]);
    wakeListed(core);
    const schedule = createSchedule(core, { inbox, outbox, installations, open: () => working });
    const steps = () => [...schedule.steps(), ...inbox.steps(), ...outbox.steps()];
    const tick = () => {
      inbox.tick();
      schedule.tick();
      outbox.tick();
    };
    const atMost = (time: number, work: Promise<unknown>) => Promise.race([work, sleep(time, null, { ref: false })]);
    // Ending the threads fails their jobs, which then note that they are no longer running.
    closers.push(() => atMost(SECOND, Promise.all([pool.close(), ...steps()])));

    const http = await listen(createRoutes(core, { env, probot, intake, installations, writable }), address, log);
    const ticker = setInterval(tick, TICK);
    const minutely = cron.schedule("* * * * *", runChores, { missedExecutionTolerance: 30 * SECOND });
    const begun = atMost(CATCH_UP_WAIT, runChores()).then(() => {
      working = http.listening;
    });
    closers.push(async () => {
      working = false;
      clearInterval(ticker);
      const closed = new Promise((resolve) => http.close(resolve));
      await atMost(STOP_WAIT, Promise.all([minutely.destroy(), closed, ...steps()]));
      http.closeAllConnections();
    });

    async function settle(): Promise<void> {
      await begun;
      await runChores();
      for (tick(); steps().length > 0; tick()) await Promise.all(steps());
    }
    return { port: (http.address() as AddressInfo).port, core, settle, stop: close };
  } catch (error) {
    await close();
    throw error;
  }
}
