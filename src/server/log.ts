import { type DestinationStream, type Logger, pino } from "pino";
import type { Environment } from "../config/environment.ts";
import { redact } from "../fingerprint/redact.ts";
import { statusOf } from "../github/repo.ts";
import { messageOf } from "../input/error.ts";
import { pickName } from "../input/suggest.ts";

const LEVELS = ["debug", "info", "warn", "error", "silent"];

/** One JSON object a line. An error is cut down to its words, since Octokit's carry headers and whole payloads. */
export function createLog(env: Environment, destination: DestinationStream): Logger {
  const err = (error: unknown) => ({
    message: redact(messageOf(error)),
    status: statusOf(error) ?? undefined,
    stack: statusOf(error) === null && error instanceof Error ? redact(error.stack ?? "") : undefined,
  });
  return pino(
    {
      level: pickName("LOG_LEVEL named", env.LOG_LEVEL || "info", LEVELS),
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err, reason: redact },
    },
    destination,
  );
}
