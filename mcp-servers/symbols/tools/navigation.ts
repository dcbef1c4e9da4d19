import { z } from "zod";
import { flatMapAsync, groupBy, InputError, plural, range, unique } from "../../../util/index.js";
import { type Change, roleOf } from "../../repo/index.js";
import { type Row, rowsOf, rowsResult, rowsSchema } from "../../rows.js";
import { defineTool, type Tool } from "../../tool.js";
import { repeatCost } from "../changed/rank.js";
import { familyOf } from "../languages/index.js";
import { callsIn } from "../resolve/callees.js";
import { declarationsOf } from "../resolve/meaning.js";
import { meaningsOf, type Reference, referencesTo, sameSymbol } from "../resolve/references.js";
import type { Resolver } from "../resolve/resolver.js";
import type { Declaration } from "../source/declarations.js";
import { isLeftover } from "../source/declarations.js";
import { encloses } from "../source/parts.js";
import { isDistinctive } from "../source/words.js";
import { definitionSchema } from "../types.js";
import { declarationExcerpt, excerpt, listOf, placeOf, tellingLines } from "./excerpt.js";
import { lookUp, readName } from "./lookup.js";

const limits = { definitionLines: 45, definitions: 3, callers: 6, references: 15, callees: 15, callsResolved: 60 };

const input = z.object({
  name: z.string().trim().min(1).max(200).describe("Such as total or Cart.total"),
  path: z.string().optional().describe("A file that defines or uses it"),
});
const placeSchema = z.object({ path: z.string(), line: z.int(), within: z.string().optional(), sure: z.boolean() });
const output = rowsSchema.extend({
  definitions: z.array(definitionSchema),
  references: z.array(placeSchema).optional(),
});

type Answer = { rows: Row[]; definitions?: Declaration[]; references?: Reference[] };
type Handler = (found: [Declaration, ...Declaration[]], signal: AbortSignal) => Promise<Answer> | Answer;

export const withinOf = ({ file, line }: Pick<Reference, "file" | "line">) => file.functionAt(line)?.qualifiedName;

export function navigationTools(change: Change, resolver: Resolver): Tool[] {
  const tool = (name: string, description: string, handle: Handler) =>
    defineTool({
      name,
      description,
      // Callers are the references that matter to a review.
      offer: name === "find_references" ? undefined : { sample: { name: "symbol" } },
      input,
      output,
      async run(asked, signal) {
        const [best, ...others] = await lookUp(change, resolver, asked, signal);
        const answer: Answer = best ? await handle([best, ...others], signal) : await textMatches(resolver, asked.name);
        const definitions = (answer.definitions ?? (best ? [best] : [])).map(({ definition }) => definition);
        const references = answer.references?.map((found) => ({
          path: found.file.path,
          line: found.line,
          within: withinOf(found),
          sure: found.sure,
        }));
        return rowsResult(answer.rows, { definitions, references });
      },
    });
  return [
    tool("find_definition", "The code of a function, type, field or constant.", showDefinitions),
    tool("find_references", "The lines that use a symbol.", (found, signal) =>
      showUses(resolver, found, false, signal),
    ),
    tool("find_callers", "The calls of a function, with the lines around each.", (found, signal) =>
      showUses(resolver, found, found[0].kind === "function", signal),
    ),
    tool("find_callees", "What a function calls, and where each is defined.", ([caller], signal) =>
      showCallees(resolver, caller, signal),
    ),
  ];
}

function showDefinitions(found: Declaration[]): Answer {
  const parts: (Row[] | string)[] = [];
  const displayed: Declaration[] = [];
  let left = limits.definitionLines;
  for (const one of found) {
    if (displayed.some((outer) => outer.file === one.file && encloses(outer, one))) continue;
    const body = declarationExcerpt(one, limits.definitionLines);
    const size = body.length;
    if (displayed.length && (size > left || displayed.length === limits.definitions)) break;
    parts.push(`${one.file.path}${isLeftover(one) ? " (before the change; it is gone now)" : ""}`, body);
    displayed.push(one);
    left -= size;
  }
  const rest = found.filter((one) => !displayed.includes(one)).map((one) => `${one.qualifiedName} ${placeOf(one)}`);
  return { rows: rowsOf(...parts, rest.length ? `Also: ${listOf(rest, 4)}` : ""), definitions: found };
}

/** Sure ones first, then source before tests and other files before its own, each file's first before any second. */
export function inTellingOrder(references: Reference[], target: Declaration): Reference[] {
  const plausible = references.filter(
    ({ sure, file }) => sure || isDistinctive(target.name) || file.text.includes(target.owner ?? target.name),
  );
  const perLine = [...new Map(plausible.map((found) => [placeOf(found), found])).values()];
  const scored = [...groupBy(perLine, ({ file }) => file.path)].flatMap(([path, group]) =>
    group.map((found, index) => {
      const isTest = roleOf(path) !== "source" || found.file.inTests(found.at);
      return {
        found,
        cost: (found.sure ? 0 : 6) + (isTest ? 10 : 0) + (path === target.file.path ? 0.5 : 0) + repeatCost(index),
      };
    }),
  );
  return scored.sort((a, b) => a.cost - b.cost).map(({ found }) => found);
}

