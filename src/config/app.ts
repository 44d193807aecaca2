import { createPrivateKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../input/error.ts";
import { apiUrl, type Environment } from "./environment.ts";

/** The GitHub App that the server acts as. */
export type AppCredentials = { appId: number; privateKey: string; secret: string; baseUrl: string };

const SHORTEST_SECRET = 16;

export function appCredentials(env: Environment): AppCredentials {
  const secret = env.WEBHOOK_SECRET ?? "";
  if (secret.trim().length < SHORTEST_SECRET) {
    throw new InputError(
      `WEBHOOK_SECRET ${secret ? `is shorter than ${SHORTEST_SECRET} characters` : "is not set"}, so anyone could forge a command. ` +
        "Make one with `openssl rand -hex 32`, and put it here and in the app's settings on GitHub.",
    );
  }
  if (!/^[1-9]\d*$/.test(env.APP_ID?.trim() ?? ""))
    throw new InputError("APP_ID must be the number shown as App ID in the app's settings on GitHub.");
  const baseUrl = apiUrl(env);
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl))
    throw new InputError("GITHUB_API_URL must be an address, such as https://HOST/api/v3.");
  return { appId: Number(env.APP_ID), privateKey: privateKey(env), secret, baseUrl };
}

/** Takes the spellings that Probot takes: PEM, PEM with `\n` for its line ends, or PEM in base64. */
function privateKey({ PRIVATE_KEY: given, PRIVATE_KEY_PATH: path }: Environment): string {
  const text = given || (path ? readKey(path) : "");
  if (!text) throw new InputError("Set PRIVATE_KEY_PATH to the app's .pem file, or PRIVATE_KEY to its text.");
  const pem = text.includes("-----BEGIN") ? text.replaceAll("\\n", "\n") : Buffer.from(text, "base64").toString();
  try {
    return createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }).toString();
  } catch {
    throw new InputError(
      `${given ? "PRIVATE_KEY" : "PRIVATE_KEY_PATH"} does not hold a private key. Generate one in the app's settings on GitHub.`,
    );
  }
}

function readKey(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    // The message repeats the path, which by a common slip is the key itself.
    const cause = path.includes("-----BEGIN") ? "it holds a key, not a path" : messageOf(error);
    throw new InputError(`Cannot read PRIVATE_KEY_PATH: ${cause}.`);
  }
}

/** Only this machine can connect unless HOST says otherwise. Port 0 is any free one. */
export function listenAddress(env: Environment): { host: string; port: number } {
  const port = env.PORT?.trim() || "3000";
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new InputError("PORT must be a number up to 65535.");
  return { host: env.HOST || "127.0.0.1", port: Number(port) };
}
