// What tracing contracts costs: on a change that touches none, and on large ones that touch many.
import { brokenContracts } from "../../mcp-servers/symbols/contracts/index.js";
import { edited } from "../../mcp-servers/symbols/testing/edited.js";

type Files = Record<string, string>;

const numbered = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("\n");
const modules = (count: number, text: (index: number) => string): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/m${index}.ts`, text(index)]));

const total = (rate: number) => () => numbered(50, (line) => `export const total${line} = sum(items) * ${rate};`);
const catalogue = (word: string) => `{\n${numbered(5000, (index) => `  "page.${word}${index}": "Text",`)}\n}\n`;
const pages = modules(500, (page) => numbered(10, (index) => `t("page.title${page * 10 + index}");`));
const server = (word: string) => numbered(500, (index) => `app.get("/${word}${index}/:id", show);`);
const clients = modules(500, (index) => `fetch("/api/order${index}/7");`);

const changes: [measure: string, base: Files, edits: Files][] = [
  ["1 file, no contract", modules(1, total(1)), modules(1, total(2))],
  ["200 files, no contract", modules(200, total(1)), modules(200, total(2))],
  ["500 routes renamed", { ...clients, "server.js": server("order") }, { "server.js": server("sale") }],
  [
    "5,000 translation keys renamed",
    { ...pages, "i18n/en.json": catalogue("title") },
    { "i18n/en.json": catalogue("head") },
  ],
];

export async function run() {
  const figures = [];
  for (const [measure, files, edits] of changes) {
    const { change, symbols } = await edited(files, edits);
    const start = process.cpuUsage();
    const breaks = await brokenContracts(change, symbols);
    const { user, system } = process.cpuUsage(start);
    figures.push({ measure, value: `${Math.round((user + system) / 1000)} ms of CPU, ${breaks.length} breaks` });
  }
  return figures;
}
