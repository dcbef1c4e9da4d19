import { flatMapAsync } from "../../../util/index.js";
import {
  callAfter,
  constructorNames,
  type Declaration,
  declarationsOf,
  type Occurrence,
  occurrencesIn,
  type Resolver,
} from "../../symbols/index.js";

/** What a call of these types runs, leftovers included. */
export async function constructorsOf(resolver: Resolver, types: Declaration[]): Promise<Declaration[]> {
  const named = types.filter(({ kind }) => kind === "type");
  const isGenerated = ({ file, prefix }: Declaration) => file.facts.generates.constructors?.test(prefix);
  const inherited = named[0]?.file.facts.constructorName;
  if (inherited) {
    const all = declarationsOf(await resolver.members.find(named, inherited, "call"));
    // A generated constructor takes the place of an inherited one.
    return named.some((type) => isGenerated(type) && !all.some(({ owner }) => owner === type.name)) ? [] : all;
  }
  const parts = await resolver.members.partsOf(named);
  if (parts.some(isGenerated)) return [];
  const own = await flatMapAsync(parts, (type) =>
    flatMapAsync(constructorNames(type.name), (name) => resolver.members.own(type, name)),
  );
  return [...parts.filter(({ parameters }) => parameters), ...own.filter((one) => one.isConstructor)];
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
    const gap = file.facts.constructsAfter?.(file.code.slice(end, end + 120), site);
    if (gap) return [{ ...site, call: callAfter(file, end + gap.length) }];
    // Where calls need no brackets, every mention of the type looks like one.
    return file.facts.bareCalls || file.code[site.at - 1] === "~" ? [] : [site];
  });
  const words = gone.file.facts.constructorWords ?? [];
  const files = new Set(mentions.map(({ file }) => file));
  const home = await resolver.workspace.headFile(gone.file.path);
  if (home) files.add(home);
  const indirect = [...files].flatMap((file) => words.flatMap((word) => occurrencesIn(file, word)));
  return [...calls, ...indirect].filter(({ call }) => call);
}
