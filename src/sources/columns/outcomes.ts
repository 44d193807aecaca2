import { stripVTControlCharacters } from "node:util";
import type { ColumnConfig } from "../../config/sources/columns.ts";
import type { Outcome } from "../../evidence/rows.ts";
import { InputError } from "../../input/error.ts";
import { plain } from "./roles.ts";

// Left out on purpose: completed, done, true, false, 0 and 1, which mean success in one export and not in the next.
const USUAL: Record<Outcome, string> = {
  succeeded: "success succeeded successful succeed pass passed passing ok up green delivered",
  failed:
    "failure failed fail failing error errored down red broken crashed timeout timedout startupfailure " +
    "abandoned noprogress memoryceilingexceeded",
  other: "other cancelled canceled skipped skip aborted deferred neutral stale actionrequired superseded notbuilt",
  active: "active running inprogress queued pending waiting requested started",
};

/** Outcomes by the `plain` spelling of their words. The user's words outrank the usual ones. */
export function outcomeWords(config: ColumnConfig): Map<string, Outcome> {
  const given = new Map<string, Outcome>();
  for (const outcome of ["succeeded", "failed", "other"] as const) {
    for (const word of config[outcome]) {
      const earlier = given.get(wordKey(word)) ?? outcome;
      if (earlier !== outcome) throw new InputError(`"${word}" is given as both ${earlier} and ${outcome}. Keep one.`);
      given.set(wordKey(word), outcome);
    }
  }
  const usual = Object.entries(USUAL).flatMap(([outcome, words]) =>
    words.split(" ").map((word) => [word, outcome as Outcome] as const),
  );
  return new Map([...usual, ...given]);
}

/** The exit codes -1 and 1 are two words. */
export function wordKey(word: string): string {
  return /^-\d/.test(word) ? word : plain(stripVTControlCharacters(word).normalize("NFKC")).replace(/[.!]$/, "");
}
