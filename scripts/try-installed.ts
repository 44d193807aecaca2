import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HOUR } from "../src/input/duration.ts";
import { iso } from "../src/input/time.ts";
import { startGitHub } from "../test/support/github.ts";
import { NEW_VERSION, simulateFleet } from "../test/support/incident.ts";
import { deliver, serverEnvironment, spawnServer, until } from "../test/support/server-process.ts";

// Runs the main job with the program at the given path: in the terminal, then through a comment.
const [program] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "recovery-installed-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
process.chdir(folder);

const now = Math.floor(Date.now() / 1000) * 1000;
const rollout = now - 30 * HOUR;
const github = await startGitHub();
const env = { ...serverEnvironment(github, folder), RECOVERY_CONFIG: simulateFleet(folder, { now, rollout }) };
const verify = `verify --source fleet --at ${iso(rollout)} --window 24h --version ${NEW_VERSION}`;
const terminal = (line) =>
  execFileSync(program, line.split(" "), { env: { ...env, PATH: process.env.PATH }, encoding: "utf8" });

assert.match(terminal(verify), /^api recovered\./);
assert.match(terminal("register --url https://recovery.example.com"), /issues=write/);

const server = await spawnServer(env, [program, "serve"]);
const comment = github.comment(`/recovery ${verify}`);
assert.equal(await deliver(server.url, "issue_comment", github.webhook(comment)), 200);
assert.match(await until(() => github.replies(comment)[0]), /\*\*api recovered\.\*\*/);
assert.equal(await server.kill("SIGTERM"), 0);
await github.close();
