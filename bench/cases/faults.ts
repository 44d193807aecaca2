import { runFaults } from "../../test/support/faults.ts";
import { seeded } from "../../test/support/random.ts";
import { figure, scratch } from "../measure.ts";

const KILLS = 50;
const random = seeded(Number(process.env.TEST_SEED ?? 1));
const { wrong, tally } = await runFaults({
  folder: scratch(),
  random,
  issues: 50,
  bursts: 4,
  kills: KILLS,
  spoiled: 0.05,
});

figure("commands", `${tally.commands}, in ${tally.deliveries} deliveries`);
figure("kill -9s", `${KILLS}, ${tally.killsWithWork} of them with work in hand`);
figure("lost answers, 5xx and rate limits", tally.faults);
figure(
  "bursts delivered out of order",
  `${tally.reordered}, and ${tally.tooLate} too far apart for order to be promised`,
);
for (const [name, count] of Object.entries({
  "commands lost": wrong.lost,
  "commands answered twice": wrong.doubled,
  "innocent commands set aside": wrong.setAside,
  "records out of order, or with an event missing or doubled": wrong.disordered,
  "incidents without exactly one status comment": wrong.withoutOneStatus,
}))
  figure(name, count, "0", count === 0);
