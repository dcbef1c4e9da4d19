import {
  type Declaration,
  declarationsOf,
  familyOf,
  isLeftover,
  pathsOf,
  type Resolver,
  sameSymbol,
  simpleTypeName,
  wordPattern,
} from "../../symbols/index.js";
import { arity } from "./fit.js";

const maxFiles = 400;

/** The types, and Rust's `impl` blocks, that inherit from a type at any remove. */
export async function subtypesOf(resolver: Resolver, root: Declaration): Promise<Declaration[]> {
  const { workspace } = resolver;
  const all = new Set([root]);
  for (let level = [root]; level.length && all.size < maxFiles; ) {
    const below = level.map(async (parent) => {
      const paths = pathsOf(await workspace.mentions(parent.name)).filter(
        (path) => familyOf(path) === root.file.facts.family,
      );
      const inherits = new RegExp(
        `(?:\\b(?:extends|implements|impl|new|class|struct|record|interface|object|trait)\\b)[^;{}]{0,400}?\\b${parent.name}\\b`,
      );
      const texts = await Promise.all(paths.map((path) => workspace.read(path)));
      const files = await Promise.all(
        paths
          .filter((_, index) => inherits.test(texts[index] ?? ""))
          .slice(0, maxFiles)
          .map((path) => workspace.file(path)),
      );
      const types = files.flatMap((file) => file?.scopes.declarations.filter(({ kind }) => kind === "type") ?? []);
      const checked = types.map(async (type) => {
        const written = type
          .part("bases")
          .map((base) => base.text())
          .find((text) => simpleTypeName(text) === parent.name && !/\sby\s/.test(text));
        const meant = written ? declarationsOf(await resolver.typeNamed(type.file, type.start - 1, written)) : [];
        return meant.some((one) => sameSymbol(one, parent)) && !all.has(type) ? [type] : [];
      });
      return (await Promise.all(checked)).flat();
    });
    const found = [...new Set((await Promise.all(below)).flat())];
    for (const type of found) all.add(type);
    level = found.filter(({ name, shape }) => name && shape.kind === "type" && root.file.language !== "rust");
  }
  return [...all].slice(1);
}

/** Go never declares an implementation: it is any type that had all the old methods. `used` when code treats it as one. */
export async function goImplementers(resolver: Resolver, contract: Declaration, formerly: Declaration[]) {
  const [rarest] = formerly.toSorted((a, b) => b.name.length - a.name.length);
  const methods = rarest ? await resolver.workspace.declared(rarest.name, contract.file) : [];
  const mentions = await resolver.workspace.mentions(contract.name);
  const each = methods
    .filter((method) => !method.parent && method.owner && !isLeftover(method))
    .map(async (method) => {
      const [type] = declarationsOf(await resolver.typeNamed(method.file, method.start - 1, method.owner ?? ""));
      if (!type) return [];
      const had = await Promise.all(
        formerly.map(async (old) =>
          declarationsOf(await resolver.members.find([type], old.name, "call")).some(
            (one) => arity(one) === arity(old),
          ),
        ),
      );
      if (had.includes(false)) return [];
      const made = new RegExp(`(?:return\\s+|=\\s*)(?:&|\\(\\*|new\\()?(?:\\w+\\.)?${type.name}[{)]`);
      const proofs = mentions
        .filter(({ path }) => familyOf(path) === "go")
        .map(async ({ path, line, text }) => {
          if (!made.test((await resolver.workspace.read(path)) ?? "")) return false;
          const file = await resolver.workspace.file(path);
          const maker = file?.functionAt(line);
          const returned = maker?.line === line ? maker.part("type")[0]?.text() : undefined;
          const [written, code] = returned
            ? [
                returned,
                file?.code
                  .slice(maker?.headerEnd, maker?.end)
                  ?.match(/return\s.*/g)
                  ?.join("\n"),
              ]
            : [/\w\s+([\w.]+)\s*=/.exec(text)?.[1], text];
          if (!file || !written || !made.test(code ?? "") || !wordPattern(contract.name).test(written)) return false;
          return declarationsOf(await resolver.typeNamed(file, 0, written)).includes(contract);
        });
      return [{ type, used: (await Promise.all(proofs)).includes(true) }];
    });
  return (await Promise.all(each)).flat();
}
