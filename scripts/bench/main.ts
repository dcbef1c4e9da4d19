// `npm run bench` runs every benchmark in this folder; `npm run bench -- NAME…` runs those.
import { readdirSync } from "node:fs";

const all = readdirSync(new URL(".", import.meta.url)).flatMap(
  (file) => file.match(/^(?!main\.)([\w-]+)\.ts$/)?.[1] ?? [],
);
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}`);

for (const name of names) {
  console.log(`\n${name}`);
  const { run } = await import(`./${name}.js`);
  for (const { measure, value } of await run()) console.log(`  ${measure.padEnd(72)} ${value}`);
}
