import { realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { changeBetween, roleOf, type Snapshot } from "../../mcp-servers/repo/index.js";
import { languageOf, spanOf } from "../../mcp-servers/symbols/index.js";
import { holdsLine, lineSpan, type Span } from "../../policies/index.js";
import { inScratchFolder, uniqueBy, unpaired } from "../../util/index.js";
import { editedLines, type Origin, openRange } from "../commits.js";
import { type Candidate, candidateBatches } from "./candidates.js";
import { interleaved, withId } from "./cases.js";
import { renamed } from "./dialects.js";
import { type ContractVariant, mentionsOf } from "./mutation.js";
import { type Diagnostic, type Oracle, oracleFor, type Workspace } from "./oracles/index.js";
import type { BreakageCase, Generating } from "./types.js";

type Edited = Map<string, string>;

/** Which side of a mutation is made without the other: the definition's, or one caller's. */
type Family = "contract" | "reference";

const mostRounds = 4;

/**
 * Contract breaks and their twins. A round costs a few compiles however many cases it yields: all breaks together,
 * the base, all callers that run ahead, and all twins. No two functions of a round share a file, so each new error
 * has one cause.
 */
export async function contractCases(family: Family, origin: Origin, { count, seed, log }: Generating) {
  await using change = await openRange(origin.repo, origin.commit);
  const { base } = change;
  const oracle = await oracleFor(await base.list());
  const paths = (await base.list()).filter((path) => oracle.sources.test(path) || oracle.support?.test(path));
  const found: BreakageCase[] = [];
  const ofKind = (kind: string) =>
    interleaved(
      found.filter((item) => item.kind === kind),
      ({ variant }) => variant,
    );
  await inScratchFolder(async (folder) => {
    const workspace = { folder: await realpath(folder), paths };
    await base.writeTo(workspace.folder, paths);
    let round = 0;
    for await (const batch of candidateBatches(base, oracle, { seed, size: Math.max(12, Math.ceil(count * 2.5)) })) {
      found.push(...(await compileRound(batch, { family, origin, base, oracle, workspace })));
      const [breaks, twins] = [ofKind(family).length, ofKind(`${family}-twin`).length];
      log(`${origin.name}: ${oracle.name} has confirmed ${breaks} breaks and ${twins} twins`);
      if (Math.min(breaks, twins) >= count || ++round === mostRounds) break;
    }
  });
  return [...ofKind(family).slice(0, count), ...ofKind(`${family}-twin`).slice(0, count)];
}

interface Round {
  family: Family;
  origin: Origin;
  base: Snapshot;
  oracle: Oracle;
  workspace: Workspace;
}

async function compileRound(batch: Candidate[], round: Round): Promise<BreakageCase[]> {
  const { family, base, oracle, workspace } = round;
  const compile = async (files: string[], edits: Edited = new Map()) => {
    for (const [path, text] of edits) await writeFile(join(workspace.folder, path), text);
    const diagnostics = files.length ? await oracle.check(workspace, files) : [];
    await base.writeTo(workspace.folder, [...edits.keys()]);
    return diagnostics;
  };
  const filesOf = (candidates: Candidate[]) => candidates.flatMap(({ texts }) => [...texts.keys()]);

  const breaks = new Map(batch.flatMap(({ edited }) => [...edited]));
  const after = await compile(filesOf(batch), breaks);
  const before = await compile(filesOf(batch).filter((file) => after.some(({ path }) => path === file)));
  const errors = addedDiagnostics(before, after, breaks);
  const cases: BreakageCase[] = [];
  const twins = new Map<Candidate, Edited>();
  const callers = new Map<Candidate, [path: string, text: string]>();
  for (const candidate of batch) {
    const { mutation, texts, edited } = candidate;
    const own = errors.filter(({ path }) => texts.has(path));
    // An error in a changed file means that the mutation itself is at fault.
    if (own.some(({ path }) => edited.has(path))) continue;
    if (mutation.variant === "parameter-optional") {
      if (family === "contract" && !own.length && !candidate.isPassedOn)
        cases.push(await caseOf(`${family}-twin`, candidate, edited, [], round));
      continue;
    }
    const broken = brokenUses(candidate, own);
    if (!broken.length) continue;
    if (family === "contract") cases.push(await caseOf(family, candidate, edited, broken, round));
    const caller = family === "reference" && callerAhead(candidate, broken);
    if (caller) callers.set(candidate, caller);
    const twin = mended(candidate, broken);
    if (twin) twins.set(candidate, twin);
  }
  const ahead = new Map(callers.values());
  const aheadErrors = addedDiagnostics(before, await compile([...ahead.keys()], ahead), ahead);
  for (const [candidate, caller] of callers) {
    if (!aheadErrors.some(({ path }) => path === caller[0])) continue;
    cases.push(await caseOf("reference", { ...candidate, edited: new Map([caller]) }, new Map([caller]), [], round));
  }
  const mends = new Map([...twins.values()].flatMap((twin) => [...twin]));
  const twinErrors = addedDiagnostics(before, await compile(filesOf([...twins.keys()]), mends), mends);
  for (const [candidate, twin] of twins) {
    if (twinErrors.some(({ path }) => candidate.texts.has(path))) continue;
    cases.push(await caseOf(`${family}-twin`, candidate, twin, [], round));
  }
  return cases;
}

/** Lines move in an edited file, so there only the number of errors with each message is compared. */
function addedDiagnostics(before: Diagnostic[], after: Diagnostic[], edits: Edited): Diagnostic[] {
  const keyOf = ({ path, line, message }: Diagnostic) => JSON.stringify([path, edits.has(path) || line, message]);
  return unpaired(after, before, keyOf);
}

/**
 * The calls and imports that the compiler faults. An error elsewhere is a mere consequence and no answer.
 * A missing name is often reported once for a file, so all of that file's uses count.
 */
function brokenUses({ mutation: { name, variant }, texts }: Candidate, errors: Diagnostic[]): Span[] {
  return [...texts].flatMap(([path, text]) => {
    const lines = errors.filter((error) => error.path === path).map(({ line }) => line);
    if (!lines.length) return [];
    const uses = mentionsOf(path, text, name)
      .filter(({ isDeclaration }) => !isDeclaration)
      .map(({ node, owner }) => {
        const statement = node.ancestors().find((above) => above.kind() === "import_from_statement");
        return spanOf(path, owner ?? statement ?? node);
      });
    const faulted = uses.filter((use) => lines.some((line) => holdsLine(use, line)));
    return faulted.length && (variant === "renamed" || variant === "removed") ? uses : faulted;
  });
}

/** One caller rewritten for a function that has not changed, so that its new lines name or pass what is not there. */
function callerAhead({ mutation, texts }: Candidate, broken: Span[]): [path: string, text: string] | undefined {
  const path = broken.find((span) => roleOf(span.path) === "source")?.path;
  const text = path && mutation.rewrite(path, texts.get(path) ?? "");
  return path && text ? [path, text] : undefined;
}

/** The same change with every caller brought in line. There is none if a use is left that no compiler spoke for. */
function mended(
  { mutation, texts, edited, namedElsewhere, isPassedOn }: Candidate,
  broken: Span[],
): Edited | undefined {
  // Without the function or the argument, callers cannot behave as they did.
  if (mutation.variant.endsWith("removed") || namedElsewhere) return undefined;
  if (isPassedOn && mutation.variant !== "renamed") return undefined;
  const twin = new Map(edited);
  for (const [path, text] of texts) {
    if (twin.has(path)) continue;
    const rewritten = broken.some((span) => span.path === path) ? mutation.rewrite(path, text) : undefined;
    if (rewritten === undefined) return undefined;
    twin.set(path, rewritten);
  }
  const leftOver = new RegExp(`\\b${mutation.name}\\b`);
  return mutation.variant === "renamed" && [...twin.values()].some((text) => leftOver.test(text)) ? undefined : twin;
}

async function caseOf(
  kind: Family | `${Family}-twin`,
  candidate: Candidate,
  files: Edited,
  broken: Span[],
  round: Round,
) {
  const { origin, base, oracle } = round;
  const { name, path, variant } = candidate.mutation;
  const change = await changeBetween(base, base.withFiles(files), [...candidate.edited.keys()]);
  const sites = editedLines(change.files);
  const isDefinition = (site: (typeof sites)[number]) => site.path === path && site.text.includes(`${name}(`);
  const distinct = uniqueBy([...sites.filter(isDefinition), ...sites], (site) => `${site.path}:${site.newLine}`);
  const caller = broken[0]?.path ?? [...candidate.texts.keys()].find((file) => !candidate.edited.has(file));
  const fates: Partial<Record<ContractVariant, string>> = {
    renamed: `is now called \`${renamed(name)}\``,
    removed: "is gone",
  };
  const what = fates[variant] ?? "now takes other parameters";
  return withId({
    kind,
    variant,
    source: origin.name,
    language: languageOf(path) ?? oracle.language,
    oracle: oracle.name,
    repo: origin.repo,
    base: origin.commit,
    files: Object.fromEntries(files),
    title: `Tidy up ${path.replace(/.*\/|\.\w+$/g, "")}`,
    sites: distinct.map(({ path, newLine }) => lineSpan(path, newLine)),
    broken,
    claim:
      round.family === "reference"
        ? `This use of \`${name}\` does not fit what ${path} declares.`
        : `\`${name}\` ${what}, but ${caller} still uses it the old way and will fail.`,
  });
}
