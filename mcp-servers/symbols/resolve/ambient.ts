import { someAsync } from "../../../util/index.js";
import type { SourceFile } from "../source/source-file.js";
import { holderOf } from "./holders.js";
import { Resolver } from "./resolver.js";
import type { Workspace } from "./workspace.js";

/** Whether a bare name can be used in a file that neither declares it nor imports it by name. */
export async function isAmbient(workspace: Workspace, file: SourceFile, name: string): Promise<boolean> {
  if (file.isBuiltin(name)) return true;
  if (file.facts.isGlobal) return file.facts.isGlobal(workspace, file, name);
  if (file.facts.modules === "namespace") return false;
  const resolver = new Resolver(workspace);
  return someAsync(file.importsAs("*"), async (item) => {
    const holder = await holderOf(resolver, await resolver.names.sourceOf(file, item), file);
    return !holder || holder.forwards || holder.generates || (await holder.names()).includes(name);
  });
}
