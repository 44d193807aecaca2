import type { Core } from "./core.ts";

export type Chore = { name: string; every: number; run: () => Promise<void> };

/** Gives the function that runs whichever chores are due. A chore never overlaps itself, and one that fails stays due. */
export function choreRunner({ now, log }: Core, chores: readonly Chore[]): () => Promise<void> {
  const states = chores.map((chore) => ({ ...chore, dueAt: 0, running: null as Promise<void> | null }));
  async function start(chore: (typeof states)[number]): Promise<void> {
    const started = now();
    try {
      await chore.run();
      chore.dueAt = started + chore.every;
    } catch (err) {
      log.warn({ err }, `could not ${chore.name}`);
    }
  }
  return async () => {
    for (const chore of states.filter(({ dueAt, running }) => dueAt <= now() && !running)) {
      chore.running = start(chore).finally(() => {
        chore.running = null;
      });
    }
    await Promise.all(states.map(({ running }) => running));
  };
}
