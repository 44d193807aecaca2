import { ENV, serveRepo, simulatedRepo } from "../../support/actions.ts";
import { sourceContract } from "../contract.ts";

const CONCLUSIONS = { succeeded: "success", failed: "failure", other: "cancelled" };

sourceContract(
  "github-actions",
  ({ attempts }) => {
    const repo = simulatedRepo("acme/app");
    for (const { project, started, ended, outcome, error } of attempts) {
      repo.run(project, started, { ended, error, conclusion: CONCLUSIONS[outcome] });
    }
    serveRepo(repo);
    return {
      source: { type: "github-actions", repo: "acme/app" },
      broken: { type: "github-actions", repo: "acme/gone" },
      env: ENV,
    };
  },
  { classes: false },
);
