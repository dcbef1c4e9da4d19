import { posix } from "node:path";
import { lineSpan } from "../../../policies/index.js";
import { endsInPath, flatMapAsync, groupBy, unique } from "../../../util/index.js";
import type { Change, Match } from "../../repo/index.js";
import {
  codeFactsOf,
  familyOf,
  holds,
  type Load,
  languageOf,
  moduleName,
  namesLoadedBy,
  type Resolver,
  type SourceFile,
  stemOf,
  variantsOf,
} from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { certainty, lineOf } from "./judge.js";
import { rules } from "./rules.js";

/** The files that a line can load. Not all of them need exist. */
async function targetsOf(
  { workspace, names }: Resolver,
  file: SourceFile,
  load: Load,
): Promise<(string | undefined)[]> {
  const { name, at } = load;
  const { loads, locate, family } = file.facts;
  if (loads?.target) return [await loads.target(workspace, file, load)];
  const beside = posix.join(posix.dirname(file.path), name);
  if (loads?.searchPath) {
    // Any file of that name will do, as will a template for one.
    const namesakes = (await workspace.index()).byStem.get(stemOf(name)) ?? [];
    return namesakes.filter((path) => path === beside || endsInPath(path.replace(/\.(in|cmake)$/, ""), name));
  }
  if (!locate) return [beside];
  const module = await locate(workspace, file.path, name);
  if (module.is === "namespace")
    return (await workspace.filesIn(module.name)).filter((path) => familyOf(path) === family);
  if (module.is !== "module") return [];
  const members = file.imports.filter((item) => item.member && holds(item, at));
  const inner = await Promise.all(members.map(({ member = "" }) => names.member(module, member, "any", file)));
  const gone = inner.flatMap((one) => (one.is === "module" && workspace.deleted.has(one.path ?? "") ? [one.path] : []));
  // A folder is still a package without the file that stood for it.
  const { path = "", folder } = module;
  const stillPackage = posix.dirname(path) === folder && workspace.remaining(await workspace.filesIn(folder)).length;
  return gone.length || stillPackage ? gone : [path];
}

/** The deleted file that a line loads, unless another file now answers to the same name. */
async function deletedTarget(resolver: Resolver, file: SourceFile, load: Load) {
  const { paths } = await resolver.workspace.index();
  const existing = (await targetsOf(resolver, file, load)).filter((path = "") => paths.has(path));
  return existing.every((path = "") => resolver.workspace.deleted.has(path)) ? existing[0] : undefined;
}

/** Spares the parsing of files that only hold the word. A line of a component or notebook shows too little to tell. */
function mayLoad({ path, text }: Match): boolean {
  const language = languageOf(path);
  // A long path stands on a line of its own, below the words that load it.
  return !language || /^\s*(\w*\s*\.\s*)?["']\S+["']/.test(text) || namesLoadedBy(language, text).length > 0;
}

export async function brokenImports(change: Change, resolver: Resolver): Promise<Hit[]> {
  const { workspace } = resolver;
  const words = [...workspace.deleted].flatMap((path) => {
    const facts = codeFactsOf(path);
    if (facts?.modules === "folder") return [posix.basename(posix.dirname(path))];
    const isLoaded = facts?.loads || /\.(s?css|json|svg|png)$/.test(path);
    return isLoaded ? [moduleName(path), stemOf(path)] : [];
  });
  const matches = await flatMapAsync(unique(words), (word) => workspace.mentions(word));
  const loading = matches.filter(mayLoad);
  const arrived = new Set(change.files.filter(({ status }) => status === "added").map(({ path }) => path));
  return flatMapAsync([...groupBy(loading, ({ path }) => path)], async ([path, lines]) => {
    const file = await workspace.file(path);
    if (!file) return [];
    return flatMapAsync(file.loads, async (load): Promise<Hit[]> => {
      const line = file.lineAt(load.at);
      const target = lines.some((one) => one.line === line) && (await deletedTarget(resolver, file, load));
      if (!target) return [];
      const movedTo = change.files.find(({ oldPath, status }) => oldPath === target && status === "renamed")?.path;
      // The build may make it from now on, or take another file of its name.
      const variants = await variantsOf(workspace, target);
      const isReplaced =
        variants.some((one) => arrived.has(one) || one === movedTo) || (await workspace.isIgnored(target));
      return [
        {
          ...lineOf({ file, line }),
          rule: rules.missingFile,
          title: `${target} is still imported here, but the change ${movedTo ? `moves it to ${movedTo}` : "deletes it"}`,
          certainty: certainty(!isReplaced),
          evidence: [{ ...lineSpan(target, 1), side: "base" }],
        },
      ];
    });
  });
}
