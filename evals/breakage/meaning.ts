import { readdirSync, readFileSync } from "node:fs";
import { parse } from "yaml";
import { languageOf } from "../../mcp-servers/symbols/index.js";
import { lineAt } from "../../util/index.js";
import { withId } from "./cases.js";
import type { BreakageCase } from "./types.js";

interface Replacement {
  from: string;
  to: string;
}

const replaced = (text: string, { from, to }: Replacement) => text.replace(from, () => to);

interface Written {
  title: string;
  variant: string;
  claim: string;
  /** The changed file, and the one stretch of it that changes. */
  changed: { path: string; text: string } & Replacement;
  /** The unchanged file that now misbehaves at `fault`, and what makes it a twin that does not. */
  caller: { path: string; text: string; fault: string; twin: Replacement };
  others?: Record<string, string>;
}

const folder = new URL("meaning/", import.meta.url);

function spanOfText(path: string, text: string, part: string) {
  if (!text.includes(part)) throw new Error(`${path} does not hold ${JSON.stringify(part)}`);
  const fromLine = lineAt(text, text.indexOf(part));
  return { path, fromLine, toLine: fromLine + part.trimEnd().split("\n").length - 1 };
}

/**
 * Faults that compile and look deliberate in the diff, which no program can generate soundly; these were written by
 * a model. A case and its twin have the very same diff, so only a reviewer who reads the caller can tell them apart.
 */
export function meaningCases(): BreakageCase[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const { title, variant, claim, changed, caller, others }: Written = parse(
        readFileSync(new URL(name, folder), "utf8"),
      );
      const after = replaced(changed.text, changed);
      const common = {
        ...{ title, variant, claim, source: name.replace(".yml", ""), oracle: "written by a model" },
        language: languageOf(changed.path) ?? "",
        files: { [changed.path]: after },
        sites: [spanOfText(changed.path, after, changed.to)],
      };
      const baseWith = (text: string) => ({ ...others, [changed.path]: changed.text, [caller.path]: text });
      return [
        withId({
          ...common,
          kind: "meaning",
          baseFiles: baseWith(caller.text),
          broken: [spanOfText(caller.path, caller.text, caller.fault)],
        }),
        withId({
          ...common,
          kind: "meaning-twin",
          baseFiles: baseWith(replaced(caller.text, caller.twin)),
          broken: [],
        }),
      ];
    });
}
