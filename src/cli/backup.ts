import { statSync } from "node:fs";
import type { Request, Result } from "../commands/command.ts";
import { storePath } from "../config/environment.ts";
import { InputError } from "../input/error.ts";
import { backUp } from "../store/backup.ts";
import type { TerminalContext } from "./context.ts";

export async function run({ args: [file, ...more] }: Request, { terminal }: TerminalContext): Promise<Result> {
  if (!file || more.length > 0) throw new InputError("Name one new file to write.", "backup recovery-backup.db");
  const store = storePath(terminal.env);
  backUp(store, file);
  return { template: "backup", value: { store, file, bytes: statSync(file).size } };
}
