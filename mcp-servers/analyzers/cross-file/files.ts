import { posix } from "node:path";
import { flatMapAsync, groupBy } from "../../../util/index.js";
import type { Change } from "../../repo/index.js";
import { familyOf, type Load, moduleName, type Resolver, type SourceFile, variantsOf } from "../../symbols/index.js";
import type { Hit } from "../types.js";
import { certainty, lineOf } from "./judge.js";
import { rules } from "./rules.js";

/** The deleted file that a line loads, unless another file now answers to the same name. */
async function deletedTarget(resolver: Resolver, file: SourceFile, { name, at }: Load) {
  const { workspace, names } = resolver;
  const { paths, byFolder, byStem } = await workspace.index();
  const beside = posix.join(posix.dirname(file.path), name);
  let candidates: (string | undefined)[] = [file.language === "ruby" ? beside.replace(/(\.rb)?$/, ".rb") : beside];
  if (file.facts.family === "c") {
    // Include paths are the build's business, so any file of that name will do, as will a template for one.
    const namesakes = byStem.get(posix.basename(name).replace(/\..*/, "")) ?? [];
    candidates = namesakes.filter(
      (path) => path === beside || `/${path}`.replace(/\.(in|cmake)$/, "").endsWith(`/${name}`),
    );
  } else if (file.language === "rust") {
    const hasPath = /#\[path\b[^\]]*\]\s*$/.test(file.code.slice(0, file.text.lastIndexOf("\n", at)));
    candidates = hasPath ? [] : [(await names.modules.submodule(names.modules.own(file, at), name, file))?.path];
  } else if (file.facts.modules !== "namespace") {
    const module = await names.modules.locate(file.path, name);
    if (module.is === "namespace") candidates = byFolder.get(module.name)?.filter((path) => path.endsWith(".go")) ?? [];
    else if (module.is !== "module") return undefined;
    else {
      const members = file.imports.filter(({ start, end, member }) => member && start <= at && at < end);
      const inner = await Promise.all(members.map(({ member = "" }) => names.member(module, member, "any", file)));
      const gone = inner.flatMap((one) =>
        one.is === "module" && workspace.deleted.has(one.path ?? "") ? [one.path] : [],
      );
      // A Python folder is still a package without its `__init__.py`.
      const stillPackage =
        module.path?.endsWith("__init__.py") &&
        byFolder.get(module.folder ?? "")?.some((path) => !workspace.deleted.has(path));
      candidates = gone.length || stillPackage ? gone : [module.path];
    }
  }
  const existing = candidates.filter((path): path is string => path !== undefined && paths.has(path));
  return existing.every((path) => workspace.deleted.has(path)) ? existing[0] : undefined;
}

export async function brokenImports(change: Change, resolver: Resolver): Promise<Hit[]> {
  const { workspace } = resolver;
  const words = [...workspace.deleted].flatMap((path) => {
    if (path.endsWith(".go")) return [posix.basename(posix.dirname(path))];
    const isLoaded = (familyOf(path) && !/\.(java|kts?|cs)$/.test(path)) || /\.(s?css|json|svg|png)$/.test(path);
    return isLoaded ? [moduleName(path).replace(/\.d$/, "")] : [];
  });
  const matches = (await Promise.all([...new Set(words)].map((word) => workspace.mentions(word)))).flat();
  const loading = matches.filter(({ text }) => /\b(from|import|require|include|mod\b)|^\s*([\w.]+ )?"\S+"/.test(text));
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
          evidence: [{ path: target, fromLine: 1, toLine: 1, side: "base" }],
        },
      ];
    });
  });
}
