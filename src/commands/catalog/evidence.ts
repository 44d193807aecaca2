import { type Command, command } from "../command.ts";
import { BUILDS_FLAGS, COMPARE_FLAGS, VERIFY_FLAGS } from "./flags.ts";

export const EVIDENCE_COMMANDS: Command[] = [
  command({
    name: "verify",
    summary: "Whether each project recovered, what is pending, and who does what next",
    flags: VERIFY_FLAGS,
    example: "verify --source fleet --at 2026-09-14T21:12:00Z --window 24h --version v1.8.2",
    load: () => import("../evidence/verify.ts"),
  }),
  command({
    name: "compare",
    summary: "Equal windows before and after a rollout, side by side",
    flags: COMPARE_FLAGS,
    example: "compare --source fleet --at 2026-09-14T21:12:00Z --window 24h",
    load: () => import("../evidence/compare.ts"),
  }),
  command({
    name: "builds",
    summary: "What runs where, and the fix's trail to it",
    flags: BUILDS_FLAGS,
    example: "builds --source fleet --version v1.8.2",
    load: () => import("../evidence/builds.ts"),
  }),
  command({
    name: "stages",
    summary: "Formerly failing work, followed through each stage with its receipts",
    flags: VERIFY_FLAGS,
    example: "stages --source fleet --at 2026-09-14T21:12:00Z --window 24h",
    load: () => import("../evidence/stages.ts"),
  }),
];
