import { readFileSync } from "node:fs";
import Handlebars from "handlebars";
import type { Medium } from "./escape.ts";
import { HELPERS, type Room } from "./helpers.ts";

const FOLDER = new URL("../../templates/", import.meta.url);
const ALL_ROWS: Room = { some: Number.POSITIVE_INFINITY, most: Number.POSITIVE_INFINITY };

const handlebars = Handlebars.create();
handlebars.registerHelper(HELPERS as Handlebars.HelperDeclareSpec);
const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** Handlebars escapes for HTML only, so each `{{x}}` is rewritten to go through the `escape` helper. */
class Escaper extends Handlebars.Visitor {
  override MustacheStatement(node: hbs.AST.MustacheStatement): void {
    const { path, params, hash, loc } = node;
    const inner = params.length > 0 ? { type: "SubExpression", path, params, hash, loc } : path;
    const helper = { type: "PathExpression", data: false, depth: 0, parts: ["escape"], original: "escape", loc };
    Object.assign(node, { path: helper, params: [inner], hash: undefined, escaped: false });
  }

  override PartialStatement(node: hbs.AST.PartialStatement): void {
    const name = String((node.name as hbs.AST.PathExpression).original);
    handlebars.registerPartial(name, load(`partials/${name}`));
  }
}

function load(name: string): Handlebars.TemplateDelegate {
  let template = compiled.get(name);
  if (!template) {
    const tree = Handlebars.parseWithoutProcessing(readFileSync(new URL(`${name}.hbs`, FOLDER), "utf8"));
    new Escaper().accept(tree);
    template = handlebars.compile(tree, { preventIndent: true });
    compiled.set(name, template);
  }
  return template;
}

/** Markdown for a comment; for the terminal, the text that `toTerminal` lays out. */
export function renderTemplate(name: string, value: object, place: Medium, room = ALL_ROWS): string {
  return load(name)(value, { data: { place, room } })
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
