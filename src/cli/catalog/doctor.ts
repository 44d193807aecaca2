import { type Command, command } from "../../commands/command.ts";
import { word } from "../../commands/flag.ts";
import type { TerminalContext } from "../context.ts";
import { CONFIG_FLAG, JSON_FLAG } from "../flags.ts";

export const REGISTER_FLAGS = {
  url: word("URL", "the address at which GitHub reaches this server", {
    pattern: /^https?:\/\/[^\s/?#]+[^\s?#]*$/,
    example: "an address, such as https://recovery.example.com",
  }),
  org: word("ORG", "the organization that owns the app; your own account otherwise", {
    pattern: /^[\w-]+$/,
    example: "an organization's login",
  }),
  ...JSON_FLAG,
};

export const DOCTOR_COMMANDS: Command<TerminalContext>[] = [
  command({
    name: "register",
    summary: "The steps to register the GitHub App, with app.yml filled in",
    flags: REGISTER_FLAGS,
    example: "register --url https://recovery.example.com --org acme",
    load: () => import("../register.ts"),
  }),
  command({
    name: "doctor",
    summary: "Check credentials, permissions, settings and sources, and say how to fix each finding",
    flags: { ...CONFIG_FLAG, ...JSON_FLAG },
    example: "doctor --config recovery.yml",
    load: () => import("../doctor/run.ts"),
  }),
];
