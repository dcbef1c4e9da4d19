import { escapeRegex, filterAsync, flatMapAsync, unique } from "../../../util/index.js";
import {
  anyLetters,
  type Declaration,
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
    const below = await flatMapAsync(level, async (parent) => {
      const paths = pathsOf(await workspace.mentionsIn(root.file.facts.family, parent.name));
      const inherits = anyLetters(
        `(?:\\b(?:extends|implements|impl|new|class|struct|record|interface|object|trait|extension|enum|actor|protocol)\\b)[^;{}]{0,400}?(?<![\\w$])${escapeRegex(parent.name)}(?![\\w$])`,
      );
      const likely = await filterAsync(paths, async (path) => inherits.test(await workspace.text(path)));
      const files = await workspace.files(likely.slice(0, maxFiles));
      const types = files.flatMap((file) => file.scopes.declarations.filter(({ kind }) => kind === "type"));
      return filterAsync(types, async (type) => {
        const written = type
          .written("bases")
          .find((text) => simpleTypeName(text) === parent.name && !/\sby\s/.test(text));
        const meant = written ? await resolver.typeNamedBy(type, written) : [];
        return meant.some((one) => sameSymbol(one, parent)) && !all.has(type);
      });
    });
    const found = unique(below);
    for (const type of found) all.add(type);
    level = found.filter(({ name, shape }) => name && shape.kind === "type" && !root.file.facts.traits);
  }
  return [...all].slice(1);
}
