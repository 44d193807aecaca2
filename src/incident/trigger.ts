import type { Verification } from "../evidence/results.ts";
import { timedReminders } from "./due.ts";
import type { Exception, Reminder } from "./incident.ts";
import { answers } from "./observe.ts";

const ONLINE = /\b(?:online|reachable|reports? in|(?:is|comes?) (?:back|up)|returns?|wakes?|reconnects?|answers)\b/i;
const LANDED = /\b(?:lands?|landed|merges|merged)\b/i;
const NEGATED = /\b(?:not|no|never|unless|fails?)\b|n['’]t\b/i;

/** What an exception's owner has not yet been told. Without a fresh `verification`, only times can fire. */
export function remindersFor(exception: Exception, verification: Verification | null, now: number): Reminder[] {
  const timed = timedReminders(exception).flatMap(({ about, at }) => (at <= now ? [about] : []));
  const waiting = exception.triggerAt === null && !exception.reminded.includes("trigger");
  return waiting && verification && observedTrigger(exception, verification) ? [...timed, "trigger"] : timed;
}

/** A host is online, or an item landed: those that the trigger names or, if it names none, the subject. */
function observedTrigger({ trigger, subject, projects }: Exception, verification: Verification): boolean {
  if (NEGATED.test(trigger)) return false;
  const hosts = verification.builds.targets.map((target) => ({ names: [target.name], met: answers(target) }));
  const items = verification.projects
    .filter(({ project }) => projects === "all" || projects.length === 0 || projects.includes(project))
    .flatMap(({ project, cohort }) =>
      cohort.map(({ item, landed }) => ({ names: [item, `${project}#${item.replace(/^.*#/, "")}`], met: landed })),
    );
  const candidates = [...(ONLINE.test(trigger) ? hosts : []), ...(LANDED.test(trigger) ? items : [])];
  const namedIn = (text: string) => candidates.filter(({ names }) => names.some((name) => hasWord(text, name)));
  // "the vendor's fix lands" is about something else, which the bot cannot see.
  const aboutSubject = /^(?:(?:when|once|after|as soon as)\s+)?(?:it|the (?:host|runner|item))\b|^(?:back )?\w+$/i;
  const meant = namedIn(trigger).length ? namedIn(trigger) : aboutSubject.test(trigger) ? namedIn(subject) : [];
  return meant.length > 0 && meant.every(({ met }) => met);
}

function hasWord(text: string, name: string): boolean {
  const spaced = (words: string) => ` ${words.toLowerCase().replace(/[\s,;:`"()]+|\.(?!\S)/g, " ")} `;
  return spaced(text).includes(spaced(name));
}
