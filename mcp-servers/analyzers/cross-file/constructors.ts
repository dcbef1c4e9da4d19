import { flatMapAsync } from "../../../util/index.js";
import { callAfter, type Declaration, type Occurrence, occurrencesIn, type Resolver } from "../../symbols/index.js";

/** What a call of these types runs, leftovers included. */
export async function constructorsOf(resolver: Resolver, types: Declaration[]): Promise<Declaration[]> {
  const named = types.filter(({ kind }) => kind === "type");
  const inherited = named[0]?.file.facts.constructorName;
  if (inherited) {
    const found = await resolver.members.find(named, inherited, "call");
    const all = found?.is === "declared" ? found.declarations : [];
    // A dataclass gets a constructor of its own, whatever its parents have.
    return named.some(
      ({ prefix, name }) => /@\w*(\.\w+)?(dataclass|define)/.test(prefix) && !all.some(({ owner }) => owner === name),
    )
      ? []
      : all;
  }
  const parts = await flatMapAsync(named, (type) => resolver.members.partsOf(type));
  if (parts.some(({ prefix }) => /ArgsConstructor|@Data\b|@Value\b/.test(prefix))) return [];
  const own = await Promise.all(
    parts.flatMap((type) => [type.name, "constructor"].map((name) => resolver.members.own(type, name))),
  );
  return [...parts.filter(({ parameters }) => parameters), ...own.flat().filter((one) => one.isConstructor)];
}

/**
 * The calls that can run a constructor: of the type by name, of `super`, and of the constructor by its own name.
 * A call that does not name the type is given the place of the name that it stands for.
 */
export async function constructorCalls(
  resolver: Resolver,
  gone: Declaration,
  mentions: Occurrence[],
): Promise<Occurrence[]> {
  const calls = mentions.flatMap((site): Occurrence[] => {
    const { file, end } = site;
    const after = file.code.slice(end, end + 120);
    // Ruby's `Cart.new(…)`, C#'s `Cart cart = new(…)` and C++'s `Cart cart(…)`.
    const gap = { ruby: /^\.new\b/, csharp: /^\s+\w+\s*=\s*new(?=\()/, cpp: /^ \w+(?=\(.*\);)/ }[
      file.language as string
    ]?.exec(after)?.[0];
    if (gap && (file.language !== "cpp" || file.functionAt(site.line)?.line !== site.line))
      return [{ ...site, call: callAfter(file, end + gap.length) }];
    return file.language === "ruby" || file.code[site.at - 1] === "~" ? [] : [site];
  });
  const { constructorName, parent, self, overloads } = gone.file.facts;
  const words = [
    ...(constructorName?.startsWith("__") ? [constructorName] : parent),
    ...(overloads || gone.file.language === "php" ? self : []),
  ];
  const files = new Set(mentions.map(({ file }) => file));
  const home = await resolver.workspace.file(gone.file.path);
  if (home?.side === "head") files.add(home);
  const indirect = [...files].flatMap((file) => words.flatMap((word) => occurrencesIn(file, word)));
  return [...calls, ...indirect].filter(({ call }) => call);
}
