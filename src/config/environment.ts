import { homedir } from "node:os";
import { join } from "node:path";

export type Environment = Record<string, string | undefined>;

export function storePath(env: Environment): string {
  return (
    env.RECOVERY_DB || join(env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "recovery-evidence", "state.db")
  );
}

export function apiUrl(env: Environment): string {
  return (env.GITHUB_API_URL || "https://api.github.com").replace(/\/$/, "");
}
