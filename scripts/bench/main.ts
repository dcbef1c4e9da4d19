// `npm run bench` runs every benchmark in this folder; `npm run bench -- NAME…` runs those.
import { readdirSync } from "node:fs";
import { chosenFrom } from "../chosen.js";

const all = readdirSync(new URL(".", import.meta.url)).flatMap(
  (file) => file.match(/^(?!main\.)([\w-]+)\.ts$/)?.[1] ?? [],
);

for (const name of chosenFrom(all)) {
  console.log(`\n${name}`);
  const { run } = await import(`./${name}.js`);
  for (const { measure, value } of await run()) console.log(`  ${measure.padEnd(72)} ${value}`);
}
