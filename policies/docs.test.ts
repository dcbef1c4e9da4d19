import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { z } from "zod";
import { configSchema, deviationsSchema, operatorConfigSchema, parseSettings } from "./index.js";

const file = new URL("../docs/configuration.md", import.meta.url);
const page = readFileSync(file, "utf8");

function rows(shape, prefix = "") {
  return Object.entries(shape.properties).flatMap(([key, field]) => {
    if (key === "$schema") return [];
    if (field.properties) return rows(field, `${prefix}${key}.`);
    const choices = (field.enum ?? field.items?.enum)?.map((value) => `\`${value}\``).join(", ");
    const fallback = field.default === undefined ? "" : `\`${JSON.stringify(field.default)}\``;
    return `| \`${prefix}${key}\` | ${fallback} | ${field.description}${choices ? ` Values: ${choices}.` : ""} |`;
  });
}

test("the page's tables are the schemas' (`vitest -u` rewrites them)", async () => {
  const schemas = { config: configSchema, operator: operatorConfigSchema };
  const current = page.replace(/<!-- (\w+) -->.*?<!-- \/\1 -->/gs, (_, name) =>
    [
      `<!-- ${name} -->`,
      "| Key | Default | Meaning |",
      "|---|---|---|",
      ...rows(z.toJSONSchema(schemas[name])),
      `<!-- /${name} -->`,
    ].join("\n"),
  );
  expect(current).toContain("| `failOn` |");
  await expect(current).toMatchFileSnapshot(file.pathname);
});

test("the page's examples are valid", () => {
  const [config, deviations] = [...page.matchAll(/```json\n(.*?)```/gs)].map(([, text]) => text);
  expect(parseSettings(configSchema, config, "").failOn).toBe("medium");
  expect(parseSettings(deviationsSchema, deviations, "").deviations).toHaveLength(1);
});