async function showUses(
  resolver: Resolver,
  [target, ...others]: [Declaration, ...Declaration[]],
  calls: boolean,
  signal: AbortSignal,
): Promise<Answer> {
  let { references, cut } = await referencesTo(resolver, target, calls, signal);
  // A callback or a property is used without being called.
  if (calls && !references.length) ({ references, cut } = await referencesTo(resolver, target, false, signal));
  const all = inTellingOrder(references, target);
  const listed = all.slice(0, calls ? limits.callers : limits.references);
  const parts = [
    ...groupBy(
      listed,
      (found) =>
        `${found.file.path}${withinOf(found) ? ` in ${withinOf(found)}` : ""}${found.sure ? "" : " (by name only)"}`,
    ),
  ].flatMap(([title, group]) => [
    title,
    excerpt(
      (group[0] as Reference).file,
      group.flatMap((found) => (calls ? linesAround(found) : [found.line])),
    ),
  ]);
  const rest = all.slice(listed.length).map(placeOf);
  const namesakes = others
    .filter((other) => !sameSymbol(other, target) && other.owner !== target.name)
    .map(({ qualifiedName, file }) => `${qualifiedName} in ${file.path}`);
  return {
    rows: rowsOf(
      `${target.qualifiedName} (${placeOf(target)}): ${all.length ? plural(all.length, "use") : "no uses"} found`,
      ...parts,
      rest.length ? `[cut] Also: ${listOf(rest, 4)}` : "",
      cut ? "[cut: the name is too common for every file to be read]" : "",
      namesakes.length ? `Not this one? ${listOf(namesakes, 3)}` : "",
    ),
    references: all,
  };
}

/** The call, what leads up to it and, above all, what is done with its result. */
function linesAround({ file, line, call, end }: Reference): number[] {
  const last = Math.min(file.lineAt(call?.end ?? end), line + 4);
  const holder = file.functionAt(line);
  const { fromLine, toLine } = holder ? file.spanOf(holder) : { fromLine: line, toLine: last };
  const after = tellingLines(file, last + 1, Math.min(last + 4, toLine)).slice(0, 2);
  return [...range(Math.max(line - 1, fromLine), last), ...after];
}

async function showCallees(resolver: Resolver, caller: Declaration, signal: AbortSignal): Promise<Answer> {
  if (isLeftover(caller)) throw new InputError(`the change removed ${caller.qualifiedName}`);
  const all = callsIn(caller);
  const calls = all.slice(0, limits.callsResolved);
  const meanings = await meaningsOf(resolver, calls, signal);
  const targets = meanings.map((meaning) => declarationsOf(meaning)[0]);
  const ours = unique(targets.filter((target) => target !== undefined));
  const lines = ours
    .slice(0, limits.callees)
    .map((callee) => `${placeOf(callee)} ${callee.definition.signature.slice(0, 120)}`);
  const rest = [...ours.slice(limits.callees), ...all.filter((_, index) => !targets[index])].map(({ name }) => name);
  const title = `${caller.qualifiedName} (${placeOf(caller)}) calls${all.length ? ":" : " nothing."}`;
  return { rows: rowsOf(title, ...lines, rest.length ? `Others: ${listOf(rest, 20)}` : ""), definitions: ours };
}

/** For a language without a grammar, or a name that the repository does not declare. */
async function textMatches({ workspace }: Resolver, written: string): Promise<Answer> {
  const { name } = readName(written);
  const cost = (path: string) => (roleOf(path) === "source" ? 0 : 2) + (familyOf(path) ? 1 : 0);
  const matches = (await workspace.mentions(name)).toSorted((a, b) => cost(a.path) - cost(b.path));
  if (!matches.length) return { rows: rowsOf(`${name} appears nowhere in the repository.`) };
  const listed = matches.slice(0, limits.callers);
  const parts = await flatMapAsync([...groupBy(listed, ({ path }) => path)], async ([path, group]) => {
    const lines = group.flatMap(({ line }) => range(line, familyOf(path) ? line : line + 2));
    return [path, excerpt({ path, text: await workspace.text(path) }, lines)];
  });
  const more = matches.length > listed.length ? `[cut: ${matches.length - listed.length} more]` : "";
  const title = `No definition of ${name} is known; it may be a library's. Text matches:`;
  return { rows: rowsOf(title, ...parts, more) };
}
