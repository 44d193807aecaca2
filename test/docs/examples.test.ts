import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { TERMINAL_COMMANDS } from "../../src/cli/registry.ts";
import { findCommand, sortWords } from "../../src/commands/parse.ts";
import { wordsOf } from "../../src/commands/words.ts";
import { HOUR } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { NOW, ROLLOUT } from "../commands/evidence/story.ts";
import { openDesk } from "../support/desk.ts";
import { startGitHub } from "../support/github.ts";
import { NEW_VERSION, repaired } from "../support/incident.ts";
import { scratch } from "../support/terminal.ts";
import { BLOCKS, ROOT } from "./pages.ts";

const LINES = BLOCKS.flatMap(({ value }) => value.replace(/\\\n\s*/g, "").split("\n"));
const linesLike = (pattern) => [...new Set(LINES.flatMap((line) => pattern.exec(line)?.[1] ?? []))];

/** An incident in the state that every example presumes. */
async function incidentIn(folder, github, now = NOW) {
  const rollout = now - 30 * HOUR;
  const desk = openDesk(folder, { now, rollout, perHour: 2, projects: { api: repaired, web: repaired } }, github?.url);
  await desk.say(`/recovery open --source fleet
/recovery rollout --at ${iso(rollout)} --window 24h --version ${NEW_VERSION}
/recovery track fp-7c1e42a90b
/recovery exception add studio --owner @writer --next look --trigger later`);
  return desk;
}

describe("the manual's comments", () => {
  let github;
  beforeAll(async () => {
    github = await startGitHub();
    Object.assign(github.roles, { octocat: "write", hubot: "write" });
    github.repo("acme/ops");
    github.route(/^GET \/search\/issues$/, () => [200, { total_count: 0, incomplete_results: false, items: [] }]);
    const pull = { title: "Fix", state: "open", merged_at: null, base: { ref: "main" }, pull_request: {} };
    github.route(/^GET \/repos\/acme\/ops\/(issues|pulls)\/34$/, () => [200, pull]);
    return github.close;
  });

  test.each(linesLike(/^(\/recovery .*)/))("%s", async (line) => {
    const desk = await incidentIn(scratch(), github);
    await desk.say("/recovery handoff @relief");
    const reply = await desk.say(line, { author: /^\/recovery (accept|decline)/.test(line) ? "relief" : "writer" });
    expect(reply).toMatch(/^<!-- recovery:reply:\d+ -->\n\*\*/);
    expect(reply).not.toContain("I could not do that");
  });
});

describe("the manual's terminal commands", () => {
  const home = scratch();
  beforeAll(async () => {
    // The built program reads the real clock.
    await incidentIn(home, null, Math.floor(Date.now() / HOUR) * HOUR);
    for (const folder of [".detent", ".git", "bin"]) mkdirSync(join(home, folder));
    copyFileSync(join(home, "studio.db"), join(home, ".detent/detent.db"));
    symlinkSync(`${ROOT}dist/bin/recovery.js`, join(home, "bin/recovery"));
    const times = Array.from({ length: 400 }, (_, hour) => iso(ROLLOUT + (hour - 200) * HOUR));
    const runs = times.map((at, id) => ({
      databaseId: id,
      workflowName: "CI",
      createdAt: at,
      status: "completed",
      conclusion: "success",
    }));
    const files = {
      "runs.json": JSON.stringify(runs),
      "uptime.log": times.map((at) => `${at}, success\n`).join(""),
      "build.log": "make: *** [all] Error 2\n",
      "errors.txt": "disk is full\n",
      ".git/detent-validation-events.jsonl": "",
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  });

  const lines = linesLike(/^(?:[A-Z_]+=\S+ )*(recovery .*)/);
  // These serve, or need a remote service. Each has a test of its own against one.
  const remote = (line) => /^recovery (serve|push|doctor)|--repo |--source cloud/.test(line);

  test.each(lines.filter((line) => !remote(line)))("%s", async (line) => {
    const env = {
      HOME: home,
      PATH: `${home}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
      RECOVERY_DB: "state.db",
      RECOVERY_CONFIG: "recovery.yml",
    };
    const { stdout, stderr } = await promisify(execFile)("sh", ["-c", line], { cwd: home, env });
    expect(stderr).toBe("");
    expect(line.includes(">") || stdout.trim() !== "").toBe(true);
  });

  test.each(lines.filter(remote))("%s parses", (line) => {
    const [command, rest] = findCommand(TERMINAL_COMMANDS, wordsOf(line).slice(1));
    expect(sortWords(command, command.flags, rest).args).toEqual([]);
  });
});
