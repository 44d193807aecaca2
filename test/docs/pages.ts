import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fromMarkdown } from "mdast-util-from-markdown";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];

/** Every page of the manual, with its Markdown nodes in order. */
export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync(`${ROOT}docs`, { recursive: true }).map((file) => `docs/${file}`),
]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, nodes: flatten(fromMarkdown(readFileSync(ROOT + path, "utf8"))) }));

export const BLOCKS = PAGES.flatMap(({ path, nodes }) =>
  nodes.filter(({ type }) => type === "code").map((block) => ({ ...block, path })),
);
