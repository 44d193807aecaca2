import { expect, test } from "vitest";
import { judgeDelivery } from "../../../src/evidence/judge/delivery.ts";

test.each([
  [9, 17, "verified"],
  [0, 1, "verified"],
  [20, 15, "verified"],
  [5000, 4500, "verified"],
  [0, 0, "pending"],
  [3, 0, "pending"],
  [30, 0, "refuted"],
  [60, 20, "refuted"],
])("%i deliveries, then %i, is %s", (before, after, status) => {
  const times = (count) => Array.from({ length: count }, (_, index) => index);
  expect(judgeDelivery(times(before), times(after)).status).toBe(status);
});
