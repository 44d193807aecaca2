import type { Finished, Task } from "./tasks.ts";

// Piscina loads this file with require(), and Node aborts the process if a thread is ended while require() links modules.
const tasks = import("./tasks.ts");

export default async function run(task: Task): Promise<Finished> {
  return (await tasks).runTask(task);
}
