import type { Finding } from "../status.ts";

/** Whether autonomous deliveries, given as their times in two equal windows, go on. `verified`, `pending` or `refuted`. */
export function judgeDelivery(_before: readonly number[], _after: readonly number[]): Finding {
  return { status: "pending", reason: "" };
}
