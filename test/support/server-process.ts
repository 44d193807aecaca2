import { spawn } from "node:child_process";
import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const PROGRAM = fileURLToPath(new URL("../../dist/bin/recovery.js", import.meta.url));
const SECRET = ["webhook", "secret", "of", "the", "tests"].join("-");
const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });

/** The environment of a server that talks to the stand-in and keeps its store in `folder`. */
export function serverEnvironment(github, folder) {
  const app = { APP_ID: "7", PRIVATE_KEY: KEY, WEBHOOK_SECRET: SECRET, GITHUB_API_URL: github.url };
  return { ...app, HOST: "127.0.0.1", PORT: "0", RECOVERY_DB: join(folder, "state.db") };
}

/** A webhook's request, as GitHub signs it. */
export function signed(event, payload, secret = SECRET) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const headers = {
    "content-type": "application/json",
    "x-github-event": event,
    "x-github-delivery": randomUUID(),
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  };
  return { method: "POST", headers, body };
}

/** The status of the server's answer; 0 if it gave none. */
export function deliver(url, event, payload, secret = SECRET) {
  return fetch(`${url}/api/github/webhooks`, signed(event, payload, secret)).then(
    (response) => response.text().then(() => response.status),
    () => 0,
  );
}

/** Starts the built server, or any script that logs its `port`, as a process. Rejects with its error if it ends first. */
export async function spawnServer(env, words = [PROGRAM, "serve"]) {
  const child = spawn(process.execPath, words, { env, stdio: ["ignore", "pipe", "pipe"] });
  const end = () => child.kill("SIGKILL");
  process.once("exit", end);
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const ended = once(child, "close").then(([status]) => {
    process.off("exit", end);
    return status;
  });
  const logs = [];
  const port = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      logs.push(JSON.parse(line));
      if (logs.at(-1).port) resolve(logs.at(-1).port);
    });
    ended.then((status) => reject(new Error(`exit ${status}: ${errors}`)));
  });
  function kill(signal = "SIGKILL") {
    child.kill(signal);
    return ended;
  }
  return { url: `http://127.0.0.1:${port}`, pid: child.pid, logs, ended, kill };
}

/** Waits for something that another process or thread brings about, and gives its value. */
export async function until(happened, patience = 50_000) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; ) {
    const value = await happened();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`It never happened: ${happened}`);
}
