import { flatMapAsync, someAsync } from "../../../../util/index.js";
import { declarationsOf } from "../../resolve/meaning.js";
import type { Resolver } from "../../resolve/resolver.js";
import { splitText } from "../../source/brackets.js";
import { type Declaration, isLeftover } from "../../source/declarations.js";
import { hasWord } from "../../source/expressions.js";
import { anyLetters } from "../../source/letters.js";
import type { ImplicitInterfaces } from "../facts/types.js";

/** The types that a method takes and gives, which is all that an interface asks of it. */
function typesOf(method: Declaration): string {
  const result = method.written("type")[0]?.replace(/^\((.*)\)$/s, "$1") ?? "";

  const types = [...(method.parameters ?? []).map(({ type }) => type), ...splitText(result)];
  return types.map((type) => anyLetters(/\w*$/).exec(type.replace(/interface\{\}/g, "any").trim())?.[0]).join();
}

/** Whether code returns or assigns a new value of the type where the interface is declared. */
async function isUsedAs(resolver: Resolver, type: Declaration, contract: Declaration): Promise<boolean> {
  const { workspace } = resolver;
  const made = anyLetters(`(?:return\\s+|=\\s*)(?:&|\\(\\*|new\\()?(?:\\w+\\.)?${type.name}[{)]`);
  const mentions = await workspace.mentionsIn(contract.file.facts.family, contract.name);
  return someAsync(mentions, async ({ path, line, text }) => {
    const file = made.test(await workspace.text(path)) && (await workspace.file(path));
    if (!file) return false;
    const maker = file.functionAt(line);
    const returned = maker?.line === line ? maker.written("type")[0] : undefined;
    const written = returned ?? anyLetters(/\w\s+([\w.]+)\s*=/).exec(text)?.[1];
    const code = returned ? maker?.body.match(/return\s.*/g)?.join("\n") : text;
    if (!written || !made.test(code ?? "") || !hasWord(written, contract.name)) return false;
    return declarationsOf(await resolver.typeNamed(file, 0, written)).includes(contract);
  });
}

export const implicitInterfaces: ImplicitInterfaces = {
  asksFor: (wanted, method) => wanted.syntax === "method_elem" && typesOf(wanted) === typesOf(method),
  async implementers(resolver, contract, formerly) {
    const [rarest] = formerly.toSorted((a, b) => b.name.length - a.name.length);
    const methods = rarest ? await resolver.workspace.declared(rarest.name, contract.file) : [];
    return flatMapAsync(methods, async (method) => {
      if (method.parent || !method.owner || isLeftover(method)) return [];
      const [type] = await resolver.typeNamedBy(method, method.owner);
      if (!type) return [];
      const had = formerly.map(async ({ name, parameters }) =>
        declarationsOf(await resolver.members.find([type], name, "call")).some(
          (one) => (one.parameters?.length ?? 0) === (parameters?.length ?? 0),
        ),
      );
      return (await Promise.all(had)).includes(false) ? [] : [{ type, used: await isUsedAs(resolver, type, contract) }];
    });
  },
};
