import { unique } from "../../../util/index.js";
import { type Change, linesOf, roleOf } from "../../repo/index.js";
import { moduleName } from "../languages/index.js";
import { closeness } from "../paths.js";
import { declarationsOf } from "../resolve/meaning.js";
import { meaningOf, occurrencesIn } from "../resolve/occurrences.js";
import { meaningsOf, sameSymbol } from "../resolve/references.js";
import type { Resolver } from "../resolve/resolver.js";
import { pathsOf } from "../resolve/workspace.js";
import type { Declaration } from "../source/declarations.js";
import { memberSign, pathSign } from "../source/letters.js";

interface Named {
  name: string;
  /** A file that declares it or uses it. */
  path?: string | undefined;
}

const maxFiles = 40;
const maxUsesTried = 6;

/** `await cart.total(x)` and `Cart::total` both end in `total`. */
export function readName(written: string): { name: string; qualifier?: string } {
  const parts =
    written
      .replace(/\([^()]*\)|<[^<>]*>|`/g, "")
      .trim()
      .split(/\s+/)
      .at(-1)
      ?.split(new RegExp(`${memberSign}|${pathSign.source}|(?<=\\w)#`)) ?? [];
  const [name = written, qualifier] = parts
    .map((part) => part.replace(/^\*|\?$(?<=\W\?)/, ""))
    .filter(Boolean)
    .reverse();
  return { name, qualifier };
}

/** The declarations that someone reading the change most likely means, best first. Those in base only when head has none. */
export async function lookUp(
  change: Change,
  resolver: Resolver,
  asked: Named,
  signal: AbortSignal,
): Promise<Declaration[]> {
  const { workspace } = resolver;
  const { name, qualifier } = readName(asked.name);
  const changed = change.files.map(({ path }) => path);
  const qualifies = ({ owner, namespace, file }: Declaration) =>
    [owner, namespace.split(/[./]/).at(-1), moduleName(file.path)].some(
      (part) => part?.toLowerCase() === qualifier?.toLowerCase(),
    );
  const nearness = (path: string) =>
    (path === asked.path ? 1000 : 0) +
    (changed.includes(path) ? 100 : 0) +
    (moduleName(path).toLowerCase() === (qualifier ?? name).toLowerCase() ? 150 : 0) +
    (roleOf(path) === "source" ? 50 : 0) +
    Math.max(0, ...changed.slice(0, 50).map((other) => closeness(path, other)));

  const inFile = asked.path ? await workspace.declaredIn([asked.path], name) : [];
  const own = inFile.filter((found) => !qualifier || qualifies(found));
  if (own.length) return ranked(own);

  const paths = pathsOf(await workspace.declaring(name));
  const all = await workspace.declaredIn(paths.sort((a, b) => nearness(b) - nearness(a)).slice(0, maxFiles), name);
  if (qualifier && all.some(qualifies)) return ranked(all.filter(qualifies));

  // How the name is used in the given file, or in the changed ones, settles aliases and namesakes.
  const users = asked.path
    ? [asked.path]
    : pathsOf(await workspace.mentions(name))
        .filter((path) => changed.includes(path))
        .slice(0, maxUsesTried);
  const uses = (await workspace.files(users))
    .flatMap((file) => occurrencesIn(file, name))
    .filter(({ file, at }) => !qualifier || file.codeBefore(at, qualifier.length + 40).includes(qualifier))
    .slice(0, maxUsesTried);
  const ambiguous = all.length === 0 || all.some((found) => !sameSymbol(found, all[0] as Declaration));
  const meanings = !ambiguous
    ? []
    : asked.path
      ? await meaningsOf(resolver, uses, signal)
      : await Promise.all(uses.map((use) => meaningOf(resolver, use)));
  const used = unique(meanings.flatMap(declarationsOf));
  const inChange = qualifier || asked.path ? [] : all.filter(({ file }) => changed.includes(file.path));
  const found = used.length
    ? unique([...inChange, ...used, ...all.filter((other) => used.some((one) => sameSymbol(one, other)))])
    : all;
  if (found.length) return ranked(found);

  const removers = change.files.filter((file) => linesOf(file, "-").some(({ text }) => text.includes(name)));
  const before = await Promise.all(
    removers.slice(0, maxFiles).map(({ oldPath }) => workspace.symbols.file(oldPath, "base")),
  );
  return before.flatMap((file) => file?.declarations.filter((gone) => gone.name === name) ?? []);
}

/** Bodies before prototypes, and a type before its constructors; otherwise as found. */
function ranked(found: Declaration[]): Declaration[] {
  const rank = (one: Declaration) =>
    one.local ? 2 : one.isConstructor || (one.kind === "function" && !one.body) ? 1 : 0;
  return found.toSorted((a, b) => rank(a) - rank(b));
}
