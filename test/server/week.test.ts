import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/input/duration.ts";
import { iso } from "../../src/input/time.ts";
import { BOT } from "../support/github.ts";
import { repaired, stall } from "../support/incident.ts";
import { ROLLOUT, rollout, startWatch } from "../support/watch.ts";

const GIST = /first verdict|Every checked claim|is back in api|still unanswered|time for E1|Digest: [^.]*/;
const on = (time) => Date.parse(`2026-10-${time}:00Z`);

// Berlin's clocks go back on the 25th, so 09:00 there moves from 07:00 to 08:00 UTC.
it("posts exactly what changed over a week, across restarts, downtime and the end of daylight saving time", async () => {
  const { bot, reach, checks } = await startWatch(rollout);
  const relapse = rollout + 5 * DAY;
  const api = (each) => (each.at >= relapse && each.at < relapse + HOUR ? stall() : repaired(each));
  const [log, seen] = [[], new Set()];
  function note() {
    for (const { id, body, number } of bot.github.comments.filter(({ user }) => user.login === BOT)) {
      const [kind] = /(?<=recovery:)\w+/.exec(body);
      const told = GIST.test(body) && !["reply", "status"].includes(kind);
      const more = told ? [GIST.exec(body)[0], ...new Set(body.match(/@\w+/g))] : [];
      if (!seen.has(id)) log.push([iso(bot.clock.now).slice(8, 16), `#${number}`, kind, ...more].join(" "));
      seen.add(id);
    }
  }
  async function pass(time, { restart = false } = {}) {
    bot.clock.now = on(time) - SECOND;
    await bot.settle();
    note();
    await reach(on(time), { projects: { api }, restart });
    note();
  }
  async function say(text, author = "writer") {
    await bot.ask(text, { author });
    note();
  }

  bot.github.files["acme/ops:.github/recovery.yml"] = 'digest: {issue: 7, schedule: "30 9 * * 1", zone: Europe/Berlin}';
  await say(`${ROLLOUT}\n/recovery watch "0 9 * * *" --zone Europe/Berlin`);
  await pass("22T07:00");
  await pass("22T21:00", { restart: true });
  await say("/recovery exception add quota --owner @writer --next raise it --trigger they answer --due 3d");
  await say("/recovery handoff @relief");
  await pass("22T21:30");
  bot.clock.now += 10 * MINUTE;
  await say("/recovery accept", "relief");
  await bot.stop();
  await reach(on("24T12:00"), { restart: true });
  for (const time of ["25T08:00", "25T21:00", "26T08:00", "26T08:30"]) await pass(time);
  await pass("27T08:00", { restart: true });
  await pass("28T08:00");
  await say('/recovery close --reason "tracked elsewhere"', "relief");
  await pass("29T08:00");

  expect(log).toEqual([
    "21T21:00 #12 reply",
    "21T21:00 #12 status",
    "22T07:00 #12 report first verdict",
    "22T21:00 #12 report Every checked claim @writer",
    "22T21:00 #12 reply",
    "22T21:00 #12 reply",
    "22T21:30 #12 report still unanswered @relief @writer",
    "22T21:40 #12 reply",
    "25T21:00 #12 report time for E1 @relief",
    "26T08:30 #7 digest Digest: 1 open incident, 1 overdue exception, 0 unanswered handoffs @relief",
    "27T08:00 #12 report is back in api @relief",
    "28T08:00 #12 reply",
  ]);
  expect(checks()).toEqual(
    ["22T07:00", "22T21:00", "24T12:00", "25T08:00", "26T08:00", "27T08:00", "28T08:00"].map(on),
  );
});
