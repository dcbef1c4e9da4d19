import { unique } from "../../../util/index.js";
import {
  type Declaration,
  declarationsOf,
  pathsOf,
  type Resolver,
  sameSymbol,
  simpleTypeName,
} from "../../symbols/index.js";

const maxFiles = 400;

/** The types, and Rust's `impl` blocks, that inherit from a type at any remove. */
export async function subtypesOf(resolver: Resolver, root: Declaration): Promise<Declaration[]> {
  const { workspace } = resolver;
  const all = new Set([root]);
  for (let level = [root]; level.length && all.size < maxFiles; ) {
    const below = level.map(async (parent) => {
      const paths = pathsOf(await workspace.mentionsIn(root.file.facts.family, parent.name));
      const inherits = new RegExp(
        `(?:\\b(?:extends|implements|impl|new|class|struct|record|interface|object|trait|extension|enum|actor|protocol)\\b)[^;{}]{0,400}?\\b${parent.name}\\b`,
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
    const found = unique((await Promise.all(below)).flat());
    for (const type of found) all.add(type);
    level = found.filter(({ name, shape }) => name && shape.kind === "type" && !root.file.facts.traits);
  }
  return [...all].slice(1);
}
