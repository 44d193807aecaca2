import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { GENERATED } from "../../scripts/generated.ts";
import { serverConfig } from "../../src/config/server.ts";
import { repoSettings } from "../../src/config/settings.ts";
import { BLOCKS, PAGES, ROOT } from "./pages.ts";

test.each(Object.keys(GENERATED))("%s is what `npm run generate` writes", (path) => {
  expect(readFileSync(ROOT + path, "utf8")).toBe(GENERATED[path]);
});

test("every link leads to a file of the project", () => {
  const links = PAGES.flatMap(({ path, nodes }) =>
    nodes
      .filter(({ type, url }) => type === "link" && !/^(https?:|#)/.test(url))
      .map(({ url }) => join(dirname(path), url.replace(/#.*/, ""))),
  );
  expect(links.length).toBeGreaterThan(20);
  expect(links.filter((path) => !existsSync(ROOT + path))).toEqual([]);
});

const schemaOf = (name) =>
  new Ajv({ validateFormats: false, allowUnionTypes: true }).compile(
    JSON.parse(GENERATED[`schemas/${name}.schema.json`]),
  );
const FILES = { server: [serverConfig, schemaOf("server")], repository: [repoSettings, schemaOf("repository")] };

// A source's page may show one setting by itself, which is no whole file.
const isWhole = ({ path, value }) => !path.startsWith("docs/sources/") || value.startsWith("sources:");

test.each(BLOCKS.filter((block) => block.lang === "yaml" && isWhole(block)))(
  "the configuration in $path is valid, for the program and its JSON Schema",
  ({ value }) => {
    const settings = parse(value);
    const [shape, validate] = FILES[settings.sources ? "server" : "repository"];
    expect(shape.safeParse(settings).error).toBeUndefined();
    expect(validate(settings) || validate.errors).toBe(true);
    expect(validate({ ...settings, stray: 1 })).toBe(false);
  },
);
