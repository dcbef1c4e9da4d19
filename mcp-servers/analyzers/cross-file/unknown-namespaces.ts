import { flatMapAsync, unique } from "../../../util/index.js";
import { roleOf } from "../../repo/index.js";
import {
  familyOf,
  holderOf,
  type ImportAt,
  looksLikeImport,
  opensImport,
  type SourceFile,
  smallInitial,
} from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { lineOf } from "./judge.js";
import { hint, nearest } from "./nearest.js";
import type { NewCode } from "./new-code.js";
import { rules } from "./rules.js";
import { soundsBuilt } from "./unknown-files.js";

const holderNamed = ({ quick, file }: NewCode, parts: string[]) =>
  holderOf(quick, { is: "namespace", name: parts.join(".") }, file);

export const spelledIn = (file: SourceFile, parts: string[]) =>
  parts.join(file.facts.separators.includes("\\") ? "\\" : ".");

/** The namespace of ours that an import's is a slip for. */
async function meantNamespace(code: NewCode, parts: string[], { member }: ImportAt): Promise<string | undefined> {
  const { byFolder } = await code.quick.workspace.index();
  const folders = unique([...byFolder.keys()].flatMap((folder) => folder.split(/[/.]/)));
  for (const [index, part] of parts.entries()) {
    const similar = folders.includes(part) ? undefined : nearest(part, folders);
    const holder = similar?.isSlip && (await holderNamed(code, parts.with(index, similar.name)));
    if (holder && (!member || (await holder.names()).includes(member))) return holder.label;
  }
  return undefined;
}

/** The start of a namespace's name under which all that the repository imports is its own. */
async function ownStart(code: NewCode, parts: string[]): Promise<string[] | undefined> {
  const { file, quick, resolver, isAdded } = code;
  const own = file.scopes.namespaces[0]?.name.split(".") ?? [];
  const differs = parts.findIndex((part, index) => part !== own[index]);
  const start = parts.slice(0, Math.max(differs, 0));
  const rest = parts.slice(start.length);
  const prefix = spelledIn(file, [...start, ""]);
  // A JVM package starts with the name of an organisation, which has other projects too.
  const isClaimed =
    start.length > 2 ||
    (await file.facts.claimsNamespace?.(quick.workspace, file, start[0] ?? "")) ||
    (start.length > 1 && (await holderNamed(code, start)));
  if (!start.length || !isClaimed || soundsBuilt.test(rest.join("."))) return undefined;
  const { foldersNamed } = await quick.workspace.index();
  // A folder of that name holds what the package is generated from, or code in another language.
  const path = `/${parts.slice(1).join("/")}`.toLowerCase();
  if (foldersNamed(parts.at(-1) ?? "").some((one) => `/${one}`.toLowerCase().endsWith(path))) return undefined;
  const isForeign = (await resolver.workspace.mentions(spelledIn(file, start))).some(({ path, line, text }) => {
    if (!familyOf(path)) return isAdded(path, line) && /\.(xml|gradle|toml|json)$/.test(path) && !text.includes(prefix);
    const [, below] = looksLikeImport(text) && !isAdded(path, line) ? text.split(prefix) : [];
    const next = /^(\w+)[.\\]/.exec(below ?? "")?.[1];
    return !!next && (prefix.endsWith("\\") || smallInitial.test(next)) && !foldersNamed(next).length;
  });
  return isForeign ? undefined : start;
}

/**
 * Imports from a package or namespace that does not exist. Any library can share the start of its name with the
 * repository's, so nothing else may have heard of it, and it must be a slip for one of ours or lie among ours alone.
 */
export function unknownNamespaces(code: NewCode): Promise<Hit[]> {
  const { file, isAdded, quick, resolver } = code;
  const rootOf = (namespace: string) => namespace.replace(/\..*/, "");
  const roots = file.facts.modules === "namespace" ? file.scopes.namespaces.map(({ name }) => rootOf(name)) : [];
  return flatMapAsync(file.imports, async (item): Promise<Hit[]> => {
    const line = file.lineAt(item.start);
    if (!isAdded(file.path, line) || !roots.includes(rootOf(item.module))) return [];
    const parts = item.module.split(".");
    const [source, found] = await Promise.all([quick.names.sourceOf(file, item), quick.names.imported(file, item)]);
    const isOfType = source.is !== "namespace" || source.name !== item.module;
    if (isOfType || found?.is === "declared" || (await holderNamed(code, parts))) return [];
    const meant = await meantNamespace(code, parts, item);
    const namesClass = /^\p{Lu}/u.test(item.member ?? "") && !file.facts.outerNamespaces;
    const start = !meant && namesClass ? await ownStart(code, parts) : undefined;
    if (!meant && !start) return [];
    const spelled = spelledIn(file, parts);
    // JSON doubles a backslash.
    const spellings = new Set([spelled, spelled.replaceAll("\\", "\\\\")]);
    const mentions = await flatMapAsync([...spellings], (name) => resolver.workspace.mentions(name));
    const isOwnUse = ({ path, line, text }: (typeof mentions)[number]) =>
      roleOf(path) === "docs" || (isAdded(path, line) && opensImport(text));
    if (!mentions.every(isOwnUse)) return [];
    const title = meant
      ? `There is no \`${spelled}\`${hint(meant)}`
      : `\`${item.member}\` is imported from \`${spelled}\`, which no file declares`;
    return [{ ...lineOf({ file, line }), rule: rules.unknownName, title, scope: "file" }];
  });
}
