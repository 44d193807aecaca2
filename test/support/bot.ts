import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/server.ts";
import { createLog } from "../../src/server/log.ts";
import { startServer } from "../../src/server/start.ts";
import { runTask } from "../../src/server/tasks.ts";
import { startGitHub } from "./github.ts";
import { deliver, serverEnvironment } from "./server-process.ts";
import { scratch } from "./terminal.ts";

/** Runs tasks in this thread, with the copying that a real thread would do. */
export const INLINE = {
  run: async (task) => structuredClone(await runTask(structuredClone(task))),
  close: async () => {},
};

/**
 * The real server in this process, against a GitHub stand-in, until the test ends. Its clock stands still at `now` except
 * when `advance` moves it. `sources` is the configuration's; `pool` makes what runs the tasks.
 */
export async function startBot({ sources = {}, now = Date.UTC(2026, 8, 16, 12), env = {}, pool = () => INLINE } = {}) {
  const folder = scratch();
  const clock = { now };
  const github = await startGitHub({ now: () => clock.now });
  const bot = {
    github,
    clock,
    sources,
    env: { ...serverEnvironment(github, folder), RECOVERY_CONFIG: join(folder, "recovery.yml"), ...env },
    logs: [],
    server: null,
    url: "",

    /** Starts the server, which first stops if it is running. */
    async restart() {
      await bot.stop();
      writeFileSync(bot.env.RECOVERY_CONFIG, JSON.stringify({ sources: bot.sources }));
      const log = createLog(bot.env, { write: (line) => bot.logs.push(JSON.parse(line)) });
      const config = loadConfig(bot.env.RECOVERY_CONFIG);
      bot.server = await startServer({ env: bot.env, config, now: github.now, log, pool: pool(), hold: 0 });
      bot.url = `http://127.0.0.1:${bot.server.port}`;
      await bot.settle();
    },
    stop: async () => bot.server?.stop(),
    /** Resolves when the server has done all that it can without time passing. */
    settle: () => bot.server.settle(),
    async advance(time) {
      clock.now += time;
      await bot.settle();
    },
    /** Sends a signed webhook, and gives the status of the answer. */
    deliver: (event, payload, secret = undefined) => deliver(bot.url, event, payload, secret),
    /** Comments as `author` on `repo` and `number`, and delivers the webhook. Does not wait for the reply. */
    async say(text, where = {}) {
      const comment = github.comment(text, where);
      const status = await bot.deliver("issue_comment", github.webhook(comment, where));
      if (status !== 200) throw new Error(`The webhook got ${status}.`);
      return comment;
    },
    /** Comments, and gives the reply's body, or undefined if there is none. */
    async ask(text, where = {}) {
      const comment = await bot.say(text, where);
      await bot.settle();
      return github.replies(comment)[0];
    },
  };
  onTestFinished(async () => {
    await bot.stop();
    await github.close();
  });
  await bot.restart();
  return bot;
}
