import runTask from "../../dist/bin/tasks.worker.js";

const FAULTS = {
  throw() {
    throw new Error("a bug");
  },
  exit: () => process.exit(1),
  hang() {
    for (;;);
  },
  die: () => process.kill(process.pid, "SIGKILL"),
};

/** The built worker, with commands that go wrong: `/recovery throw`, `exit`, `hang` and `die`. */
export default function run(task) {
  return (FAULTS[task.input.commands?.[0].line] ?? runTask)(task);
}
