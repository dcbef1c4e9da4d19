// Node spends most of a small review on finding and opening modules, some 700 of them. So the compiled command is
// joined into far fewer files, split where the source imports lazily. The library entry stays as the compiler wrote it.
import { chmodSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build } from "rolldown";

/** Plain JavaScript in dozens of files each, on the way of every review. Other packages load from node_modules. */
const joinedPackages = /^(@modelcontextprotocol\/sdk|diff|execa|kysely|undici|zod)(\/|$)/;

const entry = "cli/main.js";

export async function joinCommand(out) {
  const root = realpathSync(out);
  const isOwn = (file = "") => file.startsWith(root + sep);
  const { output } = await build({
    input: join(root, entry),
    platform: "node",
    external: (name, importer, isResolved) =>
      !isResolved && isOwn(importer) && !name.startsWith(".") && !joinedPackages.test(name),
    plugins: [
      {
        name: "keep-module-urls",
        // Modules find prompts, rules and workers beside their own compiled file.
        transform(code, file) {
          const path = JSON.stringify(`../${relative(root, file).replaceAll(sep, "/")}`);
          return isOwn(file) ? code.replaceAll("import.meta.url", `new URL(${path}, import.meta.url).href`) : null;
        },
      },
    ],
    output: {
      dir: root,
      entryFileNames: entry,
      chunkFileNames: "joined/[name].js",
      minifyInternalExports: false,
    },
  });
  chmodSync(join(root, entry), 0o755);
  const written = new Set(output.map(({ fileName }) => fileName));
  for (const name of readdirSync(join(root, "joined"))) {
    if (!written.has(`joined/${name}`)) rmSync(join(root, "joined", name));
  }
  writeFileSync(join(root, "joined/LICENSES.txt"), licensesOf(output.flatMap(({ moduleIds = [] }) => moduleIds)));
}

function licensesOf(modules) {
  const folders = modules.flatMap((file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${file ? readFileSync(join(folder, file), "utf8") : license}`;
  });
  return notices.join("\n\n----\n\n");
}
