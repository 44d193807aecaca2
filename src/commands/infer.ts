import type { VERIFY_FLAGS } from "./catalog/flags.ts";
import type { Context } from "./context.ts";
import type { FlagsOf } from "./flag.ts";

type Flags = FlagsOf<typeof VERIFY_FLAGS>;

/** Fills in what a command on GitHub Actions leaves out. `inferred` says each thing in a sentence. */
export async function inferFromGitHub(flags: Flags, _context: Context): Promise<{ flags: Flags; inferred: string[] }> {
  return { flags, inferred: [] };
}
