import { COMMANDS } from "../commands/registry.ts";
import type { Coverage, Gap } from "../evidence/coverage.ts";

const seen: Gap[] = [];

// A source that fails is a gap in an answer, never an error, and only rendered posts leave a job. So results are
// looked at as each command gives them.
for (const command of COMMANDS) {
  const { load } = command;
  command.load = async () => {
    const { run } = await load();
    return {
      async run(request, context) {
        const result = await run(request, context);
        for (const gap of (result?.value as { coverage?: Coverage } | undefined)?.coverage?.gaps ?? []) seen.push(gap);
        return result;
      },
    };
  };
}

/** The gaps in this thread's answers since the last call. */
export function takeGaps(): Gap[] {
  return seen.splice(0);
}
