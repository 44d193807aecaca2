import { readdirSync } from "node:fs";

// `npm run bench -- NAME…` runs the cases whose file starts with a NAME; without one, all of them.
const wanted = process.argv.slice(2);
const cases = readdirSync(new URL("cases", import.meta.url)).map((file) => file.replace(/\.ts$/, ""));
const chosen = cases.filter((name) => wanted.length === 0 || wanted.some((start) => name.startsWith(start)));
if (chosen.length === 0) throw new Error(`No such benchmark. The choices are: ${cases.join(", ")}.`);
for (const name of chosen) {
  console.log(`\n${name}`);
  await import(`./cases/${name}.ts`);
}
