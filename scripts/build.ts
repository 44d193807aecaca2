import { readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

// The terminal's libraries are hundreds of small files, and finding them costs more than a comparison does.
// They are bundled; every other dependency loads from node_modules when a command needs it.
const bundled = /^(@stdlib\/|zod$|yaml$|semver$|handlebars$|fastest-levenshtein$|get-east-asian-width$|papaparse$)/;
const workers = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".worker.ts"));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/cli/recovery.ts", ...workers.map((path) => `src/${path}`)],
  // Two levels deep, as src/render is, so that one relative path finds templates/ from either.
  outdir: "dist/bin",
  entryNames: "[name]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: Object.keys(manifest.dependencies).filter((name) => !bundled.test(name)),
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
